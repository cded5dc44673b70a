"""Usage: capture_polls.py COMMAND... | xz >FILE

Runs the command, and writes what /proc shows of it and its children every 2 ms, in the form that
tests/programs/replayed_proc.c reads. The command gets the process ID 100 there.
"""
import os
import re
import subprocess
import sys
import time
from pathlib import Path


def files_of(pid):
    paths = [Path(f"/proc/{pid}/stat"), *(task / name for task in Path(f"/proc/{pid}/task").glob("*") for name in "stat schedstat syscall wchan children".split())]
    files = {}
    for path in paths:
        try:
            files[str(path)] = path.read_bytes()
        except OSError:
            continue
        for child in files[str(path)].split() if path.name == "children" else []:
            files.update(files_of(int(child)))
    return files


def main(*command):
    process, start, before = subprocess.Popen(command), time.monotonic(), {}

    def renumbered(text):
        return re.sub(rb"\b\d+\b", lambda number: b"%d" % (int(number[0]) - process.pid + 100), text)

    print(f"0\tfile\tcpus/100\t{str(len(os.sched_getaffinity(0))).encode().hex()}")
    while process.poll() is None:
        now, files = time.monotonic() - start if before else 0, files_of(process.pid)
        for path in sorted({*files, *before}):
            content = files.get(path, b"")
            if path.endswith("children"):
                content = renumbered(content)
            elif path.endswith("/stat"):
                content = re.sub(rb"^\d+|(?<=\) . )\d+", lambda number: renumbered(number[0]), content)
            if files.get(path) != before.get(path):
                print(f"{now:.6f}\t{'file' if path in files else 'gone'}\t{renumbered(path.encode()).decode()}\t{content.hex()}")
        before = files
        time.sleep(0.002)
    for path in before:
        print(f"{time.monotonic() - start:.6f}\tgone\t{renumbered(path.encode()).decode()}\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
