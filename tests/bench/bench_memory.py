"""Usage: bench_memory.py SPIRE-PERF MINUTES

Prints the resident memory of record --save over long runs, all at the same time: the most until
shortly before the end, and the peak, which comes with the report. As root, it also runs them as an
ordinary user.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import planted

NOBODY = 65534
THREADS = """import json, re, subprocess, sys, threading, time
end = time.time() + float(sys.argv[1])
def work():
    while time.time() < end:
        re.sub("[0-9]+", "x", json.dumps({str(key): key for key in range(200)}))
        time.sleep(0.05)
for _ in range(100):
    threading.Thread(target=work).start()
while time.time() < end:
    subprocess.run("cc -O2 -c -o /dev/null planted.c".split(), check=True)
    time.sleep(3)
"""
RUST = """use std::collections::{BTreeMap, HashMap};
fn main() {
    let sorted: BTreeMap<_, _> = (0..100).map(|key| (key, key.to_string())).collect();
    let hashed: HashMap<_, _> = (0..100).map(|key| (key.to_string(), key)).collect();
    println!("{:?} {:?}", sorted, hashed);
}
"""


class Run:
    def __init__(self, title, user, program, command):
        self.title, self.held, self.peak = f"{title}, {'ordinary user' if user or os.getuid() else 'root'}", 0, 0
        self.folder = tempfile.TemporaryDirectory(dir="/var/tmp")
        folder = Path(self.folder.name)
        folder.chmod(0o777)
        shutil.copy(program, folder / "spire-perf")
        shutil.copy(planted.SOURCE, folder)
        (folder / "maps.rs").write_text(RUST)
        self.process = subprocess.Popen(["./spire-perf", "record", "-q", "--save", "saved", "-o", "report.txt", "--", *command],
                                        cwd=folder, user=user)

    def look(self, is_near_the_end):
        """Its parent would be told the peak of the compilers too."""
        for kilobytes in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text()):
            self.peak = int(kilobytes) / 1024
            self.held = self.held if is_near_the_end else self.peak


def main(program, minutes):
    seconds = 60 * float(minutes)
    loads = {"100 Python threads and cc": ["/usr/bin/python3", "-c", THREADS, str(seconds)],
             "rustc in a loop": ["sh", "-c", f"end=$(($(date +%s) + {seconds:.0f})); "
                                 "while [ $(date +%s) -lt $end ]; do rustc -O maps.rs || exit; done"]}
    runs = [Run(title, user, program, command) for title, command in loads.items()
            for user in ([None] if os.getuid() else [None, NOBODY])]
    end = time.monotonic() + seconds
    while going := [run for run in runs if run.process.poll() is None]:
        is_near_the_end = time.monotonic() > end - 2
        for run in going:
            run.look(is_near_the_end)
        time.sleep(0.002 if is_near_the_end else 1)
    for run in runs:
        figures = f"held {run.held:.0f} MB, peak {run.peak:.0f} MB"
        print(f"{run.title:42} {'failed' if run.process.returncode else figures}")
        run.folder.cleanup()
    return any(run.process.returncode for run in runs)


sys.exit(main(*sys.argv[1:]))
