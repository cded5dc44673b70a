"""The inputs and helpers of test_diff.py that other tests use too."""
import json

from harness import Case, run_csv


class Diff(Case):
    def runs(self, side, cycles, instructions=1000, misses=50):
        return [self.write(f"{side}{i}.csv", run_csv({"cycles": each, "instructions": instructions, "branch-misses": misses + i}))
                for i, each in enumerate(cycles)]

    def timed(self, name, runs):
        """Appended runs of (task clock in ms, elapsed seconds)."""
        return self.write(name, "".join(
            f" Performance counter stats for 'x':\n\n {clock:12.2f} msec task-clock\n\n {seconds:.9f} seconds time elapsed\n\n"
            for clock, seconds in runs))

    def diff(self, *arguments, status=0):
        return json.loads(self.spire("diff", "--json", *arguments, status=status).out)

    def changes(self, *arguments):
        return {(row["quantity"], row["name"]): row for row in self.diff(*arguments)["changes"]}

    def gate(self, *arguments, limit=3):
        result = self.spire("diff", "--json", "--fail-if-slower", limit, *arguments, status=(0, 3))
        gate = json.loads(result.out)["gate"]
        self.assertEqual((result.returncode == 3, gate["tripped"]), (gate["outcome"] == "failed",) * 2)
        self.assertEqual("INCONCLUSIVE" in result.err, gate["outcome"] == "inconclusive")
        return gate
