"""A verdict depends on the counts alone, and is told in perf's words. All counters are simulated."""
import csv
import html
import random
import re

from harness import CASES, DATA, Case, by_name, stat_csv
from simulate import Machine

SIMULATED = ["-m", DATA / "simulated/simulated-model.json", DATA / "simulated/simulated-before.csv"]


def two_halves(intervals, event="branch-misses", dead=0):
    """The events cost 20 cycles each, and double half-way, under noise that hides it at first."""
    chance, rows = random.Random(1), []
    for i in range(intervals):
        rate = 0.02 if i < intervals // 2 else 0.04
        cycles = 1e9 * (0.5 + 20 * rate) * chance.lognormvariate(0, 0.25)
        rows.append({"cycles": round(cycles), "instructions": 10**9, event: round(rate * 1e9),
                     **{f"r{0x100 + k:x}": 0 for k in range(dead)}})
    return stat_csv(rows)


def samples(cpus=2):
    """perf script's text: on each CPU, one function mispredicts more as time goes on."""
    lines = []
    for step in range(600):
        misses = 10**4 * (1 + step // 100)
        counts = {"cycles": 10**6 + 20 * misses, "instructions": 10**6, "branch-misses": misses}
        lines += [f"{'app':>16} {41 + step % cpus:5} [{step % cpus:03}] {1 + step / 200:12.6f}: "
                  f"{period:10} {event}: {0x401124:16x} {'solve' if step % 3 else 'load'}+0x4 "
                  "(/opt/app)\n" for event, period in counts.items()]
    return "".join(lines)


class CountsAlone(Case):
    def answer(self, *arguments, **options):
        workload = self.workload(*arguments, **options)
        return workload["verdict"], workload["summary"]

    def test_a_short_run_has_the_cause_of_a_long_one(self):
        for intervals in 2000, 20000:
            verdict, _ = self.answer(input=two_halves(intervals))
            self.assertEqual((verdict["metric"], verdict["confidence"]), ("branch-misses", "medium"))

    def test_by_interval_changes_nothing(self):
        self.write("run", two_halves(20000))
        self.assertEqual(self.answer("run", "--by", "interval"), self.answer("run"))

    def test_dead_events_change_nothing(self):
        self.assertEqual(self.answer(input=two_halves(2000, dead=200)),
                         self.answer(input=two_halves(2000)))

    def test_dead_events_that_a_model_knows_change_nothing(self):
        machine = Machine(seed=3)
        files = [self.write(f"{i}.csv", text) for i, text in enumerate(machine.training_set())]
        self.spire("train", "model", *files)
        for planted in "branch-misses", None:
            run = machine.run(planted)
            dead = [{**counts, "dTLB-load-misses": 0} for counts in run]
            without = [{k: v for k, v in counts.items() if k != "dTLB-load-misses"} for counts in run]
            self.assertEqual(self.answer("-m", "model", input=stat_csv(dead)),
                             self.answer("-m", "model", input=stat_csv(without)))

    def test_parts_threads_and_levels_change_nothing(self):
        self.write("samples", samples())
        deep = [DATA / "perf-6.12/simulated-spr-cpus.csv"]

        def cause(*arguments):
            """Only parts that are functions can say where."""
            return {**self.workload(*arguments)["verdict"], "where": None}

        for arguments in SIMULATED, ["samples"], deep:
            usual = cause(*arguments)
            variants = [["--by", by] for by in ["interval", "phase", "cpu", "thread", "function"]]
            for options in variants + [["-j", 1], ["-j", 4], ["-l", 1]]:
                self.assertEqual(cause(*arguments, *options), usual, options)

    def test_every_format_has_the_same_summary(self):
        clocks = "".join(line for line in samples().splitlines(True) if "cycles" in line)
        self.write("samples", samples())
        self.write("clocks", clocks.replace("cycles", "cpu-clock"))
        for arguments in SIMULATED, ["samples"], ["clocks"]:
            _, summary = self.answer(*arguments)
            page = self.spire(*arguments, "--format", "html").out
            rows = csv.DictReader(self.spire(*arguments, "--format", "csv").out.splitlines())
            self.assertIn(f"\n{summary}\n", self.spire(*arguments).out)
            self.assertEqual(html.unescape(re.search('"answer">(.*?)</p>', page)[1]), summary)
            self.assertEqual([row["text"] for row in rows if row["variable"] == "summary"], [summary])
        self.assertRegex(summary, "hotspot is solve.*no hardware counters, so no IPC")
        self.assertIsNone(self.workload("clocks")["parts"])


class Breakdowns(Case):
    def test_each_method_has_its_nodes(self):
        workload = self.workload(*SIMULATED)
        topdown, roofline, _ = workload["breakdowns"]
        self.assertEqual([(each["method"], each["of"]) for each in workload["breakdowns"]],
                         [("topdown", "slots"), ("roofline", "cycles"), ("costs", "cycles")])
        counts = {event["name"]: event["total"] for event in workload["events"]}
        roots = [f"topdown-{name}" for name in ["fe-bound", "bad-spec", "be-bound", "retiring"]]
        nodes = by_name(topdown["nodes"], "node")
        self.assertClose(sum(row["share"] for node, row in nodes.items() if "." not in node), 1)
        self.assertClose(nodes["Backend_Bound.Memory_Bound"]["share"],
                         counts["topdown-mem-bound"] / sum(counts[root] for root in roots))
        self.assertEqual({row["metric"] for row in roofline["nodes"]}, set(Machine(1).costs))
        self.assertIn(workload["verdict"]["node"], by_name(roofline["nodes"], "node"))

    def test_without_counters_there_is_only_the_elapsed_time(self):
        (only,) = self.workload(CASES / "no-pmu.csv")["breakdowns"]
        self.assertEqual((only["method"], only["of"]), ("walltime", "elapsed"))


class Words(Case):
    def test_store_forwarding_is_not_about_locks(self):
        verdict = self.workload(input=two_halves(2000, "ld_blocks.store_forward"))["verdict"]
        self.assertEqual(verdict["category"], "memory")
        self.assertIn("stored", verdict["advice"])
        self.assertNotIn("lock", verdict["advice"])

    def test_a_what_if_is_told_as_time(self):
        gain = by_name(self.workload(*SIMULATED)["ranking"], "metric")["LLC-load-misses"]["what_if"]
        self.assertIn(f"Halving LLC-load-misses: about {100 - 100 / (1 + gain['gain']):.0f}% less time.",
                      self.spire(*SIMULATED).out)

    def test_what_is_unknown_is_not_little(self):
        steady = [{"cycles": 10**9, "instructions": 10**8, "cache-misses": 10**7}]
        for run in steady, steady * 20:
            report = self.spire("-v", input=stat_csv(run)).out
            self.assertRegex(report, r"cache-misses .* 100  effect unknown")
            self.assertNotIn("little", report)
        self.assertRegex(self.spire(*SIMULATED).out, "dTLB-load-misses .* little effect")

    def test_counts_have_units_and_few_digits(self):
        report = self.spire(input="1234567891,ns,task-clock,1234567891,100.00,,\n"
                                  "1234567,,page-faults,1234567891,100.00,,\n").out
        self.assertRegex(report, r"1\.23 s CPU time")
        self.assertRegex(report, r" 1\.23 s +task-clock\n +1,234,567 +page-faults")
