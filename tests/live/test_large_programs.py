"""What replay/test_large_programs.py tests, on programs that really run."""
import subprocess

from harness import WRITING_PEAK, needs_plain_build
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
