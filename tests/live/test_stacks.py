"""What replay/test_stacks.py tests, on programs that really run."""
import re
import shutil
import unittest
from pathlib import Path

import agreement
from harness import PROGRAM, PROGRAMS, by_name, codes, needs_feature, needs_perf, needs_plain_build
from hot_case import HotCase, shares


@needs_perf
@needs_feature("ELF")
class Recorded(HotCase):
    def assertAgrees(self, *measures, rows=2):
        for measure in measures:
            theirs, ours = measure(PROGRAM, self.dir / "perf.data", self.env)
            self.assertGreaterEqual(len(theirs), rows)
            points, name = agreement.differences(theirs, ours)[0]
            self.assertLess(points, 1, (measure.__name__, name))

    def test_c_agrees_with_perf(self):
        self.record("--call-graph", "dwarf")
        self.assertAgrees(agreement.by_line, agreement.inclusive)
        self.assertAgrees(agreement.by_inlined, rows=1)

    @needs_feature("DEMANGLE")
    def test_cpp_agrees_with_perf(self):
        self.run_tool("c++", "-O2", "-gdwarf-4", "-o", "hot", PROGRAMS / "hot.cc")
        self.record("--call-graph", "dwarf", command=["./hot", 1000])
        self.assertAgrees(agreement.by_line, agreement.by_inlined, agreement.inclusive, rows=10)

    def test_a_program_with_its_debug_package_agrees_with_perf(self):
        self.write("text", "Grüße, мир\n" * 4_000_000)
        self.record("--call-graph", "dwarf", command=["iconv", "-f", "UTF-8", "-t", "UTF-7", "-o", "/dev/null", "text"])
        if not self.workload("perf.data")["hotspots"][0]["file"]:
            self.skipTest("the C library's debug package is not installed")
        self.assertAgrees(agreement.by_line, agreement.inclusive, rows=5)

    def test_frame_pointers_agree_with_perf(self):
        self.compile("-O0")
        self.record("-g")
        self.assertAgrees(agreement.inclusive)

    def test_callers_are_those_of_the_source(self):
        for flags, stacks in [([], "dwarf"), (["-fno-omit-frame-pointer"], "fp")]:
            with self.subTest(stacks):
                self.compile(*flags)
                self.record("--call-graph", stacks)
                callers = self.workload("perf.data", "--by", "function")["parts"][0]["callers"]
                self.assertEqual([caller["function"] for caller in callers], ["often", "seldom"])
                self.assertAlmostEqual(callers[0]["share"], 0.75, delta=0.1)

    @needs_plain_build
    def test_a_packed_debug_file_gives_frames_and_lines_and_is_not_unpacked_whole(self):
        self.compile("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
        self.write("zeros", bytes(100 << 20))
        self.run_tool("objcopy", "--only-keep-debug", "hot", "plain.debug")
        self.run_tool("objcopy", "--add-section", ".debug_macro=zeros", "plain.debug")
        self.run_tool("objcopy", "--compress-debug-sections", "plain.debug", "hot.debug")
        self.run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=hot.debug", "hot")
        self.record("-N", "--call-graph", "dwarf")
        workload = self.workload("perf.data", "--by", "function")
        self.assertEqual([caller["function"] for caller in workload["parts"][0]["callers"]], ["often", "seldom"])
        self.assertEqual(Path(workload["hotspots"][0]["file"]).name, "hot.c")
        self.assertLess(self.peak_megabytes("perf.data", "--format", "folded"), 90)

    def test_stacks_that_are_cut_are_counted(self):
        for size, is_cut in [(8192, True), (32768, False)]:
            self.record("--call-graph", f"dwarf,{size}", command=["./hot", "deep", 300], events="cpu-clock:u")
            workload = self.workload("perf.data", "--by", "function")
            self.assertEqual("stacks-not-unwound" in codes(workload), is_cut)
            # A few samples fall on the way down, where the stack is short yet.
            self.assertAlmostEqual(by_name(workload["parts"], "name").get("main", {"inclusive": 0})["inclusive"], not is_cut, delta=0.2)

    def test_a_missing_program_gives_no_callers(self):
        self.record("-N", "--call-graph", "dwarf", events="cpu-clock:u")
        (self.dir / "hot").unlink()
        stacks = self.folded("perf.data")
        self.assertGreater(stacks["[hot]"], 0.95 * sum(stacks.values()))
        self.assertLessEqual({"no-symbols", "stacks-not-unwound"}, set(codes(self.workload("perf.data"))))


@needs_perf
@needs_feature("ELF")
@needs_feature("PERF")
class Watched(HotCase):
    @unittest.skipUnless(shutil.which("ld.gold"), "no gold")
    def test_whole_stacks_where_the_index_of_the_rules_comes_last(self):
        self.compile("-fuse-ld=gold")
        self.test_whole_stacks_without_frame_pointers()

    def test_whole_stacks_without_frame_pointers(self):
        self.spire("record", "-o", "live.folded", "--save", "saved.csv", "--", "./hot", "deep", 600)
        stacks = dict((";".join(stack), count) for stack, count in agreement.folded((self.dir / "live.folded").read_text()))
        whole = sum(count for stack, count in stacks.items() if re.match(r"_start;.*;main(;descend){17};work", stack))
        self.assertGreater(whole, 0.9 * sum(stacks.values()))
        (self.dir / "hot").unlink()
        self.assertEqual(self.folded("saved.csv"), stacks)

    def test_a_wait_has_its_callers_with_or_without_frame_pointers(self):
        self.write("naps.c", "#include <unistd.h>\nint n;\n__attribute__((noinline)) void nap(void) { usleep(20000); n++; }\n"
                   "__attribute__((noinline)) void step(void) { nap(); n++; }\nint main(void) { while (n < 50) step(); }\n")
        for flag in ["-O0", "-O2"]:
            with self.subTest(flag):
                self.run_tool("cc", flag, "-o", "naps", "naps.c")
                self.spire("record", "-o", "naps.folded", "--", "./naps")
                stacks = agreement.folded((self.dir / "naps.folded").read_text())
                self.assertRegex(";".join(max(stacks, key=lambda stack: stack[1])[0]), "^_start;.*;main;step;nap;usleep;")

    def test_saved_stacks_with_lines_missing(self):
        self.spire("record", "-o", "report.txt", "--save", "saved.csv", "--", "./hot", "sums", 200)
        text = (self.dir / "saved.csv").read_text()
        workload = self.workload(input=re.sub(r"# spire-perf location\t2\t.*\n", "", text))
        self.assertEqual(workload["hotspots"], [])
        self.assertIn("damaged-stacks", codes(workload))
        self.assertEqual(shares(self.workload(input=text + text)["hotspots"], "signature"), shares(self.workload(input=text)["hotspots"], "signature"))
