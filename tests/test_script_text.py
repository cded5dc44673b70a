"""The samples of perf script's text, in every form that its options give."""
import itertools
import re

from harness import CASES, Case, RecordingCase, by_name, codes, needs_perf, totals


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


@needs_perf
class RealPerf(RecordingCase):
    """perf report says what the shares are."""

    FIELDS = ["comm", "pid", "tid", "cpu", "misc", "time", "period", "event"]
    EXTRA = ["-F +pid", "-F +insn,+insnlen", "-F +srcline", "-F +srccode", "-F +iregs", "-F +addr", "-F +phys_addr", "-F +weight",
             "-F +misc,+tod", "-F +code_page_size", "-F -dso", "-F -symoff", "-F -symoff,-dso,+insn", "-L", "--ns", "--reltime", "--header -I",
             "--show-task-events --show-mmap-events --show-switch-events --show-namespace-events", "--show-round-events"]

    def check_forms(self, forms, *recording):
        self.compile("-g")
        self.record("-e", "cpu-clock:u", "-c", 1_000_000, "-P", "--sample-cpu", "-d", "--phys-data", "-W", "--code-page-size", "-I",
                    "-k", "monotonic", "--switch-events", *recording, rounds=100)
        listing = self.run_tool("perf", "report", "--stdio", "--no-children", "--no-inline", "-g", "none", "-F", "sample,sym").stdout.decode()
        samples = {name: int(count) for count, name in re.findall(r"^ +(\d+) +\[.\] (\S+)", listing, re.M)}
        hottest = max(samples, key=samples.get)
        for form in forms:
            with self.subTest(form):
                text = self.run_tool("perf", "script", *form.split()).stdout
                workload = self.workload("--by", "function", input=text)
                self.assertNotIn("skipped-lines", codes(workload))
                sampled = [event for event in workload["events"] if not event["name"].startswith("wall.")]
                self.assertEqual([event["samples"] for event in sampled], [sum(samples.values())])
                # To show the rounds, perf gives up sorting, and with that some names.
                if "round" not in form:
                    part = by_name(workload["parts"], "name")[hottest]
                    self.assertAlmostEqual(part["share"], samples[hottest] / sum(samples.values()))
                if "period" in form or not form.startswith("-F ip"):
                    self.assertEqual([event["total"] for event in sampled], [1_000_000 * sum(samples.values())])

    def subsets(self):
        """Every two fields are present and absent together in some form."""
        chosen = [fields for size in [0, 1, 2, 7, 8] for fields in itertools.combinations(self.FIELDS, size)]
        return ["-F " + ",".join(("ip", "sym", "dso") + fields) for fields in chosen]

    def test_without_chains(self):
        self.check_forms(self.subsets() + self.EXTRA)

    def test_with_chains(self):
        self.check_forms(self.subsets()[:9] + self.EXTRA, "-g")
