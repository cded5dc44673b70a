"""Simulated threads on a machine that refuses perf events, sampled by stopping them."""
import errno

from harness import codes
from polls import KERNEL, PID, QUEUE, RUN, SLEEP, Replayed, is_on_cpu, run_at
from rings import SampledMachine

A, B, C = 0x10000, 0x20000, 0x30000
IN_USER_MODE, IN_CALL = 0, 1


class StoppedMachine(SampledMachine):
    """A thread that has no address of its own is in a system call of c.so."""

    def __init__(self, may_stop=True):
        super().__init__((errno.EACCES,) * 3)
        self.may_stop = may_stop
        self.file("/proc/sys/kernel/perf_event_paranoid", "4\n")

    def sample_thread(self, thread, period, event):
        self.file(f"/proc/{thread.tid}/maps", "".join(f"{at:x}-{at + 0x1000:x} r-xp 0 8:1 {at} /absent/{name}.so\n" for name, at in zip("abc", [A, B, C])))
        for state, time in zip(thread.states, thread.times):
            if self.may_stop and (is_on_cpu(state) or state == QUEUE):
                self.file(f"stop/{thread.tid}", f"{IN_USER_MODE} {state.address}" if state.address else f"{IN_CALL} {C}", time)


class Stops(Replayed):
    def functions(self, machine):
        return {part["name"]: part["share"] for part in self.replay(machine, "--by", "function")["parts"]}

    def message(self, machine):
        (warning,) = [each for each in self.replay(machine)["warnings"] if each["code"] not in ("no-symbols", "stacks-not-unwound")]
        return warning["message"]

    def test_shares_of_two_seconds(self):
        found = self.functions(StoppedMachine().thread([(0.0007, run_at(A)), (0.0003, run_at(B))] * 2000))
        self.assertAlmostEqual(found["[a.so]"], 0.7, delta=0.05)
        self.assertAlmostEqual(found["[b.so]"], 0.3, delta=0.05)

    def test_a_thread_that_queues_after_each_wait_is_not_in_the_kernel_for_that_long(self):
        found = self.functions(StoppedMachine().thread([(0.001, SLEEP), (0.006, QUEUE), (0.003, run_at(A))] * 200))
        self.assertGreater(found["[a.so]"], 0.85)

    def test_a_process_is_left_alone_while_a_debugger_may_attach(self):
        for name, is_sampled in ("strace", False), ("make", True):
            machine = StoppedMachine().thread([(1, run_at(A))]).child([(1, QUEUE)], PID + 1, name=name)
            self.assertEqual("[a.so]" in self.functions(machine), is_sampled)

    def test_under_yama_one_line_names_the_setting(self):
        machine = StoppedMachine(may_stop=False).thread([(0.1, RUN), (0.1, SLEEP)] * 5).hide("syscall", "denied")
        message = self.message(machine.file("/proc/sys/kernel/yama/ptrace_scope", "1\n"))
        self.assertRegex(message, "waits are guessed, and their code has no function.*ptrace_scope=0$")
        self.assertNotEqual(self.replay(machine)["verdict"]["confidence"], "high")

    def test_where_ptrace_is_refused_too(self):
        self.assertRegex(self.message(StoppedMachine(may_stop=False).thread([(0.5, RUN), (0.5, KERNEL)])), "^(9.|100)% of the CPU.*paranoid=2$")

    def test_a_program_that_hardly_runs_gets_no_warning(self):
        self.assertNotIn("no-samples", codes(self.replay(StoppedMachine(may_stop=False).thread([(0.001, RUN), (0.099, SLEEP)] * 10))))
