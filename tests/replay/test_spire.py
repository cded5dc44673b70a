"""train, analyze, merge and convert."""
import json
import random

from harness import CASES, SHARED, Case, by_name, codes, needs_shared, read_tsv, run_csv, stat_csv, unpacked


def sample_file(points):
    """Samples of one metric, m, at these (intensity, throughput)."""
    return "cycles,instructions,m\n" + "".join(f"1,{p},{p / i}\n" for i, p in points)


def random_intervals(seed, count=40, events=("branch-misses", "cache-misses", "x")):
    chance = random.Random(seed)
    return [{"cycles": chance.randint(10**8, 10**9), "instructions": chance.randint(10**8, 10**9),
             **{event: chance.choice([0, chance.randint(1, 10**7), chance.randint(1, 10**5)]) for event in events}}
            for _ in range(count)]


class Method(Case):
    def estimate(self, training, intensity):
        self.spire("train", "model", self.write("train.csv", sample_file(training)))
        (row,) = self.workload("analyze", "model", input=sample_file([(intensity, 1)]))["ranking"]
        return row["estimate"], row["left"]

    def test_by_hand(self):
        # The hull skips (2, 1.2); the top is level from 4 to 8; the front falls to (16, 1).
        training = [(1, 1), (2, 1.2), (4, 2), (8, 2), (16, 1)]
        for intensity, expected in [(0.5, (0.5, 1)), (2.5, (1.5, 1)), (5, (2, 1)), (7, (2, 0)), (12, (1.5, 0)), (99, (1, 0))]:
            for actual, wanted in zip(self.estimate(training, intensity), expected):
                self.assertClose(actual, wanted)

    def test_listing(self):
        self.spire("train", "model", self.write("a.csv", "cycles,instructions,m,,,idq.ms_switches\n100,200,1,100,77,1\n"))
        self.assertEqual(self.spire("analyze", "model", "a.csv").out,
                         '2 Lowest-Throughput Metric(s) for "a.csv":\n  0.77  1.00  idq.ms_switches\n  2.00  1.00  m\n')
        self.assertEqual(len(self.spire("analyze", "model", "a.csv", "-n", 1).out.splitlines()), 2)

    @needs_shared
    def test_equals_the_published_implementation(self):
        for folder in ["corners", "long-fronts", "simulated", "spec2017"]:
            self.spire("train", "model", SHARED / "spire" / folder / "train.csv")
            ranking = self.workload("analyze", "model", SHARED / "spire" / folder / "test.csv")["ranking"]
            expected = by_name(read_tsv(SHARED / "spire" / folder / "expected.tsv"), "metric")
            self.assertEqual(sorted(row["metric"] for row in ranking), sorted(expected))
            self.assertEqual([row["estimate"] for row in ranking], sorted(row["estimate"] for row in ranking))
            for row in ranking:
                with self.subTest((folder, row["metric"])):
                    self.assertClose(row["estimate"], float(expected[row["metric"]]["estimate"]))
                    self.assertClose(row["left"], float(expected[row["metric"]]["left"]))

    @needs_shared
    def test_known_causes(self):
        suite = sorted((SHARED / "suites/spec2017-skylake").iterdir())
        files = {path.name[4:].split("_")[0]: self.write(path.stem, unpacked(path)) for path in suite}
        for left_out, cause in [("omnetpp", "dTLB-load-misses"), ("deepsjeng", "branch-(load-)?misses")]:
            self.spire("train", "model", *[path for name, path in files.items() if name != left_out])
            workload = self.workload("-m", "model", input=files[left_out].read_bytes())
            self.assertRegex(workload["ranking"][0]["metric"], cause)
            # The first is faster than that ceiling allows, so its verdict is the estimate's.
            self.assertRegex(workload["verdict"]["metric"], "L2-load-misses" if left_out == "omnetpp" else cause)


class Models(Case):
    def model(self, *files):
        self.spire("train", "model", *files)
        return (self.dir / "model").read_bytes()

    def test_order_and_sharding_do_not_matter(self):
        # More workloads than a model keeps sketches of, and not all with the same metrics.
        files = [self.write(f"{seed}.csv", stat_csv(random_intervals(seed, events=["branch-misses", f"e{seed % 3}"]))) for seed in range(70)]
        whole = self.model(*files)
        self.assertEqual(self.model(*files[::-1]), whole)
        for name, shard in [("a", files[:1]), ("b", files[1:20]), ("c", files[20:])]:
            self.spire("train", name, *shard)
        self.spire("merge", "ab", "b", "a")
        self.spire("merge", "all", "c", "ab")
        self.assertEqual((self.dir / "all").read_bytes(), whole)

    def test_rows_in_any_order_and_format_give_one_model(self):
        intervals = random_intervals(1, 300)
        whole = self.model(self.write("a.csv", stat_csv(intervals)))
        self.spire("convert", "a.csv", "-o", "samples.csv")
        self.assertEqual(self.model("samples.csv"), whole)
        self.assertEqual(self.model(self.write("b.csv", stat_csv(intervals[::-1]))), whole)

    def test_threads_change_nothing(self):
        path = self.write("big.csv", stat_csv(random_intervals(2, 9000)))
        self.spire("convert", path, "-o", "samples.csv")
        for file in [path, "samples.csv"]:
            self.assertEqual(len({self.model(file, "-j", jobs) for jobs in [1, 2, 5]}), 1)
            self.assertEqual(len({self.spire(file, "--json", "-j", jobs).out for jobs in [1, 2, 5]}), 1)

    def test_events_meet_under_any_spelling(self):
        self.model(self.write("a.csv", stat_csv(random_intervals(3))))
        workload = self.workload("-m", "model", input=run_csv({"cpu-cycles": 9, "INST_RETIRED.ANY": 9, "BR_MISP_RETIRED.ALL_BRANCHES:u": 1, "other": 1}))
        self.assertEqual([row["metric"] for row in workload["ranking"]], ["BR_MISP_RETIRED.ALL_BRANCHES:u"])
        self.assertEqual(codes(workload), ["not-in-model", "privilege-differs"])
        self.refused("analyze", "model", input=run_csv({"cycles": 9, "instructions": 9, "other": 1}), saying=["none of its events"])

    def test_another_time_or_work(self):
        self.spire("train", "model", "--time", "task-clock", "--work", "branch-misses", CASES / "clock.csv")
        self.refused("-m", "model", CASES / "two-groups.csv", saying=["task-clock", "cycles", "--time"])
        self.spire("train", "usual", CASES / "clock.csv")
        self.refused("merge", "both", "model", "usual", saying=["usual", "Time and Work"])

    def test_clocks_in_other_units_are_converted(self):
        self.spire("train", "model", "--time", "task-clock", "--work", "faults",
                   input="100.00,msec,task-clock,100000000,100.00,,\n" + run_csv({"faults": 500, "cs": 5}))
        workload = self.workload("-m", "model", input=run_csv({"task-clock": 100_000_000, "faults": 500, "cs": 5}))
        self.assertClose(workload["throughput"], 5)
        self.assertClose(workload["ranking"][0]["estimate"], 5)

    def test_nothing_is_destroyed(self):
        first, second = self.write("a.csv", stat_csv(random_intervals(4))), self.write("b.csv", stat_csv(random_intervals(5)))
        before = first.read_bytes()
        self.refused("train", first, second, saying=["not a model"])
        self.refused("convert", first, "-o", first, saying=["replace an input"])
        self.refused(first, "-o", first, saying=["replace an input"])
        model = self.model(second)
        self.refused("merge", first, "model", saying=["--force"])
        self.refused("train", "model", second, "absent.csv", saying=["absent.csv"])
        self.assertEqual((first.read_bytes(), (self.dir / "model").read_bytes()), (before, model))
        self.spire("merge", "--force", first, "model")
        self.assertEqual(first.read_bytes(), model)

    def test_bad_models(self):
        model = json.loads(self.model(CASES / "clock.csv"))
        for content, words in [("{", "not valid JSON"), ("[]", "not a model"), (json.dumps({**model, "version": 99}), "version 99"),
                               (json.dumps({**model, "metrics": [{"name": "x"}]}), "metric 1")]:
            self.refused("-m", self.write("bad", content), CASES / "clock.csv", saying=["bad", words])
