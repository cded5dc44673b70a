"""The hottest functions of four real programs, by spire-perf record and by each language's own profiler, in separate runs.

Usage: bench_profilers.py PROGRAM [TITLE].... The standard library's time, and an inlined function's where the profiler tells it, goes to the caller.
Each share is of the time of the functions that the language's profiler knows.
"""
import collections
import json
import os
import pstats
import re
import statistics
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from languages import tool
from real_job import output_of

ROUNDS = 3


def pygments():
    Path("all.py").write_text("".join(path.read_text() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-p]*.py"))))
    arguments = ["-f", "html", "-o", "all.html", "all.py"]
    output_of([tool("python3"), "-c", "import cProfile, sys, pygments.cmdline\np = cProfile.Profile(builtins=False)\n"
               "p.runcall(pygments.cmdline.main, sys.argv)\np.dump_stats('own')", *arguments])
    own = collections.Counter()
    for (file, _, name), row in pstats.Stats("own").stats.items():
        own[name] += row[2] * ("pygments" in file)
    return [tool("python3"), "-m", "pygments", *arguments], own


def tsc():
    Path("all.ts").write_text("".join(f"export function f{n}(a: number[], m: Map<string, number>) {{ return a.map(x => x + {n}).filter(x => m.has(`${{x}}`)); }}\n"
                                      for n in range(8000)))
    arguments = [os.path.realpath(tool("tsc")), "--target", "es2020",  "all.ts"]
    output_of([tool("node"), "--cpu-prof", "--cpu-prof-name=own", *arguments])
    profile = json.loads(Path("own").read_text())
    frames = {node["id"]: node["callFrame"] for node in profile["nodes"]}
    parents = {child: node["id"] for node in profile["nodes"] for child in node.get("children", [])}
    own = collections.Counter()
    for node in profile["samples"]:
        while node in parents and "tsc" not in frames[node]["url"]:
            node = parents[node]
        own[frames[node]["functionName"]] += node in parents and frames[node]["functionName"] != ""
    return [tool("node"), *arguments], own


def gofmt():
    root = Path(output_of([tool("go"), "env", "GOROOT"]).strip())
    arguments = ["-l", *[f"{root}/src/{package}/" for package in ["net", "runtime", "syscall", "crypto", "encoding"]] * 3]
    output_of([root / "bin/gofmt", "-cpuprofile", "own", *arguments])
    own = collections.Counter()
    for trace in re.split(r"-+\+-+\n", output_of([tool("go"), "tool", "pprof", "-traces", "-unit=ms", root / "bin/gofmt", "own"]))[1:-1]:
        for name in re.findall(r" ((?:go/|main\.)\S+)$", trace, re.M)[:1]:
            own[name] += float(trace.split("ms")[0])
    return [root / "bin/gofmt", *arguments], own


def javac():
    for n in range(150):
        Path(f"C{n}.java").write_text(f"import java.util.*;\nclass C{n} {{\n" + "".join(
            f"long f{m}(List<String> a) {{ return a.stream().map(x -> x + {m}).filter(x -> x.length() > {n}).count(); }}\n" for m in range(60)) + "}\n")
    sources = [path.name for path in Path().glob("*.java")]
    output_of([tool("javac"), "-J-XX:StartFlightRecording=filename=own.jfr,settings=profile", "-J-XX:+UnlockDiagnosticVMOptions", "-J-XX:+DebugNonSafepoints", *sources])
    printed = output_of([Path(tool("javac")).resolve().parent / "jfr", "print", "--json", "--stack-depth", 16, "--events", "jdk.ExecutionSample", "own.jfr"])
    own = collections.Counter()
    for event in json.loads(printed)["recording"]["events"]:
        methods = [frame["method"] for frame in event["values"]["stackTrace"]["frames"] if frame["type"] != "Inlined"]
        own.update([f"{method['type']['name'].split('/')[-1]}.{method['name']}" for method in methods if method["type"]["name"].startswith("com/")][:1])
    return [tool("javac"), *sources], own


def hottest(times):
    return ", ".join(f"{name} {100 * own / sum(times.values()):.1f}%" for name, own in times.most_common(3))


def agreement(one, other):
    tops = [{name for name, _ in times.most_common(3)} for times in (one, other)]
    gap = max(abs(one[name] / sum(one.values()) - other[name] / sum(other.values())) for name in tops[0] | tops[1])
    return f"{len(tops[0] & tops[1])} of the 3 hottest agree, and their shares differ by at most {100 * gap:.1f} points"


def compare(program, job):
    command, own = job()
    ours, ratios = collections.Counter(), []
    for _ in range(ROUNDS):
        start = time.monotonic()
        output_of(command)
        alone = time.monotonic() - start
        output_of([program, "record", "-q", "--by", "function", "-n", "0", "-o", "report.json", "--", *command])
        workload = json.loads(Path("report.json").read_text())["workloads"][0]
        ratios.append(workload["elapsed"] / alone)
    for row in workload["parts"]:
        # cProfile leaves the class out.
        name = row["name"].split(".")[-1] if job is pygments else row["name"]
        ours[name] += row["share"] * (own[name] > 0)
    print(f"{job.__name__}: {agreement(ours, own)}\n    ours: {hottest(ours)}\n    its:  {hottest(own)}\n"
          f"    between two runs of its own, {agreement(job()[1], own)}\n"
          f"    under record it took {statistics.median(ratios):.2f} times as long ({min(ratios):.2f} to {max(ratios):.2f})", flush=True)


def main(program, *titles):
    for job in [pygments, tsc, gofmt, javac]:
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            os.chdir(folder)
            if not titles or job.__name__ in titles:
                compare(program, job)


if __name__ == "__main__":
    main(*sys.argv[1:])
