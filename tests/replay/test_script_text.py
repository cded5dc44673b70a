"""The samples of perf script's text, in every form that its options give."""
import re

from harness import CASES, Case, codes, totals


def part_shares(workload):
    return {part["name"]: round(part["share"], 6) for part in workload["parts"]}


class Cases(Case):
    def test_functions_and_modules(self):
        for path in sorted(set(CASES.glob("script-*.txt")) - {CASES / "script-idle.txt", CASES / "script-mem.txt"}):
            with self.subTest(path.name):
                workload = self.workload(path, "--by", "function")
                self.assertEqual(totals([workload]), {"cycles": 4_000_000})
                self.assertEqual(part_shares(workload), {"solve": 0.75, "setup": 0.25})
                self.assertEqual(codes(workload), ["no-time-or-work"])
                self.assertEqual(part_shares(self.workload(path, "--by", "module")), {"app": 1})

    def test_no_time_stamps(self):
        workload = self.workload(CASES / "script-no-time.txt")
        self.assertEqual((workload["intervals"], workload["seconds"]), (0, None))

    def test_odd_commands(self):
        self.assertEqual(set(part_shares(self.workload(CASES / "script-odd-names.txt", "--by", "thread"))),
                         {"pool 1 [io] 2-4100", "#2 worker-4101", "app-4102", "api 1.250: rx-4103"})

    def test_text_whose_padding_was_lost(self):
        text = ("app 41 1.000000: 2500000 branch-misses: 401124 solve (/opt/app)\n"
                "app 41 1.100000: 7500000 cycles: 401124 solve (/opt/app)\n")
        self.assertEqual(totals(self.report(input=text)), {"branch-misses": 2500000, "cycles": 7500000})

    def test_symbols_and_modules_with_blanks(self):
        for function, module in [("operator()(int, char (*) [3]) const", "a b"), ("add", "x (deleted)"), ("f a", "[vdso]")]:
            path = module if module[0] == "[" else "/opt/" + module
            for offset in ["", "+0x1f"]:
                text = f"  app  41  1.000000:    1000000 cycles:  {0x401124:16x} {function}{offset} ({path}) insn: 48\n"
                (part,) = self.workload("--by", "function", input=text)["parts"]
                self.assertEqual((part["name"], part["module"]), (function, module))

    def test_a_sample_without_a_chain_is_in_the_flame_graph(self):
        result = self.spire(CASES / "dwarf-stacks.data", "--format", "html")
        self.assertIn("not unwound", result.err)
        self.assertEqual(set(re.findall(r"<title>(.*?%)</title>", result.out)), {"[app]: 100.00%", "[app]: 10.00%", "[app]: 90.00%", "[kernel.kallsyms]: 10.00%"})
