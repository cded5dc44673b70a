"""spire-perf record on programs that are hard to watch: it names only what ran, in time that it saw."""
import os
import platform
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import PROGRAMS, codes, has_feature, needs_feature, needs_plain_build, needs_tracepoints
from recorded import COUNTS, NOBODY, Recorded, as_an_ordinary_user, needs_functions, running
from walltime_cases import shares


def seconds_in(workload, node):
    return shares(workload).get(node, 0) * workload["elapsed"]


class Watched(Recorded):
    def setUp(self):
        super().setUp()
        self.compile("awkward")

    def compile(self, name, *flags):
        subprocess.run(["cc", "-O1", "-pthread", *flags, "-o", name, PROGRAMS / "awkward.c", "-ldl"], cwd=self.dir, check=True)

    def functions(self, *command):
        return {part["name"]: part["share"] for part in self.by_function(*command)["parts"]}

    def assertRunsIn(self, workload, function):
        self.assertEqual(workload["verdict"]["node"], "Running.User")
        if COUNTS and has_feature("ELF"):
            self.assertEqual(workload["verdict"]["where"][0]["function"], function)


class Programs(Watched):
    @needs_functions
    def test_a_library_that_takes_the_place_of_another(self):
        for name in "first", "second":
            self.compile(name + ".so", "-shared", "-fPIC", f"-Dspin=spin_in_{name}")
        found = self.functions("./awkward", "plugins")
        self.assertAlmostEqual(found["spin_in_first"], 0.2, delta=0.07)
        self.assertAlmostEqual(found["spin_in_second"], 0.8, delta=0.07)

    @needs_feature("ELF")
    def test_the_same_for_waits_with_no_samples(self):
        for name in "first", "second":
            self.compile(name + ".so", "-shared", "-fPIC", f"-Dspin=spin_in_{name}", "-DSLEEPS")
        workload = self.record("--no-samples", "--", "./awkward", "plugins")
        self.assertEqual([row["function"] for row in workload["verdict"]["where"]], ["spin_in_second", "spin_in_first"])

    def test_a_first_thread_that_ends_first(self):
        self.assertRunsIn(self.record("--", "./awkward", "main-exit"), "spin")
        with running("./awkward", "main-exit", cwd=self.dir, user=self.user) as process:
            time.sleep(0.1)
            workload = self.record("-p", process.pid)
        self.assertGreater(workload["elapsed"], 0.3)
        self.assertEqual(workload["verdict"]["node"], "Running.User")

    @needs_plain_build
    def test_more_threads_than_open_files(self):
        self.assertRunsIn(self.record("--", "./awkward", "threads", under=["prlimit", "--nofile=512"]), "spin")

    @needs_plain_build
    def test_many_threads_that_run_already_under_the_usual_soft_limit(self):
        if int(subprocess.getoutput("ulimit -Hn")) < 2 * 600 * 4 * os.cpu_count():
            self.skipTest("the hard limit on open files is low")
        with running("./awkward", "threads", cwd=self.dir, user=self.user) as process:
            time.sleep(0.15)
            self.assertRunsIn(self.record("-p", process.pid, under=["prlimit", "--nofile=1024:"]), "spin")

    def test_an_orphan_is_found_without_samples(self):
        workload = self.record("--no-samples", "--", "sh", "-c", "setsid -f ./awkward spin | cat")
        self.assertEqual(workload["verdict"]["node"], "Running.User")
        self.assertGreater(workload["cpus_used"], 0.7)


@as_an_ordinary_user
class AsAnOrdinaryUser(Programs):
    user = NOBODY


class Time(Watched):
    def test_a_process_that_ends_before_the_recording_does(self):
        with running("./awkward", "spin", cwd=self.dir) as process:
            workload = self.record("-p", process.pid, "--", "sleep", 1.5)
        self.assertTrue(0.3 < seconds_in(workload, "Running") <= 0.62, shares(workload))
        self.assertGreater(shares(workload)["Unobserved"], 0.5)
        self.assertEqual(workload["verdict"]["confidence"], "low")

    def test_a_program_that_is_stopped_alone_or_with_us(self):
        for stopped in "$$", "$$ $PPID":
            with self.subTest(stopped):
                workload = self.record("--", "sh", "-c", f"sh -c 'sleep 0.2; kill -STOP $*; sleep 1; kill -CONT $*' - {stopped} & exec ./awkward spin")
                self.assertAlmostEqual(seconds_in(workload, "Stopped"), 1, delta=0.15, msg=shares(workload))
                self.assertAlmostEqual(seconds_in(workload, "Running"), 0.6, delta=0.1)

    @needs_plain_build
    def test_a_program_that_hidepid_hides(self):
        """It may be run but not read, so it is not dumpable."""
        under = ["unshare", "--mount", "sh", "-c", f'mount -t proc -o hidepid=2 proc /proc && exec setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups "$@"', "-"]
        if subprocess.run([*under, "true"], capture_output=True).returncode:
            self.skipTest("no /proc can be mounted here")
        (self.dir / "hidden").write_bytes(Path(shutil.which("sleep")).read_bytes())
        (self.dir / "hidden").chmod(0o711)
        workload = self.record("--", "./hidden", 1, under=under)
        self.assertLess(shares(workload)["Running"], 0.05)
        self.assertIn("proc-hidden", codes(workload))
        self.assertIsNone(workload["verdict"])

    @unittest.skipUnless(COUNTS, "nothing can be counted here")
    def test_idle_cpus_are_no_cpu_time(self):
        if os.getuid():
            self.skipTest("only root may count all CPUs")
        live = self.record("-a", "--save", "saved", "--", "sleep", 0.3)
        for workload in live, self.workload("saved"):
            self.assertLess(workload["cpus_used"] or 0, 0.9)
            self.assertIn("the machine is idle", workload["summary"])

    @needs_functions
    def test_a_recording_that_was_killed_finds_its_names_by_build_id(self):
        with running("./spire-perf", "record", "--save", "saved", "--", "./awkward", "spin", cwd=self.dir) as recorder:
            time.sleep(0.45)
            recorder.send_signal(signal.SIGKILL)
        time.sleep(0.3)
        self.assertEqual(self.workload("saved")["hotspots"][0]["function"], "spin")
        self.compile("awkward", "-Dspin=never_ran")
        self.assertEqual(self.workload("saved")["hotspots"][0]["function"], "[awkward]")


@needs_functions
class Places(Watched):
    @unittest.skipIf(os.getuid(), "only root may chroot")
    def test_a_program_in_a_chroot(self):
        """Our own root has another program under that name."""
        (self.dir / "jail/bin").mkdir(parents=True)
        self.compile("jail/bin/sh", "-static", "-w", "-DSTATIC")
        self.assertRunsIn(self.record("--", shutil.which("chroot", path="/usr/sbin:/usr/bin"), "jail", "/bin/sh", "spin"), "spin")

    def test_a_program_that_is_replaced_before_its_first_sample_is_read(self):
        self.compile("other", "-Dspin=never_ran")
        self.assertNotIn("never_ran", self.functions("sh", "-c", "kill -STOP $PPID; ./awkward brief; cp other awkward; kill -CONT $PPID; sleep 0.1"))

    @unittest.skipUnless(platform.machine() == "x86_64", "no i386 here")
    def test_a_32_bit_program_has_its_function(self):
        self.write("old.s", ".globl _start\n.type _start, @function\n_start: mov $800000000, %ecx\n1: dec %ecx\njnz 1b\n"
                            "mov $1, %eax\nxor %ebx, %ebx\nint $0x80\n.size _start, .-_start\n")
        if subprocess.run("cc -m32 -nostdlib -static -o old old.s && ./old", shell=True, cwd=self.dir, capture_output=True).returncode:
            self.skipTest("no i386 program can be built and run here")
        self.assertRunsIn(self.record("--", "./old"), "_start")


@needs_functions
@needs_tracepoints
@needs_feature("TRACEEVENT")
class OneModel(Recorded):
    def test_record_and_perf_data_with_switch_records_agree(self):
        subprocess.run(["cc", "-O0", "-pthread", "-o", "planted", PROGRAMS / "planted.c"], cwd=self.dir, check=True)
        for case in "user", "sleep", "lock", "idle-pool", "parent-of-sleeper":
            with self.subTest(case):
                live = self.record("--", "./planted", case)
                subprocess.run(["perf", "record", "-qo", "perf.data", "--no-bpf-event", "--call-graph", "dwarf,2048", "-e", "cpu-clock/freq=499/",
                                "-e", "sched:sched_switch", "-e", "sched:sched_waking/call-graph=no/", "--switch-events", "./planted", case],
                               cwd=self.dir, check=True, env=self.env, capture_output=True)
                read = self.workload("perf.data")
                self.assertEqual(*([each["verdict"]["node"], each["verdict"]["where"][0]["function"]] for each in (live, read)))
                for node in "Running", "Waiting_For_CPU", "Blocked.Lock", "Blocked.Sleep", "Blocked.Other":
                    self.assertAlmostEqual(shares(live)[node], shares(read).get(node, 0), delta=0.1, msg=(node, shares(live), shares(read)))
