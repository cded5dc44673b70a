"""spire-perf record names the user's own function in Python, Node, Go and Java."""
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import languages
from harness import SANITIZED, by_name, codes, needs_feature
from recorded import NOBODY, Recorded, needs_attaching, needs_functions, needs_stops, needs_two_cpus, running
from walltime_cases import shares

OTHER_THREADS = """import os, threading, time, zlib
def squeeze(data=os.urandom(1 << 23)):
    while True: zlib.compress(data)
def pause():
    while True: time.sleep(0.02)
def build():
    kept, end = [], time.time() + 1
    while time.time() < end: kept.append([[] for _ in range(100)])
    os._exit(0)
for job in squeeze, pause: threading.Thread(target=job).start()
build()
"""


class Language:
    def setUp(self):
        super().setUp()
        self.command = languages.command(self.language, self.dir)
        self.functions = languages.FUNCTIONS[self.language]

    def check_job(self, job, *arguments):
        workload = self.verdict_is(languages.CAUSES[job], *self.command, job, *arguments)
        self.assertEqual(workload["verdict"]["where"][0]["function"], self.functions[job])
        return workload

    def check_shares(self):
        """The program times the first of its two functions itself. A sanitizer leaves time for far fewer samples."""
        with open(self.dir / "said", "w") as said:
            workload = self.record("--save", "saved", "--", *self.command, "hot", stdout=said)
        heavy, light = (by_name(workload["hotspots"], "function")[self.functions["hot"].replace("heavy", name)] for name in ["heavy", "light"])
        self.assertAlmostEqual(heavy["share"] / (heavy["share"] + light["share"]), float((self.dir / "said").read_text()),
                               delta=0.2 if SANITIZED else 0.08)
        self.assertEqual(heavy["callers"][0]["function"], self.functions["hot"].replace("heavy", "hot"))
        self.assertEqual([(row["line"], Path(row["file"]).name) for row in heavy["lines"][:1]], self.hot_line)
        self.assertEqual(set(codes(workload)) & {"torn-stacks", "runtime-unread", "stacks-mostly-broken"}, set())
        saved, live = (json.loads(json.dumps(each["hotspots"][0]), parse_float=lambda text: None) for each in [self.workload("saved"), workload])
        self.assertEqual(saved, live)
        self.assertEqual("no-symbols" in codes(self.workload("saved")), "no-symbols" in codes(workload))
        self.assertAlmostEqual(self.workload("saved")["hotspots"][0]["share"], heavy["share"])

    def test_shares_lines_and_callers_also_when_saved(self):
        self.check_shares()

    def test_as_an_ordinary_user_without_perf_events(self):
        is_for_anyone = os.getuid() == 0 and self.command[0].startswith(("/usr/", "./"))
        self.user, self.refused = NOBODY if is_for_anyone else None, "perf_event_open"
        self.check_shares()

    @needs_two_cpus
    def test_locks(self):
        for job in {"lock", "mutex"} & set(self.functions):
            with self.subTest(job):
                self.assertEqual("(GIL)" in self.check_job(job)["summary"], (self.language, job) == ("python", "lock"))

    def test_the_collector_is_worth_only_a_bound(self):
        workload = self.record("--", *self.command, "garbage")
        self.assertGreater(shares(workload)[languages.CAUSES["garbage"]], 0.12)
        if workload["verdict"]["node"] == languages.CAUSES["garbage"]:
            self.assertIsNone(workload["verdict"]["speedup"])
            self.assertIn(self.collector_word, workload["verdict"]["advice"])


class Walked(Language):
    def test_a_slow_server_and_a_sleep(self):
        with languages.slow_server(0.1) as url:
            workload = self.check_job("downstream", url)
        self.assertIn(url.split("/")[2], workload["summary"])
        self.assertAlmostEqual(workload["verdict"]["on"]["seconds_each"], 0.1, delta=0.03)
        self.check_job("sleep")

    @needs_attaching
    def test_attached(self):
        with running(*self.command, "hot", cwd=self.dir, stdout=subprocess.DEVNULL) as process:
            time.sleep(0.4)
            workload = self.record("-p", process.pid, "--", "sleep", 0.7)
        self.assertEqual(workload["hotspots"][0]["function"], self.functions["hot"])


@needs_stops
@needs_feature("ELF")
class Python(Walked, Recorded):
    language, hot_line, collector_word = "python", [(15, "jobs.py")], "gc.freeze"

    def test_an_unknown_build_has_native_frames_and_no_high_confidence(self):
        """A letter after the version marks another layout."""
        if "libpython" in subprocess.run(["ldd", self.command[0]], capture_output=True, text=True).stdout:
            self.skipTest("this Python is a library")
        shutil.copy(self.command[0], self.dir / "python3.11x")
        self.env["PYTHONHOME"] = str(Path(self.command[0]).parent.parent)
        workload = self.record("--", "./python3.11x", "jobs.py", "hot", stdout=subprocess.DEVNULL)
        self.assertIn("runtime-unread", codes(workload))
        self.assertNotEqual(workload["verdict"]["confidence"], "high")
        self.assertNotIn("heavy", json.dumps(workload["hotspots"]))

    def test_only_the_thread_that_collects_is_in_the_collector(self):
        self.write("threads.py", OTHER_THREADS)
        self.record("--save", "saved", "--", self.command[0], "threads.py")
        stacks = self.spire("--format", "folded", "saved").out
        self.assertRegex(stacks, r"build.*;\[Python_garbage_collector\]")
        self.assertRegex(stacks, r"squeeze;.*deflate")
        self.assertNotRegex(stacks, r"pause;\[Python_garbage_collector|garbage_collector.*;deflate;")

    @needs_attaching
    def test_the_function_of_a_server_that_is_waited_for(self):
        script = "import time\ndef think():\n    time.sleep(1.2)\nthink()\nprint()"
        with running(self.command[0], "-c", script, stdout=subprocess.PIPE) as server:
            self.assertIn("sleeping in think", self.record("--", "head", "-c1", stdin=server.stdout, stdout=subprocess.DEVNULL)["summary"])


@needs_stops
@needs_feature("ELF")
class Go(Walked, Recorded):
    language, hot_line, collector_word = "go", [(22, "jobs.go")], "GOGC"

    @needs_two_cpus
    def test_stripped(self):
        languages.command("go", self.dir, stripped=True)
        self.check_shares()
        self.check_job("lock")

    @needs_two_cpus
    def test_it_says_that_it_cannot_see_ten_thousand_goroutines(self):
        workload = self.record("--", *self.command, "crowd")
        self.assertIn("runtime-waits-unseen", codes(workload))
        self.assertNotEqual(workload["verdict"]["confidence"], "high")
        self.assertNotIn("more CPUs", workload["verdict"]["advice"])


@needs_stops
@needs_feature("ELF")
class Java(Walked, Recorded):
    language, hot_line, collector_word = "java", [], "-Xmx"


@needs_stops
@needs_feature("ELF")
class Node(Language, Recorded):
    language, hot_line, collector_word = "node", [(8, "jobs.js")], "--max-semi-space-size"

    def test_an_awaited_answer_has_no_function_and_no_high_confidence(self):
        with languages.slow_server() as url:
            verdict = self.verdict_is("Blocked.Network", *self.command, "downstream", url)["verdict"]
        self.assertNotEqual(verdict["confidence"], "high")

    def test_its_flags_are_told_of_and_leave_no_file(self):
        script = "for (const end = Date.now() + 300; Date.now() < end;); require('fs').writeFileSync('said', `${process.pid} ${process.env.NODE_OPTIONS}`)"
        self.env["NODE_OPTIONS"] = "--no-warnings"
        self.env["LD_LIBRARY_PATH"] = str(Path(self.command[0]).parent.parent / "lib")
        as_on_fedora = shutil.copy(self.command[0], self.dir / "node-22")
        for options, node, is_added in [([], self.command[0], True), ([], as_on_fedora, True), (["--no-runtime-flags"], self.command[0], False)]:
            with self.subTest((options, node)):
                workload = self.record(*options, "--", node, "-e", script)
                pid, own, *added = (self.dir / "said").read_text().split()
                self.assertEqual((own, bool(added), "runtime-flags" in codes(workload)), ("--no-warnings", is_added, is_added))
                self.assertEqual([*Path("/tmp").glob(f"perf-{pid}.map"), *self.dir.glob("*.log")], [])

    @needs_functions
    def test_perfs_own_recording_with_a_jitdump(self):
        subprocess.run(["perf", "record", "-q", "-k1", "-e", "cpu-clock", "-g", "-o", "perf.data", self.command[0], "--perf-prof", "--interpreted-frames-native-stack", "jobs.js", "hot"],
                       cwd=self.dir, check=True, stdout=subprocess.DEVNULL, env=self.env)
        self.assertEqual([row["function"] for row in self.workload("perf.data")["hotspots"][:2]], ["heavy", "light"])
