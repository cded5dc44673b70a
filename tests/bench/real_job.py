"""A job with a known cause and a fix, for bench_real.py."""
import subprocess
import time


def output_of(command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


class Job:
    """It has a title, the node of its true cause, and command(fixed). It runs in a folder of its own."""
    has_fix = True

    def speed(self, fixed):
        command = self.command(fixed)
        start = time.monotonic()
        output_of(command)
        return 1 / (time.monotonic() - start)

    def record(self, recorder):
        return recorder("--", *self.command(False))

    def is_placed(self, workload):
        return True
