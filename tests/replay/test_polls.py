"""The poller and the wall-clock model, on simulated threads whose shares are known by arithmetic."""
import random
import re
import stat

import switch_text as text
from harness import DATA, codes, unpacked
from polls import CHILD, CONDITION, KERNEL, LOCK, PID, QUEUE, RECEIVE, RUN, SLEEP, STOLEN, STOPPED, SYNC, Machine, Replayed, State, call

PIPE = call("read", 5)


def with_threads(*schedules, cpus=2):
    machine = Machine(cpus).descriptor(5, stat.S_IFIFO, "pipe:[9]", 9)
    for number, schedule in enumerate(schedules):
        machine.thread(schedule, tid=PID + number)
    return machine


def in_turn(count, seconds, wait, rounds):
    """Each runs for that long, while the others wait."""
    return [[(seconds, RUN if turn == own else wait) for turn in range(count)] * rounds for own in range(count)]


def launching(schedule, count, cpus=2, meanwhile=CHILD):
    """A shell that runs so many children, one after another."""
    life = sum(seconds for seconds, _ in schedule)
    machine = Machine(cpus).thread([(1e-4, RUN), (life, meanwhile)] * count + [(1e-4, RUN)], name="sh")
    for number in range(count):
        machine.child(schedule, PID + 1 + number, start=number * (life + 1e-4) + 1e-4)
    return machine


CLIENTS = [[(each.expovariate(1 / mean), state) for _ in range(500) for mean, state in ((0.0004, RUN), (0.0036, RECEIVE))]
           for each in map(random.Random, range(6))]
# name: (the threads, the CPUs, the shares)
PROGRAMS = {
    "long sleeps": ([[(0.02, RUN), (0.03, SLEEP)] * 40], 2, {"Running": 0.4, "Blocked.Sleep": 0.6}),
    "sleeps shorter than a poll": ([[(0.0007, RUN), (0.0003, SLEEP)] * 2000], 2, {"Running": 0.7, "Blocked.Sleep": 0.3}),
    "one wait after another": ([[(0.001, RUN), (0.004, SYNC)] * 200 + [(0.001, RUN), (0.004, RECEIVE)] * 200], 2,
                               {"Running": 0.2, "Blocked.Disk": 0.4, "Blocked.Network": 0.4}),
    "three threads on one CPU": (in_turn(3, 0.006, QUEUE, 110), 1, {"Running": 1 / 3, "Waiting_For_CPU": 2 / 3}),
    "a lock, with a CPU free": (in_turn(4, 0.0005, LOCK, 1000), 2, {"Running": 0.5, "Blocked.Lock": 0.5}),
    "a lock, with no CPU free": (in_turn(4, 0.0005, LOCK, 1000), 1, {"Running": 1}),
    "hand-overs through a pipe": (in_turn(2, 0.0002, PIPE, 5000), 2, {"Running": 1}),
    "an idle pool": ([[(2, RUN)], *[[(0.0001, RUN), (1.9999, CONDITION)]] * 3], 4, {"Running": 1}),
    "threads that sleep in step": ([[(0.002, RUN), (0.003, SLEEP)] * 400] * 2, 2, {"Running": 0.4, "Blocked.Sleep": 0.6}),
    "a timer in the background": ([[(0.02, RUN), (0.38, RECEIVE)] * 5, [(0.00001, RUN), (0.04999, SLEEP)] * 40], 2, {"Blocked.Network": 0.95}),
    "an event loop whose worker syncs": ([[(0.001, RUN), (0.003, CONDITION)] * 500, [(0.001, CONDITION), (0.0002, RUN), (0.0026, SYNC), (0.0002, RUN)] * 500],
                                         1, {"Running": 0.35, "Blocked.Disk": 0.65}),
    "a stop": ([[(0.5, RUN), (1, STOPPED), (0.5, RUN)]], 2, {"Running": 0.5, "Stopped": 0.5, "Blocked": 0}),
}


class Sharing(Replayed):
    def test_polls_and_switch_records_give_the_same_shares(self):
        for name, (threads, cpus, expected) in PROGRAMS.items():
            with self.subTest(name + ", polled"):
                self.assertShares(self.replay(with_threads(*threads, cpus=cpus)), expected)
            with self.subTest(name + ", from switch records"):
                self.assertShares(self.workload(input=text.of_machine(with_threads(*threads, cpus=cpus))), expected, delta=0.01)

    def test_independent_clients_leave_gaps(self):
        """All six wait at once for 0.9 ** 6 of the time."""
        self.assertShares(self.replay(with_threads(*CLIENTS, cpus=8)), {"Blocked.Network": 0.9 ** 6}, delta=0.05)

    def test_a_wait_that_no_poll_finds_is_found_by_a_second_look(self):
        """The stat files never show the thread blocked, as when the wait is over once the poll has the CPU."""
        workload = self.replay(with_threads([(0.00006, RUN), (0.00004, SYNC)] * 10000).text().replace(b") D".hex(), b") R".hex()))
        self.assertShares(workload, {"Running": 0.6, "Blocked.Disk": 0.4})

    def test_a_wait_for_the_disk_that_few_polls_find_explains_the_gaps_between_them(self):
        """Nine syncs in ten are shown as waits for work, as when the next worker has them. Gaps are 60% of the time."""
        workload = self.replay(with_threads(([(0.0002, RUN), (0.0003, SYNC)] + [(0.0002, RUN), (0.0003, CONDITION)] * 9) * 400))
        self.assertShares(workload, {"Running": 0.4, "Blocked.Disk": 0.6}, delta=0.15)

    def test_tee_waits_for_the_program_that_sleeps(self):
        machine = with_threads([(0.001, RUN), (0.099, PIPE)] * 20).child([(0.0005, RUN), (0.0995, SLEEP)] * 20, PID + 1)
        self.assertShares(self.replay(machine), {"Blocked.Sleep": 0.99})

    def test_and_for_one_whose_wait_for_work_times_out(self):
        timed = call("futex", 0x5000, 128, 0, 0x6000)
        machine = with_threads([(0.001, RUN), (0.999, PIPE)]).child([(0.01, RUN), (0.98, timed), (0.01, RUN)], PID + 1)
        self.assertShares(self.replay(machine), {"Blocked.Sleep": 0.98})

    def test_threads_that_look_runnable_while_they_are_woken_leave_no_gap(self):
        """Each takes as long to be woken as the other runs, which the scheduler's sums leave out."""
        waking = State("R", wchan="waking")
        schedules = [[(0.0001, RUN), (0.00001, PIPE), (0.00009, waking)] * 5000, [(0.00001, PIPE), (0.00009, waking), (0.0001, RUN)] * 5000]
        self.assertShares(self.replay(with_threads(*schedules)), {"Blocked": 0}, delta=0.05)

    def test_user_and_system_time(self):
        self.assertShares(self.replay(with_threads([(0.003, RUN), (0.001, KERNEL)] * 500)), {"Running.User": 0.75, "Running.Kernel": 0.25})

    def test_captured_polls(self):
        """Of a real shell that ran  timeout 0.3 yes >/dev/null; sleep 0.3  on a busy machine."""
        self.assertShares(self.replay(unpacked(DATA / "polls/loop-then-sleep.xz")), {"Blocked": 0.5, "Blocked.Sleep": 0.5})


class NothingLarge(Replayed):
    def verdict_of(self, running, *waits):
        return self.replay(with_threads([step for wait in waits for step in [(running / len(waits), RUN), wait]]))["verdict"]

    def test_running_is_named_if_each_wait_takes_less(self):
        verdict = self.verdict_of(0.8, (0.4, SLEEP), (0.4, SYNC), (0.4, LOCK))
        self.assertEqual(verdict["node"], "Running.User")
        self.assertNotIn("small-share", verdict["doubt_codes"])

    def test_else_the_longest_wait_is_named_with_a_doubt(self):
        verdict = self.verdict_of(0.38, (0.48, SYNC), (0.38, SLEEP), (0.38, RECEIVE), (0.38, LOCK))
        self.assertEqual(verdict["node"], "Blocked.Disk")
        self.assertIn("small-share", verdict["doubt_codes"])

    def test_a_short_run_is_called_short_and_needs_no_counters(self):
        pasted = ("Performance counter stats for 'ls':\n  1.10 msec task-clock\n  90 page-faults\n  <not supported> cycles\n"
                  "0.0012 seconds time elapsed\n0.0000 seconds user\n0.0012 seconds sys\n")
        for workload in self.replay(with_threads([(0.03, RUN)])), self.workload(input=pasted):
            self.assertRegex(workload["summary"], r"^No verdict: 0.0\d+ s is too short to tell. Record a longer run.$")
            self.assertIsNone(workload["next"])


class Children(Replayed):
    def test_those_too_brief_to_be_polled_run(self):
        workload = self.replay(launching([(0.0019, RUN)], 1000))
        self.assertShares(workload, {"Running": 1, "Blocked": 0}, delta=0.06)
        self.assertAlmostEqual(workload["cpus_used"], 1, delta=0.02)

    def test_what_they_did_unseen_is_no_wait_of_their_parent(self):
        """No poll can read their files."""
        polls = launching([(0.001, RUN), (0.001, SLEEP)], 1000).text().splitlines(True)
        workload = self.replay("".join(line for line in polls if f"/proc/{PID}/" in line or "/proc/" not in line))
        self.assertShares(workload, {"Running": 0.52, "Unobserved": 0.48, "Blocked": 0}, delta=0.05)

    def test_brief_ones_that_sleep(self):
        self.assertShares(self.replay(launching([(0.0007, RUN), (0.002, SLEEP), (0.0002, RUN)], 660)), {"Running": 1 / 3, "Blocked.Sleep": 2 / 3}, delta=0.1)

    def test_a_shell_that_is_queued_behind_its_child_lacks_no_cpu(self):
        self.assertShares(self.replay(launching([(0.0019, RUN)], 1000, cpus=1, meanwhile=QUEUE)), {"Running": 1}, delta=0.1)

    def test_brief_ones_beside_a_stranger(self):
        self.assertShares(self.replay(launching([(0.0002, RUN), (0.002, QUEUE), (0.0017, RUN)], 500, cpus=1)), {"Running": 0.5, "Waiting_For_CPU": 0.5}, delta=0.15)

    def test_one_that_has_ended_runs_no_more(self):
        """With these seeds, a child's time in the queue ends with a period but for rounding."""
        for each in map(random.Random, [38, 129, 189]):
            machine, shell = Machine(), []
            for number in range(20):
                life = [(each.uniform(0, 0.003), state) for state in (RUN, QUEUE, RUN)]
                machine.child(life, PID + 1 + number, start=sum(seconds for seconds, _ in shell) + 1e-4)
                shell += [(1e-4, RUN), (sum(seconds for seconds, _ in life), CHILD)]
            machine.thread([*shell, (1e-4, RUN), (1, SLEEP)])
            self.assertShares(self.replay(machine), {"Blocked.Sleep": 1 / machine.threads[-1].end})

    def test_a_shell_that_ends_is_not_charged_for_its_brief_children(self):
        """Each inner shell runs for 5 ms, and its 50 children for 95."""
        machine = Machine().thread([(1e-4, RUN), (0.1, CHILD)] * 20 + [(1e-4, RUN)], name="outer")
        for number in range(20):
            pid, start = PID + 100 * (1 + number), number * 0.1001 + 1e-4
            machine.child([(1e-4, RUN), (0.0019, CHILD)] * 50, pid, name="sh", start=start)
            for turn in range(50):
                machine.child([(0.0019, RUN)], pid + 1 + turn, parent=pid, start=start + turn * 0.002 + 1e-4)
        parts = {part["name"]: part["share"] for part in self.replay(machine, "--by", "command")["parts"]}
        self.assertAlmostEqual(parts["child"], 0.95, delta=0.03)

    def test_a_driver_is_not_charged_for_the_end_of_its_one_child(self):
        """As gcc, it runs for 1 ms and waits for 24."""
        machine = launching([(0.0009, RUN), (0.024, CHILD), (0.0001, RUN)], 120)
        for number in range(120):
            machine.child([(0.024, RUN)], PID + 1000 + number, parent=PID + 1 + number, name="cc1", start=number * 0.0251 + 0.001)
        parts = {part["name"]: part["share"] for part in self.replay(machine, "--by", "command")["parts"]}
        self.assertAlmostEqual(parts["cc1"], 24 / 25.1, delta=0.03)

    def test_the_last_of_very_many(self):
        machine = with_threads([(1, CHILD)])
        for number in range(1200):
            machine.child([(1, CHILD)], 100000 + number)
        self.assertShares(self.replay(machine.child([(0.001, RUN), (0.099, SLEEP)] * 10, 200000)), {"Blocked.Sleep": 0.99})

    def test_their_time_counts_once_and_only_from_the_start(self):
        machine = with_threads([(1, CHILD), (1, SLEEP)]).child([(4, RUN)], PID + 1, start=-3)
        self.assertAlmostEqual(self.replay(machine)["cpus_used"], 0.5, delta=0.03)

    def test_a_process_is_one_part_after_an_exec(self):
        machine = with_threads([(1, RUN)])
        self.assertEqual([part["name"] for part in self.replay(machine.text_with_exec(0.3), "--by", "process")["parts"]], [f"two-{PID}"])

    def test_the_cpus_that_taskset_leaves_count_from_its_exec_on(self):
        machine = with_threads([(0.001, RUN), (0.079, RUN)], cpus=8).file(f"cpus/{PID}", "1", 0.001)
        self.assertAlmostEqual(self.replay(machine.text_with_exec(0))["cpus_available"], 1, delta=0.1)

    def test_the_first_thread_may_end_first(self):
        workload = self.replay(with_threads([(0.05, RUN)], [(1, RUN)]))
        self.assertAlmostEqual(workload["elapsed"], 1, delta=0.11)
        self.assertEqual(workload["verdict"]["node"], "Running.User")


class Compared(Replayed):
    def test_diff_lists_the_states_that_either_side_was_in(self):
        for name, state in ("before", PIPE), ("after", SLEEP):
            self.replay(with_threads([(0.2, RUN), (0.3, state)]), "--save", name)
        table = self.spire("diff", "before", "after").out
        self.assertEqual([bool(re.search(f"(?m)^{name}  ", table)) for name in ("running", "on a pipe", "sleeping", "throttled")], [True, True, True, False])


class WhatIsNotSeen(Replayed):
    def test_stolen_time_is_a_wait_for_a_cpu(self):
        machine = with_threads([(0.005, RUN), (0.004, STOLEN), (0.001, SLEEP)] * 400)
        for tick in range(400):
            machine.file("/proc/stat", f"cpu  {1000 + tick // 2} 0 0 5000 0 0 0 {tick * 2 // 5} 0 0\n", tick / 100)
        self.assertShares(self.replay(machine), {"Running": 0.5, "Waiting_For_CPU": 0.4, "Blocked.Sleep": 0.1}, delta=0.05)

    def test_a_quota(self):
        machine = with_threads([(0.02, RUN), (0.08, QUEUE)] * 20).file(f"/proc/{PID}/task/{PID}/cgroup", "0::/job\n")
        machine.file("/sys/fs/cgroup/job/cpu.max", "20000 100000\n")
        for period in range(21):
            machine.file("/sys/fs/cgroup/job/cpu.stat", f"usage_usec 1\nnr_throttled {period}\n", period / 10)
        workload = self.replay(machine)
        self.assertShares(workload, {"Running": 0.2, "Waiting_For_CPU": 0.8})
        self.assertIn("quota", workload["summary"])

    def test_without_the_list_of_children(self):
        machine = with_threads([(0.01, RUN), (0.99, CHILD)]).child([(0.2, RUN), (0.79, SLEEP)], PID + 1, start=0.01).hide("children")
        self.assertShares(self.replay(machine), {"Running": 0.21, "Blocked.Sleep": 0.79})

    def test_without_schedstat_running_is_still_the_cpu_time(self):
        workload = self.replay(with_threads([(0.007, RUN), (0.013, QUEUE)] * 100).hide("schedstat"))
        self.assertShares(workload, {"Running": 0.35}, delta=0.04)
        self.assertIn("proc-hidden", codes(workload))

    def test_a_refused_system_call_is_told_even_if_no_wait_was_charged(self):
        workload = self.replay(with_threads(*in_turn(2, 0.001, LOCK, 500)).hide("syscall", "denied"))
        self.assertIn("waits-unseen", codes(workload))
        self.assertNotEqual(workload["verdict"]["confidence"], "high")

    def test_the_time_in_which_nobody_polled(self):
        """Its sums still tell that it ran for a tenth of that."""
        machine = with_threads([(0.01, RUN), (0.09, SLEEP)] * 30).file("held_until_ms", "2500", 0.5)
        workload = self.replay(machine)
        self.assertShares(workload, {"Running": 0.1, "Blocked.Sleep": 0.3, "Unobserved": 0.6})
        self.assertEqual(workload["verdict"]["confidence"], "low")

    def test_a_thread_that_did_not_run_meanwhile_is_known_all_the_same(self):
        self.assertShares(self.replay(with_threads([(0.01, RUN), (2.99, SLEEP)]).file("held_until_ms", "2500", 0.5)), {"Blocked.Sleep": 0.99})
