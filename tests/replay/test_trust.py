"""Screening, confidence, phases, what-if, validate and --live. All counters here are simulated."""
import json
import math
import random

from harness import CASES, SHARED, Case, by_name, codes, needs_shared, stat_csv, totals, unpacked
from simulate import COSTS, Machine
from trust_cases import exact


class Trained(Case):
    def train(self, recordings):
        self.spire("train", "model", *[self.write(f"training-{i}.csv", text) for i, text in enumerate(recordings)])

    def train_exact(self):
        self.train([stat_csv([exact(scale * i / 1000) for i in range(1, 30)]) for scale in [0.5, 1, 3]] +
                   [stat_csv([exact(0, scale * i / 5000) for i in range(1, 30)]) for scale in [0.5, 1, 3]])

    def judged(self, intervals, *options):
        return self.workload("-m", "model", *options, input=stat_csv(intervals))


class Screening(Case):
    def test_dead_counter(self):
        workload = self.workload(CASES / "dead-counter.csv")
        self.assertIn("LLC-load-misses", by_name(workload["warnings"], "code")["zero-counter"]["message"])
        self.assertFalse(by_name(workload["ranking"], "metric")["LLC-load-misses"]["finding"])

    def test_impossible_intervals(self):
        for name, code, cycles in [("impossible-ipc.csv", "impossible-throughput", 901e6), ("wrapped-first-interval.csv", "wrapped-count", 900e6)]:
            workload = self.workload(CASES / name)
            self.assertEqual((workload["throughput"], codes(workload), totals([workload])["cycles"]), (1.5, [code], cycles))
            self.assertLessEqual(max(workload["ranking"][0][key] for key in ["estimate", "ceiling"]), 2.0)

    def test_slivers_and_edges(self):
        text = stat_csv([exact(0.01)] * 3)
        sliver = text.replace("instructions,100000000,100.00", "instructions,200000,0.20", 1)
        edge = text + "0.305000000,100,,cycles,2000000,40.00,,\n0.305000000,900,,instructions,3000000,60.00,,\n"
        for content, code, intervals in [(sliver, "sliver", 2), (edge, "badly-scaled-edge", 3)]:
            workload = self.workload(input=content)
            self.assertEqual((code in codes(workload), workload["intervals"]), (True, intervals))
        self.assertIn("multiplexing", codes(self.workload(input=text.replace("100000000,100.00", "9000000,9.00"))))


class Verdicts(Trained):
    def test_planted_limits(self):
        """On ten machines: 200 runs with one planted limit, and 200 with none that an event shows."""
        named = confident = 0
        for seed in range(10):
            machine = Machine(seed, overlap=seed % 2)
            self.train(machine.training_set())
            planted = list(COSTS) * 5
            runs = [machine.run(event) for event in planted] + [machine.run(hidden=hidden / 4) for hidden in range(20)]
            report = self.report("-m", "model", *[self.write(f"{i}.csv", machine.recording(run)) for i, run in enumerate(runs)])
            verdicts = [workload["verdict"] or {} for workload in report]
            named += sum((verdict.get("metric"), verdict.get("method")) == (event, "roofline")
                         for verdict, event in zip(verdicts, planted))
            confident += sum(verdict.get("confidence") == "high" for verdict in verdicts[20:])
        print(f"# simulated: {named} of 200 planted limits named; {confident} of 200 runs without one got high confidence")
        # spire-perf(7) reports 96%. At 95% a binomial count falls more than three standard
        # deviations short, to 180 or fewer, for 3 sets of seeds in 1000.
        self.assertGreaterEqual(named, 200 * 0.95 - 3 * math.sqrt(200 * 0.95 * 0.05))
        self.assertLess(confident, 10)

    def test_ceiling_and_what_if_are_the_machines_own(self):
        self.train_exact()
        workload = self.judged([exact(0.05, 0.004)] * 10, "--what-if", "branch-misses=0.1", "--what-if", "cache-misses=0", "--what-if", "absent=2")
        row = by_name(workload["ranking"], "metric")["branch-misses"]
        self.assertEqual((workload["verdict"]["metric"], row["what_if"]["next"]), ("branch-misses", "cache-misses"))
        for actual, expected in [(row["ceiling"], 1 / 1.5), (row["what_if"]["ceiling"], 1), (row["what_if"]["gain"], 0.5),
                                 (workload["what_if"][0]["gain"], 1.5 / 0.9 - 1), (workload["what_if"][1]["gain"], 0)]:
            self.assertAlmostEqual(actual, expected, delta=0.01)
        self.assertIn("what-if-unknown-event", codes(workload))

    def test_one_outlier_lifts_only_the_published_roofline(self):
        self.train([stat_csv([exact(i / 1000) for i in range(1, 90)] + [{**exact(0.05), "cycles": 3 * 10**8}])])
        row = by_name(self.judged([exact(0.05)])["ranking"], "metric")["branch-misses"]
        self.assertAlmostEqual(row["estimate"], 10 / 3)
        self.assertAlmostEqual(row["ceiling"], 1 / 1.5, delta=0.01)

    def test_a_refuted_ceiling(self):
        self.train_exact()
        workload = self.judged([{**exact(0.05), "cycles": 10**9}] * 10)
        row = workload["ranking"][0]
        self.assertEqual((workload["verdict"]["confidence"], row["refuted"], row["what_if"]), ("low", True, None))

    def test_outside_the_model(self):
        self.train_exact()
        workload = self.judged([exact(0.05), exact(0.2)] * 5)
        self.assertAlmostEqual(workload["ranking"][0]["outside"], 4.5 / 6)
        self.assertEqual(workload["verdict"]["confidence"], "low")

    def test_a_cause_that_was_not_counted_and_a_tie(self):
        self.train_exact()
        for interval in [{**exact(0.015), "cycles": 4 * 10**9}, exact(0.01, 0.002)]:
            workload = self.judged([interval] * 10)
            self.assertIsNone(workload["verdict"])
            self.assertIn("not among the counted events", workload["summary"])
            self.assertIn("dTLB-load-misses", workload["next"])

    def test_symptoms_and_twins(self):
        def more(interval):
            return {**interval, "stall_cycles": interval["cycles"] - 10**9 // 2, "branch-load-misses": interval["branch-misses"], "r13c": interval["cycles"] // 2}

        workload = self.workload(input=stat_csv([more(exact(i / 1000)) for i in range(1, 40)]))
        rows = by_name(workload["ranking"], "metric")
        self.assertEqual((workload["verdict"]["category"], rows["stall_cycles"]["role"], rows["r13c"]["role"]), ("speculation", "symptom", "clock"))
        self.assertEqual([row["category"] for row in rows.values() if row["finding"]], ["speculation"])
        self.assertEqual(sum(row["same_as"] is not None for row in rows.values()), 1)

    def test_a_self_fit_finds_nothing_in_a_steady_run(self):
        chance = random.Random(1)
        text = stat_csv([exact(chance.uniform(0.049, 0.051)) for _ in range(50)])
        self.assertEqual(self.workload(input=text)["verdict"]["method"], "costs")
        workload = self.workload(input=text.replace("-misses", "-unknown"))
        self.assertEqual((workload["verdict"], workload["model"]["source"]), (None, "self"))
        self.assertIn("too steady", workload["summary"])

    def test_ranges_grow_with_noise(self):
        self.train([stat_csv([exact(i / 1000) for i in range(1, 90)])])
        rows = [self.judged([exact(0.04 + swing * (i // 5 % 2)) for i in range(40)])["ranking"][0] for swing in [0.001, 0.04]]
        calm, noisy = ((row["high"] / row["low"], row["ceiling_high"] / row["ceiling_low"]) for row in rows)
        self.assertTrue(all(1 < a < 1.02 < 1.1 < b for a, b in zip(calm, noisy)), (calm, noisy))

    def test_phases(self):
        self.train_exact()
        # Both phases have the same IPC, so only their events tell them apart.
        intervals = [exact(0.05)] * 30 + [exact(0, 0.01)] * 10
        parts = self.judged(intervals, "--by", "phase")["parts"]
        self.assertEqual([(part["share"], part["verdict"]["metric"]) for part in parts], [(0.75, "branch-misses"), (0.25, "cache-misses")])
        self.assertIn("2 phases", self.spire("-m", "model", input=stat_csv(intervals)).out)
        machine = Machine(1)
        self.assertEqual(len(self.workload("--by", "phase", input=machine.recording(machine.run("branch-misses", intervals=300)))["parts"]), 1)


class Choice(Trained):
    """On a machine where misses overlap the more there are, a curve that no robust roofline follows."""

    @staticmethod
    def overlapping(rate):
        return {**exact(rate), "cycles": round(10**9 * (0.5 + 10 * math.sqrt(rate)))}

    def train_overlapping(self, workloads=6):
        self.train([stat_csv([self.overlapping(2**(n + i / 10) / 1000) for i in range(20)]) for n in range(workloads)])
        return json.loads((self.dir / "model").read_text())

    def judged_at(self, rate):
        workload = self.judged([self.overlapping(rate)] * 10, "--what-if", "branch-misses=0.5")
        return workload, by_name(workload["ranking"], "metric")["branch-misses"]

    def test_the_published_roofline_where_it_predicts_better(self):
        model = self.train_overlapping()
        workload, row = self.judged_at(0.01)
        self.assertEqual((model["ceiling"], workload["model"]["error"]), ("published", model["error"]["published"]))
        self.assertEqual([row[key] for key in ["ceiling", "ceiling_low", "ceiling_high"]], [row[key] for key in ["estimate", "low", "high"]])
        self.assertAlmostEqual(row["ceiling"], 1 / 1.5, delta=0.001)
        self.assertTrue(0 < workload["what_if"][0]["gain"] <= 1.5 / (0.5 + 10 * math.sqrt(0.005)) - 0.999, workload["what_if"])

    def test_two_workloads_stay_robust(self):
        self.assertEqual(self.train_overlapping(2)["ceiling"], "robust")

    def test_a_model_without_the_optional_fields_stays_robust(self):
        model = self.train_overlapping()
        del model["ceiling"]
        for metric in model["training"]:
            del metric["outlines"]
        self.write("model", json.dumps(model))
        workload, row = self.judged_at(0.01)
        self.assertEqual(workload["model"]["error"], model["error"]["robust"])
        self.assertNotAlmostEqual(row["ceiling"], row["estimate"], delta=0.01)
        self.spire("merge", "merged", "model", "model")
        self.assertEqual(json.loads((self.dir / "merged").read_text())["ceiling"], "robust")

    def test_recordings_that_differ_outside_their_sketches_merge_in_any_order(self):
        run = [self.overlapping(i / 10**5) for i in range(1, 2000)]
        files = [self.write(f"{n}.csv", stat_csv(run[:-n])) for n in [1, 2]]
        self.spire("train", "forward", *files)
        self.spire("train", "backward", *files[::-1])
        self.assertEqual(len(json.loads((self.dir / "forward").read_text())["sketched"]), 1)
        self.assertEqual((self.dir / "forward").read_bytes(), (self.dir / "backward").read_bytes())


class Validation(Trained):
    def test_on_a_machine_without_noise(self):
        files = [self.write(f"{scale}.csv", stat_csv([exact(scale * i / 1000) for i in range(1, 30)])) for scale in [1, 2, 3, 4]]
        result = json.loads(self.spire("validate", "--json", *files[:-1], "-", input=files[-1].read_bytes()).out)
        measured = [1 / (0.5 + 0.3 * scale) for scale in [1, 2, 3, 4]]
        scores = by_name(result["scores"], "predictor")
        self.assertLess(scores["robust"]["mean_error"], 0.002)
        self.assertAlmostEqual(scores["training_mean"]["mean_error"], sum(abs((sum(measured) - m) / 3 / m - 1) for m in measured) / 4)

    def test_more_files_than_a_model_has_sketches_of(self):
        chance = random.Random(1)
        files = [self.write(f"{number}.csv", stat_csv([exact(chance.uniform(0, 0.1)) | {"cycles": chance.randrange(10**9, 2 * 10**9)} for _ in range(4)]))
                 for number in range(130)]
        trials = json.loads(self.spire("validate", "--json", *files).out)["workloads"]
        for file, trial in list(zip(files, trials))[::13]:
            self.spire("train", "others.json", *(other for other in files if other != file))
            row = by_name(self.workload("-m", "others.json", file)["ranking"], "metric")[trial["lowest"]]
            self.assertEqual((trial["low"], trial["high"]), (row["ceiling_low"], row["ceiling_high"]))

    @needs_shared
    def test_real_suites(self):
        """Within 2 points of the better roofline, and no worse than the table of spire-perf(7)."""
        for suite, error, in_range in [("spec2017-skylake", 10, 6), ("spec2017-b", 12, 6),
                                       ("broadwell-tables", 21, 23), ("nfv-haswell", 14, 5),
                                       ("spec2017-westmere-script", 17, 7)]:
            paths = sorted((SHARED / "suites" / suite).iterdir())
            files = [self.write(path.name, unpacked(path)) for path in paths]
            result = json.loads(self.spire("validate", "--json", *files).out)
            scores = by_name(result["scores"], "predictor")
            ceiling, *rooflines = (scores[name]["mean_error"] for name in ["robust", "robust_alone", "published"])
            self.assertEqual(scores["robust"]["workloads"], len(files), suite)
            self.assertLessEqual(ceiling, min(rooflines) + 0.02, suite)
            self.assertLessEqual(round(100 * ceiling), error, suite)
            self.assertGreaterEqual(result["ranges"]["covering"], in_range, suite)
            for workload in result["workloads"]:
                self.assertNotEqual(workload["verdict"], "stall_cycles")
                for program, category in [("omnetpp", "memory"), ("cactuBSSN", "memory"), ("deepsjeng", "speculation")]:
                    self.assertTrue(program not in workload["name"] or workload["category"] == category, workload)
