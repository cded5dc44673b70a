"""Runs one file of unittest tests and reports in TAP, for Automake's driver.

Under make -j, a test with runs_alone set has the machine to itself, but not a virtual machine's
host. It is skipped if /proc/stat shows a busy machine before it starts. If it fails, it runs twice
more, and each of its cases must pass in two tries of the three. No test has retries of its own.
"""
import collections
import fcntl
import functools
import itertools
import sys
import time
import unittest
from pathlib import Path

LOCK = open(__file__)
MOST_BUSY_CPUS, LOOK_SECONDS, LOOKS = 0.5, 0.05, 60


def busy_ticks():
    user, nice, system, _, _, *rest = map(int, Path("/proc/stat").read_text().split()[1:9])
    return user + nice + system + sum(rest)


def is_quiet():
    """Whether all else on the machine, and its hypervisor, come to take under half a CPU. A tick is 10 ms."""
    for _ in range(LOOKS):
        before = busy_ticks()
        time.sleep(LOOK_SECONDS)
        if busy_ticks() - before < MOST_BUSY_CPUS * LOOK_SECONDS * 100:
            return True
    return False


def run_once(test):
    return type(test)(test._testMethodName).run(unittest.TestResult())


def judge(test):
    """Returns whether it passed, a remark, and the problems of its tries."""
    is_skipped = getattr(test, "__unittest_skip__", False) or getattr(getattr(test, test._testMethodName), "__unittest_skip__", False)
    runs_alone = getattr(test, "runs_alone", False) and not is_skipped
    fcntl.flock(LOCK, fcntl.LOCK_EX if runs_alone else fcntl.LOCK_SH)
    if runs_alone and not is_quiet():
        return True, " # SKIP the machine is too busy", []
    tries = [run_once(test)]
    while runs_alone and not tries[0].wasSuccessful() and len(tries) < 3:
        tries.append(run_once(test))
    problems = [problem for result in tries for problem in result.errors + result.failures]
    passes = all(2 * count < len(tries) for count in collections.Counter(str(case) for case, _ in problems).values())
    skip = "".join(f" # SKIP {reason}" for _, reason in tries[0].skipped[:1])
    return passes, skip if not problems else ", in two tries of three" if passes else "", problems


def report(numbers, test, _):
    passes, remark, problems = judge(test)
    fcntl.flock(LOCK, fcntl.LOCK_UN)
    print(f"{'ok' if passes else 'not ok'} {next(numbers)} - {test.id().split('.', 1)[1]}{remark}")
    for case, trace in problems:
        print("\n".join("# " + line for line in f"{case}\n{trace}".splitlines()))
    sys.stdout.flush()


def main(path):
    sys.dont_write_bytecode = True
    sys.path[:0] = map(str, [path.parent, Path(__file__).parent])
    tests, numbers = [test for suite in unittest.defaultTestLoader.loadTestsFromModule(__import__(path.stem)) for test in suite], itertools.count(1)
    for test in tests:
        test.run = functools.partial(report, numbers, test)
    # The suite sets the classes up and tears them down.
    of_classes = unittest.TestSuite(tests).run(unittest.TestResult())
    for _, trace in of_classes.errors:
        sys.exit(trace)
    for case, reason in of_classes.skipped:
        print(f"ok {next(numbers)} - {case} # SKIP {reason}")
    print(f"1..{next(numbers) - 1}")


main(Path(sys.argv[1]))
