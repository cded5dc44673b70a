"""Why hot code is slow, by spire-perf record: on planted loops in several builds, and on programs of Debian's.

Usage: bench_stalls.py PROGRAM [planted | refused | real]....
"""
import collections
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import stall_kernels as kernels
from harness import PROGRAMS

BUILDS = [[compiler, *flags] for compiler in ("gcc", "clang") for flags in ([], ["-O3", "-march=x86-64-v3"], ["-O3", "-march=x86-64-v4"])]
SECONDS = "0.8"

# With the kinds that their algorithms suggest. The labels are model-labelled, and no counter has confirmed them.
REAL = {
    "xz": (["xz", "-6", "-c", "text"], ["cache_misses"]),
    "bzip2": (["bzip2", "-9", "-c", "text"], ["branch_misses", "cache_misses"]),
    "bzip2 -d": (["bzip2", "-dc", *["text.bz2"] * 3], ["cache_misses", "branch_misses"]),
    "sort": (["env", "LC_ALL=C", "sort", "--parallel=1", "-S1G", "keys"], ["cache_misses", "branch_misses"]),
    "sqlite3": (["sqlite3", ":memory:", "with recursive c(x) as (select 1 union all select x + 1 from c limit 5000000) select sum(x * x % 7) from c"], []),
    "mawk, a large hash": (["mawk", "{n[$1]++} END {print length(n)}", "keys"], ["cache_misses"]),
    "mawk, a small loop": (["mawk", "BEGIN {for (i = 0; i < 3e7; i++) s += i; print s}"], []),
    "gzip": (["gzip", "-9", "-c", "text"], ["branch_misses", "chain"]),
    "md5sum": (["md5sum", *["keys"] * 15], ["chain"]),
    "factor": (["factor", "170141183460469231731687303715884105727", *map(str, range(10**18, 10**18 + 20000))], ["chain", "division", "branch_misses"]),
}


def record(program, *command, under=()):
    subprocess.run([*under, program, "record", "-q", "-o", "report.json", "--", *command], stdout=subprocess.DEVNULL, check=True)
    workload = json.loads(Path("report.json").read_text())["workloads"][0]
    return (workload["verdict"] or {}).get("why"), workload["elapsed"]


def judge(why, true_kinds):
    if not why:
        return "abstains"
    return "right" if why["kind"] in true_kinds else "wrong"


def score_build(program, build, under=()):
    kernels.build("stalls", *build)
    planted, innocent, remarks = collections.Counter(), collections.Counter(), []
    for name, (kind, function) in kernels.PLANTED.items():
        why = record(program, "./stalls", name, SECONDS, under=under)[0]
        planted[judge(why, [kind])] += 1
        planted["on the line"] += judge(why, [kind]) == "right" and why["line"] == kernels.line_of(function)
        remarks += [f"{name}: {why['kind'] if why else 'abstains'}"] * (judge(why, [kind]) != "right")
    for name, kinds in kernels.INNOCENT.items():
        why = record(program, "./stalls", name, SECONDS, under=under)[0]
        innocent[judge(why, kinds)] += 1
        remarks += [f"{name}: {why['kind']}"] if judge(why, kinds) == "wrong" else []
    print(f"{' '.join([*under, *build])}: of {len(kernels.PLANTED)} planted, {planted['right']} right ({planted['on the line']} on the very line) and "
          f"{planted['wrong']} wrong; {innocent['wrong']} of {len(kernels.INNOCENT)} fixes and controls blamed\n    {'; '.join(remarks)}", flush=True)


def planted(program):
    for build in BUILDS:
        if "-march=x86-64-v4" in build and "avx512vl" not in Path("/proc/cpuinfo").read_text():
            print(f"{' '.join(build)}: skipped, as this CPU has no AVX-512")
        else:
            score_build(program, build)


def refused(program):
    subprocess.run(["cc", "-o", "refuse", PROGRAMS / "refuse.c"], check=True)
    score_build(program, ["gcc"], under=["./refuse", "perf_event_open"])


def real(program):
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(30000)]
    Path("text").write_text(" ".join(chance.choices(words, [1 / rank for rank in range(1, 30001)], k=1200000)))
    Path("keys").write_text("".join(f"{chance.getrandbits(21) * 2654435761:x}\n" for _ in range(2500000)))
    subprocess.run(["bzip2", "-k", "text"], check=True)
    for title, (command, kinds) in REAL.items():
        answers, ratios = [], []
        for _ in range(3):
            start = time.monotonic()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            alone = time.monotonic() - start
            why, elapsed = record(program, *command)
            answers.append(judge(why, kinds))
            ratios.append(elapsed / alone)
        print(f"{title}: {', '.join(answers)}; {statistics.median(ratios):.2f} times as long\n    {why['evidence'] if why else ''}", flush=True)


def main(program, *titles):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for job in planted, refused, real:
            if not titles or job.__name__ in titles:
                job(program)


if __name__ == "__main__":
    main(*sys.argv[1:])
