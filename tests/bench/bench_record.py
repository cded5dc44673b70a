"""What spire-perf record costs a program, and how near its promised speed-up comes to the real one.

Usage: bench_record.py PROGRAM [CASE]..., in a folder on a disk. Each figure is a median of runs in turn.
"""
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import planted

RUNS = int(os.environ.get("ROUNDS", 31))
MORE = {"4,000 threads": ("idle-threads", "Running.User", ""),
        "3,000 forks": ("forks", None, ""),
        "calls, memset": ("large-reads", "Running.Kernel.System_Calls", ""),
        "100 threads": ("hundred-threads", "Running.User", ""),
        "only fsync": ("only-syncs", "Blocked.Disk", ""),
        "ping-pong": ("ping-pong", None, ""),
        "one CPU": ("ping-pong", None, ""),
        "one CPU, polls": ("ping-pong", None, ""),
        "one CPU, long": ("ping-pong", None, "")}


def command(case, argument, variant):
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if case.startswith("one CPU") else []
    return [*pin, "./planted", argument, variant, "8000" if case.endswith("long") else "800"]


def alone(case, argument, variant):
    with planted.peer(case) as ends:
        start = time.monotonic()
        subprocess.run(command(case, argument, variant), check=True, **ends)
        return time.monotonic() - start


def recorded(program, case, argument):
    options = ["--no-samples"] if case.endswith("polls") else []
    with planted.peer(case) as ends:
        subprocess.run([program, "record", *options, "-q", "-o", "report.json", "--", *command(case, argument, "slow")],
                       check=True, **ends)
    workload = json.loads(Path("report.json").read_text())["workloads"][0]
    # For a second after the last event has closed, the kernel still checks for them at each switch.
    time.sleep(1.1 if argument == "ping-pong" else 0)
    return workload["elapsed"], workload["verdict"]


def main(program, *cases):
    subprocess.run(["cc", "-O1", "-pthread", "-o", "planted", planted.SOURCE], check=True)
    print(f"{'case':16} {'named':>5} {'slower':>7} {'promised':>9} {'measured':>9} {'off':>6}")
    for case, (argument, node, _) in {**planted.CAUSES, **MORE}.items():
        if cases and case not in cases:
            continue
        has_fix = argument not in ("user", "crowded", "hundred-threads", "ping-pong", "only-syncs", "idle-threads", "forks")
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
