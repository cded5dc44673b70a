"""The formats for other viewers, as go tool pprof, the trace engine of Chrome's DevTools and the Firefox Profiler read them."""
import collections
import json
import os
import re
import shutil
import subprocess
import unittest

from harness import DATA, PROGRAMS, Case, needs_feature, needs_perf
from outputs_cases import TWO_THREADS, samples, script_text
from recorded import Recorded, needs_stops

MODULES = os.environ.get("SPIRE_NODE_MODULES")
needs_pprof = unittest.skipUnless(shutil.which("go"), "no Go")
needs_readers = unittest.skipUnless(MODULES, "no readers of traces; the stage viewers of scripts/check installs them")


class Viewed:
    def folded(self, *arguments, **options):
        return {stack: int(value) for stack, value in (line.rsplit(" ", 1) for line in self.spire("--format", "folded", *arguments, **options).out.splitlines())}

    def pprof(self, file, *options):
        """{(stack, thread, state): ns}"""
        text = subprocess.run(["go", "tool", "pprof", "-traces", "-unit=ns", *options, file], cwd=self.dir, env=self.env, capture_output=True, text=True, check=True).stdout
        sums = collections.Counter()
        for trace in re.split(r"-+\+-+\n", text)[1:-1]:
            labels, (value, names) = dict(re.findall(r"^ *(state|thread):  (.*)", trace, re.M)), re.search(r"^ *(\d+)(?:ns)?   (.*)", trace, re.M | re.S).groups()
            stack = ";".join(name.strip().removesuffix(" (inline)").replace(";", ":") for name in reversed(names.splitlines()))
            sums[stack, labels.get("thread"), labels.get("state")] += int(value)
        return +sums

    def trace(self, file):
        """{thread: {stack: microseconds}}"""
        return json.loads(subprocess.run(["node", PROGRAMS / "read_trace.mjs", f"{MODULES}/@paulirish/trace_engine", self.dir / file], capture_output=True, check=True).stdout)

    def firefox_profiler(self, *arguments):
        return subprocess.run([f"{MODULES}/.bin/profiler-cli", *arguments], cwd=self.dir, env={**os.environ, "HOME": str(self.dir)}, capture_output=True, check=True, timeout=60).stdout

    def assertSame(self, found, expected, ns=20):
        for stack in {*found, *expected}:
            self.assertAlmostEqual(found.get(stack, 0), expected.get(stack, 0), delta=ns, msg=stack)

    def assertProfileIsFolded(self, file, *arguments, **options):
        stacks = collections.Counter()
        for (stack, *_), value in self.pprof(file).items():
            stacks[stack] += value
        self.assertSame(stacks, self.folded(*arguments, **options))

    def assertTraceIsFolded(self, file, *arguments, **options):
        stacks = collections.Counter()
        for own in self.trace(file).values():
            stacks.update({stack: 1000 * value for stack, value in own.items()})
        self.assertSame(stacks, self.folded(*arguments, **options), ns=1000)


class Written(Viewed, Case):
    @needs_pprof
    def test_pprof_has_the_sums_of_the_folded_stacks(self):
        for name in "a.pb.gz", "a.pprof":
            self.spire("-o", name, input=script_text())
            self.assertProfileIsFolded(name, input=script_text())

    @needs_pprof
    def test_pprof_has_threads_and_states(self):
        self.spire("-o", "a.pprof", input=TWO_THREADS)
        waits = {(stack.split(";")[1], thread, state) for stack, thread, state in self.pprof("a.pprof", "-sample_index=elapsed") if state != "running"}
        self.assertEqual(waits, {("take", "app-2", "on a lock")})

    @needs_readers
    def test_a_trace_has_the_sums_of_the_folded_stacks(self):
        text = samples(parse=30, sort=20, idle=1)
        self.spire("-o", "a.trace.json", input=text)
        self.assertTraceIsFolded("a.trace.json", input=text)

    @needs_readers
    def test_the_firefox_profiler_has_each_threads_call_tree(self):
        def own_samples(node, above=()):
            stack = (*above, node["name"])
            return sum((own_samples(child, stack) for child in node["children"]), collections.Counter({";".join(stack[2:]): node["selfSamples"]}))

        self.spire("-o", "a.trace.json", input=TWO_THREADS)
        self.addCleanup(self.firefox_profiler, "stop", "--all")
        self.firefox_profiler("load", "a.trace.json")
        for number, (_, slices) in enumerate(sorted(self.trace("a.trace.json").items())):
            tree = json.loads(self.firefox_profiler("thread", "samples-top-down", "--thread", f"t-{number}", "--json"))["regularCallTree"]
            self.assertSame(own_samples(tree), {stack: time / 1000 for stack, time in slices.items() if not stack.startswith("idle")}, ns=2)
        self.assertEqual(number, 1)

    def test_a_trace_has_each_threads_states(self):
        events, ends = json.loads(self.spire("--format", "trace", input=TWO_THREADS).out)["traceEvents"], {}
        self.assertEqual([event["args"]["name"] for event in events if event["name"] == "thread_name"], ["app-1", "app-2"])
        for event in events:
            ends[event["tid"], event["name"], event["ph"]] = event.get("ts")
        self.assertAlmostEqual(ends[2, "on a lock", "B"], 500_000, delta=20_000)
        self.assertAlmostEqual(ends[2, "take", "E"] - ends[2, "take", "B"], 1500_000, delta=1)

    def test_counts_alone_are_refused(self):
        for name in "pprof", "trace":
            self.refused("--format", name, DATA / "simulated/simulated-before.csv", saying=["needs samples", "spire-perf record"])


@needs_feature("ELF")
class Real(Viewed, Recorded):
    def of_perf(self, output):
        subprocess.run(["perf", "record", "-q", "-o", "perf.data", "-e", "cpu-clock", "-g", "sh", "-c", "./planted user slow 100 & ./planted user slow 100; wait"], cwd=self.dir, check=True)
        self.spire("perf.data", "-o", output)

    def of_python(self, output):
        self.write("job.py", "import time\ndef nap(): time.sleep(0.3)\ndef add(): return sum(n * n for n in range(3000000))\nnap(); add()\n")
        self.spire("record", "--save", "saved", "-o", output, "--", "/usr/bin/python3", "job.py")

    @needs_perf
    @needs_pprof
    def test_pprof_of_a_perf_data(self):
        self.of_perf("a.pb.gz")
        self.assertProfileIsFolded("a.pb.gz", "perf.data")
        self.assertEqual(len({thread for _, thread, _ in self.pprof("a.pb.gz") if thread.startswith("planted-")}), 2)

    @needs_perf
    @needs_readers
    def test_a_trace_of_a_perf_data(self):
        self.of_perf("a.trace.json")
        self.assertTraceIsFolded("a.trace.json", "perf.data")

    @needs_stops
    @needs_pprof
    def test_pprof_of_python(self):
        self.of_python("live.pb.gz")
        self.spire("saved", "-o", "a.pb.gz")
        self.assertProfileIsFolded("a.pb.gz", "saved")
        for name in "live.pb.gz", "a.pb.gz":
            self.assertAlmostEqual(sum(ns for (stack, _, state), ns in self.pprof(name).items() if ";nap" in stack and state == "sleeping"), 0.3e9, delta=0.05e9)

    @needs_stops
    @needs_readers
    def test_a_trace_of_python(self):
        self.of_python("a.trace.json")
        (stacks,) = self.trace("a.trace.json").values()
        self.assertAlmostEqual(sum(time for stack, time in stacks.items() if stack.startswith("sleeping;") and ";nap" in stack), 300_000, delta=50_000)
        self.assertTrue(any(stack.startswith("running;") and ";add" in stack for stack in stacks))
