"""Where the default report, --by line and diff say that the time is."""
import json

from harness import Case
from hot_case import FAULT, SUM, WRITE, script


def places(rows):
    return [(row["function"], round(row["share"], 3)) for row in rows]


class Arithmetic(Case):
    def test_the_kernel_is_charged_to_its_caller(self):
        workload = self.workload(input=script(*[WRITE] * 70, *[FAULT] * 10, *[SUM] * 20))
        self.assertEqual(places(workload["hotspots"]), [("log_byte", 0.7), ("sum", 0.2), ("fill", 0.1)])
        self.assertEqual((workload["verdict"]["node"], places(workload["verdict"]["where"])), ("Running.Kernel.System_Calls", [("log_byte", 1)]))
        self.assertEqual([places(workload["hotspots"][0][key]) for key in ["calls", "callers"]], [[("write", 1)], [("main", 1)]])

    def test_events_with_long_names_get_titles_that_differ(self):
        events = ["cpu-clock", "syscalls:sys_enter_write", "mem_load_retired.l2_miss:ppp", "mem_load_retired.l3_miss:ppp"]
        text = "".join(f"app 1 [000] {100 + n / 1000:.6f}: 1000000 {event}: 1000 sum+0x1 (/app)\n" for n in range(200) for event in events)
        self.assertRegex(self.spire(input=text).out, r"cpu-clock +sys_enter_write +mem_loa….l2_miss +mem_loa….l3_miss")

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
