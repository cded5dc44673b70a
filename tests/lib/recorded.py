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
from harness import BUILD, EMULATOR, Case, has_feature, perf_can
from walltime_cases import shares

COUNTS = has_feature("PERF") and perf_can("-e", "cpu-clock")
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) if COUNTS else 4
NOBODY = 65534
needs_functions = unittest.skipUnless(COUNTS and has_feature("ELF"), "nothing can be sampled here")


@unittest.skipIf(EMULATOR, "an emulator's system calls are its own")
class Recorded(Case):
    user = None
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

    def record(self, *arguments, status=0, under=(), **options):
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
        if has_feature("ELF") and (node.startswith("Blocked") or COUNTS):
            self.assertEqual(workload["verdict"]["where"][0]["function"], function)
        first_level = [share for name, share in shares(workload).items() if "." not in name]
        self.assertAlmostEqual(sum(first_level), 1, places=4)
        return workload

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


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


as_an_ordinary_user = unittest.skipUnless(os.getuid() == 0 and PARANOID == 2, "there is no other user to be, who may sample only user mode")
