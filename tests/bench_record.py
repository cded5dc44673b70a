"""What spire-perf record costs a program, and how near its promised speed-up comes to the real one.

Usage: bench_record.py PROGRAM, in a folder on a disk. Each figure is a median of runs in turn.
"""
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import planted

RUNS, ROUNDS = 31, "800"
MORE = {"calls, memset": ("large-reads", "Running.Kernel.System_Calls", ""),
        "100 threads": ("hundred-threads", "Waiting_For_CPU", ""),
        "only fsync": ("only-syncs", "Blocked.Disk", ""),
        "ping-pong": ("ping-pong", None, "")}


def alone(case, argument, variant):
    with planted.peer(case) as ends:
        start = time.monotonic()
        subprocess.run(["./planted", argument, variant, ROUNDS], check=True, **ends)
        return time.monotonic() - start


def recorded(program, case, argument):
    with planted.peer(case) as ends:
        subprocess.run([program, "record", "-q", "-o", "report.json", "--", "./planted", argument, "slow", ROUNDS],
                       check=True, **ends)
    workload = json.loads(Path("report.json").read_text())["workloads"][0]
    return workload["elapsed"], workload["verdict"]


def main(program):
    subprocess.run(["cc", "-O1", "-pthread", "-o", "planted", planted.SOURCE], check=True)
    print(f"{'case':16} {'named':>5} {'slower':>7} {'promised':>9} {'measured':>9} {'off':>6}")
    for case, (argument, node, _) in {**planted.CAUSES, **MORE}.items():
        has_fix = case not in ("user", "100 threads", "ping-pong", "only fsync")
        rounds = [(alone(case, argument, "slow"), *recorded(program, case, argument),
                   alone(case, argument, "fixed") if has_fix else 0) for _ in range(RUNS)]
        named = sum((verdict or {}).get("node") == node for _, _, verdict, _ in rounds)
        line = (f"{case:16} {f'{named}/{RUNS}' if node else '':>6} "
                f"{statistics.median(watched / plain for plain, watched, _, _ in rounds) - 1:+7.1%}")
        if has_fix:
            promised = statistics.median(verdict["speedup"] or 1 for _, _, verdict, _ in rounds)
            measured = statistics.median(plain / fixed for plain, _, _, fixed in rounds)
            line += f" {promised:9.2f} {measured:9.2f} {promised / measured - 1:+6.0%}"
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
