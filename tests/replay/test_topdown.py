"""Top-down on counts whose shares are arithmetic, and definition files of our own."""
import copy
import csv
import json

import definition_files
from definition_files import SKYLAKE_COUNTS
from harness import CASES, DATA, Case, by_name, codes, run_csv, stat_csv

METRICS = {"slots": 1000, "topdown-retiring": 300, "topdown-bad-spec": 50, "topdown-fe-bound": 250, "topdown-be-bound": 400}
OLD_INTEL = {"cycles": 1000, "instructions": 1000, "idq_uops_not_delivered.core": 400, "uops_issued.any": 1200, "uops_retired.retire_slots": 1000,
             "int_misc.recovery_cycles": 50, "idq_uops_not_delivered.cycles_0_uops_deliv.core": 60, "idq.ms_uops": 240, "resource_stalls.sb": 100,
             "branch-misses": 3, "machine_clears.count": 1}


class Tree(Case):
    def nodes(self, counts, *options):
        return by_name(self.workload(*options, input=run_csv(counts) if isinstance(counts, dict) else counts)["topdown"], "node")

    def assertShares(self, nodes, expected):
        for name, share in expected.items():
            (value,) = [row["value"] for path, row in nodes.items() if path.split(".")[-1] == name]
            self.assertAlmostEqual(value, share, msg=name)

    def test_sandy_bridge_to_broadwell(self):
        # Level 1 is 10, 10, 55 and 25. Memory has (200 + 100) / (400 + 500 - 400 + 100) of the back end.
        since_ivy_bridge = {"uops_executed.cycles_ge_1_uop_exec": 500, "uops_executed.cycles_ge_2_uops_exec": 400}
        ivy_stalls = {"cycle_activity.stalls_ldm_pending": 200, "cycle_activity.cycles_no_execute": 400}
        for cpu, counts in {
            "snb": {"cycle_activity.stalls_l1d_pending": 200, "cycle_activity.cycles_no_dispatch": 400,
                    "cpu/uops_dispatched.thread,cmask=1/": 500, "cpu/uops_dispatched.thread,cmask=0x2/": 400},
            "ivb": {**ivy_stalls, **since_ivy_bridge},
            "hsw": {**ivy_stalls, "cpu/uops_executed.core,cmask=1/": 500, "cpu/uops_executed.core,cmask=2/": 400},
            "bdw": {"cycle_activity.stalls_mem_any": 200, "cycle_activity.stalls_total": 400, **since_ivy_bridge},
        }.items():
            self.assertEqual(self.workload(input=run_csv({**OLD_INTEL, **counts}))["cpu"], cpu)
            self.assertShares(self.nodes({**OLD_INTEL, **counts}), {
                "Frontend_Bound": 10, "Bad_Speculation": 10, "Backend_Bound": 55, "Retiring": 25, "Memory_Bound": 27.5,
                "Fetch_Latency": 6, "Branch_Mispredicts": 7.5, "Heavy_Operations": 5})

    def test_one_thread_of_a_shared_core(self):
        counts = {**OLD_INTEL, "cpu_clk_unhalted.one_thread_active": 10, "cpu_clk_unhalted.ref_xclk": 40, "int_misc.recovery_cycles_any": 100}
        self.assertShares(self.nodes(counts), {"Retiring": 40, "Bad_Speculation": 16})
        self.assertShares(self.nodes(counts, "--smt", "off"), {"Retiring": 25})

    def test_small_cores(self):
        counts = {f"topdown_{name}.all{suffix}": count for suffix in ["", "_p"]
                  for name, count in [("fe_bound", 1200), ("be_bound", 2400), ("retiring", 600), ("bad_speculation", 600)]}
        for cpu, width in [("adl-grt", 5), ("srf", 6), ("lnl-skt", 8)]:
            self.assertShares(self.nodes({"cycles": 1000, **counts}, "--cpu", cpu), {"Frontend_Bound": 120 / width, "Backend_Bound": 240 / width})

    def test_each_kind_of_core_gets_its_formulas(self):
        atom = {"cycles": 100, "topdown_fe_bound.all": 50, "topdown_be_bound.all": 100, "topdown_retiring.all": 300}
        text = run_csv({f"{pmu}/{event}/": count for pmu, counts in [("cpu_core", METRICS), ("cpu_atom", atom)] for event, count in counts.items()})
        self.assertEqual({w["pmu"]: by_name(w["topdown"], "node")["Retiring"]["value"] for w in self.report(input=text)}, {"cpu_core": 30, "cpu_atom": 60})

    def test_perfs_generic_events(self):
        self.assertShares(self.nodes(METRICS), {"Frontend_Bound": 25, "Bad_Speculation": 5, "Backend_Bound": 40, "Retiring": 30})
        old = {"topdown-total-slots": 1000, "topdown-slots-issued": 395, "topdown-slots-retired": 400, "topdown-fetch-bubbles": 100, "topdown-recovery-bubbles": 0}
        self.assertShares(self.nodes(old), {"Frontend_Bound": 10, "Bad_Speculation": 0, "Backend_Bound": 50})
        self.assertShares(self.nodes({"cycles": 500, "instructions": 1000, "branches": 200, "branch-misses": 4, "stalled-cycles-backend": 100}),
                          {"ipc": 2, "branch_mpki": 4, "branch_misprediction_ratio": 0.02, "backend_stalled_cycles": 20})

    def test_what_is_missing_is_unknown_and_named(self):
        for text in [SKYLAKE_COUNTS.replace("1200,,uops_issued.any", "<not counted>,,uops_issued.any"), SKYLAKE_COUNTS.replace("uops_issued", "x")]:
            workload = self.workload(input=text)
            nodes = by_name(workload["topdown"], "node")
            self.assertEqual([nodes[name]["value"] for name in ["Frontend_Bound", "Bad_Speculation", "Backend_Bound"]], [20, None, None])
            self.assertFalse(any(node["bottleneck"] for node in nodes.values()))
            self.assertRegex(by_name(workload["warnings"], "code")["topdown-missing-events"]["message"], r"-e uops_issued\.any$")

    def test_an_event_that_missed_an_interval_is_scaled_up(self):
        intervals = [dict(OLD_INTEL), {**OLD_INTEL, "uops_retired.retire_slots": "<not counted>"}]
        self.assertShares(self.nodes(stat_csv(intervals)), {"Retiring": 25})

    def test_impossible_shares_are_not_clamped(self):
        workload = self.workload(input=run_csv({**OLD_INTEL, "uops_issued.any": 6000}))
        self.assertAlmostEqual(by_name(workload["topdown"], "node")["Backend_Bound"]["value"], -65)
        self.assertIn("topdown-out-of-range", codes(workload))
        arm = {"cpu_cycles": 100, "stall_slot": 400, "stall_slot_frontend": 300, "stall_slot_backend": 300, "op_spec": 9, "op_retired": 9, "br_mis_pred": 0}
        self.assertIn("topdown-sum", codes(self.workload("--cpu", "neoverse-v2", input=run_csv(arm))))
        self.assertIn("cpu-assumed", codes(self.workload(input=run_csv(arm))))

    def test_retiring_is_marked_where_it_is_the_largest(self):
        counts = {**METRICS, "topdown-retiring": 750, "topdown-be-bound": 0, "topdown-bad-spec": 0}
        self.assertEqual([name for name, row in self.nodes(counts).items() if row["bottleneck"]], ["Retiring"])
        self.assertRegex(self.spire(input=run_csv(counts)).out, "pipeline is busy.*largest stall is Frontend Bound")
        # toplev marks it only over its threshold of 70%.
        counts = {**counts, "topdown-retiring": 500, "topdown-fe-bound": 300, "topdown-be-bound": 200}
        self.assertEqual(self.workload(input=run_csv(counts))["verdict"]["category"], "retiring")
        self.assertRegex(self.spire("--format", "toplev", input=run_csv(counts)).out, "Frontend_Bound .*<==")

    def test_every_cpu_in_every_format(self):
        for line in self.spire("--list-cpus").out.splitlines():
            self.assertIn("(General)", self.spire("--cpu", line.split()[0], "--list-groups").out)
        for name in ["toplev", "toplev-csv", "toplev-json", "topdown-tool", "topdown-tool-csv"]:
            self.assertRegex(self.spire("--format", name, input=run_csv(METRICS)).out, r"Backend.Bound\D+(40\.0|0\.4)")
            self.assertRegex(self.spire("--format", name, CASES / "clock.csv").out, r"(?is)speculation.+branch-misses" + ("" if "json" in name else ".+ceiling"))

    def test_choosing_nodes(self):
        def shown(*options):
            rows = csv.DictReader(self.spire("--format", "toplev", "--csv", ";", "-v", "--no-mux", *options, input=run_csv(OLD_INTEL)).out.splitlines()[:-1], delimiter=";")
            return [row["Area"].split(".")[-1] for row in rows]

        self.assertEqual(shown("-l1", "--nodes", "+fetch_lat*,-Retiring"), ["Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Fetch_Latency"])
        self.assertEqual(shown("--nodes", "!+Frontend_Bound*/2"), ["Frontend_Bound", "Fetch_Latency", "Fetch_Bandwidth"])
        self.assertEqual(shown("--nodes", "!", "--metric-group", "+General"), ["IPC"])
        self.assertEqual(shown("--only-bottleneck"), ["Backend_Bound"])
        self.assertIn("no such node", self.spire("--nodes", "Absent", input=run_csv(OLD_INTEL), status=1).err)

    def test_descriptions(self):
        text = run_csv(METRICS)
        self.assertEqual([self.spire("--format", "toplev", *options, input=text).out.count("\tSlots that") for options in [["--no-desc"], [], ["--desc"]]], [0, 1, 2])

    def test_the_two_views_are_compared(self):
        simulated = DATA / "simulated"
        text = (simulated / "simulated-before.csv").read_text()
        self.assertIn("Top-down also points to memory", self.spire("-m", simulated / "simulated-model.json", input=text).out)
        swapped = text.replace("fe-bound", "@").replace("be-bound", "fe-bound").replace("@", "be-bound")
        verdict = self.workload("-m", simulated / "simulated-model.json", input=swapped)["verdict"]
        self.assertEqual((verdict["topdown_agrees"], verdict["confidence"]), (False, "low"))


class Files(Case):
    def values(self, definitions, *options):
        rows = self.workload("--metrics", self.write("cpu.json", json.dumps(definitions)), *options, input=run_csv(definition_files.COUNTS))["topdown"]
        return {row["node"]: row["value"] for row in rows if row["level"]}

    def test_three_formats(self):
        level_one = {"Frontend_Bound": 30, "Backend_Bound": 60}
        self.assertEqual(self.values(definition_files.ARM), level_one)
        for definitions in [definition_files.INTEL, definition_files.LINUX]:
            self.assertEqual(self.values(definitions), {**level_one, "Backend_Bound.Memory_Bound": 15})
            self.assertEqual(self.values(definitions, "--smt", "on", "-l", 1), {"Frontend_Bound": 60, "Backend_Bound": 120})

    def test_precedence(self):
        for formula, value in [("2 + 3 * 4 - 6 / 2", 11), ("1 > 0 & 3 > 2", 1), ("1 | 0 & 0", 1), ("5 if 0 else 6 if 1 else 7", 6), ("-2 * -3 % 4", 2),
                               ("min(4, max(1, 2)) + d_ratio(1, 0)", 2), ("1e3 / 8 / 5", 25), ("7 if has_event(absent) else 8", 8), ("1 / 0", None),
                               ("1 if 1 else absent", 1), ("absent * 0", None), ("1 ^ 1", 0)]:
            self.assertEqual(self.values([{"MetricName": "x", "MetricExpr": formula, "MetricGroup": "TopdownL1", "ScaleUnit": "1%"}]), {"X": value}, formula)

    def test_errors_name_the_metric_and_the_place(self):
        def refused(formula, words, extra=()):
            definitions = copy.deepcopy(definition_files.LINUX) + list(extra)
            definitions[2]["MetricExpr"] = formula
            text = json.dumps(definitions, indent=1)
            self.refused("--metrics", self.write("cpu.json", text), input=SKYLAKE_COUNTS, saying=words)
            return text[:text.index('"tma_frontend_bound"')].count("\n") + 1

        line = refused("1 + * 2", ['"tma_frontend_bound"', "column 5"])
        refused("(1", [f"cpu.json:{line}:", "expected ')'"])
        refused("sqrt(2)", ["unknown function"])
        refused("tma_frontend_bound", ["by way of itself"])
        refused("(" * 5000 + "1" + ")" * 5000, ["limit"])
        refused("m0", ["limit"], [{"MetricName": f"m{i}", "MetricExpr": f"m{i + 1}"} for i in range(500)])
        self.refused("--metrics", self.write("cpu.json", '[\n{"MetricName" 1}]'), input=SKYLAKE_COUNTS, saying=["cpu.json:2:", "JSON"])
        self.refused("--metrics", self.write("cpu.json", "{}"), input=SKYLAKE_COUNTS, saying=["defines no metrics"])
        self.refused("--metrics", self.write("cpu.json", " " * (17 << 20)), input=SKYLAKE_COUNTS, saying=["16 MiB"])
