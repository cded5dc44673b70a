"""Inputs that hold what another program worked out: shares, rates and sums of samples."""
import csv
import json

from harness import CASES, SHARED, Case, codes, needs_shared, run_csv, shares, totals
from confidence_cases import slots

LEVEL_1 = {"Frontend_Bound": 10, "Bad_Speculation": 4, "Backend_Bound": 62, "Retiring": 24}
NAMES = "%  tma_bad_speculation %  tma_backend_bound      %  tma_retiring %  tma_frontend_bound"
CSV_NAMES = "%  tma_bad_speculation,%  tma_backend_bound,%  tma_retiring,%  tma_frontend_bound,"


def paste(*lines):
    return " Performance counter stats for './app':\n\n" + "".join(f"{line}\n" for line in lines) + "\n 3.0 seconds time elapsed\n"


def printed(**values):
    return paste("     1,000,000      TOPDOWN.SLOTS", *(f"{'':40}# {value:8.1f} %  tma_{name}" for name, value in values.items()))


def known(workload):
    return {row["node"].split(".")[-1]: round(row["value"], 1) for row in workload["topdown"] if row["level"] and row["value"] is not None}


class Tables(Case):
    def test_every_layout(self):
        for name, text in {
            "case": (CASES / "topdown-table.txt").read_text(),
            "comma": paste(NAMES, "  4,0   62,0   24,0   10,0"),
            "old": paste("   retiring   bad speculation    frontend bound    backend bound", "  24.0%   4.0%   10.0%   62.0%"),
            "csv": f"{CSV_NAMES}\n4.0,62.0,24.0,10.0,\n",
            "intervals": f"#  time  {NAMES}\n  1.000000000  4.0 72.0 14.0 10.0\n  2.000000000  4.0 52.0 34.0 10.0\n",
            "csv intervals": f" time,{CSV_NAMES}\n  1.000000000,4.0,72.0,14.0,10.0,\n  2.000000000,4.0,52.0,34.0,10.0,\n",
            "cores": paste(NAMES, "S0-D0-C0   2   4.0 72.0 14.0 10.0", "S0-D0-C1   2   4.0 52.0 34.0 10.0"),
            "json": json.dumps({f"%  tma_{name.lower()}": f"{value}.0" for name, value in LEVEL_1.items()}) + "\n",
        }.items():
            with self.subTest(name):
                workload = self.workload(input=text)
                self.assertEqual((known(workload), workload["verdict"]["node"], codes(workload)), (LEVEL_1, "Backend_Bound", []))

    def test_each_core(self):
        text = paste(NAMES, "S0-D0-C0   2   4.0 72.0 14.0 10.0", "S0-D0-C1   2   4.0 12.0 74.0 10.0")
        self.assertEqual([part["verdict"]["node"] for part in self.workload("--by", "core", input=text)["parts"]], ["Backend_Bound", "Retiring"])

    def test_twice_on_a_hybrid_cpu(self):
        report = self.report(input=paste(f"{NAMES} {NAMES}", "4.0 62.0 24.0 10.0   5.0 15.0 20.0 60.0"))
        self.assertEqual([(each["pmu"], each["share"], each["verdict"]["node"]) for each in report],
                         [("cpu_core", None, "Backend_Bound"), ("cpu_atom", None, "Frontend_Bound")])

    def test_a_table_of_counts_stays_one(self):
        text = "cycles,instructions,tma_retiring,tma_backend_bound\n1000,500,10.5,60.5\n2000,500,5.5,70.5\n"
        self.assertEqual(totals([self.workload(input=text)])["cycles"], 3000)

    def test_other_metrics_alone_are_refused(self):
        self.refused(self.write("in", paste("   GHz   insn per cycle", "   3.1    1.50")), saying=["--metric-only"])


class Rates(Case):
    def test_the_misses_follow(self):
        text = (CASES / "rates-only.txt").read_text()
        self.assertEqual(totals([self.workload(input=text)])["LLC-load-misses"], 38 * 10**6)
        self.assertNotIn("LLC-load-misses", totals([self.workload(input=text.replace("95.0", " 0.0"))]))

    def test_printed_misses_win(self):
        text = paste("1,000,000  dTLB-loads:u  #  0.1 %  dtlb_miss_rate", "1,400  dTLB-load-misses:u")
        self.assertEqual(totals([self.workload(input=text)])["dTLB-load-misses:u"], 1400)

    def test_in_intervals(self):
        text = "".join(f"{i}.000000000,1000,,LLC-loads,1000000000,100.00,{rate},%  llc_miss_rate\n"
                       f"{i}.000000000,9000,,cycles,1000000000,100.00,,\n" for i, rate in enumerate([10.0, 0.0, 30.0], 1))
        self.assertEqual(totals([self.workload(input=text)]), {"LLC-loads": 3000, "LLC-load-misses": 400, "cycles": 27000})

    def test_a_mean_that_is_no_whole_number(self):
        self.assertIn(" 130,000,002 ", self.spire(CASES / "repeated-event.txt").out)


class Levels(Case):
    TREE = {**{name.lower(): value for name, value in LEVEL_1.items()}, "memory_bound": 50, "core_bound": 12}

    def test_any_level_is_read(self):
        workload = self.workload(input=printed(**self.TREE, dram_bound=55, l1_bound=4, mem_latency=40, mem_bandwidth=15))
        self.assertEqual(workload["verdict"]["node"], "Backend_Bound.Memory_Bound.DRAM_Bound.MEM_Latency")
        self.assertIn("40.0% of the cycles", workload["summary"])

    def test_a_part_saves_no_more_than_its_whole(self):
        self.assertClose(self.workload(input=printed(**self.TREE, dram_bound=55))["verdict"]["speedup"], 2)

    def test_a_level_alone(self):
        text = printed(dram_bound=45, l1_bound=4, divider=1)
        self.assertEqual(self.workload(input=text)["verdict"]["metric"], "DRAM_Bound")
        self.assertRegex(self.spire(input=text).out, r"Memory Bound\.+ unknown\n +DRAM Bound\.+ +45.0")
        self.assertIn("DRAM Bound", self.spire("--format", "html", input=text).out.split("as nested bars")[-1])

    def test_next_drills_down(self):
        for text, command in [((CASES / "topdown-table.txt").read_text(), "perf stat -M TopdownL1,tma_backend_bound_group -- ./app"),
                              (printed(**self.TREE), "perf stat -M TopdownL1,tma_backend_bound_group,tma_memory_bound_group -- ./app"),
                              ((CASES / "toplev.csv").read_text(), "toplev -l2 -- COMMAND"),
                              (printed(**self.TREE, l2_bound=30, l2_hit_latency=30), "perf record -g -- ./app")]:
            self.assertTrue(self.workload(input=text)["next"].endswith(command), self.workload(input=text)["next"])

    def test_a_level_that_is_not_to_be_had(self):
        self.env["PERF_CPUID"] = "AuthenticAMD-25-11-1"
        self.assertIn("x86/icelakex/icx-metrics.json", self.spire("events", "--cpu", "icx", "-l3").err)
        self.assertIn("perf stat -M TopdownL1,TopdownL2,TopdownL3", self.spire("-l3", input=run_csv(slots(10**9, back=60))).err)
        self.assertNotIn("topdown-too-deep", codes(self.workload("-l2", input=run_csv(slots(10**9, back=60)))))


class Peers(Case):
    def test_the_case(self):
        workload = self.workload(CASES / "toplev.csv")
        self.assertEqual((known(workload), workload["events"], codes(workload)), (LEVEL_1, [], []))

    def test_as_a_spreadsheet_saves_them(self):
        toplev = [["C0", name, f"{value}.5", "% Slots", "a, b"] for name, value in LEVEL_1.items()]
        tool = [["", "1", "1", "Topdown Level 1", name.replace("_", " "), f"{value}.5", "percent of slots"] for name, value in LEVEL_1.items()]
        for rows in toplev, tool:
            for text in ("".join('"' + '","'.join(row) + '"\r\n' for row in rows), "".join(";".join(row).replace(".5", ",5") + "\n" for row in rows)):
                self.assertEqual(known(self.workload(input=text)), {name: value + 0.5 for name, value in LEVEL_1.items()})

    def test_what_toplev_hides_is_small(self):
        text = "".join(f"{i}.000000000 FE  Frontend_Bound  % Slots  30.0\n" for i in range(1, 11)) + "10.000000000 BE  Backend_Bound  % Slots  60.0  <==\n"
        workload = self.workload(input=text)
        self.assertEqual((workload["verdict"]["node"], codes(workload)), ("Frontend_Bound", ["topdown-hidden"]))

    @needs_shared
    def test_their_real_output(self):
        for case, name, column in [("skl-l2", "expected-v", "Area"), ("skl-l3", "expected", "Area"), ("spr-l2", "expected", "Area"),
                                   ("neoverse-v2", "expected", "metric"), ("neoverse-n1", "expected", "metric")]:
            with open(SHARED / f"topdown/{case}/{name}.csv", newline="") as file:
                rows = [row for row in csv.DictReader(file) if row.get("stage", "1") == "1" and row[column][0] != "#" and row[column] != "MUX"]
            expected = {row[column].split(".")[-1].replace(" ", "_"): round(float(row.get("Value") or row["value"]), 1) for row in rows}
            for kind in "csv", "txt":
                with self.subTest(case, kind=kind):
                    found = known(self.workload(SHARED / f"topdown/{case}/{name}.{kind}"))
                    self.assertEqual({node: found.get(node) for node in expected}, expected)

    @needs_shared
    def test_intels_stalls_are_a_share_of_the_cycles(self):
        arguments = "--metrics", *SHARED.glob("metric-specs/*/skylake_metrics.json"), SHARED / "topdown/skl-l3/input.csv"
        self.assertIn("DRAM Bound is 34.9% of the cycles", self.workload(*arguments)["summary"])
        self.assertIn("17.8% of cycles", self.spire("--format", "html", *arguments).out)

    @needs_shared
    def test_intervals_of_toplev(self):
        text, table = (self.workload(SHARED / f"topdown/skl-l2-interval/expected-v.{kind}") for kind in ["txt", "csv"])
        self.assertEqual((shares(text), text["intervals"], codes(text)), (shares(table), 4, []))


class Sums(Case):
    def hotspots(self, *arguments, **options):
        return [(row["function"], round(row["share"], 3)) for row in self.workload(*arguments, **options)["hotspots"]]

    def test_the_cases(self):
        for name in "perf-report", "folded", "script-mem":
            self.assertEqual(self.hotspots(CASES / f"{name}.txt"), [("solve", 0.75), ("setup", 0.25)])

    def test_folded_stacks_come_out_as_they_went_in(self):
        text = "app;main;operator<< (a, b) 7\napp;main;solve 30\napp;main;solve;sys_read_[k] 3\n"
        self.assertEqual(sorted(self.spire("--format", "folded", input=text).out.splitlines()), sorted(text.replace("_[k]", "").splitlines()))
        self.assertEqual(self.hotspots(input=text)[0], ("solve", 0.825))

    def test_a_report_that_is_cut_keeps_its_shares(self):
        text = (CASES / "perf-report.txt").read_text()
        self.assertEqual(self.hotspots(input=text[:text.index("    25.00%    25.00%")]), [("solve", 0.75)])

    def test_rows_without_their_header(self):
        rows = "".join(line for line in (CASES / "perf-report.txt").read_text().splitlines(True) if line[0] != "#")
        self.assertEqual(self.hotspots(input=rows), [("solve", 0.75), ("setup", 0.25)])
        self.assertEqual(self.hotspots(input="  60,00%  app  [.] solve\n"), [("solve", 0.6)])

    def test_idle_stacks(self):
        self.assertEqual(self.hotspots(input="swapper;do_idle;default_idle 6\napp;main;solve 2\n"), [("solve", 0.25)])

    def test_a_report_without_functions(self):
        self.refused(self.write("in", "# Samples: 4K of event 'cycles'\n# Overhead  Shared Object\n  100.00%  app\n"), saying=["in:2", "perf script"])

    def test_they_are_compared(self):
        files = [self.write(name, f"main;solve {solve}\nmain;setup 400\nmain;rest 1\n") for name, solve in [("a", 1000), ("b", 3000)]]
        self.assertRegex(self.spire("diff", *files).out, r"solve .*\+200")
