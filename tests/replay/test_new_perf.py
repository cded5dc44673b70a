"""What perf prints since 6.5: top-down shares without their events, and clocks without a unit.

The files of data/perf-6.12 are a real perf's output for simulated counters. The right values are
the rates that record_simulated.py gave it.
"""
import json

from harness import CASES, DATA, Case, by_name, codes, run_csv, shares, totals

LEVEL_1 = {"Frontend_Bound": 9, "Bad_Speculation": 6, "Backend_Bound": 60, "Retiring": 25}
LEVEL_2 = {"Fetch_Latency": 5, "Fetch_Bandwidth": 4, "Branch_Mispredicts": 5.5,
           "Machine_Clears": 0.5, "Memory_Bound": 48, "Core_Bound": 12, "Light_Operations": 24,
           "Heavy_Operations": 1}
SMALL_CORE = {"Frontend_Bound": 25, "Bad_Speculation": 15, "Backend_Bound": 20, "Retiring": 40}
EXPECTED = {"icl": {None: LEVEL_1}, "v1": {None: LEVEL_1}, "spr": {None: {**LEVEL_1, **LEVEL_2}},
            "adl": {"cpu_core": LEVEL_1, "cpu_atom": SMALL_CORE}}
RECORDINGS = DATA / "perf-6.12"


def marked(workload):
    return [row["node"] for row in workload["topdown"] if row["bottleneck"]]


class PrintedShares(Case):
    def test_every_layout_of_perf_6_12(self):
        paths = sorted(RECORDINGS.iterdir())
        self.assertEqual(len(paths), 42)
        for path in paths:
            with self.subTest(path.name):
                _, machine, mode = path.stem.split("-")
                report = self.report(path)
                self.assertEqual({w["pmu"]: shares(w) for w in report}, EXPECTED[machine])
                for workload in report:
                    self.assertEqual(codes(workload), [])
                    self.assertEqual(workload["intervals"], 3 if mode in ["interval", "cpus"] else 1)
                    self.assertAlmostEqual(workload["throughput"], 1.5, places=2)
                self.assertRegex(marked(report[0])[0], "^Backend_Bound")
                self.assertFalse([name for name in totals(report) if "%" in name or "tma" in name])

    def test_each_interval_and_cpu_has_its_own(self):
        for suffix in ["csv", "txt", "jsonl"]:
            for by, count in [("interval", 3), ("cpu", 2)]:
                parts = self.workload(RECORDINGS / f"simulated-spr-cpus.{suffix}", "--by", by)["parts"]
                self.assertEqual([shares(part) for part in parts], [EXPECTED["spr"][None]] * count)

    def test_other_separators(self):
        for mode in ["run", "interval", "repeat"]:
            text = (RECORDINGS / f"simulated-adl-{mode}.csv").read_text()
            for separator in ";\t| ":
                with self.subTest((mode, separator)):
                    report = self.report(input=text.replace(",", separator))
                    self.assertEqual({w["pmu"]: shares(w) for w in report}, EXPECTED["adl"])
                    self.assertEqual((codes(report[0]), report[0]["elapsed"]), ([], self.report(input=text)[0]["elapsed"]))

    def test_intervals_weigh_by_their_cycles(self):
        text = "".join(f"{time},{cycles},,cycles,100,100.00,,\n{time},{cycles},,instructions,100,100.00,,\n"
                       f"{time},,100,100.00,,,{back},%  tma_backend_bound\n"
                       f"{time},,,,,,{100 - back},%  tma_retiring\n"
                       for time, cycles, back in [("0.100000000", 300, 80), ("0.200000000", 100, 40)])
        self.assertEqual(shares(self.workload(input=text)), {"Backend_Bound": 70, "Retiring": 30})

    def test_a_share_without_a_value_is_not_zero(self):
        for suffix, value, missing in [("csv", "60.0", ""), ("txt", "60.0", " nan"), ("jsonl", "60.000000", "-nan")]:
            text = (RECORDINGS / f"simulated-icl-interval.{suffix}").read_text()
            before = {"csv": ",", "txt": " ", "jsonl": '"'}[suffix]
            workload = self.workload(input=text.replace(before + value, before + missing, 1))
            self.assertEqual((shares(workload), workload["intervals"]), (LEVEL_1, 3))
            self.assertNotIn("Backend_Bound", shares(self.workload(input=text.replace(before + value, before + missing))))

    def test_a_kind_of_core_keeps_its_heading_across_intervals(self):
        lines = (RECORDINGS / "simulated-adl-interval.csv").read_text().splitlines(True)
        first = lines[0].split(",")[0]
        starts = [i for i, line in enumerate(lines) if "(cpu_core)" in line]
        # The P-cores never ran, so perf prints the E-cores' heading once.
        text = "".join(line if line.startswith(first) else line.replace("TopdownL1 (cpu_atom)", "")
                       for i, line in enumerate(lines) if not any(0 <= i - at < 5 for at in starts))
        report = by_name(self.report("--by", "interval", input=text), "pmu")
        self.assertEqual([shares(part) for part in report["cpu_atom"]["parts"]], [SMALL_CORE] * 3)
        self.assertEqual(shares(report["cpu_core"]), {})

    def test_the_cases(self):
        core, atom = self.report(CASES / "printed-topdown.txt")
        self.assertEqual(list(shares(core).values()), [6, 4, 78, 12])
        self.assertEqual(list(shares(atom).values()), [25, 15, 40, 20])
        self.assertEqual(marked(core), ["Backend_Bound"])
        workload = self.workload(CASES / "default-interval-perf6.12.csv")
        self.assertEqual((workload["intervals"], codes(workload)), (3, []))
        self.assertEqual(shares(workload), EXPECTED["spr"][None])
        self.assertEqual(marked(workload), ["Backend_Bound.Memory_Bound"])

    def test_a_paste_of_the_shares_alone(self):
        lines = (RECORDINGS / "simulated-icl-run.txt").read_text().splitlines(True)
        self.assertEqual(shares(self.workload(input="".join(line for line in lines if "tma_" in line))), LEVEL_1)

    def test_shares_are_no_samples(self):
        self.assertEqual(list(self.samples(CASES / "default-interval-perf6.12.csv")),
                         ["task-clock", "context-switches", "branches", "branch-misses"])


class Trust(Case):
    # From a multiplexed perf stat -ddd that called 1.4 branch MPKI 60.9% Bad Speculation.
    MISCOUNTED = {"cycles": 145500558675, "instructions": 147437018837, "branch-misses": 203692730,
                  "slots": 651294942143, "topdown-retiring": 49996695721,
                  "topdown-bad-spec": 439304823720, "topdown-fe-bound": 154021449204,
                  "topdown-be-bound": 77703857456}

    def test_each_guard_by_itself(self):
        whole = sum(count for name, count in self.MISCOUNTED.items() if name.startswith("topdown"))
        valid = {**self.MISCOUNTED, "slots": whole, "instructions": 50 * 10**9}
        for changes, wrong in [(self.MISCOUNTED, True), ({}, False),
                               ({"slots": round(whole * 1.04)}, True), ({"slots": round(whole * 1.02)}, False),
                               ({"instructions": 85 * 10**9}, True), ({"instructions": 82 * 10**9}, False)]:
            workload = self.workload(input=run_csv({**valid, **changes}))
            self.assertEqual("topdown-miscounted" in codes(workload), wrong, changes)
            self.assertEqual(marked(workload), [] if wrong else ["Bad_Speculation"])
            self.assertEqual("Bad Speculation" in workload["summary"], not wrong)

    def test_printed_shares_that_retire_too_little(self):
        text = (RECORDINGS / "simulated-icl-run.txt").read_text()
        workload = self.workload(input=text.replace("25.0 %", " 5.0 %").replace("60.0 %", "80.0 %"))
        self.assertEqual((codes(workload), marked(workload)), (["topdown-miscounted"], []))

    def test_mispredictions_starve_the_front_end(self):
        path = CASES / "mispredicts-look-frontend.txt"
        self.assertEqual(list(shares(self.workload(path)).values())[:2], [48, 36])
        above_the_tree = self.spire(path).out.split("Top-down (")[0]
        self.assertIn("branch misprediction", above_the_tree)
        self.assertNotRegex(above_the_tree, "[Ll]arge (or scattered )?code")

    def test_a_short_multiplexed_run_is_doubted(self):
        text = (CASES / "multiplexed-topdown.txt").read_text()
        short_run = self.spire(input=text).out
        self.assertIn("multiplexed in a short run", short_run.split("Top-down (")[0])
        long_run = self.spire(input=text.replace("0.060000000", "60.000000000")).out
        self.assertNotIn("short run", long_run)
        for report in short_run, long_run:
            self.assertIn("33% of the time", report)


class Clocks(Case):
    def test_nanoseconds_and_milliseconds_are_one_clock(self):
        json_row = '{{"counter-value" : "{}", "unit" : "{}", "event" : "task-clock", "event-runtime" : 300000000}}\n'
        forms = [CASES / "clock-in-msec.txt", CASES / "clock-in-ns.txt",
                 self.write("ns.csv", "300000000,,task-clock,300000000,100.00,,\n"),
                 self.write("ms.csv", "300.00,msec,task-clock,300000000,100.00,,\n"),
                 self.write("old.csv", "300.000000,,task-clock\n"),
                 self.write("old.txt", "   300.000000  task-clock   #  0.999 CPUs utilized\n"),
                 self.write("ns.json", json_row.format("300000000.000000", "")),
                 self.write("ms.json", json_row.format("300.000000", "msec"))]
        for form in forms:
            result = self.spire("diff", "--json", "--gate", "task-clock", "--fail-if-slower", 3, forms[0], form)
            for row in json.loads(result.out)["changes"]:
                self.assertAlmostEqual(row["change"] or 0, 0, delta=0.002, msg=(form, row))

    def test_both_in_one_paste(self):
        text = (CASES / "clock-in-msec.txt").read_text() + (CASES / "clock-in-ns.txt").read_text()
        self.assertEqual(totals(self.report(input=text))["task-clock"], 600)
