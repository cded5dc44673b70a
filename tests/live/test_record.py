"""spire-perf record on real programs, each with one planted cause."""
import json
import os
import platform
import shutil
import subprocess
import sys
import time
import unittest
from pathlib import Path

import planted
from harness import codes, has_feature, needs_plain_build
from recorded import COUNTS, NOBODY, PARANOID, PlantedCauses, Recorded, as_an_ordinary_user, needs_functions, running
from walltime_cases import shares

BRIEF_COMMANDS = "for n in $(seq 300); do ./planted user slow 2; done"
FIRST_CPU = min(os.sched_getaffinity(0))
ON_ONE_CPU = ("taskset", "-c", str(FIRST_CPU))


class Causes(PlantedCauses, Recorded):
    @needs_functions
    def test_a_storm_of_context_switches_and_the_calm_after_it(self):
        """Each has its half, and a neighbour has none. An ordinary user may get no sample of the storm."""
        script = f"taskset -c {FIRST_CPU} timeout 0.8 ./planted ping-pong slow 100000; timeout 0.8 ./planted user slow 100000; true"
        with running("./planted", "small-reads", "slow", "1000000", cwd=self.dir):
            workload = self.by_function("sh", "-c", script)
        found = {part["name"]: part["share"] for part in workload["parts"]}
        self.assertNotIn("read_beside_clearing", found)
        self.assertAlmostEqual(found["compute"], 0.5, delta=0.25)
        self.assertGreater(found.get("ping_pong", 0) + (found.get("[unknown]", 0) if self.user or os.getuid() else 0), 0.25)

    @needs_functions
    def test_the_time_of_system_calls_does_not_go_to_the_code_after_them(self):
        workload = self.by_function("sh", "-c", "timeout 0.8 ./planted large-reads slow 1000000; timeout 0.8 ./planted user slow 1000000; true")
        self.assertAlmostEqual({part["name"]: part["share"] for part in workload["parts"]}["compute"], 0.5, delta=0.15)

    @needs_functions
    def test_the_time_of_brief_processes_does_not_go_to_one_that_lives_longer(self):
        workload = self.by_function("sh", "-c", BRIEF_COMMANDS + "; ./planted small-reads slow 60")
        self.assertGreater(sum(part["share"] for part in workload["parts"] if part["name"] in ("[unknown]", "compute")), 0.3)

    @needs_functions
    def test_the_time_in_which_it_was_held_up_does_not_go_to_what_ran_before(self):
        workload = self.by_function(
            "sh", "-c", "./planted large-reads slow 100; kill -STOP $PPID; timeout 1 ./planted user slow 1000000; kill -CONT $PPID")
        self.assertEqual(workload["parts"][0]["name"], "[unknown]")
        self.assertIn("lost-samples", codes(workload))

    @needs_functions
    def test_a_dear_start_does_not_end_the_sampling(self):
        """Without an index, all the unwinding rules of the first program are parsed."""
        self.write("rules.s", "rule:\n" + ".cfi_startproc\nret\n.cfi_endproc\n" * 300000)
        subprocess.run(["cc", "-O1", "-pthread", "-Wl,--no-eh-frame-hdr,-z,noexecstack", "-o", "large", "rules.s", planted.SOURCE],
                       cwd=self.dir, check=True)
        workload = self.by_function("sh", "-c", "timeout 0.3 ./large user slow 1000000; timeout 1 ./planted user slow 1000000; true")
        self.assertEqual((workload["parts"][0]["name"], workload["parts"][0]["module"]), ("compute", "planted"))

    @needs_functions
    def test_the_children_of_children_count_and_a_neighbours_do_not(self):
        with running("sh", "-c", "while ./planted small-reads slow 20; do :; done", cwd=self.dir):
            workload = self.by_function("sh", "-c", "for n in $(seq 12); do sh -c './planted user slow 60; true'; done")
        found = {part["name"]: part["share"] for part in workload["parts"]}
        self.assertEqual(max(found, key=found.get), "compute")
        self.assertNotIn("read_beside_clearing", found)

    @needs_functions
    def test_a_child_that_has_left_its_parent_counts(self):
        workload = self.verdict_is("Running.User", "sh", "-c", "setsid -f ./planted user slow 1000 | cat")
        self.assertEqual(workload["verdict"]["where"][0]["function"], "compute")

    @needs_functions
    def test_faults_are_sampled_again_after_their_event_has_rested(self):
        shutil.copy(self.dir / "planted", self.dir / "later")
        workload = self.verdict_is("Running.Kernel.Page_Faults", "sh", "-c", "./planted dense-faults slow 600; ./later dense-faults slow 2400")
        self.assertIn(("faults", "later"), [(row["function"], row["module"]) for row in workload["verdict"]["where"]])
        self.assertEqual(workload["verdict"]["where"][0]["function"], "faults")

    @needs_functions
    def test_one_moment_of_a_storm_does_not_stand_for_all_of_it(self):
        """The first quarter has a quarter, but the clock runs only in a few stretches of a storm."""
        workload = self.by_function("./planted", "short-turns", "slow", 1600)
        callers = {row["function"]: row["share"] for part in workload["parts"] if part["name"] == "short_turn" for row in part["callers"]}
        self.assertTrue(0.03 < callers["first_quarter"] < 0.65, callers)


@as_an_ordinary_user
class AsAnOrdinaryUser(Causes):
    user = NOBODY

    def test_it_says_what_it_could_not_see(self):
        self.assertNotIn("no-kernel-samples", codes(self.record("--", "./planted", "user")))
        live = self.record("--save", "saved", "--", "./planted", "calls")
        self.assertIn("no-kernel-samples", codes(live))
        self.assertEqual(self.workload("saved")["warnings"], live["warnings"])

    @needs_functions
    def test_the_workers_of_a_process_that_runs_already(self):
        self.check_attaching_to_a_parent()

    def test_it_says_that_a_storm_of_context_switches_is_slowed(self):
        self.assertNotIn("many-switches", codes(self.record("--", "./planted", "user")))
        self.assertIn("many-switches", codes(self.record("--", *ON_ONE_CPU, "./planted", "ping-pong", "slow", 300)))

    @needs_functions
    def test_it_says_when_a_setuid_program_gives_no_samples(self):
        if os.statvfs(self.dir).f_flag & os.ST_NOSUID or "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
            self.skipTest("the setuid bit has no effect here")
        os.chown(self.dir / "planted", NOBODY - 1, -1)
        (self.dir / "planted").chmod(0o4755)
        self.assertIn("no-samples", codes(self.record("--", "./planted", "user", "slow", 1500)))

    @needs_functions
    def test_it_says_when_processes_end_before_their_first_sample(self):
        """Each runs for under the 5 ms of the clock's period."""
        self.assertIn("brief-processes", codes(self.by_function("sh", "-c", BRIEF_COMMANDS)))
        self.assertNotIn("brief-processes", codes(self.by_function("./planted", "user")))

    def test_system_calls_are_not_placed_in_other_code_that_runs(self):
        for arguments, may_be in [("small-reads", [{"read_beside_clearing"}]), ("large-reads", [set(), {"read_beside_clearing"}])]:
            workload = self.verdict_is("Running.Kernel.System_Calls", "./planted", arguments, "slow", 1200)
            if has_feature("ELF"):
                self.assertIn({row["function"] for row in (workload["verdict"]["where"] or [])[:1]}, may_be)
                if not workload["verdict"]["where"]:
                    self.assertIn("as root", workload["next"])

    def test_other_time_in_the_c_library_is_no_part_of_the_calls_worth(self):
        """Nearly all of this program's user time is in memset, and stays."""
        workload = self.verdict_is("Running.Kernel.System_Calls", "./planted", "large-reads", "slow", 1600)
        left = shares(workload)["Running.User"]
        self.assertGreater(1 / workload["verdict"]["speedup"], 0.7 * left)


def refusing(call, *only):
    """A command under which that system call fails, as in a container or under a security policy."""
    return ["strace", "-o", os.devnull, *only, "-e", f"trace={call}", "-e", f"inject={call}:error=EACCES"]


def hotspots(workload):
    return {row["function"]: row["share"] for row in workload["hotspots"]}


needs_strace = unittest.skipUnless(shutil.which("strace"), "no strace")


@unittest.skipUnless(has_feature("ELF"), "nothing has a function here")
class PartlySeen(Recorded):
    """What cannot be seen does not go to the functions that can."""
    WORK_AND_NAP = "./planted user slow 2000; ./planted sleep slow 200; ls -l /proc/$PPID/fd >files"

    def assert_only_the_nap_is_placed(self, workload):
        self.assertIn("no-samples", codes(workload))
        self.assertEqual(max(hotspots(workload), key=hotspots(workload).get), "nap")
        self.assertAlmostEqual(hotspots(workload)["nap"], shares(workload)["Blocked.Sleep"], delta=0.15)
        self.assertNotIn("perf_event", (self.dir / "files").read_text())

    def test_no_samples_are_wanted(self):
        """With -e, as a PMU's counters would be open too."""
        self.assert_only_the_nap_is_placed(self.record("--no-samples", "-e", "user_time", "--", "sh", "-c", self.WORK_AND_NAP))

    @needs_plain_build
    def test_sampling_is_refused(self):
        under = self.refusing("perf_event_open,ptrace")
        self.assert_only_the_nap_is_placed(self.record("--", "sh", "-c", self.WORK_AND_NAP, under=under))
        self.assertIn("with sampling allowed", self.record("--", "./planted", "user", under=under)["next"])

    @needs_plain_build
    @needs_strace
    @needs_functions
    def test_the_system_calls_of_a_process_may_not_be_read(self):
        with running("./planted", "sleep", "slow", "40000", cwd=self.dir) as process:
            under = refusing("openat", "-P", f"/proc/{process.pid}/task/{process.pid}/syscall")
            workload = self.record("-p", process.pid, "--", "sleep", 1, under=under)
        self.assertIn("waits-unseen", codes(workload))
        self.assertAlmostEqual(hotspots(workload)["compute"], 1 - shares(workload)["Blocked"], delta=0.15)
        self.assertIn("as root", workload["next"])


class Ways(Recorded):
    def test_a_slow_neighbour(self):
        def pin():
            os.sched_setaffinity(0, {FIRST_CPU})

        with running("./planted", "user", "slow", "100000", cwd=self.dir, preexec_fn=pin):
            workload = self.record("--", "./planted", "user", preexec_fn=pin)
        self.assertEqual((workload["verdict"]["node"], round(workload["cpus_available"])), ("Waiting_For_CPU", 1))
        self.assertLess(workload["cpus_used"], 0.7)

    def assert_runs_for_its_cpu_time(self, script):
        """So does any program that does one thing at a time, however busy the machine is."""
        workload = self.record("--", *ON_ONE_CPU, "sh", "-c", script)
        self.assertAlmostEqual(shares(workload)["Running"], workload["cpus_used"], delta=0.15)

    def test_a_shell_that_is_queued_behind_its_child_lacks_no_cpu(self):
        self.assert_runs_for_its_cpu_time(BRIEF_COMMANDS)

    def test_brief_commands_beside_a_slow_neighbour(self):
        with running(*ON_ONE_CPU, "./planted", "user", "slow", "100000", cwd=self.dir):
            self.assert_runs_for_its_cpu_time(BRIEF_COMMANDS)

    def test_many_brief_commands_at_once_queue_behind_their_own_code(self):
        """Each works for some milliseconds. In one that works for two, its start can take enough to be the cause."""
        workload = self.verdict_is("Running.User", *ON_ONE_CPU, "sh", "-c", "seq 100 | xargs -P 8 -I N ./planted user slow 10")
        self.assertGreater(shares(workload)["Waiting_For_CPU"], 0.4)

    def test_a_cgroups_quota(self):
        name, version_1 = f"spire-perf-test-{os.getpid()}", Path("/sys/fs/cgroup/cpu")
        group = (version_1 if version_1.is_dir() else version_1.parent) / name
        try:
            group.mkdir()
            self.addCleanup(group.rmdir)
            (group / ("cpu.cfs_quota_us" if version_1.is_dir() else "cpu.max")).write_text("20000")
        except OSError:
            self.skipTest("no cgroup can be made here")
        workload = self.record("--", "sh", "-c", f"echo $$ >{group}/cgroup.procs; exec ./planted user")
        self.assertEqual(workload["verdict"]["node"], "Waiting_For_CPU")
        self.assertIn("quota", workload["summary"])
        self.assertLess(workload["cpus_available"], 0.5)

    def test_a_process_that_runs_already(self):
        with running("./planted", "sleep", "slow", "4000", cwd=self.dir) as process:
            workload = self.record("-p", process.pid, "--", "sleep", 0.5)
        self.assertGreater(shares(workload)["Blocked.Sleep"], 0.4)

    def test_a_saved_recording_gives_the_same_report(self):
        live = self.record("--save", "saved", "--", "./planted", "sleep")
        saved = self.workload("saved")
        self.assertEqual((saved["summary"], shares(saved)), (live["summary"], shares(live)))
        self.assertEqual(saved["verdict"], live["verdict"])

    def test_a_saved_warning_stays_text(self):
        workload = self.workload(input="0.1,100000000,ns,wall.time,100000000,100.00,,\r\n0.1,100000000,ns,wall.running,100000000,100.00,,\r\n"
                                 "# spire-perf warning\tmany-threads\t100%s \a!\r\n# spire-perf warning\tof-a-later-release\tnews\r\n")
        self.assertEqual(codes(workload), ["many-threads"])
        self.assertRegex(workload["warnings"][0]["message"], r"^100%s [^\a]+!$")

    def test_the_vdso_has_no_file_to_read_lines_from(self):
        self.record("--save", "saved", "--", "timeout", "0.3", sys.executable, "-c",
                    "import time\nwhile True: time.monotonic()", status=124)
        self.assertEqual(self.workload("saved")["verdict"]["node"], json.loads(
            (self.dir / "report.json").read_text())["workloads"][0]["verdict"]["node"])

    def saved_counts(self, *events):
        rows = [line.split(",") for line in (self.dir / "saved").read_text().splitlines() if line[:1] != "#"]
        return [[float(row[1]) for row in rows if row[3:4] == [name]] for name in events]

    def test_totals_are_those_that_the_kernel_gives_a_parent(self):
        script = "sh -c 'for n in $(seq 300); do ./planted user slow 1; done; ./planted faults slow 50; sleep 0.5'; true"
        usage = self.usage_of("sh", "-c", script)
        self.record("--save", "saved", "--", "sh", "-c", script)
        faults, clock, user, system = self.saved_counts("page-faults", "task-clock", "user_time", "system_time")
        self.assertAlmostEqual(sum(faults) / usage.ru_minflt, 1, delta=0.1)
        self.assertAlmostEqual(sum(clock) * 1e6 / sum(user + system), 1, delta=0.1)
        # The inner shell's brief children count as they end, and not only when it does.
        self.assertGreater(sum(faults[:-2]), 0.9 * sum(faults))

    def test_a_childs_time_counts_while_it_runs(self):
        """Its parent gets all of it only at its end, which is in the next phase or in none."""
        self.record("--save", "saved", "--", "sh", "-c", "timeout 1 ./planted large-reads slow 1000000; true")
        clock, user, system = self.saved_counts("task-clock", "user_time", "system_time")
        self.assertAlmostEqual(sum(user[:8] + system[:8]) / 1e6 / sum(clock[:8]), 1, delta=0.3)
        self.assertGreater(sum(system[:8]), sum(user[:8]))

    def test_what_a_child_used_before_it_was_watched_does_not_count(self):
        with running("sh", "-c", "timeout 1.5 ./planted user slow 1000000; read line", cwd=self.dir, stdin=subprocess.PIPE) as shell:
            time.sleep(1.2)
            self.record("--save", "saved", "-p", shell.pid, "--", "sleep", 0.6)
        self.assertLess(sum(*self.saved_counts("user_time")), 0.45e9)

    def test_the_waits_for_the_disk_are_counted_and_no_others(self):
        """The kernel counts them for the program alone. Each stands for 40 microseconds."""
        if not self.has_a_disk():
            self.skipTest("fsync hardly waits here")
        waits = self.usage_of("./planted", "only-syncs").ru_nvcsw
        self.record("--save", "saved", "--", "sh", "-c", "./planted only-syncs; ./planted ping-pong")
        self.assertAlmostEqual(sum(*self.saved_counts("wall.disk_calls")) / 40e3 / waits, 1, delta=0.6)

    def test_waits_that_are_over_before_a_poll_on_the_same_cpu_has_seen_them(self):
        if not self.has_a_disk():
            self.skipTest("fsync hardly waits here")
        for script in "./planted only-syncs", "for n in $(seq 40); do ./planted only-syncs slow 10; done":
            workload = self.verdict_is("Blocked.Disk", "sh", "-c", script, under=ON_ONE_CPU)
            self.assertAlmostEqual(shares(workload)["Running"], workload["cpus_used"], delta=0.25)

    @needs_functions
    def test_brief_waits_in_several_places_keep_their_callers(self):
        if not self.has_a_disk():
            self.skipTest("fsync hardly waits here")
        where = self.verdict_is("Blocked.Disk", "./planted", "nested-syncs")["verdict"]["where"]
        self.assertGreater(sum(place["share"] for place in where if place["module"] == "planted"), 0.75, where)

    def test_a_child_that_nobody_waits_for_counts_once(self):
        workload = self.record("--", "sh", "-c", "./planted user slow 100 & exec ./planted sleep slow 800")
        self.assertTrue(0.01 < workload["cpus_used"] < 0.9, workload["cpus_used"])

    @needs_functions
    @unittest.skipUnless(platform.machine() == "x86_64", "the registers do not tell")
    @unittest.skipIf(os.getuid() and PARANOID > 1, "this user may not sample the kernel")
    def test_samples_in_the_kernel_tell_faults_from_calls(self):
        """Nearly all the sys time of the one is in reads, and most of the other's in faults."""
        for case, least, most in [("calls", 0, 0.15), ("faults", 0.5, 1)]:
            self.record("--save", "saved", "--", "./planted", case, "slow", 1500)
            faults, system = map(sum, self.saved_counts("wall.faults", "system_time"))
            self.assertTrue(least <= faults / system <= most, (case, faults / system))

    @needs_plain_build
    def test_the_proc_of_another_namespace(self):
        under = ["unshare", "--pid", "--fork"]
        if subprocess.run([*under, "true"], capture_output=True).returncode:
            self.skipTest("no PID namespace can be made here")
        done = subprocess.run([*under, self.dir / "spire-perf", "record", "--", "true"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 125)
        self.assertIn("mount -t proc", done.stderr)

    def test_by_thread(self):
        parts = self.record("--by", "thread", "--", "./planted", "parent-of-sleeper")["parts"]
        self.assertGreater(parts[0]["share"], 0.8)
        self.assertGreater(shares(parts[0])["Blocked.Sleep"], 0.4)

    def test_input_output_and_status_are_the_commands(self):
        self.record("--", "sh", "-c", "cat >copy; exit 7", status=7, input=b"text")
        self.assertEqual((self.dir / "copy").read_text(), "text")
        self.record("--", "sh", "-c", "kill -TERM $$", status=128 + 15)

    @unittest.skipUnless(COUNTS, "nothing can be counted here")
    def test_stat_watches_too(self):
        report = json.loads(self.spire("stat", "--json", "--", "sleep", "0.3").out)
        self.assertEqual(report["workloads"][0]["verdict"]["node"], "Blocked.Sleep")
