"""--live: a line a second, the current cause and its changes. All counts here are made up."""
import json

from harness import TOP, Case, needs_module, run_csv

RUN, DISK, LOCK = {"running": 1}, {"disk": 1}, {"lock": 1}


def row(end, step, count, unit, event):
    return f"{end:16.9f},{count},{unit},{event},{round(step * 1e9)},100.00,,\n"


def watched(states, step=0.1):
    """An interval for each {state: share}, with 200 faults and 50 switches a second."""
    text = ""
    for i, shares in enumerate(states, 1):
        text += row(i * step, step, f"{1000 * step * shares.get('running', 0):.2f}", "msec", "task-clock")
        text += row(i * step, step, round(200 * step), "", "page-faults") + row(i * step, step, round(50 * step), "", "context-switches")
        for state in "time running runqueue disk lock".split():
            text += row(i * step, step, round(1e9 * step * {"time": 1, **shares}.get(state, 0)), "ns", "wall." + state)
    return text


class Live(Case):
    def table(self, text):
        """The lines before the report, with single blanks."""
        lines = self.spire("--live", "--format", "text", input=text).out.split("\n\n")[0].splitlines()
        self.assertLessEqual(max(map(len, lines)), 80)
        return [" ".join(line.split()) for line in lines]

    def changes(self, text):
        return [line for line in self.table(text) if line.startswith("at ")]

    def lines(self, text):
        return [json.loads(line) for line in self.spire("--live", input=text).out.splitlines()]

    def test_a_line_a_second_and_the_change(self):
        self.assertEqual(self.table(watched([RUN] * 15 + [DISK] * 19)), [
            "time CPUs run wait blkd flt/s csw/s cause",
            "1.0 1.00 100% 0% 0% 200 50 running",
            "at 1.5 s: now blocked on disk",
            "2.0 0.50 50% 0% 50% 200 50 blocked on disk",
            "3.0 0.00 0% 0% 100% 200 50 blocked on disk",
            "3.4 0.00 0% 0% 100% 200 50 blocked on disk"])

    def test_the_report_follows(self):
        out = self.spire("--live", "--format", "text", input=watched([DISK] * 20)).out
        self.assertIn("Blocked on disk: 100%", out.split("\n\n", 1)[1])

    def test_a_blip_is_no_change(self):
        self.assertEqual(self.changes(watched([RUN] * 12 + [DISK] * 4 + [RUN] * 9 + [LOCK] * 3 + [RUN] * 12)), [])

    def test_a_fast_mixture_has_the_cause_of_its_seconds(self):
        self.assertEqual(self.changes(watched([LOCK] * 10 + [RUN, DISK] * 20)), ["at 1.0 s: now blocked on disk"])

    def test_short_and_long_intervals(self):
        short = self.table(watched([RUN] * 75 + [LOCK] * 75, 0.02))
        self.assertEqual([line.split()[0] for line in short], ["time", "1.0", "at", "2.0", "3.0"])
        self.assertEqual(short[2], "at 1.5 s: now blocked on a lock")
        long = self.table(watched([RUN, RUN, DISK], 2))
        self.assertEqual([line.split()[0] for line in long], ["time", "2.0", "4.0", "at", "6.0"])

    def test_only_a_task_clock(self):
        text = "".join(row(i / 10, 0.1, "200.00" if i <= 10 else "10.00", "msec", "task-clock") for i in range(1, 21))
        self.assertEqual(self.table(text), ["time CPUs run blkd cause", "1.0 2.00 100% 0% running", "at 1.0 s: now off the CPU", "2.0 0.10 10% 90% off the CPU"])

    def test_ipc_and_mpki(self):
        counts = {"cycles": 300_000_000, "instructions": 150_000_000, "LLC-load-misses": 3_000_000}
        text = "".join(row(i / 10, 0.1, count, "", event) for i in range(1, 11) for event, count in counts.items())
        header, line = self.table(text)
        self.assertEqual(header, "time IPC MPKI cause")
        self.assertRegex(line, r"^1.0 0.50 20.0 .* memory$")

    def test_a_run_without_intervals_has_only_its_report(self):
        text = run_csv({"cycles": 2000, "instructions": 1000})
        self.assertEqual(self.spire("--live", "--format", "text", input=text).out, self.spire(input=text).out)
        self.assertEqual([line["rates"]["ipc"] for line in self.lines(text)], [0.5])

    def test_json_lines_carry_the_same(self):
        lines = self.lines(watched([RUN] * 15 + [{"running": 0.125, "runqueue": 0.125, "disk": 0.75}] * 10))
        self.assertEqual([line["cause"] for line in lines], ["running"] * 19 + ["blocked on disk"] * 6)
        self.assertEqual([(i, line["change"]) for i, line in enumerate(lines) if line["change"]], [(19, {"at": 1.5, "from": "running", "to": "blocked on disk"})])
        self.assertEqual({key: value and round(value, 6) for key, value in lines[-1]["rates"].items()},
                         {"cpus_used": 0.125, "running": 0.125, "waiting_for_cpu": 0.125, "blocked": 0.75, "ipc": None, "mpki": None,
                          "faults_per_second": 200, "switches_per_second": 50})
        self.assertEqual(lines[15]["workloads"][0]["verdict"]["node"], "Blocked.Disk")

    @needs_module("jsonschema")
    def test_json_lines_follow_the_schema(self):
        import jsonschema
        schema = json.loads((TOP / "src/schema/report.schema.json").read_text())
        for line in self.lines(watched([RUN, DISK], 1)):
            jsonschema.validate(line, schema)
            self.assertEqual(set(line), set(schema["properties"]))
