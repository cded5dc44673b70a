"""Why a real loop is slow, under record and from perf's own recordings. scripts/bench stalls has all the loops."""
import os
import subprocess
import unittest

import stall_kernels as kernels
from harness import IS_X86_64, codes, has_feature, needs_perf
from recorded import NOBODY, Recorded, needs_two_cpus


@unittest.skipUnless(IS_X86_64 and has_feature("ZYDIS") and has_feature("ELF"), "built without Zydis, or not for x86-64")
class Built(Recorded):
    def setUp(self):
        super().setUp()
        kernels.build(self.dir / "stalls")

    def assertPlanted(self, workload, name):
        kind, function = kernels.PLANTED[name]
        why = workload["verdict"]["why"] or {}
        self.assertEqual([why.get(key) for key in ("kind", "category", "line")], [kind, kernels.CATEGORIES[kind], kernels.line_of(function)])


class Live(Built):
    def test_a_chase_and_its_fix(self):
        self.assertPlanted(self.record("--", "./stalls", "chase", 0.8), "chase")
        self.assertNotEqual((self.record("--", "./stalls", "chase-small", 0.5)["verdict"]["why"] or {}).get("category"), "memory")

    def test_a_division(self):
        self.assertPlanted(self.record("--", "./stalls", "divide", 0.5), "divide")

    @needs_two_cpus
    def test_sharing_and_threads_that_take_turns(self):
        self.assertPlanted(self.record("--", "./stalls", "atomic-shared", 0.6), "atomic-shared")
        pinned = "taskset", "-c", min(os.sched_getaffinity(0))
        self.assertEqual(self.record("--", *pinned, "./stalls", "atomic-shared", 0.6)["verdict"]["why"]["kind"], "atomic")


class WithoutEvents(Live):
    user = NOBODY if os.getuid() == 0 else None
    refused = "perf_event_open"


@needs_perf
class OfPerf(Built):
    def of_perf(self, *options):
        subprocess.run(["perf", "record", "-q", "-o", "perf.data", "-e", "cpu-clock", "-F", "1000", *options, "--", "./stalls", "gather", "0.5"], cwd=self.dir, check=True)
        return self.workload("perf.data")

    def test_with_registers_and_without(self):
        for options in ["--user-regs"], ["--user-regs", "-g"], ["--call-graph", "dwarf,512"]:
            self.assertPlanted(self.of_perf(*options), "gather")
        workload = self.of_perf()
        self.assertIsNone(workload["verdict"]["why"])
        self.assertIn("no-registers", codes(workload))
