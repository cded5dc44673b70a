"""What replay/test_scheduler.py tests, on programs that really run."""
import re
import subprocess

from harness import PROGRAMS, RecordingCase, needs_feature, needs_perf, needs_tracepoints
from scheduler_cases import wall


@needs_perf
class Recorded(RecordingCase):
    REASONS = "-g", "-e", "cpu-clock,sched:sched_switch,sched:sched_waking", "--switch-events"

    def compile(self, *flags):
        self.run_tool("cc", "-O0", "-pthread", "-o", "workload", PROGRAMS / "waiter.c")

    def shares(self, mode, *options):
        self.record(*options, rounds=mode)
        times = wall(self.workload("perf.data"))
        return {name: times.get(name, 0) / times["time"] for name in "running runqueue disk lock pipe sleep other".split()}

    def test_switch_records(self):
        self.assertGreater(self.shares("child", "-e", "cpu-clock", "--switch-events")["other"], 0.6)

    @needs_tracepoints
    @needs_feature("TRACEEVENT")
    def test_a_child_sleeps_in_every_format(self):
        self.assertGreater(self.shares("child", *self.REASONS)["sleep"], 0.6)
        text = self.run_tool("perf", "script", "-i", "perf.data", "--ns", "--show-switch-events", "--show-task-events").stdout
        expected = wall(self.workload("perf.data"))
        for by in "function", "module", "thread", "process", "cpu", "interval":
            for workload in self.workload("--by", by, "perf.data"), self.workload("--by", by, input=text):
                self.assertEqual(workload["verdict"]["node"], "Blocked.Sleep")
                for name, value in wall(workload).items():
                    self.assertAlmostEqual(value, expected[name], delta=1)

    @needs_tracepoints
    def test_idle_workers(self):
        """With a share each, the four would leave a fifth or a half. A busy machine adds real waits."""
        shares = self.shares("pool", *self.REASONS)
        self.assertGreater(shares["running"] + shares["runqueue"], 0.85, shares)

    @needs_tracepoints
    @needs_feature("ELF")
    def test_one_mutex(self):
        shares = self.shares("lock", *self.REASONS)
        text = self.run_tool("perf", "script", "-i", "perf.data").stdout
        if b"lll_lock_wait" not in text or len(set(re.findall(rb" \[(\d+)\] ", text))) < 2:
            self.skipTest("no symbols for the C library, or only one CPU")
        self.assertGreater(shares["lock"], 0.02)

    @needs_tracepoints
    def test_a_pipe(self):
        self.run_tool("sh", "-c", f"sleep 2 | perf record -q --no-bpf-event -o perf.data {' '.join(self.REASONS)} ./workload pipe")
        if wall(self.workload("perf.data")).get("time", 0) < 300:
            self.skipTest("perf was too slow to start")
        self.assertEqual(self.workload("perf.data")["verdict"]["node"], "Blocked.Pipe")

    @needs_tracepoints
    def test_fsync(self):
        if subprocess.check_output(["stat", "-fc%T", self.dir]).strip() in (b"tmpfs", b"ramfs"):
            self.skipTest("no disk")
        shares = self.shares("disk", *self.REASONS)
        self.assertGreater(shares["disk"], shares["other"] + shares["lock"])

    @needs_tracepoints
    def test_the_tracepoint_alone(self):
        for options in [], ["-g"]:
            self.record("-e", "sched:sched_switch", *options, rounds="sleep")
            result = self.spire("perf.data")
            self.assertNotIn("__schedule", result.out)
            self.assertIn("--switch-events", result.err)
            self.assertEqual(wall(self.workload("perf.data")), {})
