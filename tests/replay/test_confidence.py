"""The rules of confidence in spire-perf(7), one at a time. All counters here are simulated.

Each case departs in one respect from a run that gets high confidence. Where a rule has a limit,
the case is tried on both sides of it.
"""
import json
import random
import re
import statistics
from pathlib import Path

from harness import CASES, Case, by_name, doubt_caps, run_csv, stat_csv
from confidence_cases import slots

INSTRUCTIONS = 10**9
BASE = 0.5  # cycles an instruction
BRANCH_COST, CACHE_COST = 20, 100  # cycles a miss
SKYLAKE, ZEN4 = "GenuineIntel-6-4E", "AuthenticAMD-25-11"


def interval(branch=1.0, cache=0.001, hidden=0.05):
    """The counts, given the cycles an instruction that go to each miss and to no event at all."""
    return {"cycles": round(INSTRUCTIONS * (BASE + branch + cache + hidden)),
            "instructions": INSTRUCTIONS,
            "branch-misses": round(INSTRUCTIONS * branch / BRANCH_COST),
            "LLC-load-misses": round(INSTRUCTIONS * cache / CACHE_COST)}


def steady(intervals=20, **stalls):
    return stat_csv([interval(**stalls)] * intervals)


class Confidence(Case):
    def verdict(self, workload):
        self.assertIsNotNone(workload["verdict"], workload["summary"])
        self.assertEqual(workload["verdict"]["metric"], "branch-misses")
        return workload["verdict"]

    def assert_trusted(self, verdict):
        self.assertEqual((verdict["confidence"], verdict["doubt_codes"]), ("high", []))

    def assert_doubted(self, verdict, confidence, code):
        self.assertEqual(verdict["confidence"], confidence, verdict)
        gravest = [each for each in verdict["doubt_codes"] if doubt_caps()[each] == confidence]
        self.assertEqual(gravest, [code])


class WithModel(Confidence):
    """The model has seen each kind of miss take up to 2 cycles an instruction."""

    def setUp(self):
        super().setUp()
        files = []
        # The runs with next to no misses show the model the base.
        for most in [0.01, 0.5, 1, 2]:
            stalls = [most * step / 40 for step in range(1, 41)]
            for name, run in [("branch", [interval(stall, 0.001, 0) for stall in stalls]),
                              ("cache", [interval(0.001, stall, 0) for stall in stalls])]:
                files.append(self.write(f"{name}-{most}.csv", stat_csv(run)))
        self.spire("train", "model", *files)

    def edit_model(self, **fields):
        model = json.loads((self.dir / "model").read_text())
        self.write("model", json.dumps({**model, **fields}))

    def judged(self, text, *options):
        return self.verdict(self.workload("-m", "model", *options, input=text))

    def with_error(self, robust, baseline):
        self.edit_model(error={"robust": robust, "published": robust, "baseline": baseline})
        return self.judged(steady())

    def with_outside(self, share):
        """Of 20 intervals of 3 cycles an instruction, that share has more misses than training."""
        outside = round(20 * share)
        run = [interval(2.2, hidden=0.3)] * outside + [interval(1.95, hidden=0.55)] * (20 - outside)
        return self.judged(stat_csv(run))

    def with_samples(self, count):
        """perf script's text for one function, with that many samples of branch-misses."""
        lines = []
        for event, total in interval().items():
            samples = count if event == "branch-misses" else 100
            lines += [f"{'app':>16} {41:5} {1 + i / samples:12.6f}: {total // samples:10} {event}: "
                      f"{0x401124:16x} solve+0x4 (/opt/app)\n" for i in range(samples)]
        workload = self.workload("-m", "model", "--by", "function", input="".join(sorted(lines)))
        return self.verdict(by_name(workload["parts"], "name")["solve"])

    def with_running(self, percent):
        row = "branch-misses,{},{:.2f}".format
        return self.judged(steady().replace(row(10**8, 100), row(percent * 10**6, percent)))

    def test_a_run_like_the_training_is_trusted(self):
        self.assert_trusted(self.judged(steady()))

    def test_faster_than_the_ceiling(self):
        self.assert_doubted(self.judged(steady(hidden=-0.05)), "low", "refuted")

    def test_over_half_outside_the_model(self):
        self.assert_doubted(self.with_outside(0.45), "medium", "partly-outside")
        self.assert_doubted(self.with_outside(0.55), "low", "mostly-outside")

    def test_over_a_fifth_outside_the_model(self):
        self.assert_trusted(self.with_outside(0.15))
        self.assert_doubted(self.with_outside(0.25), "medium", "partly-outside")

    def test_a_model_of_another_cpu(self):
        self.edit_model(cpu=SKYLAKE)
        self.assert_trusted(self.judged(steady(), "--cpu", "skl"))
        self.edit_model(cpu=ZEN4)
        self.assert_doubted(self.judged(steady(), "--cpu", "skl"), "low", "other-cpu")

    def test_a_model_no_better_than_its_mean(self):
        self.assert_doubted(self.with_error(0.19, 0.2), "medium", "little-better-than-mean")
        self.assert_doubted(self.with_error(0.21, 0.2), "low", "no-better-than-mean")

    def test_a_model_little_better_than_its_mean(self):
        self.assert_trusted(self.with_error(0.14, 0.2))
        self.assert_doubted(self.with_error(0.16, 0.2), "medium", "little-better-than-mean")

    def test_a_model_of_unknown_error(self):
        self.assert_doubted(self.with_error(None, None), "medium", "error-unknown")

    def test_a_function_with_under_20_samples_of_the_event(self):
        self.assert_trusted(self.with_samples(20))
        self.assert_doubted(self.with_samples(19), "low", "few-samples")

    def test_a_ceiling_over_a_quarter_above_the_run(self):
        # The ceiling is at 1.5 cycles an instruction.
        self.assert_trusted(self.judged(steady(hidden=0.2 * 1.5)))
        self.assert_doubted(self.judged(steady(hidden=0.3 * 1.5)), "medium", "ceiling-far-above")

    def test_events_that_take_under_a_quarter_of_the_time(self):
        # 0.2 of 0.7 cycles is 29%, and 0.14 of 0.64 is 22%.
        self.assert_trusted(self.judged(steady(branch=0.2, hidden=0.02)))
        self.assert_doubted(self.judged(steady(branch=0.14, hidden=0.02)), "medium", "small-share")

    def test_another_category_within_15_percent(self):
        # The stalls overlap, or the run would be far below both ceilings: 1.5 cycles an
        # instruction for the branches, and 1.5 / lead for the cache.
        def with_lead(lead):
            cache = 1.5 / lead - BASE
            return self.judged(steady(cache=cache, hidden=0.05 - cache))

        self.assert_trusted(with_lead(1.2))
        self.assert_doubted(with_lead(1.1), "medium", "close-rival")

    def test_another_category_within_the_noise(self):
        # Both runs have the same totals, in which the branches lead by 20%.
        def with_swing(swing):
            halves = [interval(1 + sign * swing, 0.75, -0.45) for sign in [-1, 1]]
            return self.judged(stat_csv([halves[0]] * 5 + [halves[1]] * 5))

        self.assert_trusted(with_swing(0.05))
        self.assert_doubted(with_swing(0.7), "medium", "close-rival")

    def test_under_5_intervals(self):
        self.assert_trusted(self.judged(steady(5)))
        self.assert_doubted(self.judged(steady(4)), "medium", "few-intervals")

    def test_an_event_counted_for_under_a_quarter_of_the_time(self):
        self.assert_trusted(self.with_running(26))
        self.assert_doubted(self.with_running(24), "medium", "multiplexed")

    def test_a_range_of_a_factor_of_four(self):
        # With 8 workloads a range is 2.3 errors either way, and log(2) / 2.3 is 0.3.
        self.assert_trusted(self.with_error(0.28, 1))
        self.assert_doubted(self.with_error(0.32, 1), "medium", "wide-range")

    def test_an_event_that_is_too_rare_for_what_the_model_says(self):
        # The model has it at 20 cycles, but a load that hits the second level of the TLB takes 9.
        def as_event(text):
            return text.replace("branch-misses", "dtlb_load_misses.stlb_hit")

        self.write("model", as_event((self.dir / "model").read_text()))
        verdict = self.workload("-m", "model", input=as_event(steady(branch=0.08, hidden=0.02)))
        self.assert_doubted(verdict["verdict"], "low", "too-rare")

    def test_an_unknown_event(self):
        self.write("model", (self.dir / "model").read_text().replace("branch-misses", "r4711"))
        text = steady().replace("branch-misses", "r4711")
        verdict = self.workload("-m", "model", input=text)["verdict"]
        self.assertEqual([verdict[key] for key in ["metric", "category", "advice"]],
                         ["r4711", None, None])
        self.assert_doubted(verdict, "medium", "unknown-event")

    def beside_topdown(self, counts, **shares):
        text = stat_csv([{**counts, **slots(counts["cycles"], **shares)}] * 20)
        return self.workload("-m", "model", input=text)["verdict"]

    def test_the_model_names_the_event_within_the_category_of_topdown(self):
        verdict = self.beside_topdown(interval(), bad=60)
        self.assertEqual([verdict[key] for key in ["metric", "method", "topdown_agrees"]],
                         ["branch-misses", "roofline", True])
        self.assert_trusted(verdict)

    def test_a_model_that_points_elsewhere(self):
        verdict = self.beside_topdown(interval(), front=60)
        self.assertEqual([verdict[key] for key in ["metric", "method", "topdown_agrees"]],
                         ["Frontend_Bound", "topdown", False])
        self.assert_doubted(verdict, "low", "methods-disagree")

    def test_a_refuted_model_that_points_elsewhere(self):
        verdict = self.beside_topdown(interval(hidden=-0.05), front=60)
        self.assert_doubted(verdict, "medium", "hint-disagrees")

    def test_a_refuted_model_does_not_lower_the_confidence_of_topdown_that_agrees(self):
        verdict = self.beside_topdown(interval(hidden=-0.05), bad=60)
        self.assertEqual(verdict["metric"], "Bad_Speculation")
        self.assert_trusted(verdict)


class SelfFit(Confidence):
    def fitted(self, run, event):
        """With the misses under a name that has no known cost, and nothing else that has one."""
        run = [{"cycles": counts["cycles"], "instructions": INSTRUCTIONS,
                event: counts["branch-misses"]} for counts in run]
        verdict = self.workload(input=stat_csv(run))["verdict"]
        self.assertEqual((verdict["metric"], verdict["method"]), (event, "roofline"))
        return verdict

    def judged(self, most_hidden, least_correlation, most_correlation):
        """Stalls that no event shows loosen the tie between the misses and the cycles."""
        chance = random.Random(1)
        run = [interval(chance.uniform(1, 2), hidden=chance.uniform(0, most_hidden))
               for _ in range(100)]
        correlation = statistics.correlation([counts["branch-misses"] for counts in run],
                                             [counts["cycles"] for counts in run])
        self.assertTrue(least_correlation < correlation < most_correlation, correlation)
        return self.fitted(run, "br_misp_retired.near_taken")

    def test_a_correlation_over_nine_tenths(self):
        self.assert_doubted(self.judged(0.3, 0.92, 1), "medium", "self-fit")

    def test_a_weaker_correlation(self):
        self.assert_doubted(self.judged(0.8, 0.65, 0.85), "low", "weak-self-fit")

    def test_stall_cycles_go_with_cycles_whatever_the_cause(self):
        run = [interval(1 + i / 20) for i in range(20)]
        self.assert_doubted(self.fitted(run, "lock_cycles.cache_lock_duration"), "low", "weak-self-fit")

    def test_so_may_an_unknown_event(self):
        run = [interval(1 + i / 20) for i in range(20)]
        self.assert_doubted(self.fitted(run, "r4711"), "low", "weak-self-fit")


class TopDown(Confidence):
    def judged(self, **shares):
        return self.workload(input=run_csv(slots(10**9, **shares)))["verdict"]

    def test_a_clear_bottleneck_is_trusted(self):
        verdict = self.judged(front=50)
        self.assertEqual([verdict[key] for key in ["metric", "node", "method", "category"]],
                         ["Frontend_Bound", "Frontend_Bound", "topdown", "front end"])
        self.assert_trusted(verdict)

    def test_a_share_of_under_a_quarter(self):
        self.assert_trusted(self.judged(front=39, bad=26, back=19))
        self.assert_doubted(self.judged(front=39, bad=24, back=19), "medium", "small-share")

    def test_another_category_within_15_percent(self):
        self.assert_trusted(self.judged(front=40, back=34))
        self.assert_doubted(self.judged(front=40, back=36), "medium", "close-rival")

    def test_shares_that_toplev_hid_for_a_part_of_the_run(self):
        rows = ["C0 BE Backend_Bound % Slots 64.0\n", "C1 BE Backend_Bound % Slots 60.0\n", "C1 FE Frontend_Bound % Slots 20.0\n"]
        self.assert_trusted(self.workload(input="".join(rows[:2]))["verdict"])
        workload = self.workload(input=rows[0] + rows[2])
        self.assert_doubted(workload["verdict"], "medium", "hidden-shares")
        self.assertIn("Backend Bound is at least 32.0%", workload["summary"])
        self.assertIsNone(workload["verdict"]["speedup"])

    def test_a_short_multiplexed_run(self):
        text = (CASES / "multiplexed-topdown.txt").read_text()
        self.assert_doubted(self.workload(input=text)["verdict"], "medium", "short-multiplexed")
        self.assert_trusted(self.workload(input=text.replace("0.0600", "60.0000"))["verdict"])

    def on_neoverse(self, *options, retired=0.2):
        """Of 8 slots a cycle, or 5 on a narrower core, 3.5 stall in the back end."""
        events = {"cpu_cycles": 1, "stall_slot_backend": 3.5, "stall_slot_frontend": 1.1,
                  "stall_slot": 4.6, "op_spec": 0.2, "op_retired": retired, "br_mis_pred": 0.0001}
        text = run_csv({event: round(rate * 10**9) for event, rate in events.items()})
        return self.workload(*options, input=text)["verdict"]

    def test_a_cpu_that_is_guessed(self):
        self.assert_trusted(self.on_neoverse("--cpu", "neoverse-n2"))
        self.assert_doubted(self.on_neoverse(), "medium", "cpu-assumed")

    def test_shares_out_of_range(self):
        # Three times as many operations retire as were issued.
        verdict = self.on_neoverse("--cpu", "neoverse-n2", retired=0.6)
        self.assert_doubted(verdict, "low", "inconsistent")

    def test_a_function_with_under_20_samples(self):
        def with_samples(count):
            events = {"cycles": 10**9, **slots(10**9, front=50)}
            lines = [f"{'app':>16} {41:5} {1 + i / count:12.6f}: {total // count:10} {event}: "
                     f"{0x401124:16x} solve+0x4 (/opt/app)\n"
                     for i in range(count) for event, total in events.items()]
            return self.workload("--by", "function", input="".join(lines))["parts"][0]["verdict"]

        self.assert_trusted(with_samples(20))
        self.assert_doubted(with_samples(19), "low", "few-samples")


class Costs(Confidence):
    def judged(self, *options, seconds=1, elapsed=1, **counts):
        """Of a run of 10**9 cycles at IPC 1."""
        counts = {"cycles": 10**9, "instructions": 10**9, **counts}
        rows = "".join(f"{count:18} {event.replace('_', '-')}\n" for event, count in counts.items())
        text = (f" Performance counter stats for './app':\n\n{1000 * seconds:18.2f} msec task-clock\n"
                f"{rows}\n{elapsed:18.9f} seconds time elapsed\n")
        return self.workload(*options, input=text)["verdict"]

    def test_an_estimate_is_never_high(self):
        self.assert_doubted(self.judged(branch_misses=4 * 10**7), "medium", "estimate")

    def test_much_that_is_unexplained(self):
        # The work is 20%. At 18 cycles each, 34% leave 46% unexplained, and 30% leave 50%.
        self.assert_doubted(self.judged(branch_misses=19 * 10**6), "medium", "estimate")
        self.assert_doubted(self.judged(branch_misses=17 * 10**6), "low", "much-unexplained")

    def test_an_event_that_is_cheap_on_some_cpus(self):
        misses = {"dTLB_load_misses": 6 * 10**7}
        self.assert_doubted(self.judged(**misses), "low", "ambiguous-event")
        self.assert_doubted(self.judged("--cpu", "skl", **misses), "medium", "estimate")
        self.assertIsNone(self.judged("--cpu", "neoverse-n1", **misses))

    def test_a_share_that_may_be_under_a_tenth(self):
        # A miss costs from 10 to 300 cycles.
        self.assert_doubted(self.judged(LLC_load_misses=11 * 10**6), "medium", "estimate")
        self.assert_doubted(self.judged(LLC_load_misses=9 * 10**6), "low", "wide-share")

    def test_the_back_end_by_elimination(self):
        self.assert_doubted(self.judged(branch_misses=10**5, stalled_cycles_frontend=10**7), "medium", "estimate")
        self.assert_doubted(self.judged(branch_misses=10**5), "low", "front-end-uncounted")

    def test_a_machine_that_is_mostly_idle(self):
        def with_cpus(count):
            counts = {"cpu-clock": 1000 * count, "cycles": 3 * 10**9, "instructions": 3 * 10**9, "branch-misses": 12 * 10**7}
            rows = "".join(f"{count}.00 msec {event}\n" if event == "cpu-clock" else f"{count} {event}\n" for event, count in counts.items())
            return self.workload(input=f"Performance counter stats for 'system wide':\n{rows}1.0 seconds time elapsed\n")["verdict"]

        self.assert_doubted(with_cpus(16), "medium", "estimate")
        self.assert_doubted(with_cpus(32), "low", "mostly-idle")

    def test_a_run_of_under_10_ms(self):
        def lasting(seconds):
            return self.judged(seconds=seconds, elapsed=seconds, branch_misses=4 * 10**7)

        self.assert_doubted(lasting(0.011), "medium", "estimate")
        self.assert_doubted(lasting(0.009), "low", "start-up")


class WallTime(Confidence):
    def judged(self, seconds=1, faults=0, switches=0, user=0.1, system=None, lines="", **states):
        """One interval, with those shares of it in each state. The rest of the running is sys."""
        counts = {"wall.time": 1, **{"wall." + state.removeprefix("sampled_"): share for state, share in states.items()},
                  "user_time": user, "system_time": states["running"] - user if system is None else system}
        rows = [(round(1e9 * seconds * share), "ns", event) for event, share in counts.items()]
        return self.workload(input="".join(
            f"{seconds:16.9f},{count},{unit},{event},{1e9 * seconds:.0f},100.00,,\n"
            for count, unit, event in rows + [(faults, "", "page-faults"), (switches, "", "context-switches")]) + lines)["verdict"]

    def test_a_wait_that_was_watched_is_trusted(self):
        self.assert_trusted(self.judged(running=0.1, disk=0.9))

    def test_a_wait_of_no_known_reason(self):
        self.assert_doubted(self.judged(running=0.1, other=0.9), "medium", "reason-unseen")

    def test_a_wait_whose_kind_is_mostly_a_guess(self):
        self.assert_trusted(self.judged(running=0.1, lock=0.9, unsure=0.4))
        self.assert_doubted(self.judged(running=0.1, lock=0.9, unsure=0.5), "medium", "reason-unseen")

    def test_time_that_was_not_observed(self):
        self.assert_trusted(self.judged(running=0.1, sleep=0.81, unobserved=0.09))
        self.assert_doubted(self.judged(running=0.1, sleep=0.79, unobserved=0.11), "medium", "partly-unobserved")
        verdict = self.judged(running=0.2, user=0.2, unobserved=0.8)
        self.assert_doubted(verdict, "low", "mostly-unobserved")
        self.assertEqual(verdict["node"], "Running.User")

    def test_threads_that_could_not_be_seen(self):
        self.assert_doubted(self.judged(running=1, user=1, lines="# spire-perf warning\twaits-unseen\tnot seen\n"), "medium", "blind-spot")

    def test_threads_that_often_wake_each_other_beside_a_free_cpu(self):
        def with_hand_overs(count, cpus):
            return self.judged(running=1, user=1, cpus=cpus, lines=f"# spire-perf hand-overs\t{count}\n")

        self.assert_doubted(with_hand_overs(301, 2), "medium", "hidden-lock")
        self.assert_trusted(with_hand_overs(299, 2))
        self.assert_trusted(with_hand_overs(301, 1))

    def sampled(self, named=100, nameless=0, more=""):
        """A saved trace with so many samples in a function, and in code without a name."""
        lines = ["module\t0\t[unknown]", "module\t1\t[kernel.kallsyms]", "module\t2\t/app", "location\t0\t2\t10", "location\t1\t2\t20",
                 "stack\t0\t\t0", "stack\t1\t\t1", "state\t0\t1000\t7\t7\t\trunning\t1000000000\t1000000000", "name\t0\tuser\t\twork\t\t0",
                 *(f"samples\t0\t1000\t7\t7\t{stack}\tcpu-clock\t{count}\t{count}\t0" for stack, count in enumerate([named, nameless]))]
        return self.judged(running=1, user=1, lines="".join(f"# spire-perf {line}\n" for line in lines) + more)

    def test_a_cause_without_a_function(self):
        self.assert_trusted(self.sampled(51, 49))
        self.assert_doubted(self.sampled(49, 51), "medium", "place-unknown")
        self.assert_doubted(self.judged(running=1, user=1, lines="# spire-perf warning\tno-samples\tnone\n"), "medium", "place-unknown")

    def test_a_place_by_few_samples(self):
        self.assert_trusted(self.sampled(50))
        self.assert_doubted(self.sampled(49), "medium", "place-unsure")

    def test_stacks_that_are_mostly_broken(self):
        self.assert_trusted(self.sampled(more="# spire-perf warning\tstacks-not-unwound\tsome\n"))
        self.assert_doubted(self.sampled(more="# spire-perf warning\tstacks-mostly-broken\tmost\n"), "medium", "broken-stacks")

    def test_a_runtime_whose_frames_were_not_read(self):
        self.assert_doubted(self.sampled(more="# spire-perf warning\truntime-unread\tPython\n"), "medium", "runtime-unseen")

    def test_names_that_nothing_vouches_for(self):
        self.assert_doubted(self.sampled(more="# spire-perf warning\tsymbols-unchecked\tfiles\n"), "medium", "names-unchecked")

    def test_a_loss_is_named_from_a_quarter_on(self):
        self.assertEqual([self.judged(running=1 - share, user=1 - share, sleep=share)["node"] for share in (0.24, 0.26)], ["Running.User", "Blocked.Sleep"])

    def test_page_faults_take_along_some_user_time(self):
        """The trap and the misses after it are 15% of the faults' own time."""
        self.assertClose(self.judged(running=1, user=0.4, faults=10**5, sampled_faults=0.6)["speedup"], 1 / (1 - 0.6 * 1.15))

    def test_advice_follows_from_what_was_seen(self):
        self.assertNotIn("sync", self.judged(running=0.1, disk=0.9, sync=0.4)["advice"].lower())
        self.assertIn("sync less often", self.judged(running=0.1, disk=0.9, sync=0.5)["advice"])
        self.assertIn("more CPUs", self.judged(running=1, user=1, cpus=2, lines="     1.000000000,1000,msec,task-clock,1000000000,100.00,,\n")["advice"])
        self.assertNotIn("more CPUs", self.judged(running=1, user=1, cpus=2, lines="     1.000000000,1900,msec,task-clock,1000000000,100.00,,\n")["advice"])

    def test_running_never_exceeds_the_cpu_time(self):
        for msec, is_cut in (1000, False), (200, True):
            verdict = self.judged(running=1, user=0.2, system=0, lines=f"     1.000000000,{msec},msec,task-clock,1000000000,100.00,,\n")
            self.assertEqual("mostly-unobserved" in verdict["doubt_codes"], is_cut)

    def test_two_waits_within_15_percent(self):
        self.assert_trusted(self.judged(running=0.1, disk=0.5, sleep=0.4))
        self.assert_doubted(self.judged(running=0.1, disk=0.47, sleep=0.43), "medium", "close-rival")

    def test_sys_time_that_may_be_page_faults(self):
        self.assert_trusted(self.judged(running=1, faults=10**4))
        self.assert_doubted(self.judged(running=1, faults=2 * 10**4), "medium", "fault-cost")

    def test_the_time_of_page_faults_that_samples_tell(self):
        """By their count they would be 5% of the time. A hundred cannot be 80%, however dear."""
        verdict = self.judged(running=1, faults=2 * 10**4, sampled_faults=0.8)
        self.assert_trusted(verdict)
        self.assertEqual(verdict["node"], "Running.Kernel.Page_Faults")
        self.assertEqual(self.judged(running=1, faults=100, sampled_faults=0.8)["node"], "Running.Kernel.System_Calls")

    def test_a_disk_that_is_faster_than_the_calls_to_it(self):
        fast = {"running": 0.75, "user": 0.25, "disk": 0.25}
        verdict = self.judged(**fast, disk_calls=0.45)
        self.assertEqual(verdict["node"], "Blocked.Disk")
        self.assert_doubted(verdict, "medium", "disk-cost")
        self.assertClose(verdict["speedup"], 1 / 0.3)
        self.assert_trusted(self.judged(running=0.4, disk=0.6, disk_calls=0.3))
        for other_calls in (self.judged(**fast, disk_calls=0.05), self.judged(running=0.9, disk=0.1, disk_calls=0.8)):
            self.assertEqual(other_calls["node"], "Running.Kernel.System_Calls")
            self.assert_trusted(other_calls)

    def test_a_queue_in_turns_of_under_30_microseconds(self):
        self.assert_trusted(self.judged(running=0.4, user=0.4, runqueue=0.6, switches=10000))
        self.assert_doubted(self.judged(running=0.4, user=0.4, runqueue=0.6, switches=20000), "low", "hand-overs")

    def test_a_run_of_under_a_tenth_of_a_second(self):
        self.assert_trusted(self.judged(0.11, running=0.1, disk=0.9))
        self.assert_doubted(self.judged(0.09, running=0.1, disk=0.9), "medium", "brief")


class Table(Case):
    def test_every_doubt_has_a_case(self):
        tried = re.findall(r'"(low|medium)", "([a-z-]+)"\)', Path(__file__).read_text())
        self.assertEqual({code: cap for cap, code in tried}, doubt_caps())
