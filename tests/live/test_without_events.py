"""As an ordinary user under a seccomp filter that refuses perf_event_open, as most systems do by default."""
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import codes, has_feature, needs_feature, needs_plain_build, totals
from recorded import NOBODY, PlantedCauses, Recorded, needs_attaching, needs_stops, running
from walltime_cases import shares


class Refused(Recorded):
    user = NOBODY if os.getuid() == 0 else None
    refused = "perf_event_open"

    def run_ours(self, *arguments):
        done = subprocess.run([*self.refusing(self.refused), "./spire-perf", *arguments], cwd=self.dir, env=self.env, user=self.user,
                              capture_output=True, timeout=120)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)


class Counting(Refused):
    def test_stat_has_what_the_kernel_keeps_for_every_process(self):
        faults = self.usage_of("./planted", "faults", "slow", "100").ru_minflt
        for events in [], ["-e", "task-clock,faults"]:
            (workload,) = self.run_ours("stat", "--json", *events, "./planted", "faults", "slow", "100")["workloads"]
            found = totals([workload])
            self.assertAlmostEqual(found["page-faults"], faults, delta=0.1 * faults)
            self.assertAlmostEqual(found["task-clock"] / 1000, workload["elapsed"], delta=0.3 * workload["elapsed"])

    def test_stat_of_all_cpus(self):
        faults = self.usage_of("./planted", "faults", "slow", "100").ru_minflt
        report = self.run_ours("stat", "--json", "-a", "./planted", "faults", "slow", "100")["workloads"]
        self.assertTrue(0.9 * faults < totals(report)["page-faults"] < 2 * faults, totals(report))

    def test_diff_runs_its_commands(self):
        result = self.run_ours("diff", "--json", "--max-runs", "3", "--run", "./planted sleep slow 100", "./planted sleep fixed 100")
        self.assertRegex(result["summary"], "^Faster")


@needs_stops
class Sampling(PlantedCauses, Refused):
    @needs_feature("ELF")
    def test_nothing_is_amiss(self):
        self.assertEqual(codes(self.record("--", "./planted", "user")), [])

    @needs_feature("ELF")
    def test_shares_lines_and_callers(self):
        """The same loop runs 3 and 1 times as long in two functions, in turns of a millisecond."""
        self.write("turns.c", "#define LOOP(n) for (volatile int i = 0; i < n; i++)\n"
                              "__attribute__((noinline)) void big(void) { LOOP(600000); }\n"
                              "__attribute__((noinline)) void small(void) { LOOP(200000); }\n"
                              "int main(void) { for (;;) big(), small(); }\n")
        subprocess.run(["cc", "-O1", "-g", "-falign-functions=64", "-o", "turns", "turns.c"], cwd=self.dir, check=True)
        first, second, *_ = self.record("--", "timeout", 2, "./turns", status=124)["hotspots"]
        self.assertEqual([(row["function"], row["lines"][0]["line"], row["callers"][0]["function"]) for row in (first, second)],
                         [("big", 2, "main"), ("small", 3, "main")])
        self.assertAlmostEqual(first["share"], 0.75, delta=0.08)

    def test_our_stops_are_no_switches_or_waits_of_the_program(self):
        workload = self.record("--", "./planted", "calls", "slow", 600)
        self.assertLess(totals([workload])["context-switches"], 200)
        self.assertLess(shares(workload)["Blocked"] + shares(workload).get("Stopped", 0), 0.02)

    @needs_feature("ELF")
    @needs_attaching
    def test_the_workers_of_a_process_that_runs_already(self):
        self.check_attaching_to_a_parent()


@needs_stops
class NoHarm(Refused):
    def setUp(self):
        super().setUp()
        self.build("undisturbed")

    def assert_undisturbed(self, *command):
        workload = self.record("--", *command)
        self.assertNotIn("no-samples", codes(workload))
        return workload

    def test_no_call_signal_or_status_changes(self):
        for case in "waits", "reads", "writes", "signals", "jobs", "ends":
            with self.subTest(case):
                workload = self.assert_undisturbed("./undisturbed", case, 1.5)
                self.assertTrue(workload["hotspots"] or not has_feature("ELF"))

    @needs_attaching
    def test_a_process_goes_on_when_we_end_or_are_suspended(self):
        with running("./undisturbed", "reads", "2", cwd=self.dir, user=self.user) as process:
            for _ in range(5):
                with running(*self.refusing(self.refused), "./spire-perf", "record", "-p", str(process.pid), cwd=self.dir, user=self.user,
                             stdout=subprocess.DEVNULL, process_group=0) as recorder:
                    time.sleep(0.1)
                    recorder.send_signal(signal.SIGTSTP)
                    os.waitpid(recorder.pid, os.WUNTRACED)
                    self.assertIn("TracerPid:\t0\n", Path(f"/proc/{process.pid}/status").read_text())
            self.assertEqual(process.wait(), 0)

    def test_debuggers(self):
        for debugger in ["strace", "-f", "-o", os.devnull], ["gdb", "-batch", "-nx", "-return-child-result", "-ex", "run", "--args"]:
            with self.subTest(debugger[0]):
                if not shutil.which(debugger[0]):
                    self.skipTest(f"no {debugger[0]}")
                self.record("--", *debugger, "./planted", "user", "slow", 100, stdout=subprocess.DEVNULL)

    @needs_plain_build
    def test_leak_sanitizer(self):
        """It attaches to all threads of its own process, at each check."""
        self.write("checks.c", "#include <pthread.h>\n#include <sanitizer/lsan_interface.h>\n#include <stdlib.h>\n"
                               "void *hold(void *unused) { for (void *volatile held = malloc(9); held;); return unused; }\n"
                               "int main(void) { pthread_t thread; pthread_create(&thread, 0, hold, 0);\n"
                               "  for (int i = 0; i < 300; i++) if (__lsan_do_recoverable_leak_check()) return 1; }\n")
        if subprocess.run(["cc", "-fsanitize=leak", "-pthread", "-o", "checks", "checks.c"], cwd=self.dir, capture_output=True).returncode:
            self.skipTest("no LeakSanitizer")
        self.record("--", "./checks")
