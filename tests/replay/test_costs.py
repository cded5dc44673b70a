"""The bill of the cycles, with no model. Counts are simulated, but for those of ../shared."""
import json
import re
import statistics

import accuracy
from harness import CASES, DATA, PROGRAM, SHARED, Case, by_name, needs_feature, needs_shared, run_csv, stat_csv
from costs_cases import RUN, bill, paste

ROOTS = ["Retiring", "Bad_Speculation", "Frontend_Bound", "Backend_Bound", "Unexplained"]


class Bill(Case):
    def billed(self, counts, *options):
        return bill(self.workload(*options, input=run_csv({**RUN, **counts})))

    def assertShares(self, node, low, share, high):
        for key, value in {"low": low, "share": share, "high": high}.items():
            self.assertClose(node[key], value)

    def test_a_count_times_its_range(self):
        nodes = self.billed({"branch-misses": 10**7}, "--cpu", "skl")
        self.assertShares(nodes["branch-misses"], 0.15, 0.2, 0.25)
        self.assertShares(nodes["Retiring"], 0.25, 0.25, 0.25)
        self.assertShares(nodes["Unexplained"], 0.5, 0.55, 0.6)

    def test_ranges_are_wider_where_nothing_names_the_cpu(self):
        nodes = self.billed({"branch-misses": 10**7})
        self.assertShares(nodes["branch-misses"], 0.1, 0.18, 0.25)
        self.assertShares(nodes["Retiring"], 1 / 8, 1 / 5, 1 / 4)

    def test_a_front_end_without_events_is_unknown(self):
        node = self.billed({"branch-misses": 10**7})["Frontend_Bound"]
        self.assertEqual((node["share"], node["low"]), (None, 0))
        self.assertGreater(node["high"], 0.5)

    def test_a_miss_is_charged_at_its_deepest_level_alone(self):
        counts = {"LLC-load-misses": 10**6, "LLC-loads": 3 * 10**6, "L1-dcache-load-misses": 10**7}
        nodes = self.billed(counts, "--cpu", "skl")
        for event, cycles in zip(counts, [1e6 * 100, 2e6 * 15, 7e6 * 3]):
            self.assertClose(nodes[event]["share"], cycles / 1e9)

    def test_two_names_for_one_miss_are_charged_once(self):
        nodes = self.billed({"branch-misses": 10**7, "branch-load-misses": 9 * 10**7,
                             "LLC-load-misses": 10**6, "mem_load_retired.l3_miss": 10**6})
        self.assertClose(nodes["Bad_Speculation"]["share"], 0.2)
        self.assertClose(nodes["Backend_Bound"]["share"], 0.1)

    def test_stall_cycles_are_not_charged_as_misses(self):
        nodes = self.billed({"cycle_activity.stalls_l3_miss": 3 * 10**8, "LLC-load-misses": 10**6})
        self.assertClose(nodes["Backend_Bound"]["share"], 0.3)

    def test_a_tlb_refill_of_arm_is_no_walk(self):
        misses = {"dTLB-load-misses": 5 * 10**6}
        self.assertClose(self.billed({**misses, "l2d_cache_refill": 0})["dTLB-load-misses"]["share"], 0.01)
        self.assertClose(self.billed({**misses, "LLC-stores": 1})["dTLB-load-misses"]["share"], 0.3)

    def test_the_front_ends_stalls_need_a_vendor_or_misses(self):
        def verdict(front, back, **more):
            counts = {**RUN, "stalled-cycles-frontend": front, "stalled-cycles-backend": back, **more}
            found = self.workload(input=run_csv(counts))["verdict"]
            return found and found["node"]

        self.assertIsNone(verdict(6 * 10**8, 10**7))
        self.assertEqual(verdict(6 * 10**8, 10**7, **{"L1-icache-load-misses": 2 * 10**7}).split(".")[0], "Frontend_Bound")
        self.assertEqual(verdict(6 * 10**8, 10**7, ex_ret_ops=1), "Frontend_Bound.stalled-cycles-frontend")
        self.assertEqual(verdict(10**7, 6 * 10**8), "Backend_Bound.stalled-cycles-backend")
        # Before Haswell, the first counts the stalls of the back end too.
        self.assertEqual(verdict(7 * 10**8, 5 * 10**8), "Backend_Bound.stalled-cycles-backend")
        self.assertIsNone(verdict(4 * 10**8, 10**7, **{"LLC-stores": 1}))

    def test_the_first_level_adds_up_whatever_the_counts(self):
        events = ["branch-misses", "cache-misses", "L1-icache-load-misses", "stalled-cycles-backend",
                  "page-faults"]
        for seed in range(40):
            counts = {event: 10 ** ((seed * (i + 3) + i) % 10) for i, event in enumerate(events)}
            nodes = self.billed({**counts, "instructions": 10**8 * (1 + 2 * seed)})
            self.assertClose(sum(nodes[root]["share"] for root in ROOTS), 1)
            for node in nodes.values():
                self.assertTrue(0 <= node["low"] <= node["share"] + 1e-9 <= node["high"] + 2e-9 < 1.001,
                                (seed, node))


class OneRun(Case):
    def test_the_three_cases(self):
        for name, event in [("branches", "branch-misses"), ("cache", "cache-misses"), ("faults", "page-faults")]:
            path = CASES / f"one-run-{name}.txt"
            verdict, report = self.workload(path)["verdict"], self.spire(path).out
            self.assertEqual((verdict["metric"], verdict["confidence"]), (event, "low" if name == "cache" else "medium"))
            self.assertIn("Caveat", report)
            self.assertNotIn("little effect", report)
            self.assertTrue(report.endswith(f"\n  perf record -g -e {event} -- ./app\n"), report)

    def test_rates_and_what_a_fix_is_worth(self):
        # 1.2e9 misses at 18 cycles are 67.5% of 32e9.
        path = CASES / "one-run-branches.txt"
        self.assertClose(self.workload(path)["verdict"]["speedup"], 1 / 0.325, 1e-3)
        self.assertRegex(self.spire(path).out, r"(?s)24\.0% missed, 66\.7 MPKI.*\(38-93%\).*38 to 93% less time")

    def test_a_speedup_of_over_ten(self):
        # At IPC 0.04 the work takes 0.8% of the cycles, and the stalls 95%.
        counts = {"cycles": 10**9, "instructions": 4 * 10**7, "stalled-cycles-backend": 95 * 10**7}
        self.assertClose(self.workload(input=run_csv(counts))["verdict"]["speedup"], 20)

    def test_few_events_give_no_verdict(self):
        text = paste("'./app a$b'", **RUN, branch_misses=5 * 10**6, cache_misses=10**4, page_faults=100)
        workload = self.workload(input=text)
        self.assertIsNone(workload["verdict"])
        self.assertRegex(workload["next"], r"perf stat -e cycles,instructions,L1\S+ -- \./app 'a\$b'$")

    def test_the_next_command_has_the_target_of_the_title(self):
        for title, target in [("'system wide'", "-a"), ("process id '42'", "-p 42"), ("'CPU(s) 0-3'", "-C 0-3")]:
            workload = self.workload(input=paste(title, **RUN, branch_misses=4 * 10**7))
            self.assertTrue(workload["next"].endswith(f"-e branch-misses {target} -- sleep 10"), workload["next"])

    def test_an_ordinary_user_is_told_to_ask_for_stacks_in_user_mode(self):
        counts = {f"{event}:u": count for event, count in {**RUN, "branch-misses": 4 * 10**7}.items()}
        self.assertIn("perf record -g --user-callchains -e branch-misses:u", self.workload(input=run_csv(counts))["next"])

    def test_the_kernels_events_need_no_pmu(self):
        for event in "page_faults", "context_switches", "cpu_migrations":
            workload = self.workload(input=paste(user=0.2, sys=0.8, **{event: 5 * 10**5}))
            self.assertEqual(workload["verdict"]["metric"], event.replace("_", "-"))

    def test_switches_in_user_mode_are_no_count_of_zero(self):
        files = [self.write(name, run_csv({"task-clock:u": 1000, "page-faults:u": 100, "context-switches:u": 0, "cpu-migrations:u": 0}))
                 for name in "ab"]
        events = by_name(self.workload(files[0])["events"], "name")
        self.assertEqual([events[name]["total"] for name in ["page-faults:u", "context-switches:u", "cpu-migrations:u"]], [100, None, None])
        self.assertNotRegex(self.spire("-v", files[0]).out, r":u +0/s")
        self.assertNotRegex(self.spire("diff", "-v", *files).out, "switches|migrations")

    def test_they_cost_no_more_than_the_sys_time(self):
        workload = self.workload(input=paste(user=0.9, sys=0.1, page_faults=5 * 10**5))
        self.assertEqual(workload["verdict"]["node"], "Running.User")
        self.assertClose(bill(workload)["page-faults"]["high"], 0.1)

    def test_sys_time_that_only_they_explain_is_mostly_theirs(self):
        def share(faults):
            return bill(self.workload(input=paste(user=0.1, sys=0.9, page_faults=faults)))["page-faults"]["share"]

        self.assertClose(share(3 * 10**5), 0.3 + 0.6 * (0.9 - 0.3))
        self.assertClose(share(10**5), 0.1)

    def test_a_shells_script_stays_one_word(self):
        workload = self.workload(input=paste("'sh -c seq 9 | sort'", **RUN, branch_misses=4 * 10**7))
        self.assertTrue(workload["next"].endswith("-- sh -c 'seq 9 | sort'"), workload["next"])

    def test_a_model_that_lacks_the_event(self):
        model = ["-m", DATA / "simulated/simulated-model.json"]
        self.assertEqual(self.workload(*model, CASES / "one-run-cache.txt")["verdict"]["metric"], "cache-misses")
        few = {"cycles": 10**10, "instructions": 10**9, "branch-misses": 1000, "r4711": 10**8}
        self.assertNotIn("not among", self.workload(*model, input=run_csv(few))["summary"])

    def test_a_self_fit_does_not_blame_a_rare_event(self):
        def run(misses):
            return stat_csv([{"cycles": 10**8 * (10 + i), "instructions": 10**9,
                              "dtlb_store_misses.miss_causes_a_walk": misses * (1 + i)} for i in range(20)])

        self.assertIsNotNone(self.workload(input=run(10**6))["verdict"])
        self.assertIsNone(self.workload(input=run(10**4))["verdict"])

    def test_each_part_has_its_own(self):
        rows = [{**RUN, "branch-misses": 4 * 10**7, "LLC-load-misses": 0},
                {**RUN, "branch-misses": 0, "LLC-load-misses": 6 * 10**6}]
        parts = self.workload("--by", "interval", input=stat_csv(rows))["parts"]
        self.assertEqual([part["verdict"]["metric"] for part in parts], ["branch-misses", "LLC-load-misses"])


class Diff(Case):
    def why(self, **after):
        before = {**RUN, "branch-misses": 10**6, "LLC-load-misses": 10**6}
        files = [self.write("before", run_csv(before)),
                 self.write("after", run_csv({**before, **after, "cycles": 15 * 10**8}))]
        rows = json.loads(self.spire("diff", "--json", *files).out)["why"]
        return rows, re.search("^(Why|At typical).*", self.spire("diff", *files).out, re.M)[0]

    def test_more_misses(self):
        rows, sentence = self.why(**{"LLC-load-misses": 5 * 10**6})
        self.assertEqual(rows[0]["metric"], "LLC-load-misses")
        self.assertClose(rows[0]["change"], 0.4)
        self.assertIn("more LLC-load-misses, about 80% of the change", sentence)

    def test_more_instructions(self):
        rows, sentence = self.why(instructions=15 * 10**8)
        self.assertEqual(by_name(rows, "metric")["LLC-load-misses"]["change"], 0)
        self.assertIn("more instructions", sentence)

    def test_no_event_that_changed(self):
        self.assertIn("no counted event accounts", self.why()[1])


@needs_shared
class RealRecordings(Case):
    @needs_feature("LZMA")
    def test_programs_whose_bottleneck_is_well_known(self):
        known = {"single/intel-505.mcf_r": "LLC-load-misses", "spec2017-skylake/520.omnetpp_r": "L2-load-misses",
                 "spec2017-westmere-script/541.leela_r-train": "branch-misses",
                 "spec2017-skylake/511.povray_r": "Retiring", "spec2017-westmere-script/508.namd_r-ref": "Retiring"}
        for name, event in known.items():
            verdict = self.workload(SHARED / f"suites/{name}.txt.xz")["verdict"]
            self.assertEqual(verdict and verdict["metric"], event, name)

    def test_accuracy(self):
        counts, errors = accuracy.measure(PROGRAM, SHARED)
        share = {name: some / every for name, (some, every) in counts.items()}
        self.assertGreaterEqual(share["cases with a verdict"], 2 / 3)
        self.assertGreaterEqual(share["verdicts that name the largest of the four"], 0.72)
        self.assertGreaterEqual(share["verdicts within 10 points"], 0.9)
        self.assertEqual(share["high, and over 10 points off"], 0)
        self.assertGreaterEqual(share["low at most 5 points above the truth"], 0.9)
        self.assertGreaterEqual(share["LLC pairs within a factor of 2"], 2 / 3)
        self.assertLessEqual(statistics.mean(errors), 5)
