"""What spire-perf record says of programs that we did not write, beside their true causes and the gain of their fixes.

Usage: bench_real.py PROGRAM [WORD].... Words choose the jobs whose titles have one.
"""
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import real_builds
import real_languages
import real_servers

JOBS = real_servers.JOBS + real_builds.JOBS + real_languages.JOBS


def is_placed(job, workload):
    with contextlib.suppress(TypeError, IndexError):
        return job.is_placed(workload)


def grade(job, workload):
    verdict = workload["verdict"] or {}
    if verdict.get("node") == job.truth:
        return "right" if not verdict or is_placed(job, workload) else "no place"
    return f"wrong, {verdict['confidence']}" if verdict else "no answer"


def run(program, job):
    def recorder(*arguments):
        subprocess.run([program, "record", "-q", "-o", "report.json", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return json.loads(Path("report.json").read_text())["workloads"][0]

    workload = job.record(recorder)
    outcome, verdict = grade(job, workload), workload["verdict"] or {}
    promise = f"{verdict['speedup']:.1f}" if verdict.get("speedup") else f"up to {verdict['speedup_high']:.1f}" if verdict.get("speedup_high") else "none"
    gain = f"{job.speed(True) / job.speed(False):.1f}" if job.has_fix else "none"
    print(f"{job.title:36} {outcome:14} promised {promise:10} gained {gain}\n    {workload['summary']}", flush=True)
    return outcome


def main(program, *words):
    outcomes, start = [], os.getcwd()
    for job in JOBS:
        if words and not any(word in job.title for word in words):
            continue
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            os.chdir(folder)
            try:
                outcomes.append(run(program, job()))
            except unittest.SkipTest as reason:
                print(f"{job.title:36} skipped: {reason}")
            os.chdir(start)
    print(f"{outcomes.count('right')} of {len(outcomes)} right, {outcomes.count('wrong, high')} wrong at high confidence")


if __name__ == "__main__":
    main(*sys.argv[1:])
