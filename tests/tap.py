"""Runs one file of unittest tests and reports in TAP, for Automake's driver."""
import fcntl
import sys
import unittest
from pathlib import Path


class TapResult(unittest.TestResult):
    """Under make -j, a test with runs_alone set has the machine to itself."""
    lock = open(__file__)

    def startTest(self, test):
        fcntl.flock(self.lock, fcntl.LOCK_EX if getattr(test, "runs_alone", False) else fcntl.LOCK_SH)
        super().startTest(test)
        self.before = len(self.errors), len(self.failures), len(self.skipped)

    def stopTest(self, test):
        fcntl.flock(self.lock, fcntl.LOCK_UN)
        problems = self.errors[self.before[0]:] + self.failures[self.before[1]:]
        skip = "".join(f" # SKIP {reason}" for _, reason in self.skipped[self.before[2]:][:1] if not problems)
        print(f"{'not ok' if problems else 'ok'} {self.testsRun} - {test.id().split('.', 1)[1]}{skip}")
        for case, trace in problems:
            print("\n".join("# " + line for line in f"{case}\n{trace}".splitlines()))
        sys.stdout.flush()


def main(path):
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromModule(__import__(path.stem)).run(result)
    for case, trace in result.errors:
        if not isinstance(case, unittest.TestCase):
            sys.exit(trace)
    print(f"1..{result.testsRun}")


main(Path(sys.argv[1]))
