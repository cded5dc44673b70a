"""What an expert would say of some recordings, as labelled by a model. All counts are simulated."""
import json
import re

from harness import CASES, DATA, SHARED, Case, codes, needs_shared, run_csv, stat_csv
from confidence_cases import slots

RUN = {"cycles": 10**9, "instructions": 10**9}


class Verdicts(Case):
    def verdict(self, **counts):
        return self.workload(input=run_csv({**RUN, **counts}))["verdict"]

    def test_the_cases(self):
        for name, node in [("stalls-of-both-ends", "Backend_Bound.stalled-cycles-backend"), ("stalls-front-end-few", "Backend_Bound"),
                           ("one-run-l1", "Backend_Bound.L1-dcache-load-misses"), ("rates-only", "Backend_Bound.LLC-load-misses"),
                           ("one-run-store-buffer", "Backend_Bound.resource_stalls.sb"), ("null-run", "Blocked")]:
            self.assertEqual(self.workload(CASES / f"{name}.txt")["verdict"]["node"], node)

    def test_a_high_ipc_is_the_work_itself(self):
        workload = self.workload(input=run_csv({"cycles": 10**9, "instructions": 3 * 10**9, "branch-misses": 5 * 10**6}))
        self.assertEqual([workload["verdict"][key] for key in ["category", "speedup"]], ["retiring", None])
        self.assertRegex(workload["summary"], "largest counted loss is branch-misses, at about 9%")
        self.assertIn("perf record -g -e instructions", workload["next"])

    def test_the_largest_loss_is_no_smaller_than_a_line_of_the_table(self):
        counts = {"cycles": 10**9, "instructions": 25 * 10**8, "branch-misses": 5 * 10**6, "L1-dcache-load-misses": 14 * 10**6, "LLC-load-misses": 5 * 10**5}
        text = self.spire(input=run_csv(counts)).out
        said = int(re.search(r"with the other events of that kind, at about (\d+)%", " ".join(text.split()))[1])
        lines = {name: int(re.search(rf"(?m)^  {name} .* (\d+)  \(", text)[1]) for name in list(counts)[2:]}
        self.assertGreater(lines["branch-misses"], max(lines["L1-dcache-load-misses"], lines["LLC-load-misses"]))
        self.assertAlmostEqual(said, lines["L1-dcache-load-misses"] + lines["LLC-load-misses"], delta=1)

    def test_with_nothing_else_counted_it_takes_half_of_the_slots(self):
        self.assertIsNone(self.verdict(instructions=2 * 10**9))
        self.assertEqual(self.verdict(instructions=3 * 10**9)["node"], "Retiring")

    def test_no_guess_between_the_work_and_a_rest_under_twice_its_size(self):
        # At IPC 1.8 the work takes 36%, and the rest could be the front end's as well as the back end's.
        self.assertIsNone(self.verdict(instructions=18 * 10**8, **{"branch-misses": 10**4}))
        self.assertEqual(self.verdict(instructions=15 * 10**8, **{"branch-misses": 10**4})["node"], "Backend_Bound")

    def test_counters_that_stay_at_zero_do_not_clear_the_front_end(self):
        dead = {"instructions": 9 * 10**8, "stalled-cycles-frontend": 0, "stalled-cycles-backend": 0}
        self.assertIsNone(self.verdict(**dead, **{"branch-misses": 0}))
        self.assertIsNone(self.verdict(**dead, **{"branch-misses": 4 * 10**6}))
        self.assertEqual(self.verdict(**dead, **{"branch-misses": 10**4})["confidence"], "low")

    def test_a_larger_stall_comes_before_it(self):
        self.assertEqual(self.verdict(instructions=2 * 10**9, **{"branch-misses": 3 * 10**7})["metric"], "branch-misses")

    def test_time_in_system_calls_comes_before_it(self):
        text = ("Performance counter stats for './app':\n1000000000 cycles\n3000000000 instructions\n"
                "1.0 seconds time elapsed\n0.6 seconds user\n0.4 seconds sys\n")
        self.assertEqual(self.workload(input=text)["verdict"]["category"], "system")

    def test_events_that_count_stalls_or_have_a_price(self):
        for event, count, category in [("exe_activity.bound_on_stores", 5 * 10**8, "memory"), ("icache_data.stalls", 7 * 10**8, "front end"),
                                       ("assists.fp", 6 * 10**6, "core"), ("ld_blocks_partial.address_alias", 2 * 10**8, "memory"),
                                       ("stall_backend_tlb", 5 * 10**8, "memory"), ("machine_clears.memory_ordering", 3 * 10**7, "speculation")]:
            verdict = self.verdict(**{event: count})
            self.assertEqual((verdict["metric"], verdict["category"]), (event, category))

    def test_counted_stalls_replace_an_estimate(self):
        self.assertIsNone(self.verdict(**{"L1-icache-load-misses": 6 * 10**7, "icache_data.stalls": 10**7}))

    def test_an_idle_machine(self):
        text = (CASES / "idle-machine.txt").read_text()
        for content in text, text.replace("cpu-clock", "task-clock"):
            workload = self.workload(input=content)
            self.assertIsNone(workload["verdict"])
            self.assertIn("the machine is idle", workload["summary"])
            self.assertFalse(any(row["bottleneck"] for row in workload["topdown"]))
        self.assertEqual(self.workload(input=text.replace("1,600,000,000", "16,000,000,000"))["verdict"]["category"], "speculation")

    def test_an_idle_machine_without_a_title(self):
        text = "".join(f"1.000000000,{count},{unit},{event},16000000000,100.00,,\n" for count, unit, event in [
            ("16000.00", "msec", "task-clock"), (10**9, "", "cycles"), (10**9, "", "instructions"), (4 * 10**7, "", "branch-misses")])
        self.assertIn("the machine is idle", self.workload(input=text)["summary"])

    def test_a_narrow_core_that_never_stalls_is_busy(self):
        stalls = {"stalled-cycles-frontend": 10**6, "stalled-cycles-backend": 10**6}
        self.assertEqual(self.verdict(instructions=19 * 10**8, **stalls)["node"], "Retiring")

    def test_idle_samples_are_no_hotspot(self):
        workload = self.workload(CASES / "script-idle.txt")
        self.assertEqual([row["function"] for row in workload["hotspots"]], ["solve", "setup"])
        self.assertIn("idle for 75%", workload["summary"])

    @needs_shared
    def test_a_hardware_trace(self):
        found = codes(self.workload(SHARED / "perf-data/perf.data.intel_pt-4.14"))
        self.assertEqual(("trace-not-decoded" in found, "zero-counter" in found), (True, False))


class Hybrid(Case):
    def test_the_cores_that_did_the_work_lead(self):
        large, small = self.report(CASES / "hybrid-no-cycles.txt")
        self.assertEqual((large["pmu"], large["verdict"]["category"], small["verdict"]), ("cpu_core", "speculation", None))

    def test_hotspots_are_summed(self):
        samples = [("atom", "setup")] * 3 + [("core", "solve")] * 3 + [("core", "setup")] * 2
        text = "".join(f"app 7 1.{i}00000: 1000 cpu_{kind}/cycles/: {0x401124:16x} {name}+0x4 (/opt/app)\n" for i, (kind, name) in enumerate(samples))
        first = self.report(input=text)[0]
        self.assertEqual((first["pmu"], [(row["function"], row["share"]) for row in first["hotspots"]]),
                         ("cpu_core", [("setup", 5 / 8), ("solve", 3 / 8)]))

    def test_a_kind_of_core_saves_only_its_own_share(self):
        rows = "".join(f"{count},,cpu_{kind}/{event}/,{running}0000000,{running}.00,,\n" for kind, running in [("core", 60), ("atom", 40)]
                       for event, count in {**RUN, "branch-misses": 10**8}.items())
        for workload, share in zip(self.report(input=rows), [0.6, 0.4]):
            self.assertLess(workload["verdict"]["speedup_high"], 1 / (1 - share))


class Promises(Case):
    def test_only_the_time_that_was_counted(self):
        verdict = self.workload(CASES / "user-cycles.txt")["verdict"]
        self.assertTrue(1 < verdict["speedup_low"] < verdict["speedup"] <= verdict["speedup_high"] <= 5, verdict)
        self.assertIn("less user time", self.spire(input=run_csv({"cycles:u": 10**9, "instructions:u": 10**9, "branch-misses:u": 3 * 10**7})).out)

    def test_a_range_where_the_share_is_one(self):
        # 10 to 25 cycles for each miss.
        self.assertIn("Without them: 24 to 60% less time, or 1.3 to 2.5 times as fast.",
                      self.spire(input=run_csv({**RUN, "branch-misses": 24 * 10**6})).out)

    def test_up_to_only_for_a_bound(self):
        self.assertIn("up to 62% less time", self.spire(CASES / "topdown-table.txt").out)
        for name in "null-run", "one-run-branches", "one-run-store-buffer":
            self.assertNotIn("up to", self.spire(CASES / f"{name}.txt").out)

    def test_the_bill_has_the_ipc_of_the_heading(self):
        text = stat_csv([{**RUN, "branch-misses": 3 * 10**7}] * 3).replace("1000000000,,cycles", "<not counted>,,cycles", 1)
        self.assertRegex(self.spire(input=text).out, r"(?s)IPC 1\.00.*Useful work +IPC 1\.00")

    def test_an_event_that_limits_one_phase_gains(self):
        simulated = DATA / "simulated"
        workload = self.workload("-m", simulated / "simulated-model.json", "--what-if", "branch-misses=0", simulated / "simulated-before.csv")
        (phase,) = [phase for phase in workload["phases"] if phase["verdict"]["category"] == "speculation"]
        self.assertTrue(0.02 < workload["what_if"][0]["gain"] < phase["share"] / (1 - phase["share"]), workload["what_if"])


class Reasons(Case):
    def diff(self, before, after):
        files = [self.write(name, run_csv(counts)) for name, counts in [("before", before), ("after", after)]]
        return json.loads(self.spire("diff", "--json", *files).out), self.spire("diff", *files).out

    def test_the_cost_that_a_change_implies(self):
        files = CASES / "one-run-l1.txt", CASES / "one-run-l1-fixed.txt"
        first = json.loads(self.spire("diff", "--json", *files).out)["why"][0]
        self.assertEqual((first["metric"], round(first["cycles_each"])), ("L1-dcache-load-misses", round(1820 / 41.4)))
        self.assertIn("44 cycles", self.spire("diff", *files).out)

    def test_no_cost_beyond_the_events_highest(self):
        before = {**RUN, "branch-misses": 10**6}
        self.assertIn("no counted event accounts", self.diff(before, {**before, "cycles": 2 * 10**9, "branch-misses": 2 * 10**6})[1])

    def test_stalls_in_step_with_the_instructions(self):
        before = {**RUN, "stalled-cycles-frontend": 8 * 10**8, "stalled-cycles-backend": 6 * 10**8}
        why = self.diff(before, {event: count // 2 for event, count in before.items()})[0]["why"]
        self.assertEqual([(row["metric"], round(row["change"], 6)) for row in why if row["change"]], [("instructions", -0.5)])

    def test_the_share_that_moved(self):
        comparison, text = self.diff({**RUN, **slots(10**9, back=60)}, {**RUN, "cycles": 5 * 10**8, **slots(5 * 10**8, back=20)})
        self.assertEqual(comparison["moved"], "Backend_Bound")
        self.assertIn("from 60.0% to 20.0%", text)

    def test_more_threads_for_more_cycles(self):
        files = CASES / "threads-before.txt", CASES / "threads-after.txt"
        for pair, word in [(files, "Faster"), (files[::-1], "Slower")]:
            self.assertRegex(self.spire("diff", *pair).out, rf"\n\n{word}: the elapsed time .*cycles")

    def test_runs_that_counted_nothing(self):
        before = (CASES / "null-run.txt").read_text()
        text = self.spire("diff", self.write("a", before), self.write("b", before.replace("2.000", "1.000"))).out
        self.assertRegex(text, "elapsed time fell by 50")
