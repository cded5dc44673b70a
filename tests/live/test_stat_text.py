"""What replay/test_stat_text.py tests, on programs that really run."""
import os
import signal
import subprocess
import time

from harness import PROGRAM, Case, run_csv, stat_csv
from stat_text_cases import INTERVALS


class Newcomers(Case):
    def test_empty_input_shows_the_command_that_works(self):
        self.refused(saying=["standard error", "--log-fd 3"])

    def test_other_files_are_named(self):
        self.refused(input=b"PK\3\4\0\0\0\0", saying=["zip archive"])
        self.refused(input=stat_csv(INTERVALS).encode("utf-16"), saying=["UTF-16"])
        self.refused("absent.csv", saying=["absent.csv", "No such file"])

    def test_nothing_counted(self):
        self.refused(input="<not supported>,,cycles,0,100.00,,\n<not supported>,,instructions,0,100.00,,\n", saying=["virtual machine"])

    def test_no_instructions(self):
        workload = self.workload(input=run_csv({"cycles": 5, "branch-misses": 1}))
        self.assertEqual((workload["ranking"], workload["throughput"]), ([], None))
        self.assertIn("instructions: not in the recording", workload["warnings"][0]["message"])

    def test_interrupt_still_reports(self):
        read, write = os.pipe()
        process = subprocess.Popen(PROGRAM, stdin=read, stdout=subprocess.PIPE, env=self.env)
        os.close(read)
        # More than a pipe holds: once this is written, the program has begun to read.
        os.write(write, ("#" * 99 + "\n").encode() * 1000 + stat_csv(INTERVALS).encode())
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
        os.close(write)
        self.assertEqual(process.returncode, 0)
        self.assertIn(b"3 intervals, IPC 1.50", out)
