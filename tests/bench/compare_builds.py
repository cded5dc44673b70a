"""Runs two builds on every recording at hand, and lists where their outputs differ.

Usage: python3 tests/bench/compare_builds.py OLD NEW [FIELD]...

It is the net under a change that should alter no result, and the check that a release's output
keeps its fields. JSON is compared value by value, to nine digits; fields that only NEW has, and
those that are named, are let pass.
"""
import collections
import concurrent.futures
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
SHARED = Path(os.environ.get("SPIRE_SHARED", DATA.parents[2] / "shared")) / "data"
PATTERNS = [(DATA, ["cases/*", "perf-6.12/*", "simulated/*.csv", "formats/*.csv"]),
            (SHARED, ["perf-stat/*-*", "perf-data/*data*", "suites/*/*", "labelled/*/*", "spire/*/t*", "topdown/*/input*"])]


def jobs(old, scratch):
    paths = sorted(path for top, patterns in PATTERNS for pattern in patterns for path in top.glob(pattern)
                   if "LICENSE" not in path.name)
    for path in paths:
        yield ["--json", path]
        yield ["convert", path]
        yield ["train", "-", path]
        yield ["--format", "toplev-csv", "-v", path]
        if path.stat().st_size < 200_000:
            yield from (["--json", "--by", by, path] for by in ["interval", "cpu", "thread", "function"])
    for suite in sorted(SHARED.glob("suites/*/")):
        files, model = sorted(suite.iterdir()), scratch / suite.name
        subprocess.run([old, "train", model, *files[1:]], capture_output=True)
        yield ["validate", "--json", *files]
        yield ["diff", "--json", "-m", model, *files[:2]]
        for path in files:
            yield ["--json", "-m", model, "--by", "phase", path]
            yield ["analyze", model, path]


def differences(old, new, path):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, "(missing)"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new):
            yield from differences(*pair, path)
    elif old != new and not ({type(old), type(new)} <= {int, float} and math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)):
        yield path, old, new


def outcome(program, arguments, scratch):
    done = subprocess.run([program, *arguments], capture_output=True, env=dict(os.environ, XDG_DATA_HOME=str(scratch)))
    text = done.stdout.decode(errors="replace")
    return {"status": done.returncode, "output": json.loads(text) if text.startswith("{") else text.splitlines()}


def main(old, new, *ignored):
    found = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        def compare(job):
            return job, list(differences(outcome(old, job, scratch), outcome(new, job, scratch), job[0]))

        results = list(pool.map(compare, list(jobs(old, Path(scratch)))))
    for job, changes in results:
        for path, before, after in changes:
            if not set(path.split(".")) & set(ignored):
                found[path].append((job, before, after))
    for path, changes in sorted(found.items()):
        job, before, after = changes[0]
        print(f"{path}: in {len({tuple(change[0]) for change in changes})} runs, as in", *job)
        print(f"    {str(before)[:150]}\n    {str(after)[:150]}")
    print(f"{len(results)} runs, {len(found)} fields differ")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
