"""The elapsed time, from switch records, scheduler tracepoints and simulated offcpu-time samples."""
import perf_data_writer as data
from harness import Case, codes
from switch_text import CONDITION, JOIN, KERNEL, LIBC, MUTEX, SLEEP, arrives, blocks, clock, ends, head, leaves, off_cpu, switch_sample
from scheduler_cases import wall

MADE_UP_TIME = 2**64 - 2**32


def culprits(workload):
    return [row["function"] for row in workload["verdict"]["where"]]


class Arithmetic(Case):
    def of(self, *lines, options=()):
        return self.workload(*options, input="".join(lines))

    def parts(self, by, *lines):
        return {part["name"]: wall(part) for part in self.of(*lines, options=["--by", by])["parts"]
                if any(event["total"] for event in part["events"])}

    def test_switch_records_alone_give_no_reasons(self):
        workload = self.of(arrives(0, 1), leaves(100, 1, how="preempt"), arrives(300, 1), leaves(400, 1), arrives(900, 1), ends(1000, 1))
        self.assertEqual(wall(workload), {"time": 1000, "running": 300, "runqueue": 200, "other": 500})
        self.assertNotIn("wall.disk", [event["name"] for event in workload["events"]])

    def test_runnable_threads_share_the_time(self):
        lines = arrives(0, 1), leaves(0, 1, how="preempt"), arrives(0, 2), ends(600, 2), arrives(600, 1), ends(1000, 1)
        self.assertEqual(wall(self.of(*lines)), {"time": 1000, "running": 700, "runqueue": 300})
        self.assertEqual(sorted(self.parts("thread", *lines).values(), key=len),
                         [{"time": 300, "running": 300}, {"time": 700, "running": 400, "runqueue": 300}])

    def test_threads_that_queue_behind_each_other_where_no_record_names_a_cpu(self):
        """Four threads take turns of 100 ms on two CPUs. With a stranger on those for half of the time, that is the cause."""
        for busy_ms, node in (100, "Running"), (50, "Waiting_For_CPU"):
            lines = [line for tid in range(1, 5) for line in (arrives(0, tid), leaves(0, tid, how="preempt"))]
            for turn in range(10):
                pair = 1 + turn % 2 * 2, 2 + turn % 2 * 2
                lines += [arrives(100 * turn, tid) for tid in pair] + [leaves(100 * turn + busy_ms, tid, how="preempt") for tid in pair]
            workload = self.of(*(line.replace("[000] ", "") for line in lines + [ends(1000, tid) for tid in range(1, 5)]))
            self.assertEqual((workload["verdict"]["node"], workload["cpus_available"]), (node, None))

    def test_what_a_clock_of_user_mode_leaves_of_the_running_time_is_the_kernels(self):
        samples = [clock(ms, 1, "work").replace("cpu-clock:", "cpu-clock:u:") for ms in range(25, 1000, 25)]
        workload = self.of(arrives(0, 1), *samples, ends(1000, 1))
        self.assertEqual(workload["verdict"]["node"], "Running.Kernel")
        self.assertAlmostEqual(workload["verdict"]["speedup"], 1000 / 390, places=2)
        # The second thread may have ended long ago.
        without_exits = self.of(arrives(0, 1), arrives(0, 2, 1), *samples)
        self.assertEqual(without_exits["verdict"]["node"], "Running")
        without_switches = self.of(*samples)
        self.assertRegex(without_switches["summary"], r"No verdict: .* for (59|60)% of the elapsed time it was in the kernel or not running")
        self.assertIn("spire-perf record", without_switches["next"])

    def test_reasons(self):
        for function, state, reason in [("io_schedule", "D", "disk"), ("__x64_sys_fsync", "S", "disk"), ("unheard_of", "D", "disk"),
                                        ("hrtimer_nanosleep", "S", "sleep"), ("anon_pipe_write", "S", "pipe"),
                                        ("do_epoll_wait", "S", "network"), ("inet_csk_accept", "S", "idle"),
                                        ("unheard_of", "S", "other"), ("unheard_of", "R+", "runqueue")]:
            with self.subTest(function + " " + state):
                workload = self.of(arrives(0, 1), blocks(100, 1, [(function, KERNEL)], state=state, caller="send_and_poll"),
                                   arrives(900, 1), ends(1000, 1))
                self.assertEqual(wall(workload), {"time": 1000, "running": 200, reason: 800})

    def test_a_gap_goes_to_the_wait_that_ends_it(self):
        lines = (arrives(0, 1), blocks(0, 1, JOIN), arrives(0, 2), clock(50, 2, "compute"), blocks(100, 2, SLEEP, caller="nap"),
                 arrives(900, 2), ends(990, 2), arrives(1000, 1), ends(1000, 1))
        self.assertEqual(culprits(self.of(*lines)), ["nap"])
        self.assertEqual(self.parts("function", *lines),
                         {"nap": {"time": 800, "sleep": 800}, "compute": {"time": 200, "running": 190, "runqueue": 10}, "work": {}})
        for by in "function", "module", "thread", "process", "cpu", "interval":
            with self.subTest(by):
                self.assertEqual(wall(self.of(*lines, options=["--by", by])), {"time": 1000, "running": 190, "runqueue": 10, "sleep": 800})

    def test_a_timer_in_the_background_does_not_take_the_workers_wait(self):
        def with_ticks(chain, work_ms):
            ticks = [arrives(ms, 2) + blocks(ms + 1, 2, chain) for ms in range(200, 1000, 200)]
            return wall(self.of(arrives(0, 2), blocks(1, 2, chain), arrives(1, 1), blocks(1 + work_ms, 1, [("sk_wait_data", KERNEL)]),
                                *ticks, arrives(1000, 1), ends(1000, 1)))

        for chain in SLEEP, CONDITION:
            self.assertEqual(with_ticks(chain, 95), {"time": 1000, "running": 100, "network": 900})
        self.assertEqual(with_ticks(SLEEP, 5), {"time": 1000, "running": 10, "sleep": 791, "network": 199})

    def test_a_poll_may_be_for_anything(self):
        for function, confidence in ("sk_wait_data", "high"), ("do_epoll_wait", "medium"):
            workload = self.of(arrives(0, 1), blocks(100, 1, [(function, KERNEL)]), arrives(900, 1), ends(1000, 1))
            self.assertEqual((workload["verdict"]["node"], workload["verdict"]["confidence"]), ("Blocked.Network", confidence))
            self.assertEqual("waits-in-poll" in codes(workload), confidence == "medium")

    def test_a_wake_up_starts_the_wait_for_a_cpu(self):
        for fields in "comm=app pid=1 prio=120 target_cpu=000", "app:1 [120] CPU:000":
            workload = self.of(arrives(0, 1), blocks(0, 1, CONDITION), arrives(0, 2), head(200, 2, 0) + f"sched:sched_waking: {fields}\n",
                               ends(1000, 2))
            self.assertEqual(wall(workload), {"time": 1000, "running": 600, "runqueue": 400})

    def waiting_on(self, chain, cpus):
        waiters = [arrives(0, tid, tid % cpus) + blocks(0, tid, chain, tid % cpus) for tid in (1, 2, 3)]
        return wall(self.of(*waiters, arrives(0, 4), ends(1000, 4)))

    def test_a_mutex_counts_as_far_as_cpus_are_free(self):
        self.assertEqual(self.waiting_on(MUTEX, 4), {"time": 1000, "running": 250, "lock": 750})
        self.assertEqual(self.waiting_on(MUTEX, 2), {"time": 1000, "running": 500, "lock": 500})
        self.assertEqual(self.waiting_on(MUTEX, 1), {"time": 1000, "running": 1000})

    def test_idle_workers_get_no_blame(self):
        self.assertEqual(self.waiting_on(CONDITION, 4), {"time": 1000, "running": 1000})

    def test_a_clock_with_terms_of_its_own_is_a_clock(self):
        for name in "cpu-clock/freq=499/", "cpu-clock/period=10000000,call-graph=fp/u":
            lines = "".join([arrives(0, 1), *(clock(ms, 1, "compute") for ms in range(5, 1000, 10)), ends(1000, 1)])
            self.assertEqual(culprits(self.of(lines.replace("cpu-clock", name))), ["compute"])

    def test_time_before_the_first_switch(self):
        workload = self.of(*[clock(ms, 1, "compute") for ms in range(0, 700, 10)], leaves(700, 1), arrives(1000, 1))
        self.assertEqual(wall(workload), {"time": 1000, "running": 700, "other": 300})

    def test_text_without_exits(self):
        workload = self.of(arrives(0, 1), blocks(0, 1, JOIN), arrives(0, 2), arrives(100, 1), blocks(100, 1, SLEEP), arrives(1000, 1))
        self.assertEqual(wall(workload), {"time": 1000, "running": 100, "sleep": 900})
        self.assertIn("no-exits", codes(workload))

    def test_switch_samples_alone_name_the_function(self):
        workload = self.of(switch_sample(0, 1, SLEEP), switch_sample(500, 1, SLEEP), options=["--by", "function"])
        self.assertEqual((wall(workload), [part["name"] for part in workload["parts"]]), ({}, ["work"]))
        self.assertIn("waits-not-timed", codes(workload))

    def test_a_whole_machine_is_no_program(self):
        self.assertEqual(wall(self.of(clock(0, 1, "a"), head(5, 1, 0) + "PERF_RECORD_SWITCH_CPU_WIDE OUT  next pid/tid: 2/2\n",
                                      clock(500, 2, "b"))), {})

    def test_simulated_off_cpu_text(self):
        workload = self.of(clock(0, 1, "compute", 100), clock(900, 1, "compute", 100),
                           off_cpu(1, 800, [("fsync", LIBC), ("save", "/app")]), off_cpu(2, 1000, [("pthread_cond_wait", LIBC)]))
        self.assertEqual(wall(workload), {"time": 1000, "running": 200, "disk": 800})
        self.assertEqual((culprits(workload), workload["seconds"]), (["save"], 0.9))

    def test_a_direct_off_cpu_sample_has_its_pid_and_tid_either_way_round(self):
        for ids in (data.PID, 8), (8, data.PID):
            writer, fields = data.Writer(), data.IDENTIFIER | data.IP | data.TID | data.TIME | data.PERIOD
            writer.event(1, 10, fields | 1 << 10, [1])
            writer.record(78, writer.pack("QQ", 2, 1) + b"offcpu-time".ljust(16, b"\0"))
            writer.mmap(0x1000, 0x1000, "/absent/app", 1)
            writer.record(9, writer.pack("QQIIQQ", 1, 0, 0, 0, 10**9, 1) + writer.pack("IIIQQQQI", 44, *ids, 8 * 10**8, 2, 2**64 - 512, 0x1800, 0))
            for by, name in ("module", "app"), ("thread", "unknown-8"):
                self.assertEqual(self.workload("--by", by, input=writer.as_pipe())["parts"][0]["name"], name)

    def test_simulated_off_cpu_perf_data(self):
        for is_raw in False, True:
            writer, fields = data.Writer(), data.IDENTIFIER | data.IP | data.TID | data.TIME | data.PERIOD
            writer.event(1, 0, fields, [1])
            writer.event(1, 10, fields | is_raw << 10, [2])
            writer.record(78, writer.pack("QQ", 2, 2) + b"offcpu-time".ljust(16, b"\0"))
            writer.sample_type = fields
            for time in 10**9, 2 * 10**9:
                writer.sample(1, time, period=10**8)
            if is_raw:
                writer.record(9, writer.pack("QQIIQQ", 2, 0, 0, 0, MADE_UP_TIME, 1) + writer.pack("IIIQQQI", 36, 7, 7, 8 * 10**8, 0, 0, 0))
            else:
                writer.sample(2, MADE_UP_TIME, period=8 * 10**8)
            workload = self.workload(input=writer.as_pipe())
            self.assertEqual((wall(workload), workload["seconds"]), ({"time": 1000, "running": 200, "other": 800}, 1))
