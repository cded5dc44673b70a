"""Runs one file of unittest tests and reports in TAP, for Automake's driver."""
import fcntl
import sys
import unittest
from pathlib import Path


def passes_again(test):
    result = type(test)(test.id().rsplit(".", 1)[1]).run(unittest.TestResult())
    return result.wasSuccessful() and not result.skipped


class TapResult(unittest.TestResult):
    """Under make -j, a test with runs_alone set has the machine to itself, but not a virtual machine's host.

    So it gets a second try, and the first one's failure is shown all the same."""
    lock = open(__file__)

    def startTest(self, test):
        fcntl.flock(self.lock, fcntl.LOCK_EX if getattr(test, "runs_alone", False) else fcntl.LOCK_SH)
        super().startTest(test)
        self.before = len(self.errors), len(self.failures), len(self.skipped)

    def stopTest(self, test):
        problems = self.errors[self.before[0]:] + self.failures[self.before[1]:]
        is_mended = problems and len(self.errors) == self.before[0] and getattr(test, "runs_alone", False) and passes_again(test)
        fcntl.flock(self.lock, fcntl.LOCK_UN)
        skip = "".join(f" # SKIP {reason}" for _, reason in self.skipped[self.before[2]:][:1] if not problems)
        remark = ", on its second try" if is_mended else skip
        print(f"{'not ok' if problems and not is_mended else 'ok'} {self.testsRun} - {test.id().split('.', 1)[1]}{remark}")
        for case, trace in problems:
            print("\n".join("# " + line for line in f"{case}\n{trace}".splitlines()))
        sys.stdout.flush()


def main(path):
    sys.dont_write_bytecode = True
    sys.path[:0] = map(str, [path.parent, Path(__file__).parent, Path(__file__).parent / "lib"])
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromModule(__import__(path.stem)).run(result)
    for case, trace in result.errors:
        if not isinstance(case, unittest.TestCase):
            sys.exit(trace)
    print(f"1..{result.testsRun}")


main(Path(sys.argv[1]))
