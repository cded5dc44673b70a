"""On whom simulated threads wait."""
import re
import stat
import struct

import switch_text
from harness import Case, by_name
from polls import CHILD, CONDITION, KERNEL, LOCK, PID, QUEUE, RECEIVE, RUN, SLEEP, SYNC, Machine, Replayed, call, run_at
from rings import SampledMachine
from switch_text import arrives, blocks, ends, head

STRANGER, ACCEPTED, CONNECTED, OUR_TURN, THEIR_TURN = 500, 2, 3, 1, 2
READ, LISTEN = call("read", 3), call("poll", 0x6000, 2, -1 & 0xffffffff)


def mutex(machine, owner, address=0x5000, waiter=PID):
    return machine.file(f"memory/{waiter}/{address:x}", struct.pack("III", 2, 0, owner))


def with_socket(machine, peer, turn=THEIR_TURN):
    """The peer has the other end, unless it is None."""
    machine.descriptor(3, stat.S_IFSOCK, "socket:[70]", 70).file(f"connection/{PID}/3", f"{CONNECTED} {turn} {71 if peer else 0} 127.0.0.1:5432")
    return machine.descriptor(4, stat.S_IFSOCK, "socket:[71]", 71, pid=peer).file(f"connection/{peer}/4", f"{ACCEPTED} 0 70 127.0.0.1:5432") if peer else machine


def with_pipe(machine, writer, reader=PID, inode=80):
    machine.descriptor(3, stat.S_IFIFO, f"pipe:[{inode}]", inode, link_mode=0o500, pid=reader)
    return machine.descriptor(1, stat.S_IFIFO, f"pipe:[{inode}]", inode, link_mode=0o300, pid=writer)


class Tied(Replayed):
    def assertOn(self, machine, node, **expected):
        workload = self.replay(machine, "--save", "saved")
        self.assertEqual(workload["verdict"]["node"], node, workload["summary"])
        self.assertEqual({key: (workload["verdict"]["on"] or {}).get(key.rstrip("_")) for key in expected}, expected)
        self.assertEqual(self.workload("saved")["summary"], workload["summary"])
        return workload


class Chains(Tied):
    def test_a_stranger_behind_a_socket(self):
        for doing, node in (SLEEP, "Blocked.Sleep"), (RUN, "Running"), (SYNC, "Blocked.Disk"):
            machine = with_socket(Machine().thread([(0.001, RUN), (0.019, RECEIVE)] * 50).child([(2, doing)], STRANGER, parent=1, name="db"), STRANGER)
            on = self.assertOn(machine, "Blocked.Network", name="127.0.0.1:5432", pid=STRANGER, program="db", node_=node)["verdict"]["on"]
            self.assertAlmostEqual(on["waits"], 50, delta=1)
            self.assertAlmostEqual(on["seconds_each"], 0.019, delta=0.001)

    def test_a_preemption_is_no_wait(self):
        machine = with_socket(Machine().thread([(0.0001, RUN), (0.0001, QUEUE), (0.0001, RUN), (0.04, RECEIVE)] * 25), None)
        self.assertAlmostEqual(self.assertOn(machine, "Blocked.Network")["verdict"]["on"]["waits"], 25, delta=2)

    def test_a_thread_that_is_woken_three_times_for_each_answer(self):
        for keeps_alive in True, False:
            machine = with_socket(Machine().thread([(0.0001, RUN), (0.0001, RECEIVE), (0.0001, RUN), (0.0001, RECEIVE), (0.0001, RUN), (0.0395, RECEIVE)] * 25), None)
            for request in range(25):
                machine.file(f"sent/{PID}/3", str(request + 1 if keeps_alive else 1), request * 0.04)
                machine.file(f"stat/proc/{PID}/fd/3", f"{stat.S_IFSOCK} {70 if keeps_alive else 70 + request} 0", request * 0.04)
            self.assertAlmostEqual(self.assertOn(machine, "Blocked.Network")["verdict"]["on"]["waits"], 25, delta=2)

    def test_what_blocks_at_the_start_and_at_the_end_is_no_wait_for_the_socket(self):
        briefly = [(0.0001, RUN), (0.0001, SLEEP)] * 3
        self.assertOn(with_socket(Machine().thread([*briefly, (1e-5, RUN), (1, RECEIVE), *briefly]), None), "Blocked.Network", waits=1)

    def test_a_server_of_its_own_has_the_time(self):
        machine = Machine().thread([(0.002, RUN), (0.018, RECEIVE)] * 50).child([(0.002, call("recvfrom", 4)), (0.0005, RUN), (0.017, SLEEP), (0.0005, RUN)] * 50, PID + 1)
        self.assertShares(self.assertOn(with_socket(machine, PID + 1), "Blocked.Sleep"), {"Blocked.Network": 0}, delta=0.1)

    def test_a_pipeline_is_followed_to_its_start(self):
        machine = Machine().thread([(1, READ)]).child([(2, READ)], STRANGER, parent=1, name="tee").child([(2, RUN)], STRANGER + 1, parent=1, name="xz")
        self.assertOn(with_pipe(with_pipe(machine, STRANGER), STRANGER + 1, STRANGER, 81), "Blocked.Pipe", kind="process", program="xz", node_="Running")

    def test_another_reader_of_the_pipe_is_not_its_other_end(self):
        machine = with_pipe(with_pipe(Machine().thread([(1, READ)]).child([(2, RUN)], STRANGER, parent=1), 9999), 9998, STRANGER)
        self.assertNotEqual(self.assertOn(machine, "Blocked.Pipe")["verdict"]["on"]["pid"], STRANGER)

    def test_a_file_lock_and_the_child_of_its_holder(self):
        machine = Machine().thread([(1, call("flock", 3))]).child([(2, CHILD)], STRANGER, parent=1).child([(2, SLEEP)], STRANGER + 1, STRANGER, "sleep")
        machine.descriptor(3, stat.S_IFREG, "/run/job.lock", 456).file("/proc/locks", (
            "1: POSIX  ADVISORY  WRITE 77 08:01:1456 0 EOF\n" f"2: FLOCK  ADVISORY  WRITE {STRANGER} 08:01:456 0 EOF\n" f"2: -> FLOCK  ADVISORY  WRITE {PID} 08:01:456 0 EOF\n"))
        self.assertOn(machine, "Blocked.Lock", kind="file", name="/run/job.lock", program="sleep", node_="Blocked.Sleep")

    def test_the_file_that_is_synced(self):
        self.assertOn(Machine().thread([(0.001, RUN), (0.009, SYNC)] * 100).descriptor(3, stat.S_IFREG, "/data/log", 5), "Blocked.Disk", kind="file", name="/data/log")

    def test_the_holder_of_a_mutex_must_be_a_thread_of_the_process(self):
        for owner, name in (PID + 1, "worker"), (STRANGER, None), (0, None):
            machine = Machine().thread([(1, LOCK)]).thread([(1, RUN)], PID + 1, name="worker").child([(2, RUN)], STRANGER, parent=1)
            self.assertNotIn("Deadlock", self.assertOn(mutex(machine, owner), "Blocked.Lock", kind="thread", name=name)["summary"])

    def test_a_cycle_is_a_deadlock_unless_it_has_a_timeout(self):
        for timeout in 0, 0x7000:
            machine = Machine().thread([(1, LOCK)]).thread([(1, call("futex", 0x5100, 128, 2, timeout))], PID + 1, name="worker")
            summary = self.replay(mutex(mutex(machine, PID + 1), PID, 0x5100, PID + 1))["summary"]
            self.assertEqual(summary.startswith(f"Deadlock: app-{PID} and worker-{PID + 1} wait for each other."), not timeout, summary)


class Trips(Tied):
    def test_many_short_waits_take_their_calls_along_and_a_stream_does_not(self):
        for turn in THEIR_TURN, OUR_TURN:
            machine = with_socket(Machine().thread([(0.00001, RUN), (0.00003, KERNEL), (0.00006, RECEIVE)] * 4000), None, turn)
            workload = self.assertOn(machine, "Blocked.Network")
            self.assertEqual("round trips" in workload["summary"], turn == THEIR_TURN)
            self.assertEqual(workload["verdict"]["speedup"] > 9, turn == THEIR_TURN)

    def test_the_work_between_round_trips_stays(self):
        machine = with_socket(Machine().thread([(0.00002, RUN), (0.00001, KERNEL), (0.00002, RECEIVE)] * 8000), None, THEIR_TURN)
        workload = self.assertOn(machine, "Blocked.Network")
        self.assertIn("round trips", workload["summary"])
        self.assertAlmostEqual(workload["verdict"]["speedup"], 50 / 20, delta=0.6)

    def test_a_server_waits_for_its_upstream_only_if_it_has_asked(self):
        for turn in THEIR_TURN, OUR_TURN:
            machine = with_socket(Machine().thread([(1, LISTEN)]), None, turn).descriptor(5, stat.S_IFSOCK, "socket:[60]", 60)
            workload = self.replay(machine.file(f"connection/{PID}/5", "1").file(f"memory/{PID}/6000", struct.pack("iiii", 5, 1, 3, 1)))
            self.assertEqual("it is idle" in workload["summary"], turn == OUR_TURN)


class Surroundings(Tied):
    def test_its_own_threads_queue_behind_each_other(self):
        machine = Machine(cpus=1).thread([(0.004, RUN), (0.004, QUEUE)] * 125).thread([(0.004, QUEUE), (0.004, RUN)] * 125, PID + 1)
        self.assertShares(self.assertOn(machine, "Running.User"), {"Waiting_For_CPU": 0.5})

    def test_the_recorder_is_no_rival(self):
        """Both CPUs are busy for a second, and the program has one of them."""
        for own_ms, node in (0, "Waiting_For_CPU"), (1000, "Running.User"):
            machine = Machine(cpus=2).thread([(0.004, RUN), (0.004, QUEUE)] * 125).thread([(0.004, QUEUE), (0.004, RUN)] * 125, PID + 1)
            machine.file("/proc/stat", "cpu  1 0 0 0 0 0 0 0\n").file("/proc/stat", "cpu  201 0 0 0 0 0 0 0\n", 0.99)
            self.assertOn(machine.file("own_cpu_ms", str(own_ms), 0.99), node)

    def test_a_stranger_is_named(self):
        machine = Machine(cpus=1).thread([(0.004, RUN), (0.004, QUEUE)] * 125).child([(0.004, QUEUE), (0.004, RUN)] * 200, STRANGER, parent=1, name="ffmpeg")
        self.assertOn(machine.child([(2, SLEEP)], STRANGER + 1, parent=1), "Waiting_For_CPU", kind="process", program="ffmpeg", pid=STRANGER)

    def test_pages_that_are_read_again_under_a_limit(self):
        for refaults, node in (9000, "Blocked.Memory"), (0, "Blocked.Disk"):
            machine = Machine().thread([(0.001, KERNEL), (0.009, call("read", 3, letter="D"))] * 200).descriptor(3, stat.S_IFREG, "/data/rows", 5)
            machine.file(f"/proc/{PID}/task/{PID}/cgroup", "0::/jobs/scan\n").file("/sys/fs/cgroup/jobs/memory.max", f"{48 << 20}\n")
            for step in range(200):
                machine.file("/sys/fs/cgroup/jobs/scan/memory.stat", f"workingset_refault_file {refaults * step // 100}\npgsteal_direct {100 * step}\n", step / 100)
            summary = self.assertOn(machine, node, name="/jobs" if refaults else "/data/rows")["summary"]
            self.assertEqual("limited to 48 MB" in summary, refaults > 0)

    def thrashing(self, schedule):
        machine = Machine().thread(schedule).descriptor(3, stat.S_IFREG, "/data/rows", 5).file("/sys/fs/cgroup/scan/memory.max", f"{48 << 20}\n")
        for step in range(200):
            machine.file("/sys/fs/cgroup/scan/memory.stat", f"workingset_refault_file {90 * step}\npgsteal_direct {100 * step}\n", step / 100)
        return machine

    def test_copying_what_is_read_does_not_hide_a_shortage_on_a_fast_disk(self):
        """The kernel's second copies 10 GB, with any limit."""
        for waiting, node in (0.007, "Blocked.Memory"), (0.002, "Running.Kernel.System_Calls"):
            machine = self.thrashing([(0.01, KERNEL), (waiting, call("read", 3, letter="D")), (0.01 - waiting, RUN)] * 100)
            machine.file(f"/proc/{PID}/task/{PID}/cgroup", "0::/scan\n")
            for step in range(200):
                machine.file(f"/proc/{PID}/io", f"rchar: {50000000 * step}\nwchar: 0\nsyscr: {100 * step}\nsyscw: 0\n", step / 100)
            self.assertEqual(self.replay(machine)["verdict"]["node"], node)

    def test_a_shortage_is_seen_at_the_first_look_after_an_exec_in_another_cgroup(self):
        machine = self.thrashing([(0.001, KERNEL), (0.009, call("read", 3, letter="D"))] * 50)
        machine.file(f"/proc/{PID}/task/{PID}/cgroup", "0::/shell\n").file(f"/proc/{PID}/task/{PID}/cgroup", "0::/scan\n", 0.001)
        machine.file("/sys/fs/cgroup/shell/memory.stat", "workingset_refault_file 900000\npgsteal_direct 900000\n")
        self.assertShares(self.replay(machine.text_with_exec(0)), {"Blocked.Memory": 0.9 * 0.4 / 0.5}, delta=0.06)


class Commands(Tied):
    def script(self, seconds, count):
        machine = SampledMachine().thread([(0.001, RUN), *[(seconds, CHILD), (0.00001, RUN)] * count], name="sh")
        for pid, start in ((PID + 1 + n, 0.001 + n * (seconds + 0.00001)) for n in range(count)):
            machine.child([(0.002, KERNEL), (seconds - 0.002, RUN)], pid, name="tr", start=start).forks(start, pid, PID).executes(start, "tr", pid)
        return machine

    def test_starting_programs_is_a_cause_only_if_they_are_brief(self):
        self.assertIn("It started 300 processes: tr 300.", self.assertOn(self.script(0.0025, 300), "Running.Starting_Programs")["summary"])
        self.assertOn(self.script(0.05, 20), "Running.User")

    def test_a_shell_that_reads_from_its_subshells(self):
        machine = SampledMachine().thread([(0.001, RUN), *[(0.0006, READ), (0.0004, KERNEL)] * 1000], name="sh")
        for pid, start in ((PID + 1 + n, 0.001 + n * 0.001) for n in range(1000)):
            machine.child([(0.0003, KERNEL), (0.0003, RUN)], pid, name="sh", start=start).forks(start, pid, PID)
        self.assertShares(self.replay(with_pipe(machine, STRANGER)), {"Running.Starting_Programs": 0.9}, delta=0.2)

    def test_a_process_that_lasts_is_not_part_of_the_starts(self):
        """400 starts take 0.2 s, and the parent may be charged half as much. Then come 0.8 s in the shell itself or in one more child."""
        for work, node in (RUN, "Running.User"), (KERNEL, "Running.Kernel.System_Calls"):
            for is_child in False, True:
                machine = SampledMachine().thread([(0.001, RUN), *[(0.0005, CHILD), (0.00001, RUN)] * 400, (0.8, CHILD if is_child else work)], name="sh")
                for pid, start in ((PID + 1 + n, 0.001 + n * 0.00051) for n in range(400)):
                    machine.child([(0.0003, KERNEL), (0.0002, RUN)], pid, name="tr", start=start).forks(start, pid, PID).executes(start, "tr", pid)
                if is_child:
                    machine.child([(0.8, work)], 2000, name="dd", start=0.205).forks(0.205, 2000, PID).executes(0.205, "dd", 2000)
                self.assertShares(self.replay(machine), {"Running.Starting_Programs": 0.25, node: 0.75}, delta=0.07)

    def test_threads_that_queue_behind_each_other_for_a_while_leave_cpus_free(self):
        """Four threads share two CPUs for 0.3 s, and one goes on for 0.7 s: 1.3 s of work fit into 0.65 s."""
        turns = [(0.005, RUN), (0.005, QUEUE)]
        machine = Machine().thread([*turns * 30, (0.7, RUN)]).thread(turns * 30, PID + 1).thread(turns[::-1] * 30, PID + 2).thread(turns[::-1] * 30, PID + 3)
        machine.file("/proc/stat", "cpu  1 0 0 0 0 0 0 0\n").file("/proc/stat", "cpu  131 0 0 0 0 0 0 0\n", 0.99)
        verdict = self.replay(machine)["verdict"]
        self.assertIn("spread it over more CPUs", verdict["advice"])
        self.assertAlmostEqual(verdict["speedup_high"], 1 / 0.65, delta=0.08)

    def test_by_command(self):
        tr = by_name(self.replay(self.script(0.0025, 300), "--by", "command")["parts"], "name")["tr"]
        self.assertEqual(tr["starts"], 300)
        self.assertGreater(tr["share"], 0.9)

    def test_what_ran_alone_comes_first(self):
        machine = SampledMachine(cpus=4).maps(0, "serial.so", 0x10000).maps(0, "parallel.so", 0x20000).thread([(0.6, run_at(0x10000)), (0.4, run_at(0x20000))])
        for n in 1, 2, 3:
            machine.thread([(0.4, run_at(0x20000))], PID + n, start=0.6).cpu_of[PID + n] = n
        live = self.replay(machine, "--save", "saved")["verdict"]["where"]
        for where in live, self.workload("saved")["verdict"]["where"]:
            self.assertAlmostEqual(by_name(where, "module")["serial.so"]["share"], 0.6, delta=0.03)


class Scope(Replayed):
    def machine(self):
        machine = SampledMachine().thread([(1, run_at(0x10000))], name="web").child([(1, run_at(0x10000))], STRANGER, parent=1, name="db")
        machine.cpu_of[STRANGER] = 1
        return machine.child([(1, SLEEP)], STRANGER + 1, parent=1, name="cron")

    def names(self, machine, *scope):
        return {part["name"] for part in self.replay(machine, "--by", "command", scope=scope)["parts"]}

    def test_several_processes_and_no_other(self):
        for scope in ["-p", f"{PID},{STRANGER + 1}"], ["-p", str(PID), "-p", str(STRANGER + 1)]:
            self.assertEqual(self.names(self.machine(), *scope), {"web", "cron"})

    def test_totals_that_are_read_later_than_the_sums_are_no_brief_process(self):
        machine = SampledMachine().thread([(0.004, RUN), (0.004, SLEEP)] * 100, name="web")
        web = machine.threads[0]
        for time in web.moments():
            machine.file(f"/proc/{PID}/stat", machine.stat(web, time, [web]).replace(" 0 0 0 20 0 1 ", f" {int(time > 0.1)} 0 0 20 0 1 "), time + 1e-9)
        self.assertEqual(self.names(machine.interrupted(0.6), "-p", str(PID)), {"web"})

    def test_a_cgroup_with_a_process_that_joins_later(self):
        machine = self.machine().file("/sys/fs/cgroup/jobs/cgroup.procs", f"{STRANGER + 1}\n")
        self.assertEqual(self.names(machine.file("/sys/fs/cgroup/jobs/cgroup.procs", f"{STRANGER + 1}\n{STRANGER}\n", 0.3).interrupted(0.9), "-G", "/jobs"), {"db", "cron"})

    def test_a_machine_on_which_most_threads_wait_for_what_never_comes(self):
        machine = self.machine().child([(1, call("flock", 3))], STRANGER + 2, parent=1, name="flock")
        for tid in range(PID + 1, PID + 300):
            machine.thread([(1, CONDITION)], tid, name="web")
        for pid in PID, STRANGER, STRANGER + 1, STRANGER + 2:
            machine.file(f"/proc/{pid}/task/{pid}/cgroup", "0::/front\n" if pid == PID else "0::/back\n")
        workload = self.replay(machine.interrupted(0.9), "--save", "saved", scope=["-a"])
        self.assertEqual(workload["verdict"]["node"], "Running.User")
        self.assertShares(workload, {"Blocked.Lock": 0})
        self.assertRegex(self.spire("saved").out, r"\nCommands\s(?s:.*)\n  web .* running(?s:.*)\nCgroups (?s:.*)\n  /front .* running")

    def test_an_idle_machine(self):
        machine = SampledMachine().thread([(0.001, RUN), (0.099, SLEEP)] * 10).child([(1, call("flock", 3))], STRANGER, parent=1)
        self.assertIn("the machine is idle", self.replay(machine.interrupted(0.9), scope=["-a"])["summary"])


class Wakers(Case):
    def test_a_wait_is_for_the_thread_that_ends_it_and_not_for_an_interrupt(self):
        for waker in 2, 0:
            lines = [arrives(0, 1), arrives(0, 2, 1), blocks(0, 2, switch_text.SLEEP, 1), blocks(10, 1, [("anon_pipe_read", switch_text.KERNEL)]),
                     arrives(890, 2, 1), head(900, waker, 1) + "sched:sched_waking: comm=app pid=1 prio=120 target_cpu=000\n",
                     arrives(900, 1), ends(1000, 1), ends(1000, 2, 1)]
            told = re.search(r"app, on a pipe +1 +0.89\n +for app, pid (\d+), which was sleeping", self.spire("-v", input="".join(lines)).out)
            self.assertEqual(int(told[1]) if told else 0, waker)

    def test_a_waker_that_mostly_ran_is_not_placed_in_its_wait(self):
        lines = [arrives(0, 1), arrives(0, 2, 1), blocks(0, 2, switch_text.SLEEP, 1, caller="nap"), blocks(10, 1, switch_text.MUTEX),
                 arrives(100, 2, 1), head(900, 2, 1) + "sched:sched_waking: comm=app pid=1 prio=120 target_cpu=000\n",
                 arrives(900, 1), ends(901, 2, 1), ends(1000, 1)]
        self.assertIn("held by app, pid 2, which was running. ", self.workload(input="".join(lines))["summary"])
