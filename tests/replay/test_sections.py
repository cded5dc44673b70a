"""The one list of sections in every output, the states Stopped and Unobserved, and the next step. All input is simulated."""
import csv
import json
import re
import subprocess

from harness import BUILD, EMULATOR, Case, needs_feature, needs_module, stat_csv

STATES = ["running", "disk", "other", "stopped", "unobserved", "sync", "unsure", "library"]


def watched(intervals, *marks):
    """Intervals of 0.1 s, each with its shares by state, and then the lines that record --save would add."""
    rows = [{"wall.time": 1, **{f"wall.{state}": each.get(state, 0) for state in STATES}} for each in intervals]
    return (stat_csv([{event: round(share * 10**8) for event, share in row.items()} for row in rows]) +
            "".join(f"# spire-perf {mark}\n" for mark in marks))


def samples(**counts):
    names = [name for name, count in counts.items() for _ in range(count)]
    return "".join(f"app 1 {1 + i / 100:.6f}: 10000000 cpu-clock: 10 {name} (/bin/app)\n" for i, name in enumerate(names))


# Of 5 s: 2 running, 0.3 on disk, 2.5 stopped and 0.2 unobserved.
HALF_STOPPED = watched([{"running": 1}] * 15 + [{"stopped": 1}] * 25 +
                       [{"running": 0.5, "unobserved": 0.2, "disk": 0.3, "sync": 0.3, "unsure": 0.1}] * 10)


class AddedMethod(Case):
    """tests/programs/added_method.c has a fifth method, which no output has heard of."""

    def output(self, *arguments):
        return subprocess.run([*EMULATOR, BUILD / "tests/extended", "-q", *arguments], input=samples(solve=75, load=25).encode(),
                              cwd=self.dir, env=self.env, stdout=subprocess.PIPE, check=True).stdout.decode()

    def test_it_is_in_every_output(self):
        self.assertRegex(self.output(), r"(?s)Bound by memory: Hottest_Function takes 75% of the cycles\. That is mostly in solve"
                                        r".*\nadded +share\n  Hottest_Function  75\.0%  █{15}  <==\n")
        self.assertIn("#### added\n\n| Cause | Share |\n| --- | --: |\n| Hottest_Function | 75.0% |\n", self.output("--format", "markdown"))
        self.assertRegex(self.output("--format", "html"), r'(?s)<h2>added</h2>.*?<tr class="marked"><td>Hottest_Function</td><td[^>]*>75\.0%')
        self.assertIn(["added", "Hottest_Function", "share", "0.75"], [row[3:7] for row in csv.reader(self.output("--format", "csv").splitlines())])
        (workload,) = json.loads(self.output("--json"))["workloads"]
        self.assertEqual((workload["verdict"]["method"], workload["breakdowns"][-1]["nodes"][0]["share"]), ("added", 0.75))

    @needs_feature("XLSX")
    @needs_module("openpyxl")
    def test_it_has_a_sheet(self):
        import openpyxl
        self.output("-o", "report.xlsx")
        self.assertEqual([row[-2:] for row in openpyxl.load_workbook(self.dir / "report.xlsx")["added"].values],
                         [("Cause", "Share"), ("Hottest_Function", 0.75)])


class LongTables(Case):
    def test_no_row_is_lost_or_repeated(self):
        text = stat_csv([{"cycles": 100, "instructions": 100}] * 2500)
        ends = [f"{0.1 * (i + 1):.9f}" for i in range(2500)]
        self.assertEqual(re.findall(r"  (\d+\.\d{9})$", self.spire("--by", "interval", input=text).out, re.M), ends)
        rows = csv.reader(self.spire("--by", "interval", "--format", "csv", input=text).out.splitlines())
        self.assertEqual([row[4] for row in rows if row[3] == "parts" and row[5] == "share"], ends)
        self.assertIn("and 1300 more", self.spire("--by", "interval", "-n", 1200, input=text).out)


class StoppedAndUnobserved(Case):
    def test_they_are_rows_of_every_table(self):
        self.assertRegex(self.spire(input=HALF_STOPPED).out, r"\n  Stopped +2\.50 +50% .*<==\n  Unobserved +0\.20 +4%")
        self.assertIn("| Stopped | 2.50 | 50.0% |\n| Unobserved | 0.20 | 4.0% |", self.spire("--format", "markdown", input=HALF_STOPPED).out)
        rows = csv.reader(self.spire("--format", "csv", input=HALF_STOPPED).out.splitlines())
        self.assertIn(["walltime", "Stopped", "share", "0.5"], [row[3:7] for row in rows])

    def test_they_have_colours_on_the_page(self):
        page = self.spire("--format", "html", input=HALF_STOPPED).out
        for state in ["stopped", "unobserved"]:
            self.assertIn(f'class="box {state}', page)
            self.assertIn(f".{state} {{ --colour", page)

    def test_a_stop_is_a_phase(self):
        text = watched([{"stopped": 1}] * 10 + [{"unobserved": 1}] * 20)
        self.assertEqual([round(phase["end"], 1) for phase in self.workload(input=text)["phases"]], [1, 3])

    def test_live_lines(self):
        self.assertRegex(self.spire("--live", "--format", "text", input=HALF_STOPPED).out, r"(?s)blkd stop  cause.*\n +3\.0 +0% +0% +0% 100%  stopped\n")

    def test_a_stop_that_only_one_side_has_explains_a_change(self):
        """Of 3 s more, 2.5 are the stop."""
        files = self.write("a", watched([{"running": 1}] * 20)), self.write("b", HALF_STOPPED)
        self.assertIn("more time stopped, about 83% of the change", self.spire("diff", *files).out)

    def test_neither_is_taken_for_a_wait(self):
        self.assertIsNone(self.workload(input=HALF_STOPPED)["next"])
        workload = self.workload(input=watched([{"running": 0.2, "unobserved": 0.8}] * 20))
        self.assertIn("Running: 20% of the elapsed time (80% was not observed)", workload["summary"])
        workload = self.workload(input=watched([{"running": 0, "unobserved": 1}] * 20))
        self.assertIn("No verdict: 100% of the elapsed time was not observed", workload["summary"])
        self.assertIsNone(workload["next"])

    def test_helper_columns_are_not_for_people(self):
        path = self.write("a", HALF_STOPPED)
        for arguments in [["-v", path], ["--format", "html", path], ["diff", "-v", path, path]]:
            text = self.spire(*arguments).out
            self.assertIn("stopped", text.lower())
            self.assertNotIn("wall.", text)


class SavedHotspots(Case):
    def saved(self):
        """Of the 41 functions of a script, each of the first 25 has 4% of the time, and each of the others a 16th of the faults."""
        marks = ["recording\t3", "thread\t1\tapp", "module\t0\t[unknown]", "module\t1\t[kernel.kallsyms]", "module\t2\t/src/app.py",
                 f"state\t0\t2000\t1\t1\t\trunning\t{2 * 10**9}\t{2 * 10**9}"]
        for n in range(41):
            marks += [f"location\t{n}\t2\t{n:x}", f"stack\t{n}\t\t{n}",
                      f"samples\t0\t2000\t1\t1\t{n}\t" + ("cpu-clock\t80000000\t16\t0" if n < 25 else "page-faults\t1000\t1\t0")]
        marks += [f"name\t{n}\tscript\tf{n}\tf{n}\t/src/app.py\t{n + 1}" for n in range(41)]
        counts = "".join(f"{n / 10:.9f},100000000,ns,wall.time,1,100\n{n / 10:.9f},100000000,ns,wall.running,1,100\n{n / 10:.9f},800,,page-faults,1,100\n"
                         for n in range(1, 21))
        return self.write("saved", watched([], *marks) + counts + watched([], "end\tstatus\t0"))

    def test_page_faults_take_no_rows_from_the_time(self):
        self.assertEqual([round(row["share"], 3) for row in self.workload(self.saved())["hotspots"]], [0.04] * 20)

    def test_a_script_is_not_shown_as_a_module_too(self):
        self.assertRegex(self.spire("--format", "markdown", self.saved()).out, r"\| Function +\| +Share \| File")


class Advice(Case):
    def test_large_calls_are_not_to_be_made_larger(self):
        times = "".join(f"{n / 10:.9f},{count},1,100\n" for n in range(1, 21) for count in [
            f"{10**8},ns,wall.time", f"{10**8},ns,wall.running", f"{10**7},ns,user_time", f"{9 * 10**7},ns,system_time", "0,,page-faults"])
        for calls, size, advice in (10**6, 10, "fewer and larger"), (10**4, 2**20, "move less data"), (10, 2**20, "fewer and larger"):
            verdict = self.workload(input=times + watched([], f"transfers\t{calls}\t0\t{calls * size}\t0"))["verdict"]
            self.assertEqual(verdict["node"], "Running.Kernel.System_Calls")
            self.assertIn(advice, verdict["advice"])


class NextStep(Case):
    def test_no_two_commands_are_compared_for_a_server(self):
        for kind, advice in ("command", "check a fix"), ("processes", ""):
            text = watched([{"running": 1}] * 20, f"watched\t{kind}", "warning\tmany-threads\tit could not see")
            self.assertEqual((self.workload(input=text)["next"] or "").split(" with ")[0], advice)

    def test_a_missing_privilege_changes_the_command(self):
        for shares, code in [({"other": 1}, "waits-unseen"), ({"running": 1}, "no-samples")]:
            text = watched([shares] * 20, "target\t-- ./app", f"warning\t{code}\tit could not see")
            self.assertRegex(self.workload(input=text)["next"], "^as root, .*:  sudo spire-perf record -- ./app$")

    def test_a_recording_is_not_made_again(self):
        for shares in [{"other": 1}, {"running": 1}]:
            self.assertRegex(self.workload(input=watched([shares] * 20, "target\t-- ./app"))["next"], "spire-perf record -- ./app$")
            text = watched([shares] * 20, "target\t-- ./app", "warning\tmany-threads\tit could not see")
            self.assertRegex(self.workload(input=text)["next"], "^check a fix")

    def test_all_cpus_are_sampled_with_perf(self):
        text = watched([{"running": 1}] * 20, "target\t-a -- sleep 2")
        self.assertEqual(self.workload(input=text)["next"], "find the hotspots:  perf record -g -a -- sleep 2")

    def test_functions_are_not_listed_again(self):
        text = samples(solve=75, load=25)
        self.assertRegex(self.workload(input=text)["next"], "--by function$")
        self.assertRegex(self.workload("--by", "function", input=text)["next"], "^check a fix")

    def test_blanks_in_a_command_do_not_cut_it(self):
        text = watched([{"running": 1}] * 20, "target\t-- sh -c 'a:  b  <i>'")
        self.assertIn("Next: find the hotspots:\n  spire-perf record -- sh -c 'a:  b  <i>'\n", self.spire(input=text).out)
        self.assertIn("find the hotspots: <code>spire-perf record -- sh -c &#39;a:  b  &#60;i&#62;&#39;</code>",
                      self.spire("--format", "html", "--show-arguments", input=text).out)
