"""A test case that runs spire-perf record in a folder with the planted programs."""
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import planted
from harness import BUILD, EMULATOR, IS_X86_64, PROGRAMS, Case, has_feature, perf_can
from walltime_cases import shares

COUNTS = has_feature("PERF") and perf_can("-e", "cpu-clock")
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) if COUNTS else 4
NOBODY = 65534
needs_functions = unittest.skipUnless(COUNTS and has_feature("ELF"), "nothing can be sampled here")
YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
needs_attaching = unittest.skipIf(YAMA.exists() and int(YAMA.read_text()), "Yama allows an ordinary user no attaching")
needs_two_cpus = unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is only one CPU")
needs_stops = unittest.skipUnless(IS_X86_64, "ptrace samples only on x86-64")


@unittest.skipIf(EMULATOR, "an emulator's system calls are its own")
class Recorded(Case):
    user = None
    refused = None
    runs_alone = True

    def setUp(self):
        super().setUp()
        # On a disk, where /tmp may be in memory.
        scratch = tempfile.TemporaryDirectory(dir="/var/tmp")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)
        self.dir.chmod(0o777)
        subprocess.run(["cc", "-O1", "-pthread", "-o", self.dir / "planted", planted.SOURCE], check=True)
        shutil.copy(BUILD / "spire-perf", self.dir)

    def build(self, name, *flags):
        subprocess.run(["cc", "-O1", "-pthread", *flags, "-o", self.dir / name, PROGRAMS / f"{name}.c"], check=True)

    def refusing(self, calls):
        """A command under which those system calls fail, as in a container."""
        if not (self.dir / "refuse").exists():
            self.build("refuse")
        return ["./refuse", calls]

    def record(self, *arguments, status=0, under=(), **options):
        under = [*under, *self.refusing(self.refused)] if self.refused else under
        done = subprocess.run([*under, "./spire-perf", "record", "-o", "report.json", *map(str, arguments)], cwd=self.dir,
                              env=self.env, user=self.user, stderr=subprocess.PIPE, timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads((self.dir / "report.json").read_text())["workloads"][0]

    def by_function(self, *command):
        return self.record("--by", "function", "--", *command)

    def verdict_is(self, node, *command, **options):
        workload = self.record("--", *command, **options)
        self.assertEqual((workload["verdict"] or {}).get("node"), node, shares(workload))
        return workload

    def check(self, case, argument, node, function):
        # Few of an ordinary user's samples fall into the wrappers of system calls.
        rounds = 1600 if case == "calls" else 400
        argument = "dense-faults" if case == "faults" else argument
        with planted.peer(case) as ends:
            workload = self.verdict_is(node, "./planted", argument, "slow", rounds, **ends)
        if has_feature("ELF") and (node.startswith("Blocked") or COUNTS or IS_X86_64):
            self.assertEqual(workload["verdict"]["where"][0]["function"], function)
        first_level = [share for name, share in shares(workload).items() if "." not in name]
        self.assertAlmostEqual(sum(first_level), 1, places=4)
        return workload

    def check_attaching_to_a_parent(self):
        with running("sh", "-c", "./planted user slow 1500; true", cwd=self.dir, user=self.user) as process:
            time.sleep(0.1)
            workload = self.record("-p", process.pid, "--", "sleep", 0.5)
            process.wait()
        self.assertEqual(workload["verdict"]["where"][0]["function"], "compute")

    def usage_of(self, *command):
        child = subprocess.Popen(command, cwd=self.dir)
        usage = os.wait4(child.pid, 0)[2]
        child.returncode = 0
        return usage

    def has_a_disk(self):
        """Whether fsync waits here, and for at least half as long as it runs."""
        start = time.monotonic()
        usage = self.usage_of("./planted", "disk")
        return usage.ru_nvcsw > 800 and time.monotonic() - start - usage.ru_utime - usage.ru_stime > usage.ru_stime / 2


class PlantedCauses:
    """Tests for each way of sampling, to mix into a Recorded."""

    def test_each_leaf(self):
        for case, expected in planted.CAUSES.items():
            with self.subTest(case):
                if case == "disk" and not self.has_a_disk():
                    self.skipTest("fsync hardly waits here")
                if case == "lock" and len(os.sched_getaffinity(0)) < 2:
                    self.skipTest("on one CPU a lock costs nothing")
                self.check(case, *expected)

    def test_what_waits_for_work_is_no_cause(self):
        for case, expected in planted.DECOYS.items():
            with self.subTest(case):
                self.assertLess(shares(self.check(case, *expected))["Blocked.Lock"], 0.05)
        self.assertIn("idle", self.record("--", "./planted", "idle-server")["summary"])


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


as_an_ordinary_user = unittest.skipUnless(os.getuid() == 0 and PARANOID == 2, "there is no other user to be, who may sample only user mode")
