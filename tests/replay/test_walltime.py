"""Where the elapsed time went, from recordings that have only times. All are simulated."""
import json

from harness import Case, by_name, stat_csv
from costs_cases import RUN, paste
from walltime_cases import shares


def watched(intervals):
    """Intervals of 0.1 s, each with its shares by state."""
    rows = [{"wall.time": 1, **{f"wall.{state}": each.get(state, 0) for state in ["running", "disk", "idle"]}}
            for each in intervals]
    return stat_csv([{event: round(share * 10**8) for event, share in row.items()} for row in rows])


class Pastes(Case):
    def test_elapsed_user_and_sys(self):
        workload = self.workload(input=paste(elapsed=10, user=1.5, sys=0.5, page_faults=40000))
        self.assertEqual(shares(workload), {
            "Running": 0.2, "Running.User": 0.15, "Running.Kernel": 0.05, "Running.Kernel.System_Calls": 0.04,
            "Running.Kernel.Page_Faults": 0.01, "Blocked": 0.8})
        self.assertClose(workload["verdict"]["speedup"], 5)
        self.assertTrue(workload["next"].endswith("spire-perf record -- ./app"))

    def test_a_blocked_program_is_not_bound_by_its_misses(self):
        misses = {**RUN, "branch_misses": 4 * 10**7}
        self.assertEqual(self.workload(input=paste(elapsed=10, **misses))["verdict"]["node"], "Blocked")
        verdict = self.workload(input=paste(elapsed=1.25, **misses))["verdict"]
        self.assertEqual(verdict["metric"], "branch-misses")
        # The work takes 20% of the cycles, and would then fill 60% of what is left.
        self.assertClose(verdict["speedup"], 1 / (1 - (1 - 0.2 / 0.6) * 0.8))
        self.assertClose(verdict["speedup_low"], 1 / (1 - 0.4 * 0.8))

    def test_system_calls_and_user_code(self):
        for sys, node in [(0.8, "Running.Kernel.System_Calls"), (0.1, "Running.User")]:
            text = paste(user=1 - sys, sys=sys, page_faults=100)
            self.assertEqual(self.workload(input=text)["verdict"]["node"], node)

    def test_page_faults_count_with_the_calls_that_unmap_them(self):
        # At 2.5 us each they take a fifth of the second, and a quarter with 4% of calls and 3% of user time.
        self.assertEqual(self.workload(input=paste(user=0.76, sys=0.24, page_faults=80000))["verdict"]["node"], "Running.Kernel.Page_Faults")
        self.assertEqual(self.workload(input=paste(user=0.8, sys=0.2, page_faults=80000))["verdict"]["node"], "Running.User")

    def test_a_burst_of_threads_does_not_hide_a_wait(self):
        clocks = [400, 400] + [0] * 8
        text = stat_csv([{"task-clock": msec} for msec in clocks]).replace(",,task", ",msec,task")
        self.assertEqual(shares(self.workload(input=text)), {"Running": 0.2, "Blocked": 0.8})


class States(Case):
    def test_phases_and_intervals(self):
        text = watched([{"running": 1}] * 15 + [{"running": 0.1, "disk": 0.9}] * 15)
        phases = self.workload(input=text)["phases"]
        self.assertEqual([(round(phase["end"], 1), phase["verdict"]["node"]) for phase in phases],
                         [(1.5, "Running"), (3, "Blocked.Disk")])
        self.assertEqual(shares(self.workload("--by", "interval", input=text)["parts"][-1])["Blocked.Disk"], 0.9)

    def test_idle_time_is_no_cause(self):
        self.assertIsNone(self.workload(input=watched([{"running": 0.01, "idle": 0.99}] * 5))["verdict"])
        half_loaded = watched([{"running": 0.1, "disk": 0.3, "idle": 0.6}] * 5)
        self.assertEqual(self.workload(input=half_loaded)["verdict"]["node"], "Blocked.Disk")

    def test_the_answer_says_when_a_disk_leads_only_with_its_system_calls(self):
        def summary(disk):
            shares = {"wall.time": 1, "wall.running": 1 - disk, "wall.disk": disk, "wall.disk_calls": 0.4,
                      "user_time": 0.1, "system_time": 0.9 - disk, "page-faults": 0}
            return self.workload(input=stat_csv([{event: round(share * 10**8) for event, share in shares.items()}] * 5))["summary"]

        self.assertIn("disk: 25% of the elapsed time (about 65% with its system calls).", summary(0.25))
        self.assertIn("disk: 50% of the elapsed time.", summary(0.5))

    def test_diff_names_the_state(self):
        files = [self.write("before", watched([{"running": 1}] * 10)),
                 self.write("after", watched([{"running": 0.5, "disk": 0.5}] * 20))]
        why = by_name(json.loads(self.spire("diff", "--json", *files).out)["why"], "metric")
        self.assertClose(why["Blocked.Disk"]["change"], 1)
        self.assertIn("more time blocked on disk, about 100%", self.spire("diff", *files).out)
