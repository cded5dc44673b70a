"""diff, its gate, and diff --run. All counts in files here are simulated."""
import random

from harness import CASES, by_name, needs_plain_build, run_csv, stat_csv
from hot_case import SUM, WRITE, script
from diff_cases import Diff


class Changes(Diff):
    def test_noise_comes_from_repeats(self):
        before, near, far = self.runs("a", [990, 1000, 1010]), self.runs("b", [1000, 1010, 1020]), self.runs("c", [1090, 1100, 1110])
        appended = [self.write(f"{name}.txt", "".join(path.read_text() for path in side)) for name, side in [("a", before), ("c", far)]]
        timed = [self.write(f"t{base}.csv", "".join(stat_csv([{"cycles": (base + step) // 2}] * 2) for step in [-10, 0, 10])) for base in [1000, 1100]]
        repeated = [self.write(f"r{i}.txt", f"{cycles},,cycles,0.50%,1000,100.00,,\n") for i, cycles in enumerate([1000, 1100, 1010])]
        for arguments, change, significance in [(before + ["--vs"] + near, 0.01, "within noise"), (before + ["--vs"] + far, 0.1, "real"),
                                                ([before[1], far[1]], 0.1, "noise unknown"), (appended, 0.1, "real"), (timed, 0.1, "real"),
                                                ([before[1], "--vs"] + far, 0.1, "real"),
                                                (repeated[:2], 0.1, "real"), (repeated[::2], 0.01, "within noise")]:
            row = self.changes(*arguments)["time", "cycles"]
            self.assertAlmostEqual(row["change"], change)
            self.assertEqual(row["significance"], significance)
        self.refused("diff", *before, saying=["--vs"], status=2)

    def test_the_range_is_fiellers(self):
        row = self.changes(*self.runs("a", [990, 1000, 1010]), "--vs", *self.runs("b", [1090, 1100, 1110]))["time", "cycles"]
        # At either end, Student's t with 4 degrees of freedom is at its 97.5% point.
        for ratio in 1 + row["low"], 1 + row["high"]:
            self.assertAlmostEqual(abs(1100 - ratio * 1000) / (100 / 3 * (1 + ratio**2)) ** 0.5, 2.776, places=3)

    def test_a_rate_is_over_the_intervals_that_have_it(self):
        row = self.changes(CASES / "gate-whole.csv", CASES / "diff-event-missed.csv")["per 1,000 work", "branch-misses"]
        self.assertAlmostEqual(row["after"], 21.2, delta=0.05)

    def test_kinds_of_core_are_added_up(self):
        result = self.diff("--fail-if-slower", 3, CASES / "hybrid-before.csv", CASES / "hybrid-after.csv", status=3)
        self.assertRegex(result["summary"], r"slower: cycles rose by 163\.7%")
        self.assertAlmostEqual(result["gate"]["change"], 2400 / 910 - 1)
        rows = {row["pmu"]: row["after"] for row in result["changes"] if row["quantity"] == "time"}
        self.assertEqual(rows, {None: 2400e6, "cpu_core": 400e6, "cpu_atom": 2000e6})

    def test_multiplexing_on_a_hybrid_cpu_is_no_gain(self):
        sides = [self.write(f"{share}.csv", f"1000,,cpu_core/cycles/,9,{share * .75:.2f},,\n1000,,cpu_atom/cycles/,3,{share * .25:.2f},,\n") for share in [100, 50]]
        self.assertAlmostEqual(self.gate(*sides)["change"], 0)

    def test_a_warning_stands_once(self):
        files = [self.write(f"{i}.csv", "chatter\n" * (i + 1) + run_csv({"cycles": 9, "instructions": 9, "dead": 0})) for i in range(4)]
        errors = self.spire("diff", *files[:2], "--vs", *files[2:]).err
        self.assertEqual((errors.count("skipped"), errors.count("always zero")), (1, 1))

    def test_text_has_units_and_ranges(self):
        before, after = self.timed("a", [(99, 1), (100, 1.01), (101, 0.99)]), self.timed("b", [(199, 1), (200, 1.01), (201, 0.99)])
        self.assertRegex(self.spire("diff", before, after).out, r"task-clock +100 +200 +ms +\+100\.0% +\+9\d\.\d to \+10\d\.\d% +real")


class Gate(Diff):
    def test_it_is_on_time_and_never_on_ipc(self):
        (before,), (fewer,), (slower,) = self.runs("a", [1000]), self.runs("b", [900], 500, 100), self.runs("c", [1060], 2000)
        self.assertIn("different amounts of work", self.spire("diff", before, fewer, "--fail-if-slower", 0).err)
        self.assertAlmostEqual(self.changes(before, fewer)["per 1,000 work", "branch-misses"]["change"], 3)
        self.assertEqual([self.gate(before, slower, limit=limit)["outcome"] for limit in [5, "7%"]], ["failed", "passed"])
        self.assertEqual(self.gate(before, fewer, "--gate", "branch-misses")["change"], 1)
        self.refused("diff", before, fewer, "--fail-if-slower", 5, "--gate", "task-clock", saying=["task-clock"])
        self.refused("diff", before, CASES / "no-pmu.csv", "--fail-if-slower", 5, saying=["no-pmu.csv", "cycles", "--gate"])

    def test_three_outcomes(self):
        before = self.runs("a", [995, 1000, 1005])
        for after, outcome in [([995, 1000, 1005], "passed"), ([1045, 1050, 1055], "failed"),
                               ([1000, 1200, 1400], "inconclusive"), ([1020, 1025, 1030], "inconclusive")]:
            gate = self.gate(*before, "--vs", *self.runs("b", after))
            self.assertEqual((gate["outcome"], gate["runs_needed"] is not None), (outcome, outcome == "inconclusive"))

    def test_the_runs_that_would_settle_it(self):
        gate = self.gate(*self.runs("a", [900, 1000, 1100]), "--vs", *self.runs("b", [900, 1000, 1100]))
        # 1.96 * 10% * sqrt(2 / n) = 3%
        self.assertAlmostEqual(gate["runs_needed"], 2 * (1.96 * 0.1 / 0.03) ** 2, delta=9)

    def test_elapsed(self):
        before, after = (self.timed(name, [(1, seconds * step) for step in [0.99, 1, 1.01]]) for name, seconds in [("a", 0.01), ("b", 0.3)])
        for options in [], ["--gate", "elapsed"], ["--gate", "duration_time"]:
            gate = self.gate(before, after, *options)
            self.assertEqual((gate["event"], gate["outcome"], round(gate["change"], 6)), ("elapsed", "failed", 29))
        result = self.diff(before, after, "--gate", "task-clock", "--fail-if-slower", 3)
        self.assertEqual((result["gate"]["outcome"], list(by_name(result["warnings"], "code"))), ("passed", ["elapsed-rose"]))
        self.assertEqual(self.diff(before, before, "--gate", "task-clock", "--fail-if-slower", 3)["warnings"], [])

    def test_elapsed_from_cpus_utilized(self):
        def run(cpus):
            return self.write(cpus, f"1.00,msec,task-clock,1000000,100.00,{cpus},CPUs utilized\n")

        for before, after, outcome in [("0.900", "0.450", "failed"), ("0.900", "0.901", "passed"), ("0.080", "0.003", "failed"), ("0.002", "0.001", "inconclusive")]:
            self.assertEqual(self.gate(run(before), run(after))["outcome"], outcome)
        self.refused("diff", run("0.000"), run("0.900"), "--fail-if-slower", 3, saying=["duration_time"])

    def test_a_missing_count_never_looks_faster(self):
        self.assertAlmostEqual(self.gate(CASES / "gate-whole.csv", CASES / "gate-slower-missed.csv")["change"], 0.1)
        whole = stat_csv([{"cycles": cycles, "instructions": 100} for cycles in [100, 100, 300, 300]])
        heavy = whole.splitlines(True)[4]
        for gap in heavy.replace("300,,cycles,100000000,100.00", "<not counted>,,cycles,0,0.00"), heavy.replace("300,", "<not counted>,"), "":
            arguments = self.write("whole", whole), self.write("gap", whole.replace(heavy, gap))
            self.assertNotIn("faster", self.diff(*arguments)["summary"])
            self.assertGreaterEqual(self.gate(*arguments, limit=0)["high"], 0)

    def test_an_idle_interval_is_no_gap(self):
        busy, idle = {"cycles": 100, "instructions": 100}, {"cycles": "<not counted>", "instructions": "<not counted>"}
        gate = self.gate(self.write("a", stat_csv([busy, busy])), self.write("b", stat_csv([busy, idle, busy])))
        self.assertEqual((gate["outcome"], gate["change"]), ("passed", 0))

    @needs_plain_build
    def test_its_errors_on_seeded_noise(self):
        chance, trials = random.Random(11), 400

        def side(name, mean, noise, runs):
            return self.write(name, "".join(run_csv({"cycles": round(chance.gauss(mean, mean * noise))}) for _ in range(runs)))

        for slowdown, noise, runs, least, most in [(0, 0.1, 3, 0, 0.05), (0, 0.1, 8, 0, 0.05), (0.25, 0.04, 5, 0.95, 1)]:
            failed = sum(self.gate(side("a", 1e9, noise, runs), side("b", 1e9 * (1 + slowdown), noise, runs))["tripped"] for _ in range(trials))
            print(f"# simulated: {slowdown:.0%} slower, {noise:.0%} noise, {runs} runs a side: {failed} of {trials} fail the gate")
            self.assertTrue(least <= failed / trials <= most, failed)


class Truth(Diff):
    def repeated(self, name, runs, cycles, error, seconds=None):
        """perf stat -r's text, where error is the standard error of each mean, in percent."""
        footer = f" {seconds:.4f} +- {seconds * error / 100:.4f} seconds time elapsed  ( +- {error:.2f}% )\n" if seconds else ""
        return self.write(name, f" Performance counter stats for 'x' ({runs} runs):\n\n {cycles} cycles ( +- {error:.2f}% )\n 2000000 instructions\n\n{footer}")

    def test_a_rise_from_zero_is_real(self):
        before = [self.write(f"b{i}", script(*[SUM] * (100 + i))) for i in range(2)]
        after = [self.write(f"a{i}", script(*[SUM] * 100, *[WRITE] * count)) for i, count in enumerate([60, 90])]
        for sides in before + ["--vs"] + after, [before[0], after[0]], after + ["--vs"] + before:
            result = self.diff(*sides)
            row = by_name(result["changes"], "name")["log_byte"]
            self.assertEqual((row["significance"], row["low"]), ("real", None))
            self.assertEqual([(place["function"], place["before"], place["after"]) for place in result["where"]], [("log_byte", row["before"], row["after"])])

    def test_a_sample_or_two_are_noise(self):
        sides = self.write("b", script(*[SUM] * 100)), self.write("a", script(*[SUM] * 110, WRITE, WRITE))
        result = self.diff(*sides)
        self.assertEqual({row["significance"] for row in result["changes"] if row["quantity"] == "function"}, {"within noise"})
        self.assertEqual(result["where"], [])

    def test_a_side_without_samples_has_no_zeros(self):
        changes = self.changes(self.timed("b", [(100, 0.1)]), self.write("a", script(*[SUM] * 100)))
        self.assertEqual(changes["function", "sum"]["before"], None)

    def test_time_off_the_cpu_is_a_part_of_the_change(self):
        # 100 ms more on the CPU, of 500 ms more in all.
        where = self.diff(self.write("b", script(*[SUM] * 100)), self.write("a", script(*[SUM] * 200, gap=3)))["where"]
        self.assertAlmostEqual(where[0]["share"], 0.2, delta=0.01)

    def test_an_event_within_its_noise_is_no_reason(self):
        def side(name, cycles, misses):
            return [self.write(f"{name}{i}", run_csv({"cycles": cycles + i, "instructions": 10**9, "branch-misses": each})) for i, each in enumerate(misses)]

        before = side("b", 10**9, [10**6, 2 * 10**7, 10**7])
        for misses, reasons in ([10**6, 4 * 10**7, 2 * 10**7], []), ([6 * 10**7] * 3, ["branch-misses"]):
            self.assertEqual([row["metric"] for row in self.diff(*before, "--vs", *side("a", 2 * 10**9, misses))["why"]], reasons)

    def test_where_cycles_and_elapsed_time_disagree_both_are_told(self):
        one, many = self.repeated("one", 5, 1000000, 0.2, seconds=8), self.repeated("many", 5, 1150000, 0.2, seconds=4)
        for gate in [], ["--fail-if-slower", 50]:
            self.assertRegex(self.diff(one, many, *gate)["summary"], r"^Faster: the elapsed time fell by 50.0%.*cycles rose by 15.0%")
            self.assertRegex(self.diff(many, one, *gate)["summary"], r"^Slower: the elapsed time rose by 100.0%.*cycles fell by 13.0%")
        self.assertRegex(self.diff(one, self.repeated("both", 5, 1150000, 0.2, seconds=9.2))["summary"], r"^Slower: cycles rose by 15.0% \([^)]*\), which is beyond noise.$")

    def test_no_assumed_number_of_runs_decides(self):
        def as_csv(name, cycles, error):
            return self.write(name, f"{cycles},,cycles,{error:.2f}%,1000000,100.00,,\n")

        for error, outcome in (4, "inconclusive"), (0.1, "failed"):
            unknown = self.gate(as_csv("b.csv", 1000000, error), as_csv("a.csv", 1150000, error))
            two = self.gate(self.repeated("b", 2, 1000000, error), self.repeated("a", 2, 1150000, error))
            self.assertEqual((unknown["outcome"], unknown["low"], unknown["high"]), (outcome, two["low"], two["high"]))
        self.assertIn("(2 or more runs)", self.spire("diff", "b.csv", "a.csv").out)

    def test_that_many_runs_do_settle_it_and_half_as_many_do_not(self):
        for rise, deviation in (15, 8), (5, 10), (0, 5), (-2, 10), (2, 3):
            def gate(runs):
                error = deviation / runs ** 0.5
                return self.gate(self.repeated("b", runs, 1000000, error), self.repeated("a", runs, 10000 * (100 + rise), error))

            needed = gate(2)["runs_needed"]
            self.assertNotEqual(gate(needed + 1)["outcome"], "inconclusive")
            self.assertEqual(gate(max(needed // 2, 2))["outcome"], "inconclusive")

    def test_a_variance_of_zero_is_one(self):
        row = self.changes(self.repeated("b", 5, 1000000, 4), self.repeated("a", 5, 1020000, 4))["throughput", "IPC"]
        self.assertEqual(row["significance"], "within noise")
