"""What replay/test_diff.py tests, on programs that really run."""
import json
import subprocess

from harness import by_name
from recorded import needs_functions
from diff_cases import Diff


class Run(Diff):
    runs_alone = True

    def test_the_commands_take_turns_after_a_warm_up(self):
        result = self.spire("diff", "--json", "--run", "--max-runs", 4, "echo a >>log; echo chatter", "echo b >>log")
        self.assertEqual((self.dir / "log").read_text().split(), ["a", "b"] * 5)
        self.assertEqual(json.loads(result.out)["after"]["runs"], 4)
        self.assertRegex(result.err, "(?s)warming up.*limit of 4 runs")

    def test_it_stops_when_the_outcome_is_clear(self):
        for commands, status in [(["true", "sleep 0.2"], 3), (["sleep 0.2", "true"], 0)]:
            result = self.diff("--run", "--gate", "elapsed", "--fail-if-slower", 3, *commands, status=status)
            self.assertEqual(result["gate"]["outcome"], "failed" if status else "passed")
            self.assertLess(result["before"]["runs"], 100)

    def test_what_slows_both_runs_of_a_pair_is_no_noise(self):
        # The rounds take from 0.01 to 0.41 s, and the command after always 0.1 s longer.
        before = "echo >>rounds; sleep $(awk 'END { print 0.01 + NR % 2 * 0.4 }' rounds)"
        result = self.diff("--run", "--max-runs", 10, before, "sleep $(awk 'END { print 0.11 + NR % 2 * 0.4 }' rounds)")
        self.assertEqual(by_name(result["changes"], "quantity")["elapsed"]["significance"], "real")

    def test_a_command_that_fails(self):
        second_time = "test ! -e ran || { echo broken >&2; exit 7; }; touch ran"
        self.refused("diff", "--run", "true", second_time, saying=["command after failed with status 7", "| broken"])
        self.refused("diff", "--run", "true", "true", "true", saying=["two commands"], status=2)


@needs_functions
class RunByFunction(Diff):
    runs_alone = True

    def test_the_new_function_is_named(self):
        self.write("app.c", "volatile long sum;\nvoid old(void) { for (long i = 0; i < 3e7; i++) sum += i; }\n"
                   "void added(void) { for (long i = 0; i < 6e7; i++) sum ^= i; }\nint main(int argc, char **argv) { old(); if (argc > 1) added(); }\n")
        subprocess.run(["cc", "-g", "app.c", "-o", "app"], cwd=self.dir, check=True)
        self.assertIn("Where: added (app.c:3), from 0", self.spire("diff", "--run", "--by", "function", "./app", "./app more").out)
