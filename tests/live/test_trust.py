"""What replay/test_trust.py tests, on programs that really run."""
import json
import os
import select
import subprocess

from harness import PROGRAM, Case, stat_csv
from trust_cases import exact


class Live(Case):
    def test_a_line_for_each_interval_as_it_arrives(self):
        lines = stat_csv([exact(0.025), exact(0.075), exact(0.175)]).splitlines(True)
        with subprocess.Popen(PROGRAM + ["--live"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=self.env) as process:
            received = b""
            # The input stays open, so a line that waited for more of it would never come.
            for chunk, count in [(lines[:8], 2), (lines[8:], 3)]:
                os.write(process.stdin.fileno(), "".join(chunk).encode())
                while received.count(b"\n") < count:
                    self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                    received += os.read(process.stdout.fileno(), 1 << 16)
        self.assertEqual([json.loads(line)["workloads"][0]["throughput"] for line in received.splitlines()], [1, 0.5, 0.25])
