"""The terminal, JSON, CSV, workbook and markdown."""
import csv
import json
import os
import pty
import random
import re
import shutil
import subprocess
import unittest
import zipfile
from xml.etree import ElementTree

from harness import CASES, DATA, PROGRAM, TOP, Case, by_name, needs_feature, needs_module, needs_plain_build, stat_csv
from switch_text import MUTEX, arrives, blocks, frames, head
from outputs_cases import SHOWN, SIMULATED, TWO_THREADS, samples, script_text


class Terminal(Case):
    def on_terminal(self, *arguments):
        ours, theirs = pty.openpty()
        with subprocess.Popen(PROGRAM + [str(a) for a in arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=self.env, cwd=self.dir):
            os.close(theirs)
            with os.fdopen(ours, "rb", buffering=0) as screen:
                text = b""
                try:
                    while more := screen.read(1 << 16):
                        text += more
                except OSError:
                    pass
        return text.decode()

    def test_the_answer_comes_first_and_fits_a_screen(self):
        lines = self.spire(*SIMULATED).out.splitlines()
        self.assertRegex([line for line in lines if line][3], "^Bound by memory: last-level cache misses")
        self.assertLessEqual(len(lines), 30)

    def test_colour_only_on_a_terminal(self):
        self.env.update(TERM="xterm", NO_COLOR="")
        self.assertIn("\x1b[1m", self.on_terminal(*SIMULATED))
        self.assertNotIn("\x1b", self.spire(*SIMULATED).out)
        self.assertRegex(self.on_terminal("--live", *SIMULATED), r"(?s)^ +time .* cause\r\n.*\x1b\[1m")
        self.env.update(NO_COLOR="1")
        self.assertNotIn("\x1b", self.on_terminal(*SIMULATED))

    def test_a_terminal_as_input_means_perf_data(self):
        self.assertIn("--log-fd 3", self.on_terminal())
        self.write("perf.data", (CASES / "clock.csv").read_bytes())
        self.assertIn("perf.data: ", self.on_terminal())

    def test_fitted_to_the_width(self):
        # Paths are never broken, so they must not depend on where the source is.
        model, recording = [self.write(path.name, path.read_bytes()).name for path in SIMULATED[1:]]
        for width in [60, 80, 120]:
            self.env["COLUMNS"] = str(width)
            lines = self.spire("-m", model, recording, "--plot", "LLC-load-misses").out.splitlines()
            # A command is never broken, so that it can be copied.
            self.assertEqual(max(len(line) for line in lines if not line.startswith("Next:")), width)
        self.refused(*SIMULATED, "--plot", "absent", saying=["absent"])


class Data(Case):
    @needs_module("jsonschema")
    def test_schemas(self):
        import jsonschema
        report, model = (json.loads((TOP / f"src/schema/{name}.schema.json").read_text()) for name in ["report", "model"])
        for arguments in [SIMULATED + ["--by", "phase", "--what-if", "branch-misses=2"], [CASES / "no-pmu.csv", CASES / "hybrid.csv"],
                          [self.write("script.txt", script_text()), "--by", "function"], ["script.txt", "--by", "line"]]:
            jsonschema.validate(json.loads(self.spire("--json", *arguments).out), report)
        jsonschema.validate(json.loads(self.spire("--live", *SIMULATED).out.splitlines()[0]), report)
        self.spire("train", "model", CASES / "hybrid.csv", CASES / "dead-counter.csv")
        for path in [self.dir / "model", *DATA.glob("formats/model-*.json")]:
            jsonschema.validate(json.loads(path.read_text()), model)
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, {"schema": 1, "workloads": [{}]}, report)

    def test_csv_is_tidy_and_equals_the_json(self):
        rows = list(csv.reader(self.spire(*SIMULATED, "--format", "csv").out.splitlines()))
        self.assertEqual({len(row) for row in rows}, {8})
        values = {tuple(row[3:6]): float(row[6]) for row in rows[1:] if row[6]}
        for row in self.workload(*SIMULATED)["ranking"]:
            self.assertEqual([values["ranking", row["metric"], key] for key in ["estimate", "ceiling"]], [row["estimate"], row["ceiling"]])
        names = {row[4] for row in csv.reader(self.spire("--by", "function", "--format", "csv", input=script_text()).out.splitlines()) if row[3] == "parts"}
        self.assertEqual(names, {"'" + name if name[0] in "=@" else name for name in SHOWN} | {"main"})

    def sheets(self, *arguments, **options):
        import openpyxl
        self.spire(*arguments, "-o", "report.xlsx", **options)
        self.book = openpyxl.load_workbook(self.dir / "report.xlsx")
        return {sheet.title: [dict(zip(next(sheet.values), row)) for row in list(sheet.values)[1:]] for sheet in self.book}

    @needs_feature("XLSX")
    @needs_module("openpyxl")
    def test_workbook_equals_the_json(self):
        sheets, workload = self.sheets(*SIMULATED), self.workload(*SIMULATED)
        for sheet, name, rows, key, columns in [("Ranking", "Event", "ranking", "metric", {"Estimate": "estimate", "Ceiling": "ceiling", "Left": "left"}),
                                                ("Top-down", "Node", "topdown", "node", {"Value": "value"}), ("Events", "Event", "events", "name", {"Total": "total"})]:
            found = by_name(sheets[sheet], name)
            self.assertEqual(sorted(found), sorted(row[key] for row in workload[rows]))
            for row in workload[rows]:
                for title, field in columns.items():
                    self.assertClose(found[row[key]][title] or 0, row[field] or 0, 1e-14)
        ranking = self.book["Ranking"]
        self.assertEqual((ranking.freeze_panes, ranking.auto_filter.ref[:3], len(ranking._charts)), ("A2", "A1:", 1))

    @needs_feature("XLSX")
    @needs_module("openpyxl")
    def test_workbook_holds_no_formula(self):
        parts = self.sheets("--by", "function", input=script_text())["Parts"]
        self.assertEqual([row["Name"].replace("_x005F", "") for row in parts], SHOWN + ["main"])
        # A spreadsheet reads _x0041_ as A, and _x005F_ as an underscore.
        with zipfile.ZipFile(self.dir / "report.xlsx") as book:
            self.assertEqual({name for part in book.namelist() for name in re.findall(r"<t>(\w*x0041_)</t>", book.read(part).decode())}, {"_x005F_x0041_"})
        self.assertNotIn("f", {cell.data_type for sheet in self.book for row in sheet for cell in row})
        self.assertEqual([row[0].fill.fill_type for row in self.book["Parts"].iter_rows(min_row=2, max_row=3)], ["solid", None])

    @needs_feature("XLSX")
    @needs_module("openpyxl")
    def test_workbook_has_the_tables_of_the_page(self):
        sheets = self.sheets(input=TWO_THREADS)
        self.assertCountEqual([(row["Thread"], round(row["Running"], 2), round(row["On a lock"] or 0, 2)) for row in sheets["Threads"]],
                              [("app-2", 0.25, 0.75), ("app-1", 1, 0)])
        self.assertEqual([row["Function"] for row in sheets["Where"]], ["take"])
        self.assertIn("Blocked", [row["State"] for row in sheets["Elapsed time"]])
        where = self.sheets("diff", self.write("a.txt", samples(parse=30, sort=30)), self.write("b.txt", samples(parse=90, sort=30)))["Where"]
        self.assertEqual([where[0]["Function"], round(where[0]["Before"]), round(where[0]["After"]), where[0]["Unit"]], ["parse", 300, 900, "ms"])

    def test_the_name_of_the_output_chooses_its_format(self):
        for name, start in [("x.htm", "<!DOCTYPE html>"), ("X.HTML", "<!DOCTYPE html>"), ("x.md", "### "), ("x.markdown", "### ")]:
            self.spire(*SIMULATED, "-o", name)
            self.assertEqual((self.dir / name).read_text()[:len(start)], start)

    @needs_plain_build
    def test_many_stacks_and_threads_give_a_small_page(self):
        chance, lines = random.Random(1), []
        for ms in range(20_000):
            chain = [(f"name_space::some_template<with_arguments_{chance.randrange(3)}>::function_{depth}_{'x' * 100}", "/app") for depth in range(12)]
            tid = 1 + ms % 600
            lines += [arrives(ms, tid), head(ms + 0.1, tid, 0) + "500000 cpu-clock: \n" + frames(chain), blocks(ms + 0.5, tid, MUTEX + chain)]
        page = self.spire("--format", "html", input="".join(lines)).out
        self.assertEqual(page.count('class="graph"'), 4)
        self.assertLess(len(page.encode()), 5_000_000)

    @needs_plain_build
    def test_a_long_run_gives_a_small_page_with_its_extremes(self):
        chance = random.Random(1)
        rests = [",".join(str(chance.randint(1, 10**6)) for _ in range(50)) for _ in range(997)]
        work = [chance.randint(10**8, 2 * 10**8) for _ in range(100_000)]
        work[31_337], work[77_777] = 777_000_000, 1_100_000
        header = "instructions,cycles," + ",".join(f"e{i}" for i in range(50)) + "\n"
        page = self.spire("--format", "html", input=header + "".join(f"{w},100000000,{rests[i % 997]}\n" for i, w in enumerate(work))).out
        self.assertLess(len(page.encode()), 5_000_000)
        self.assertIn("from 0.011 to 7.77", page)
        self.assertEqual(page.count("The roofline of"), 50)


@unittest.skipUnless(shutil.which("cmark-gfm"), "no cmark-gfm")
class Markdown(Case):
    """As GitHub's own parser reads it."""

    def parsed(self, *arguments, **options):
        text = self.spire(*arguments, "--format", "markdown", **options).stdout
        page = subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "autolink"], input=text, capture_output=True, check=True)
        return ElementTree.fromstring(b"<page>" + page.stdout + b"</page>")

    def column(self, table, title):
        index = [cell.text for cell in table.iter("th")].index(title)
        return [(row[index].text or "").replace("\u200b", "") for row in table.find("tbody")]

    def test_a_report_begins_with_the_answer(self):
        page, workload = self.parsed(*SIMULATED), self.workload(*SIMULATED)
        self.assertEqual(page.find("p/strong").text, workload["summary"])
        self.assertEqual([title.text for title in page.iter("h4")], ["Top-down", "Limits on IPC"])
        self.assertEqual(self.column(page.findall("table")[1], "Event")[0], "LLC-load-misses")

    def test_names_stay_text(self):
        names = ["a|b", "*a*", "__init__", "`a`", "[a](b)", "<b>a</b>", "a\\|b", "~~a~~", "www.example.org", "http://example.org", "a&amp;b", "@team"]
        page = self.parsed("--by", "function", "-n", 0, input=samples(**{name: 50 - i for i, name in enumerate(names)}))
        self.assertEqual({node.tag for node in page.iter()} - {"page", "h3", "h4", "p", "strong", "pre", "code", "blockquote"},
                         {"table", "thead", "tbody", "tr", "th", "td"})
        self.assertEqual(self.column(page.findall("table")[-1], "Name"), names + ["main"])

    def test_a_diff_has_its_gate_and_keeps_its_exit_status(self):
        before, after = (self.write(name, stat_csv([{"cycles": cycles, "instructions": 100}] * 3)) for name, cycles in [("a.csv", 100), ("b.csv", 125)])
        page = self.parsed("diff", "--fail-if-slower", 3, before.name, after.name, status=3)
        self.assertRegex(" ".join(bold.text for bold in page.findall("p/strong")), r"25\.0%.*[Gg]ate")
        self.assertIn("+25.0%", self.column(page.find("table"), "Change"))
