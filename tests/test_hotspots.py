"""Where the default report, --by line and diff say that the time is."""
import csv
import json
import os
import time

from harness import Case, by_name, codes, needs_feature, needs_perf
from hot_case import FAULT, SUM, WRITE, HotCase, line_of, script


def places(rows):
    return [(row["function"], round(row["share"], 3)) for row in rows]


class Arithmetic(Case):
    def test_the_kernel_is_charged_to_its_caller(self):
        workload = self.workload(input=script(*[WRITE] * 70, *[FAULT] * 10, *[SUM] * 20))
        self.assertEqual(places(workload["hotspots"]), [("log_byte", 0.7), ("sum", 0.2), ("fill", 0.1)])
        self.assertEqual((workload["verdict"]["node"], places(workload["verdict"]["where"])), ("Running.Kernel.System_Calls", [("log_byte", 1)]))
        self.assertEqual([places(workload["hotspots"][0][key]) for key in ["calls", "callers"]], [[("write", 1)], [("main", 1)]])

    def test_where_follows_the_node(self):
        for stacks, node, where in [([FAULT] * 40 + [SUM] * 60, "Running.Kernel.Page_Faults", "fill"), ([FAULT] * 10 + [SUM] * 90, "Running.User", "sum")]:
            verdict = self.workload(input=script(*stacks))["verdict"]
            self.assertEqual((verdict["node"], places(verdict["where"])), (node, [(where, 1)]))

    def test_time_between_samples_is_not_the_hotspots(self):
        verdict = self.workload(input=script(*[SUM] * 90, *[WRITE] * 10, gap=10))["verdict"]
        self.assertEqual((verdict["node"], verdict["where"]), ("Blocked", []))
        # Without the kernel's samples, that time could be the kernel's as well.
        self.assertIsNone(self.workload(input=script(*[SUM] * 100, gap=10, event="cpu-clock:u"))["verdict"])

    def test_without_stacks_the_kernel_is_not_called_the_place(self):
        workload = self.workload(input=script(*[WRITE[:1]] * 80, *[SUM[:1]] * 20))
        self.assertEqual(workload["verdict"]["node"], "Running.Kernel")
        self.assertNotIn("vfs_write", workload["summary"])
        self.assertIn("spire-perf record", workload["next"])

    def test_where_follows_the_verdicts_event(self):
        rows = [("cycles", 1000, 3000), ("instructions", 300, 1000), ("branch-misses", 90, 10)]
        text = "".join(f"app 1 {1 + i / 100:.6f}: {period * 1000} {event}:      401000 {name}+0x1 (/app)\n"
                       for i in range(300) for event, *periods in rows for name, period in zip(["guess", "add"], periods))
        workload = self.workload(input=text)
        self.assertEqual((workload["verdict"]["metric"], places(workload["verdict"]["where"])), ("branch-misses", [("guess", 0.9), ("add", 0.1)]))
        self.assertEqual([(row["function"], row["shares"]["cycles"], row["shares"]["branch-misses"]) for row in workload["hotspots"]],
                         [("add", 0.75, 0.1), ("guess", 0.25, 0.9)])
        self.assertRegex(self.spire(input=text).out, r"cycles +instructions +branch-misses\n +75.0% +76.9% +10.0% +add")

    def test_where_does_not_depend_on_the_parts(self):
        text = script(*[WRITE] * 70, *[SUM] * 30)
        for by in ["thread", "module", "line", "interval"]:
            self.assertEqual(self.workload("--by", by, input=text)["verdict"], self.workload(input=text)["verdict"])

    def test_diff(self):
        self.write("before", script(*[WRITE] * 20, *[SUM] * 80))
        self.write("after", script(*[WRITE] * 110, *[SUM] * 90))
        where = json.loads(self.spire("diff", "before", "after", "--json").out)["where"]
        self.assertEqual([(row["function"], round(row["before"]), round(row["after"]), round(row["share"], 3)) for row in where],
                         [("log_byte", 20, 110, 0.9)])  # 80 and 90 samples differ by less than their standard error, 13
        self.assertIn("Where: log_byte, from 110 to 20.0 ms, 90% of the change.", self.spire("diff", "after", "before").out)

    def test_long_names_fit_the_terminal(self):
        name = "ns::table<std::pair<" + "std::basic_string<char, std::char_traits<char> >, " * 12 + "int>, 3>::operator<<"
        self.write("before", script(*[[(name, "/app"), (name + "=", "/app")]] * 50))
        self.write("after", script(*[[(name, "/app"), (name + "=", "/app")]] * 90))
        self.env["COLUMNS"] = "80"
        for arguments in [["after"], ["after", "--by", "function"], ["diff", "before", "after", "--by", "function"]]:
            text = self.spire(*arguments).out
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            self.assertIn("ns::table<std::pair<…>, 3>::operator<<", text)
        self.assertEqual(self.workload("after")["hotspots"][0]["function"], name)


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
