"""What replay/test_script_text.py tests, on programs that really run."""
import itertools
import re

from harness import RecordingCase, by_name, codes, needs_perf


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
