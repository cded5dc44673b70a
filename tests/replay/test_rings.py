"""Simulated records of the kernel's ring buffers, on their way to functions."""
import errno

from harness import by_name, codes
from polls import CHILD, KERNEL, PID, QUEUE, SLEEP, Replayed, run_at
from rings import AS_USER, SampledMachine

A, B = 0x10000, 0x20000


def with_two_modules(*options, **more):
    return SampledMachine(*options, **more).maps(0, "a.so", A).maps(0, "b.so", B)


class Rings(Replayed):
    def functions(self, machine):
        return {part["name"]: part["share"] for part in self.replay(machine, "--by", "function")["parts"]}

    def assertFunctions(self, machine, expected, delta=0.03):
        found = self.functions(machine)
        for name in {*found, *expected}:
            self.assertAlmostEqual(found.get(name, 0), expected.get(name, 0), delta=delta, msg=(name, found))

    def test_the_library_that_takes_the_place_of_another(self):
        machine = SampledMachine().maps(0, "a.so", A).maps(0.2, "b.so", A, cpu=1).thread([(1, run_at(A))])
        self.assertFunctions(machine, {"[a.so]": 0.2, "[b.so]": 0.8})

    def test_a_grandchild_whose_fork_is_in_an_earlier_buffer_than_its_parents(self):
        """All of it is over between two polls, and a stranger's samples lie beside it."""
        machine = with_two_modules().thread([(1, run_at(A))])
        for number in range(100):
            time, child, grandchild, stranger = 0.001 + number / 100, 1000 + number, 2000 + number, 3000 + number
            machine.forks(time, child, PID, cpu=1).forks(time + 1e-6, grandchild, child, cpu=0).sample(time + 2e-6, B, grandchild, period=0.01)
            machine.forks(time, stranger, 7).maps(time + 1e-6, "stranger", A, stranger).sample(time + 2e-6, A, stranger, cpu=1)
        self.assertFunctions(machine, {"[a.so]": 0.5, "[b.so]": 0.5})

    def test_an_exec_ends_the_maps(self):
        machine = with_two_modules().thread([(0.5, run_at(A)), (0.5, run_at(B))]).executes(0.5, "next")
        self.assertFunctions(machine, {"[a.so]": 0.5, "[unknown]": 0.5})

    def test_samples_stand_for_the_rests_of_a_storm_of_switches(self):
        storm = [(0.00009, run_at(A)), (0.00001, QUEUE)] * 20000
        self.assertFunctions(with_two_modules(AS_USER).thread([*storm, (1.8, run_at(B))]), {"[a.so]": 0.5, "[b.so]": 0.5}, delta=0.08)

    def test_a_rest_ends_with_its_storm(self):
        """Polls are 60 ms apart, as among many threads, so the rest after a stretch would outlast the run."""
        storm = [(0.000001, run_at(A)), (0.000039, KERNEL), (0.00001, QUEUE)] * 6000
        machine = with_two_modules(AS_USER).thread([*storm, (1.5, run_at(B))])
        for milliseconds in range(0, 300, 60):
            machine.file("held_until_ms", str(milliseconds + 60), milliseconds / 1000)
        self.assertAlmostEqual(self.functions(machine).get("[b.so]", 0), 1.5 / 1.74, delta=0.1)

    def test_what_the_events_add_to_each_new_thread_is_not_its_system_time(self):
        """A thread inherits 5 events for each of 16 CPUs, at 2.5 us each: 0.3 s for 1,500 threads."""
        for options, system, node in ([AS_USER], 0.1, "Running.User"), ([], 0.4, "Running.Kernel.System_Calls"):
            machine = with_two_modules(*options, cpus=16).thread([(0.4, KERNEL), (0.6, run_at(A))])
            for number in range(1500):
                machine.forks(number / 4000, 1000 + number, PID, is_thread=True)
            workload = self.replay(machine)
            self.assertEqual(workload["verdict"]["node"], node)
            self.assertAlmostEqual(by_name(workload["events"], "name")["system_time"]["total"] / 1e9, system, delta=0.02)
            self.assertEqual("many-forks" in codes(workload), bool(options))

    def test_the_kernels_time_that_a_user_cannot_sample_does_not_go_to_other_code(self):
        calls = [(0.0001, run_at(A)), (0.0009, KERNEL)] * 1000
        self.assertFunctions(with_two_modules(AS_USER).thread([*calls, (1, run_at(B))]), {"[a.so]": 0.05, "[unknown]": 0.45, "[b.so]": 0.5})

    def test_only_a_storm_that_events_follow_gets_a_warning(self):
        storm = [(0.00004, run_at(A)), (0.00001, QUEUE)] * 5000
        for options, schedule, expected in [([AS_USER], storm, True), ([], storm, False), ([AS_USER], [(0.0004, run_at(A)), (0.0001, QUEUE)] * 500, False)]:
            workload = self.replay(with_two_modules(*options).thread(schedule))
            self.assertEqual("many-switches" in codes(workload), expected)

    def test_a_sample_of_a_thread_that_exits_does_not_spoil_the_saved_recording(self):
        """The kernel gives it the ID -1."""
        machine = with_two_modules().thread([(1, run_at(A))]).sample(0.5, A, tid=0xffffffff)
        live = self.replay(machine, "--by", "function", "--save", "saved")
        saved = self.workload("--by", "function", "saved")
        self.assertEqual([part["name"] for part in saved["parts"]], [part["name"] for part in live["parts"]])
        self.assertAlmostEqual(saved["parts"][0]["share"], live["parts"][0]["share"], places=4)
        self.assertNotIn("damaged-stacks", codes(saved))

    def samples_of(self, machine):
        self.replay(machine, "--save", "saved")
        return sum(int(line.split("\t")[8]) for line in (self.dir / "saved").read_text().splitlines() if line.startswith("# spire-perf samples"))

    def test_the_clock_is_faster_while_it_misses_the_kernel(self):
        """A fifth of 2 s has 79 samples at the usual rate, and four times as many at the faster one."""
        self.assertGreater(self.samples_of(with_two_modules(AS_USER).thread([(0.0002, run_at(A)), (0.0008, KERNEL)] * 2000)), 270)
        self.assertAlmostEqual(self.samples_of(with_two_modules(AS_USER).thread([(2, run_at(A))])), 394, delta=5)

    def test_a_faster_clock_does_not_swell_a_share(self):
        mostly_kernel = [(0.0002, run_at(A)), (0.0008, KERNEL)] * 2000
        self.assertFunctions(with_two_modules(AS_USER).thread([*mostly_kernel, (0.4, run_at(B))]),
                             {"[a.so]": 1 / 6, "[unknown]": 2 / 3, "[b.so]": 1 / 6}, delta=0.02)

    def test_few_samples_are_no_ground_for_high_confidence(self):
        for seconds, is_unsure in (0.27, False), (0.24, True):
            workload = self.replay(with_two_modules().thread([(seconds, run_at(A))]))
            self.assertEqual("place-unsure" in workload["verdict"]["doubt_codes"], is_unsure)

    def test_smaller_buffers_are_tried(self):
        self.assertFunctions(with_two_modules(AS_USER, most_kilobytes=16).thread([(1, run_at(A))]), {"[a.so]": 1})

    def test_a_refusal_is_told_by_its_cause(self):
        for failure, most_kilobytes, words in (errno.EACCES, 512, "paranoid"), (errno.EMFILE, 512, "ulimit -Hn"), (0, 1, "ulimit -l"):
            machine = SampledMachine((errno.EACCES, errno.EACCES, failure), most_kilobytes).thread([(0.2, run_at(A)), (0.1, SLEEP), (0.1, CHILD)])
            machine.file("/proc/sys/kernel/perf_event_paranoid", "4\n")
            (message,) = [warning["message"] for warning in self.replay(machine)["warnings"] if warning["code"] == "no-samples"]
            self.assertIn(words, message)
            self.assertEqual("paranoid" in message, words == "paranoid")
