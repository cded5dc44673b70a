"""spire-perf record on programs with very many functions or stacks, whose memory must stay bounded."""
import re
import subprocess
import unittest

from harness import WRITING_PEAK, Case, needs_plain_build
from recorded import Recorded, needs_functions

# Each number of a round takes another way through 24 calls, so hardly two samples have one stack.
MAZE = """
#include <pthread.h>
#include <time.h>
static volatile unsigned long sink;
static void left(unsigned long way, int depth), right(unsigned long way, int depth);
#define TURN(name) static void name(unsigned long way, int depth) { \\
    if (depth) (way & 1 ? left : right)(way / 2, depth - 1); else for (int i = 0; i < 9999; i++) sink++; }
TURN(left) TURN(right)
static double used(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec + t.tv_nsec / 1e9; }
static void late(void) { while (used() < 18) for (int i = 0; i < 999999; i++) sink++; }
static void *run(void *way) { for (unsigned long n = (unsigned long)way; used() < 11; n += 7919) left(n, 24); late(); return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, run, &other); run(0); return pthread_join(other, 0); }
"""


class Running(Recorded):
    @needs_functions
    @needs_plain_build
    def test_thinned_samples_keep_the_shares(self):
        """Thinning begins after 4,096 samples, so before the last 7 of each thread's 18 seconds."""
        self.write("maze.c", MAZE)
        subprocess.run(["cc", "-O0", "-pthread", "-o", "maze", "maze.c"], cwd=self.dir, check=True)
        found = {part["name"]: part["share"] for part in self.by_function("./maze")["parts"]}
        self.assertAlmostEqual(found["late"], 7 / 18, delta=0.04)

    @needs_functions
    @needs_plain_build
    def test_the_names_of_a_large_program_are_not_held(self):
        """They take 60 MB."""
        self.write("names.s", "".join(f"f{n}{'x' * 1000}: ret\n" for n in range(60000)))
        self.write("nap.c", "#include <unistd.h>\nint main(void) { for (int i = 0; i < 50; i++) usleep(10000); }")
        subprocess.run(["cc", "-O1", "-Wl,-z,noexecstack", "-o", "nap", "names.s", "nap.c"], cwd=self.dir, check=True)
        self.assertEqual(self.record("--", "./nap", under=WRITING_PEAK)["verdict"]["where"][0]["function"], "main")
        self.assertLess(float((self.dir / "peak").read_text()), 45)


class Saved(Case):
    def setUp(self):
        """1,500 functions, of which the nth ran for n microseconds."""
        super().setUp()
        whole = 1000 * sum(range(1501))
        lines = [f"1.12575,{value},ns,wall.{state},{whole},100.00,," for state, value in
                 {"time": whole, "running": whole, "runqueue": 0, "disk": 0, "lock": 0, "cpus": whole}.items()]
        lines += ["# spire-perf code\t0\t[unknown]\t0\t\t\t\t0", "# spire-perf code\t1\t[kernel.kallsyms]\t1\t\t\t\t0"]
        lines += [f"# spire-perf code\t{n + 1}\t/app\t4\t\tf{n}\t\t0" for n in range(1, 1501)]
        lines += [f"# spire-perf frame\t{n - 1}\t\t{n + 1}\twall.time\t{1000 * n}\twall.running\t{1000 * n}" for n in range(1, 1501)]
        self.write("saved", "\n".join(lines) + "\n")

    def test_the_page_lists_the_largest_and_counts_the_rest(self):
        page = self.spire("saved", "--format", "html").out
        table = page[page.index("<h2>By function"):].split("</section>")[0]
        self.assertEqual({int(n) for n in re.findall(r">f(\d+)\b", table)}, set(range(477, 1501)))
        self.assertIn("The 476 smallest are left out", table)

    def test_time_that_is_all_in_the_kernel_is_one_function_more(self):
        """It goes to [unknown], which nothing has named before."""
        saved = (self.dir / "saved").read_text().replace("[unknown]\t0\t\t", "/app\t4\t\tunused")
        self.write("saved", saved + "# spire-perf frame\t1500\t\t1\twall.time\t1\twall.running\t1\n")
        self.assertIn("The 477 smallest are left out", self.spire("saved", "--format", "html").out)

    def test_by_function_has_all(self):
        self.assertEqual(len(self.workload("--by", "function", "saved")["parts"]), 1500)

    def test_a_flat_profile_is_not_sent_back_to_record(self):
        self.assertIn("--by function", self.workload("saved")["next"])
        self.assertIn("check a fix", self.workload("--by", "function", "saved")["next"])


if __name__ == "__main__":
    unittest.main()
