"""The HTML page, as a browser shows it. All counters here are simulated, but for those of ../shared."""
import base64
import re
import tempfile
import unittest

import perf_data_writer as data
from browser import CHROMIUM, FIREFOX, Chromium, Firefox
from harness import SHARED, Case, needs_feature, needs_perf, needs_shared, run_csv, stat_csv
from hot_case import HotCase
from simulate import Machine
from outputs_cases import SHOWN, SIMULATED, TWO_THREADS, sample, samples, script_text

needs_chromium = unittest.skipIf(FIREFOX, "only Chromium emulates that")


@unittest.skipUnless(CHROMIUM or FIREFOX, "no browser")
class Page(Case):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.browser = (Firefox if FIREFOX else Chromium)(profile.name)
        cls.addClassCleanup(cls.browser.close)

    def open(self, *arguments, width=1100, **options):
        self.spire(*arguments, "-o", "page.html", **options)
        self.browser.resize(width, 800)
        self.browser.open(self.dir / "page.html")
        return self.browser

    def emulate(self, **media):
        self.browser.call("Emulation.setEmulatedMedia", **media)
        self.addCleanup(self.browser.call, "Emulation.setEmulatedMedia", media="", features=[])

    def drawn(self, selector):
        """{title: width in percent} of bars or frames."""
        return dict(self.browser.each(selector, "[e.querySelector('title').textContent.replace(/: [^:]*$/, ''), "
                                                "Math.round(parseFloat(e.getAttribute('width')))]"))

    def tearDown(self):
        if FIREFOX:
            return
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"), [])
        self.assertEqual([sent["request"]["url"] for sent in self.browser.seen("Network.requestWillBeSent") if not sent["request"]["url"].startswith("data:")],
                         [(self.dir / "page.html").as_uri()])


class Layout(Page):
    def test_sort_and_filter_by_keyboard(self):
        page, names = self.open(input=script_text()), "[data-table=parts] td:first-child"
        self.assertEqual((page.texts(names), page.texts("[data-table=parts] .marked td:first-child")), (SHOWN, SHOWN[:1]))
        self.assertEqual(page.evaluate("document.title"), "stdin - spire-perf")
        page.press_enter("[data-table=parts] th:nth-child(4) button")
        self.assertEqual(page.texts(names), SHOWN[::-1])
        page = self.open(input=samples(**{f"f{i}": 30 - i for i in range(20)}))
        page.type("[data-table=parts] input", "F19")
        self.assertEqual(page.texts(names), ["f19"])

    @needs_chromium
    def test_whole_without_scripts(self):
        self.browser.call("Emulation.setScriptExecutionDisabled", value=True)
        self.addCleanup(self.browser.call, "Emulation.setScriptExecutionDisabled", value=False)
        page = self.open(*SIMULATED)
        self.assertEqual((page.texts("h2"), page.texts("button")), (["Top-down", "Limits on IPC", "Rooflines", "Timeline and phases", "Events"], []))

    def test_no_number_is_off_a_phone(self):
        for arguments, text in [(SIMULATED, ""), ([], script_text()), ([], TWO_THREADS), (["diff", SIMULATED[2], SIMULATED[2]], "")]:
            page = self.open(*arguments, input=text, width=390)
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 390)
            self.assertLessEqual(max(box["right"] for box in page.boxes("td.n")), 390)

    def test_the_next_step_is_on_the_first_screen(self):
        page = self.open(input=run_csv({"cycles": 10**9, "instructions": 4 * 10**8, "branch-misses": 3 * 10**7}))
        self.assertRegex(page.texts(".verdict .next code")[0], "perf ")
        self.assertLess(page.boxes(".next")[0]["bottom"], 800)

    def test_what_a_fix_is_worth_stands_with_the_verdict(self):
        self.assertIn("Halving LLC-load-misses: about 25% less time.", self.open(*SIMULATED).texts(".verdict p"))

    def test_columns_are_explained(self):
        self.assertLessEqual({"Estimate", "Left"}, set(self.open(*SIMULATED).texts("section:has([data-table=ranking]) .note b")))

    def test_several_workloads_have_an_index(self):
        names = [self.write(f"run{i}.csv", stat_csv([{"cycles": 100, "instructions": 50 + i}] * 3)).name for i in range(6)]
        page = self.open(*names)
        self.assertEqual(page.texts("nav a"), names)
        self.assertEqual(page.each("nav a", "document.querySelector(e.hash + ' h1').textContent"), names)

    @needs_chromium
    def test_dark_but_not_on_paper(self):
        page, paper = self.open(*SIMULATED), "getComputedStyle(document.body).backgroundColor"
        dark = [{"name": "prefers-color-scheme", "value": "dark"}]
        self.emulate(features=dark)
        self.assertEqual(page.evaluate(paper), "rgb(20, 23, 27)")
        self.emulate(media="print", features=dark)
        self.assertEqual(page.evaluate(paper), "rgb(255, 255, 255)")


class Plots(Page):
    def test_points_give_their_values(self):
        page = self.open(input=stat_csv([{"cycles": 1000, "instructions": work, "branch-misses": 10} for work in [500, 2000, 1000]]))
        self.assertEqual(set(page.texts(".axis.up")), {"IPC"})
        page.press(".timeline .plot", "Home")
        self.assertEqual(page.texts(".timeline .reading"), ["IPC 0.50 at 0.10 seconds"])
        page.press(".timeline .plot", "ArrowRight")
        self.assertEqual(page.texts(".timeline .reading"), ["IPC 2.00 at 0.20 seconds"])
        (box,) = page.boxes(".timeline .plot > svg")
        page.point_at(box["right"] - 5, box["top"] + box["height"] / 2)
        self.assertEqual(page.texts(".timeline .reading"), ["IPC 1.00 at 0.30 seconds"])
        page = self.open(*SIMULATED)
        page.press(".rooflines .plot", "End")
        self.assertRegex(page.texts(".rooflines .reading")[0], r"IPC \d\.\d\d at [\d.]+k? instructions for each event$")

    def test_the_keys_reach_the_marks(self):
        page, readings = self.open(*SIMULATED), set()
        for _ in range(40):
            page.press(".rooflines .plot", "ArrowRight")
            readings.add(page.texts(".rooflines .reading")[0])
        whole = self.workload(*SIMULATED)
        self.assertIn(f"the whole run: IPC {whole['throughput']:.2f}", {reading.split(" at ")[0] for reading in readings})

    def test_bands_have_labels_and_a_legend(self):
        page = self.open(*SIMULATED)
        self.assertEqual(page.texts(".phase text"), ["1 Bad Speculation", "2 LLC-load-misses"])
        self.assertEqual([re.sub(", .*:", "", key) for key in page.texts(".timeline + .legend li")], ["Phase 1 Bad Speculation", "Phase 2 LLC-load-misses"])

    def test_twins_keep_one_name(self):
        machine = Machine(seed=2)

        def recording(intervals):
            twins = [{**counts, "mem_load_retired.l3_miss": counts["LLC-load-misses"] * machine.chance.gauss(1, 0.01)} for counts in intervals]
            return machine.recording(twins)

        self.spire("train", "model", *(self.write(f"{i}.csv", recording(machine.run(event))) for i, event in enumerate([*machine.costs] * 3 + [None])))
        page = self.open("-m", "model", input=recording([counts for strength in [1.5, 8, 2, 12, 1.5, 6] for counts in machine.run("LLC-load-misses", strength)]))
        causes = [label.split()[1] for label in page.texts(".phase text") if " " in label]
        self.assertGreater(len(causes), 3)
        self.assertEqual(len(set(causes)), 1)

    def test_no_cause_under_no_verdict(self):
        slow, fast = ({"cycles": 10**8, "instructions": work, "branch-misses": misses} for work, misses in [(5 * 10**7, 4 * 10**6), (15 * 10**7, 100)])
        self.assertRegex(self.open(input=stat_csv([slow] * 20)).texts(".answer")[0], "branch misses")
        page = self.open(input=stat_csv([slow] * 20 + [fast] * 200))
        self.assertRegex(page.texts(".answer")[0], "^No verdict")
        self.assertEqual(page.texts(".phase text"), ["1", "2"])

    @needs_shared
    def test_one_total_for_each_event_gives_no_limits(self):
        page = self.open("--metrics", SHARED / "metric-specs/intel/skylake_metrics.json", SHARED / "topdown/skl-l3/input.csv")
        self.assertEqual(page.texts("h2"), ["Top-down", "Events"])


class Trees(Page):
    @needs_shared
    def test_a_child_of_another_unit_is_as_wide_as_its_value(self):
        page = self.open("--metrics", SHARED / "metric-specs/intel/skylake_metrics.json", SHARED / "topdown/skl-l2-interval/input.csv")
        values = dict(page.each(".box title", "e.textContent.split(': ')"))
        self.assertEqual((values["Store Bound"][:3], self.drawn(".box")["Store Bound"], self.drawn(".box")["Memory Bound"]), ("1.8", 2, 21))

    def test_top_down_and_the_bill_stand_inside_the_running_share(self):
        def paste(counts):
            return (" Performance counter stats for 'x':\n\n 400.00 msec task-clock\n" + "".join(f" {count} {event}\n" for event, count in counts.items())
                    + "\n 1.0 seconds time elapsed\n\n 0.4 seconds user\n 0.0 seconds sys\n")

        counts, bars = {"cycles": 10**9, "instructions": 10**9}, "section:has([data-table=walltime]) .box"
        self.open(input=paste({**counts, "topdown-retiring": 10**9, "topdown-bad-spec": 0, "topdown-fe-bound": 0, "topdown-be-bound": 3 * 10**9}))
        self.assertEqual([self.drawn(bars)[name] for name in ["Running", "Retiring", "Backend Bound"]], [40, 10, 30])
        self.open(input=paste({**counts, "branch-misses": 3 * 10**7}))
        self.assertAlmostEqual(sum(self.drawn(bars).get(name, 0) for name in ["Useful work", "branch-misses", "Unexplained"]), 40, delta=1)


class Threads(Page):
    def test_each_thread_has_its_states_over_time(self):
        page = self.open(input=TWO_THREADS)
        self.assertEqual(page.texts(".lanes p"), ["app-1 2.00 s: running 100%", "app-2 2.00 s: running 25%, on a lock 75%"])
        (lane,), (lock,) = page.boxes(".lanes li:last-child svg"), page.boxes(".lanes .lock")
        self.assertAlmostEqual((lock["left"] - lane["left"]) / lane["width"], 0.25, delta=0.02)
        self.assertAlmostEqual(lock["width"] / lane["width"], 0.75, delta=0.02)
        page.evaluate("document.querySelector('.lanes').scrollIntoView()")
        (lane,) = page.boxes(".lanes li:last-child svg")
        page.point_at(lane["left"] + 0.55 * lane["width"], lane["top"] + 8)
        self.assertRegex(page.texts(".lanes p")[1], r"at 1\.[01]\d s: on a lock$")

    @needs_feature("PERF")
    def test_a_saved_run_keeps_them(self):
        self.spire("record", "--save", "run.csv", "-o", "page.html", "--", "sh", "-c", "sleep 0.3; sleep 0.3")
        self.browser.resize(1100, 800)
        self.browser.open(self.dir / "page.html")
        live = self.browser.texts(".lanes p")
        self.assertEqual(len([row for row in live if re.match(r"sleep-\d+ .*sleeping", row)]), 2)
        self.assertEqual(self.open("run.csv").texts(".lanes p"), live)


class Flames(Page):
    def test_zoom_and_search(self):
        page, width = self.open(input=script_text()), "parseFloat(document.querySelectorAll('.frame')[2].getAttribute('width'))"
        self.assertAlmostEqual(page.evaluate(width), 100 * 6 / 28, places=3)
        page.type(".flames input", "operator")
        self.assertEqual(page.texts(".flames .controls output"), ["25.0% matched"])
        page.press_enter(".frame:nth-of-type(3)")
        self.assertAlmostEqual(page.evaluate(width), 100, places=3)
        self.assertEqual(page.texts("section > .flames .frame text"), ["main", SHOWN[1]])
        page.press_enter(".flames button")
        self.assertAlmostEqual(page.evaluate(width), 100 * 6 / 28, places=3)

    def test_running_and_blocked_time_both_ways(self):
        page = self.open(input=TWO_THREADS)
        self.assertEqual([title for title in page.texts("h2") if "Flame" in title], ["Flame graph of blocked time", "Flame graph of running time"])
        running = "section:has([aria-label='Flame graph of running time']) "
        self.assertEqual(page.each(running + "> .flames .frame[y='0'] text", "e.textContent"), ["main"])
        self.assertEqual(page.each(running + "details .frame[y='0'] text", "e.textContent"), ["add"])
        self.assertEqual(self.drawn("[aria-label='Flame graph of blocked time'] .frame")["take"], 100)
        self.assertNotIn("take", self.drawn(running + ".frame"))

    def deep(self, **options):
        return self.open(input="".join(sample(10 * i, 1, *(f"f{depth}" for depth in range(120, 0, -1))) for i in range(50)), **options)

    def test_a_function_300_calls_deep_is_found_and_back_undoes_a_zoom(self):
        page = self.open(input=sample(0, 1, "leaf", *(f"f{depth}" for depth in range(300, 0, -1))) + sample(10, 1, "other"))
        page.type(".flames input", "leaf")
        self.assertEqual(page.texts("section > .flames .controls output"), ["50.0% matched"])
        page.press(".frame", " ")
        self.assertEqual(page.evaluate("document.querySelector('.frame').getAttribute('width')"), "100%")
        self.assertEqual(page.evaluate("new Promise(done => { addEventListener('popstate', () => done(document.querySelector('.frame').getAttribute('width'))); "
                                       "history.back(); })"), "50%")

    def test_search_scrolls_to_a_deep_match(self):
        page = self.deep()
        page.type(".flames input", "f110")
        (match,), (window,) = page.boxes("section > .flames .found"), page.boxes("section > .flames .scroll")
        self.assertTrue(window["top"] < match["top"] < window["bottom"] - match["height"])

    @needs_chromium
    def test_a_deep_graph_fits_a_sheet_of_paper(self):
        page = self.deep()
        self.emulate(media="print")
        (graph,), (window,) = page.boxes("section > .flames .graph"), page.boxes("section > .flames .scroll")
        self.assertLessEqual(graph["height"], min(window["height"], 900))
        self.assertAlmostEqual(graph["width"], window["width"], delta=2)
        self.assertEqual(base64.b64decode(page.call("Page.printToPDF")["data"])[:4], b"%PDF")


@needs_perf
@needs_feature("ELF")
class Source(Page, HotCase):
    def test_hot_lines_and_inlined_frames(self):
        self.compile("-fno-omit-frame-pointer")
        self.record("-g")
        page = self.open("perf.data")
        hottest = self.workload("--by", "line", "perf.data")["parts"][0]
        source = (self.dir / "hot.c").read_text().splitlines()[hottest["line"] - 1].strip()
        self.assertEqual(page.texts("[data-table=lines] td.source")[0], source)
        self.assertIn("mix", page.texts(".frame.inlined text"))
        self.assertNotIn("#include", page.evaluate("document.body.textContent"))
        for options in [[], ["--by", "line"]]:
            page = self.open("--no-source", *options, "perf.data")
            self.assertNotIn(source, page.evaluate("document.body.textContent"))
            self.assertIn(hottest["name"], page.texts("[data-table=lines] td"))


class Diff(Page):
    def runs(self, side, cycles, events=0):
        return [self.write(f"{side}{i}.csv", run_csv({"cycles": each, "instructions": 1000, **{f"e{n}": each + n for n in range(events)}})).name
                for i, each in enumerate(cycles)]

    def test_gains_and_losses_differ_and_have_units_and_ranges(self):
        slow, fast = self.runs("a", [1000, 1001, 999]), self.runs("b", [800, 801, 799])
        for before, after, effect, change in [(slow, fast, "better", "-20.0%"), (fast, slow, "worse", "+25.0%")]:
            page = self.open("diff", *before, "--vs", *after)
            self.assertEqual(page.texts("h2"), ["Changes", f"Before: {before[0]}", f"After: {after[0]}"])
            self.assertIn(change[1:], page.texts(f".verdict.{effect} .answer")[0])
            cells = dict(zip(page.texts("[data-table=changes] th"), page.texts(f"[data-table=changes] tr.{effect} td")))
            self.assertEqual((cells["Unit"], cells["Change"]), ("count", change))
            self.assertRegex(cells["95% range"], r"[-+]\d.* to [-+]\d")

    def test_the_gate_the_warnings_and_every_row(self):
        before, after = self.runs("a", [1000], events=700), self.runs("b", [2000], events=700)
        self.write(after[0], (self.dir / after[0]).read_text() + "<not supported>,,branch-misses,0,100.00,,\n")
        page = self.open("diff", "--fail-if-slower", 3, *before, *after, status=3)
        self.assertRegex(page.texts(".gate.failed")[0], "3%")
        self.assertIn("branch-misses", " ".join(page.texts(".warnings li")))
        self.assertLessEqual({f"e{n}" for n in range(700)}, set(page.texts("[data-table=changes] td")))

    def test_a_cut_recording_is_no_gain(self):
        writer = data.Writer()
        writer.event(0, 0, data.IDENTIFIER | data.IP | data.TID | data.TIME | data.PERIOD, [1])
        for ms in range(1000):
            writer.sample(1, time=ms * 10**6, period=1000)
        whole, cut = self.write("whole.data", writer.as_file()), self.write("cut.data", writer.as_file()[:20_000])
        page = self.open("diff", "--fail-if-slower", 3, whole.name, cut.name)
        self.assertRegex(page.texts(".answer")[0], "^No verdict: cut.data is cut short")
        self.assertRegex(page.texts(".gate")[0], "(?i)inconclusive")
        self.assertEqual(page.texts(".better"), [])

    def test_differential_flame_graph(self):
        page = self.open("diff", self.write("a.txt", samples(parse=30, sort=30, gone=30)), self.write("b.txt", samples(parse=90, sort=30)))
        self.assertEqual(dict(page.each(".frame", "[e.querySelector('text').textContent, e.classList[1]]")),
                         {"main": "more", "parse": "much-more", "sort": "same", "gone": "much-less"})
        self.assertIn("parse: from 300 to 900 ms", page.each(".frame title", "e.textContent"))
