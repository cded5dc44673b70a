"""spire-perf record names only functions that ran."""
import subprocess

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
