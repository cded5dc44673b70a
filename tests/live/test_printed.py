"""What replay/test_printed.py tests, on programs that really run."""
from harness import RecordingCase, needs_feature, needs_perf


@needs_perf
@needs_feature("ELF")
class RealPerf(RecordingCase):
    def test_runs_that_count_nothing(self):
        for options in [], ["-r2"], ["-r2", "--table"]:
            self.run_tool("perf", "stat", "--null", *options, "-o", "times", "sleep", "0.1")
            self.assertGreater(self.workload("times")["elapsed"], 0.1)

    def test_it_gives_the_shares_of_its_recording(self):
        self.write("two.c", "volatile long n; void a(void) { for (int i = 0; i < 90000000; i++) n++; }\n"
                   "void b(void) { for (int i = 0; i < 30000000; i++) n++; } int main(void) { a(); b(); }\n")
        self.run_tool("cc", "-o", "two", "two.c")
        self.run_tool("perf", "record", "-o", "perf.data", "-g", "-e", "cpu-clock:u", "./two")
        own = {row["function"]: row["share"] for row in self.workload("perf.data")["hotspots"]}
        for options in "", "--no-children -n":
            self.run_tool("sh", "-c", f"perf report -i perf.data --stdio {options} >saved")
            saved = {row["function"]: row["share"] for row in self.workload("saved")["hotspots"]}
            for function in "ab":
                self.assertAlmostEqual(saved[function], own[function], delta=0.005)
