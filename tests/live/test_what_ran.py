"""spire-perf record names only functions that ran."""
import os
import platform
import subprocess
import unittest

from harness import codes
from recorded import Recorded, needs_functions

SPIN = """#include <time.h>
const char padding[PADDING] = { 1 };
void NAME(void) { while (clock() < CLOCKS_PER_SEC / 3) for (volatile int i = 0; i < 1000000; i++); }
int main(void) { NAME(); }
"""


@needs_functions
class Rewritten(Recorded):
    def build(self, *flags, padding=1):
        self.write("spin.c", SPIN)
        for output, name in [("app", "alpha"), ("other", "omega")]:
            subprocess.run(["cc", "-g", f"-DNAME={name}", f"-DPADDING={padding}", *flags, "-o", output, "spin.c"], cwd=self.dir, check=True)

    def shares_of(self, script):
        workload = self.by_function("sh", "-c", script)
        return {part["name"]: part["share"] for part in workload["parts"]}, workload

    def test_a_small_program_keeps_its_names(self):
        for change in ["cp other app", "strip app", ": > app"]:
            with self.subTest(change):
                self.build()
                found, workload = self.shares_of(f"./app; {change}")
                self.assertGreater(found["alpha"], 0.5)
                self.assertNotIn("omega", found)
                self.assertEqual(workload["hotspots"][0]["line"], 3)

    def test_each_build_that_ran_has_its_own_names(self):
        self.build()
        found, _ = self.shares_of("./app; cp other app; ./app")
        self.assertGreater(min(found["alpha"], found["omega"]), 0.15)

    def test_a_large_program_has_its_own_names_or_none(self):
        for change in ["cp other app", ": > app"]:
            with self.subTest(change):
                self.build(padding=9 << 20)
                found, workload = self.shares_of(f"./app; {change}")
                self.assertNotIn("omega", found)
                self.assertGreater(found.get("alpha", 0) + found.get("[app]", 0), 0.5)
                self.assertTrue("alpha" in found or "build-id-differs" in codes(workload))


GENERATING = r"""#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
/* push rbp; mov rsp,rbp; 1: dec rdi; jnz 1b; call *rsi; pop rbp; ret */
static const char code[] = "\x55\x48\x89\xe5" "\x48\xff\xcf\x75\xfb" "\xff\xd6" "\x5d\xc3";
static void nap(void) { usleep(NAP); }
int main(void) {
    char path[64], *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof(code));
    ((void (*)(long, void (*)(void)))page)(ROUNDS, nap);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    fprintf(fopen(path, "w"), "%lx 1000 generated\n", (long)page);
    return puts(path) < 0;
}
"""


@needs_functions
@unittest.skipUnless(platform.machine() == "x86_64", "the generated code is for x86-64")
class Generated(Recorded):
    def heaviest_stack(self, rounds, nap):
        """The program writes its map last of all, as a JVM does."""
        self.write("jit.c", GENERATING)
        subprocess.run(["cc", f"-DROUNDS={rounds}", f"-DNAP={nap}", "-o", "jit", "jit.c"], cwd=self.dir, check=True)
        os.remove(self.spire("record", "-o", "jit.folded", "--", "./jit").out.split()[0])
        return max((line.rsplit(" ", 1) for line in (self.dir / "jit.folded").read_text().splitlines()), key=lambda pair: int(pair[1]))[0]

    def test_all_samples_in_generated_code(self):
        self.assertRegex(self.heaviest_stack(10**9, 0), ";main;generated$")

    def test_a_wait_under_generated_code(self):
        self.assertRegex(self.heaviest_stack(1, 400000), ";main;generated;nap;usleep;")
