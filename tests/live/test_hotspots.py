"""What replay/test_hotspots.py tests, on programs that really run."""
import csv
import json
import os
import time

from harness import by_name, codes, needs_feature, needs_perf
from hot_case import HotCase, line_of


@needs_perf
@needs_feature("ELF")
class Recorded(HotCase):
    def test_plain_perf_record_gives_the_line_in_every_format(self):
        self.record()
        first = self.workload("perf.data")["verdict"]["where"][0]
        self.assertEqual((first["function"], first["module"], first["file"]), ("work", "hot", str(self.dir / "hot.c")))
        self.assertIn(first["line"], range(line_of("the dear line"), line_of("hash += mix") + 1))
        self.assertIn(f"work (hot.c:{first['line']}", self.spire("perf.data").out)
        self.assertIn(f"work (hot.c:{first['line']}", self.spire("perf.data", "--format", "html").out)
        self.assertIn(["hotspots", "work [hot.c]", "line", str(first["line"])],
                      [row[3:7] for row in csv.reader(self.spire("perf.data", "--format", "csv").out.splitlines())])

    def test_writes_are_charged_to_the_function_that_frame_pointers_skip(self):
        self.compile("-fno-omit-frame-pointer")
        for stacks in ["fp", "dwarf"]:
            with self.subTest(stacks):
                self.record("--call-graph", stacks, command=["./hot", "writes", 400])
                first = self.workload("perf.data")["hotspots"][0]
                self.assertEqual((first["function"], first["callers"][0]["function"]), ("log_byte", "main"))
                self.assertGreater(first["share"], 0.85)
        self.assertEqual(first["line"], line_of("the line that writes"))

    def test_faults(self):
        self.record("--call-graph", "dwarf", command=["./hot", "faults", 1000])
        self.assertEqual(self.workload("perf.data")["verdict"]["where"][0]["function"], "touch_pages")

    def test_by_line_has_the_source_until_that_changes(self):
        for compiler in ["cc", "clang"]:
            self.compile(compiler=compiler)
            self.record()
            part = by_name(self.workload("perf.data", "--by", "line")["parts"], "name")[f"hot.c:{line_of('the dear line')}"]
            self.assertEqual((part["function"], part["inlined"]), ("work", "mix"))
            self.assertTrue(part["source"].startswith("return (hash ^ word)"))
        self.assertIn(part["source"][:30], self.spire("perf.data", "--by", "line").out)
        os.utime(self.dir / "hot.c", (time.time() + 5,) * 2)
        self.assertIsNone(by_name(self.workload("perf.data", "--by", "line")["parts"], "name")[part["name"]]["source"])

    def test_statics_of_one_name_stay_apart(self):
        self.record()
        workload = self.workload("perf.data", "--by", "function")
        self.assertEqual([(part["name"], part["signature"]) for part in workload["parts"][:2]], [("work", "work [hot.c]"), ("work", "work [second.c]")])
        self.assertAlmostEqual(workload["parts"][0]["share"], 0.8, delta=0.1)
        self.assertEqual(codes(workload), [] if workload["verdict"] else ["no-time-or-work"])
        names = {row["name"] for row in json.loads(self.spire("diff", "perf.data", "perf.data", "--by", "function", "--json").out)["changes"]}
        self.assertLessEqual({"work [hot.c]", "work [second.c]"}, names)

    def test_diff_names_the_line(self):
        self.record("--call-graph", "dwarf", command=["./hot", "writes", 50])
        (self.dir / "perf.data").rename(self.dir / "before")
        self.record("--call-graph", "dwarf", command=["./hot", "writes", 500])
        self.assertIn(f"Where: log_byte (hot.c:{line_of('the line that writes')})", self.spire("diff", "before", "perf.data").out)
