"""On whom a real program waits, as root and as an ordinary user, with perf events and without."""
import contextlib
import fcntl
import json
import os
import re
import subprocess
import time
import unittest

import cgroups
from harness import by_name, needs_feature
from recorded import COUNTS, NOBODY, Recorded, needs_attaching, needs_functions, needs_stops, needs_two_cpus, running

PYTHON = "/usr/bin/python3"
FIRST_CPU = str(min(os.sched_getaffinity(0)))

SERVER = """import socket, sys, time
family, address, work = eval(sys.argv[1]), eval(sys.argv[2]), compile(sys.argv[3], "work", "exec")
listener = socket.create_server(address, family=family)
print(repr(listener.getsockname()), flush=True)
peer = listener.accept()[0]
while peer.recv(2, socket.MSG_WAITALL):
    exec(work)
    peer.send(b"!")
"""
CLIENT = """import socket, sys, time
peer, end = socket.socket(eval(sys.argv[1])), time.monotonic() + 0.8
peer.connect(eval(sys.argv[2] if sys.argv[2] != "-" else input()))
while time.monotonic() < end:
    exec(sys.argv[3])
"""
TCP, UNIX = ("socket.AF_INET", "('127.0.0.1', 0)"), ("socket.AF_UNIX", "'server.sock'")
ASK, NAP = "peer.send(b'??'); peer.recv(1)", "time.sleep(0.02)"


@needs_attaching
class Ties(Recorded):
    def setUp(self):
        super().setUp()
        self.write("server.py", SERVER)
        self.write("client.py", CLIENT)

    def start(self, *command, **options):
        return running(*command, cwd=self.dir, user=self.user, **options)

    def ask(self, kind, work, request=ASK, *options):
        with self.start(PYTHON, "server.py", *kind, work, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            address = server.stdout.readline().strip()
            workload = self.record(*options, "--", PYTHON, "client.py", kind[0], address, request)
        self.address, self.server = eval(address), server.pid
        return workload

    def assertOn(self, workload, node, **expected):
        self.assertEqual(workload["verdict"]["node"], node, workload["summary"])
        self.assertEqual({key: workload["verdict"]["on"][key.rstrip("_")] for key in expected}, expected, workload["summary"])
        return workload["verdict"]["on"]

    def test_a_server_that_sleeps(self):
        workload = self.ask(TCP, NAP, ASK, "--save", "saved")
        on = self.assertOn(workload, "Blocked.Network", kind="socket", name="%s:%d" % self.address, pid=self.server, node_="Blocked.Sleep")
        self.assertAlmostEqual(on["waits"], 40, delta=8)
        self.assertAlmostEqual(on["seconds_each"], 0.02, delta=0.005)
        self.assertNotIn("round trips", workload["summary"] + workload["verdict"]["advice"])
        self.assertIn(f"record -p {self.server}", workload["next"])
        self.assertEqual(self.workload("saved")["summary"], workload["summary"])

    @needs_two_cpus
    def test_a_server_that_computes_behind_a_unix_socket(self):
        self.assertOn(self.ask(UNIX, "sum(range(1000000))"), "Blocked.Network", name="server.sock", pid=self.server, node_="Running")

    def test_a_server_of_the_same_command_has_the_time(self):
        script = f"{PYTHON} server.py {TCP[0]} \"{TCP[1]}\" '{NAP}' | {PYTHON} client.py {TCP[0]} - \"{ASK}\""
        self.verdict_is("Blocked.Sleep", "sh", "-c", script)

    @needs_two_cpus
    def test_round_trips_and_a_stream(self):
        self.write("client.py", CLIENT.replace("exec(sys.argv[3])", ASK))
        workload = self.ask(TCP, "pass")
        self.assertGreater(self.assertOn(workload, "Blocked.Network", pid=self.server)["waits"], 2000)
        self.assertIn("round trips", workload["verdict"]["advice"])
        if self.refused:
            return
        self.write("client.py", CLIENT.replace("while", "peer.send(b'??')\nwhile").replace("exec(sys.argv[3])", "peer.recv(999)"))
        self.assertNotIn("round trip", self.ask(TCP, "while True: peer.send(b'!'); time.sleep(0.0001)")["summary"])

    def test_nagles_delay(self):
        self.assertIn("Nagle", self.ask(TCP, "pass", "peer.send(b'?'); peer.send(b'?'); peer.recv(1)")["verdict"]["advice"])

    def test_a_pipeline_of_strangers_is_followed_to_its_start(self):
        with self.start("sh", "-c", "sleep 0.7 | cat", stdout=subprocess.PIPE) as strangers:
            time.sleep(0.05)
            self.assertOn(self.record("--", "cat", stdin=strangers.stdout), "Blocked.Pipe", kind="process", program="sleep", node_="Blocked.Sleep")

    def test_a_file_lock_is_followed_to_the_child_of_its_holder(self):
        with self.start("flock", "lock", "sleep", "0.7"):
            time.sleep(0.1)
            self.assertOn(self.record("--", "flock", "lock", "true"), "Blocked.Lock", kind="file", name=str(self.dir / "lock"), program="sleep")

    @needs_two_cpus
    @needs_feature("ELF")
    def test_the_holder_of_a_mutex_also_in_a_pid_namespace(self):
        self.build("tied")
        for under in [], ["unshare", "--user", "--pid", "--fork"]:
            if subprocess.run([*under, "true"], user=self.user, capture_output=True).returncode:
                self.skipTest("no namespaces can be made here")
            workload = self.record("--", *under, "./tied", "convoy")
            on = self.assertOn(workload, "Blocked.Lock", kind="thread", node_="Running")
            self.assertEqual((workload["verdict"]["where"][0]["function"], on["where"][0]["function"]), ("victim", "holder"))
            self.assertNotIn("Deadlock", workload["summary"])

    @needs_feature("ELF")
    def test_a_deadlock_has_both_stacks(self):
        self.build("tied")
        self.assertIn("Deadlock", self.record("--save", "saved", "--", "./tied", "deadlock", status=128 + 14)["summary"])
        self.assertRegex(self.spire("saved").out, r"(?s)\nDeadlock .*(forwards.*backwards|backwards.*forwards).*Where in the code")

    def test_a_parent_that_waits_for_a_child_with_a_full_pipe(self):
        script = "import signal, subprocess; signal.alarm(1); subprocess.Popen(['yes'], stdout=subprocess.PIPE).wait()"
        self.assertIn("Deadlock", self.record("--", PYTHON, "-c", script, status=128 + 14)["summary"])

    def test_a_stranger_takes_the_cpu_and_its_own_threads_do_not(self):
        pinned = ["taskset", "-c", FIRST_CPU]
        with self.start(*pinned, "md5sum", "/dev/zero") as stranger:
            self.assertOn(self.record("--", *pinned, "./planted", "user", "slow", 300), "Waiting_For_CPU", program="md5sum", pid=stranger.pid)
        self.verdict_is("Running.User", *pinned, "sh", "-c", "./planted user slow 200 & ./planted user slow 200; wait")

    def test_a_stranger_is_found_among_many_processes_in_a_short_run(self):
        pinned = ["taskset", "-c", FIRST_CPU]
        with contextlib.ExitStack() as others:
            for _ in range(400):
                others.enter_context(self.start("sleep", "30"))
            stranger = others.enter_context(self.start(*pinned, "md5sum", "/dev/zero"))
            workload = self.record("--", *pinned, "timeout", 0.6, "./planted", "user", "slow", 99999, status=124)
            self.assertOn(workload, "Waiting_For_CPU", program="md5sum", pid=stranger.pid)

    @needs_two_cpus
    @needs_feature("ELF")
    def test_what_ran_alone_comes_first(self):
        """It has 0.9 of the 1.5 s, but only 0.9 of the 2.1 s of CPU time."""
        self.build("tied")
        verdict = self.record("--", "./tied", "phases")["verdict"]
        self.assertEqual(verdict["where"][0]["function"], "alone")
        self.assertAlmostEqual(verdict["where"][0]["share"], 0.6, delta=0.09)
        self.assertAlmostEqual(verdict["speedup_high"], 1.5 / 1.05, delta=0.15)

    def test_commands_and_their_starts(self):
        script = "for n in $(seq 300); do ./planted user slow 1; /bin/true; done"
        workload = self.record("--by", "command", "--", "sh", "-c", script)
        parts = by_name(workload["parts"], "name")
        cpu_ms = [next((event["total"] for event in each["events"] if event["name"] == "task-clock"), 0) for each in [workload, *parts.values()]]
        self.assertGreater(sum(cpu_ms[1:]), 0.95 * cpu_ms[0])
        self.assertEqual(workload["parts"][0]["name"], "planted")
        if COUNTS and not self.refused:
            self.assertEqual((parts["planted"]["starts"], parts["true"]["starts"]), (300, 300))
        self.verdict_is("Running.Starting_Programs", "sh", "-c", "for n in $(seq 900); do /bin/true; done")
        self.verdict_is("Running.User", "sh", "-c", "for n in $(seq 15); do ./planted user slow 20; done")

    def test_lanes_have_their_source_files_also_when_saved(self):
        for name in "short.c", "long.py", "salaries.csv":
            self.write(name, "")
        self.record("--save", "saved", "--", "sh", "-c", "./planted user slow 100 short.c; ./planted user slow 400 salaries.csv long.py; true")
        page = self.spire("--format", "html", "saved").out
        self.assertEqual(re.findall(r"<b>planted-\d+ \((.*?)\)</b>", page), ["long.py", "short.c"])
        self.assertNotIn("salaries", page + (self.dir / "saved").read_text())

    def test_the_sizes_of_reads_and_writes(self):
        summary = self.record("--", "dd", "if=/dev/zero", "of=/dev/null", "ibs=4096", "obs=1", "count=400")["summary"]
        self.assertRegex(summary, r"1,638,4\d\d writes of 1 byte")

    @needs_feature("ELF")
    def test_several_processes(self):
        with self.start("./planted", "user", "slow", "9999") as first, self.start("./planted", "calls", "slow", "99999") as second:
            for options in ["-p", f"{first.pid},{second.pid}"], ["-p", first.pid, "-p", second.pid]:
                workload = self.record(*options, "--by", "process", "--", "sleep", 0.3)
                self.assertEqual({part["name"] for part in workload["parts"]}, {f"planted-{first.pid}", f"planted-{second.pid}"})


@needs_stops
class WithoutEvents(Ties):
    user = NOBODY if os.getuid() == 0 else None
    refused = "perf_event_open,pidfd_getfd"


class Cgroups(Recorded):
    @contextlib.contextmanager
    def cgroup(self, megabytes):
        with cgroups.child("memory", {"memory.max": megabytes << 20}) as folder:
            if not folder:
                self.skipTest("no cgroup can be made here")
            yield folder

    def test_a_memory_limit_and_a_single_scan_under_it(self):
        """Under a limit of only a few times the read-ahead, even a single scan reads pages twice."""
        if not self.has_a_disk():
            self.skipTest("there is no disk")
        for megabytes, limit, scans, is_short in (64, 32, 80, True), (600, 256, 1, False):
            with open(self.dir / f"rows{scans}", "wb") as file, self.cgroup(limit) as folder:
                file.write(b"row\n" * (megabytes << 18))
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                verdict = self.record("--", *cgroups.entering(folder), "wc", "-l", *[file.name] * scans, stdout=subprocess.DEVNULL)["verdict"]
                self.assertEqual(verdict["node"] == "Blocked.Memory", is_short, verdict["node"])
                self.assertTrue(not is_short or verdict["on"]["name"].endswith(folder.name))

    def test_a_cgroup_with_a_process_that_joins_later(self):
        with self.cgroup(256) as folder, running("./planted", "calls", "slow", "99999", cwd=self.dir), running(*cgroups.entering(folder), "sleep", "9"):
            time.sleep(0.05)
            name = str(folder).removeprefix("/sys/fs/cgroup/memory").removeprefix("/sys/fs/cgroup")
            workload = self.record("-G", name, "--by", "command", "--", *cgroups.entering(folder), "timeout", 0.7, "md5sum", "/dev/zero", status=124)
        self.assertEqual(workload["parts"][0]["name"], "md5sum")
        self.assertNotIn("planted", by_name(workload["parts"], "name"))
        self.assertIn("there is none", self.spire("record", "-G", "/absent", "true", status=125).err)


@unittest.skipIf(os.getuid(), "only root may sample all CPUs")
class Machine(Recorded):
    @needs_functions
    def test_commands_and_cgroups_are_ranked(self):
        """A daemon may wait for a file's lock for ever."""
        with running("./planted", "user", "slow", "9999", cwd=self.dir) as process, open(self.dir / "held", "w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.enterContext(running("flock", "held", "true", cwd=self.dir))
            self.assertIn(f"-p {process.pid}", self.record("-a", "--save", "saved", "--", "sleep", 0.5)["next"])
        self.assertRegex(self.spire("saved").out, r"\nCommands .*\n  planted .* running compute\n(?s:.*)\nCgroups .*\n  /.* running compute\n")

    @needs_feature("TRACEEVENT")
    def test_perf_sched_record(self):
        def recorded(*command):
            if subprocess.run(["perf", "sched", "record", "-o", "sched.data", "--", *command], cwd=self.dir, capture_output=True).returncode:
                self.skipTest("perf sched cannot record here")
            return self.workload("sched.data")

        with running("sh", "-c", "sleep 1.5; echo", stdout=subprocess.PIPE) as stranger:
            verdict = recorded("head", "-c1", f"/proc/{os.getpid()}/fd/{stranger.stdout.fileno()}")["verdict"]
        self.assertEqual((verdict["node"][:7], verdict["on"]["pid"], verdict["on"]["waits"]), ("Blocked", stranger.pid, 1))
        with running("./planted", "user", "slow", "9999", cwd=self.dir):
            self.assertEqual(recorded("sleep", "0.3")["verdict"]["node"], "Running")

    @needs_functions
    @needs_two_cpus
    def test_perf_data_weighs_the_cause_by_time_and_its_functions_by_samples(self):
        self.build("tied")
        subprocess.run(["perf", "record", "-q", "-e", "cpu-clock", "-F", "1000", "-o", "perf.data", "./tied", "phases"], cwd=self.dir, check=True)
        workload = json.loads(self.spire("--json", "--by", "function", "perf.data").out)["workloads"][0]
        self.assertAlmostEqual(by_name(workload["verdict"]["where"], "function")["alone"]["share"], 0.6, delta=0.09)
        self.assertAlmostEqual(by_name(workload["parts"], "name")["alone"]["share"], 0.9 / 2.1, delta=0.03)
