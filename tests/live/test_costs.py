"""What replay/test_costs.py tests, on programs that really run."""
from harness import RecordingCase, needs_perf
from costs_cases import bill


@needs_perf
class RealProgram(RecordingCase):
    def test_memory_that_is_mapped_anew(self):
        self.write("churn.c", "#include <sys/mman.h>\nint main(void) { for (int i = 0; i < 2000; i++) {"
                   "char *p = mmap(0, 1 << 18, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);"
                   "for (int j = 0; j < 1 << 18; j += 4096) p[j] = 1; munmap(p, 1 << 18); } }\n")
        self.run_tool("cc", "-o", "churn", "churn.c")
        self.run_tool("perf", "stat", "-e", "task-clock,page-faults,cs", "-o", "counts", "./churn")
        nodes = bill(self.workload("counts"))
        self.assertGreater(nodes["page-faults"]["high"], 0.1)
        self.assertGreater(nodes["page-faults"]["share"], 10 * nodes["cs"]["share"])
