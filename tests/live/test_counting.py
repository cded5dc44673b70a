"""events, stat, calibrate and models."""
import contextlib
import json
import re
import shutil
import signal
import subprocess
import sys
import unittest

from harness import (BUILD, CASES, EMULATOR, PROGRAM, SHARED, SANITIZED, Case, RecordingCase, codes, needs_feature, needs_perf, needs_plain_build, needs_shared,
                     needs_tracepoints, perf_can, run_csv, shares, totals)

# From the vendors' manuals: general counters for a thread, and the events that have a counter of their own.
INTEL_FIXED = {"cycles", "instructions", "slots"}
COUNTERS = {"snb": (4, INTEL_FIXED), "ivb": (4, INTEL_FIXED), "hsw": (4, INTEL_FIXED), "bdw": (4, INTEL_FIXED), "skl": (4, INTEL_FIXED),
            "icl": (8, INTEL_FIXED), "spr": (8, INTEL_FIXED), "adl": (6, INTEL_FIXED), "mtl": (8, INTEL_FIXED), "lnl": (8, INTEL_FIXED),
            "srf": (8, INTEL_FIXED), "zen4": (6, set()), "zen5": (6, set()),
            **{f"neoverse-{core}": (6, {"cycles"}) for core in ["n1", "n2", "n3", "v1", "v2", "v3"]}}
# Nodes that the vendors' methods have on all their cores, of either kind.
LEVEL_1 = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"}
X86_NODES = LEVEL_1 | {"Branch_Mispredicts", "Machine_Clears", "Core_Bound"}
ARM_LEVEL_2 = {"Frontend_Core_Bound", "Frontend_Mem_Bound",
               "Backend_Core_Bound", "Backend_Mem_Bound"}
ARM_NODES = {"neoverse-n1": {"Frontend_Stalled_Cycles", "Backend_Stalled_Cycles"},
             "neoverse-n2": LEVEL_1, "neoverse-v1": LEVEL_1, "neoverse-v2": LEVEL_1,
             "neoverse-n3": LEVEL_1 | ARM_LEVEL_2, "neoverse-v3": LEVEL_1 | ARM_LEVEL_2}
SOFTWARE = ["--time", "task-clock", "--work", "page-faults"]


def groups_of(text):
    return [re.findall(r"\w+/[^/]*/\w*|[^,/]+", group) for group in re.findall(r"\{(.*?)\}", text)]


def printed(event):
    return re.sub(r".*\bname=([^/]*)/", r"\1", event)


def bare(event):
    return re.sub(r"^cpu_\w+/(.*)/$", r"\1", event)


class Planner(Case):
    def test_groups_fit_the_counters_beside_the_watchdog(self):
        for cpu, (general, fixed) in COUNTERS.items():
            for options in [[], ["--all"], ["--level", 1]]:
                groups = groups_of(self.spire("events", "--cpu", cpu, *options).out)
                self.assertTrue(groups, (cpu, options))
                for group in groups:
                    names = [bare(event) for event in group]
                    self.assertLessEqual({"cycles", "instructions"}, set(names))
                    self.assertLessEqual(sum(name not in fixed and not name.startswith("topdown-") for name in names), general - 1, (cpu, group))
                    self.assertEqual(len({event.split("/")[0] for event in group if event.startswith("cpu_") and "/" in event} or {""}), 1)
                    self.assertEqual(names[0] == "slots", any(name.startswith("topdown-") for name in names))

    def assertEnough(self, nodes, *options):
        events = [printed(event) for group in groups_of(self.spire("events", *options).out) for event in group]
        counts = {event: 1000 + i for i, event in enumerate(events)}
        report = self.report(*options, input=run_csv(counts))
        self.assertTrue(report, options)
        for workload in report:
            self.assertEqual(nodes - set(shares(workload)), set(), options)
            self.assertEqual([row["node"] for row in workload["topdown"] if row["level"] and row["value"] is None], [], options)

    def test_the_events_are_enough_for_the_tree(self):
        for cpu in COUNTERS:
            nodes = ARM_NODES.get(cpu, X86_NODES)
            self.assertEnough(nodes, "--cpu", cpu, "--level", 2, "--smt", "off")
            self.assertEnough(nodes, "--cpu", cpu, "--level", 2)

    @needs_shared
    def test_deeper_levels_from_a_file(self):
        path = SHARED / "metric-specs/intel/skylake_metrics.json"
        nodes = {metric["MetricName"] for metric in json.loads(path.read_text())["Metrics"]
                 if "ParentCategory" in metric and metric["Level"] <= 3}
        self.assertIn("DRAM_Bound", nodes)
        self.assertEnough(nodes, "--cpu", "skl", "--smt", "off", "--level", 3, "--metrics", path)

    def test_record_form(self):
        """perf-list(1): a group with :S is read at each sample. The kernel samples no event of the metrics register."""
        for cpu in ["skl", "spr", "adl", "zen4", "neoverse-n2"]:
            text = self.spire("events", "--cpu", cpu, "--record").out
            self.assertRegex(text, r"\A\{[^{}]+\}:S(,\{[^{}]+\}:S)*\n\Z")
            self.assertNotRegex(text, r"[{/]slots|topdown-")

    def test_names_as_perf_prints_them(self):
        workload = self.workload(input=run_csv({"cpu_atom.topdown_fe_bound.all": 5, "cpu_atom/cycles/uX": 9, "cpu_atom/instructions/": 18}))
        self.assertEqual((workload["pmu"], workload["throughput"], len(workload["events"])), ("cpu_atom", 2, 3))

    def test_formulas_of_newer_linux(self):
        formulas = {"a": "msr@tsc\\,cpu=cpu_core@ / aggr_nr(cycles)", "b": "NaN if #has_pmem else cycles"}
        self.write("metrics.json", json.dumps([{"MetricName": name, "MetricExpr": text, "MetricGroup": "TopdownL1", "ScaleUnit": "1%"} for name, text in formulas.items()]))
        counts = '30;;msr/tsc,cpu=cpu_core/;1000;100.00;;\n7;;cycles;1000;100.00;;\n'
        workload = self.workload("--metrics", "metrics.json", "--constant", "aggr_nr(cycles)=2", "--constant", "#has_pmem=0", input=counts)
        self.assertEqual(shares(workload), {"A": 15, "B": 7})
        self.assertIn("topdown-missing-constants", codes(self.workload("--metrics", "metrics.json", input=counts)))
        self.refused("--constant", "slots", saying=["= and a number"], status=2)

    @needs_feature("PFM")
    @unittest.skipIf(EMULATOR, "libpfm4 knows only its own architecture")
    def test_all(self):
        # IDQ.MS_UOPS is event 0x79 with umask 0x30.
        self.assertIn("cpu/config=0x3079,name=idq.ms_uops/", self.spire("events", "--cpu", "skl", "--all").out)

    @needs_perf
    @needs_feature("PERF")
    def test_what_is_listed_here_opens(self):
        self.assertTrue(perf_can("-e", self.spire("events").out.strip()))


@needs_perf
@needs_feature("PERF")
class Stat(RecordingCase):
    def assertAgreesWithPerf(self, events):
        theirs = totals(self.report(input=self.run_tool("perf", "stat", "-x,", "-e", events, "./workload", 200).stderr))
        ours = totals(json.loads(self.spire("stat", "--json", "--save", "saved.csv", "-e", events, "--", "./workload", 200).out)["workloads"])
        self.assertEqual((list(ours), totals(self.report("saved.csv"))), (list(theirs), ours))
        for event in theirs:
            self.assertAlmostEqual(ours[event], theirs[event], delta=0.02 * theirs[event])
            self.assertGreater(ours[event], 3000)

    def test_page_faults(self):
        self.assertAgreesWithPerf("page-faults,{minor-faults:u,faults},software/config=2,name=mine/u")

    @needs_tracepoints
    def test_system_calls(self):
        self.assertAgreesWithPerf("raw_syscalls:sys_enter,syscalls:sys_enter_write")

    def test_intervals_are_saved(self):
        self.spire("stat", "-I", 10, "--save", "saved.csv", "-e", "task-clock", "./workload", 200)
        self.assertRegex((self.dir / "saved.csv").read_text(),
                         r"\A#.*\n( +\d\.\d{9},(\d+\.\d\d|<not counted>),msec,task-clock,\d+,100\.00,,\n){3,}#.*\n\Z")

    def test_times(self):
        events = "duration_time,user_time,system_time,task-clock"
        result = self.spire("stat", "--json", "-I", 20, "--save", "saved.csv", "-e", events, "sh", "-c", "./workload 200; sleep 0.2")
        for workload in json.loads(result.out)["workloads"][0], self.workload("saved.csv"):
            counts = totals([workload])
            cpu_time = workload["user"] + workload["sys"]
            self.assertAlmostEqual(cpu_time, counts["task-clock"] / 1000, delta=0.01 + 0.2 * cpu_time)
            self.assertAlmostEqual(workload["elapsed"], counts["duration_time"] / 1e9, places=5)
            self.assertGreater(workload["elapsed"], cpu_time + 0.15)
            self.assertEqual(workload["intervals"], (self.dir / "saved.csv").read_text().count("task-clock"))

    def test_status_and_output_are_the_commands(self):
        result = self.spire("stat", "--json", "sh", "-c", "echo chatter; exit 7", status=7)
        self.assertEqual((json.loads(result.out)["schema"], "chatter" in result.err), (1, True))
        self.spire("stat", "sh", "-c", "kill -KILL $$", status=137)
        self.refused("stat", "./absent", saying=["cannot run ./absent"], status=127)
        self.refused("stat", "-e", "no-such-event", "touch", "ran", saying=["no-such-event", "perf list"], status=125)
        self.refused("stat", "-e", "name=x", "touch", "ran", saying=["name=x", "no such event"], status=125)
        self.assertFalse((self.dir / "ran").exists())

    def test_signals_are_passed_on(self):
        with subprocess.Popen(PROGRAM + ["stat", "-e", "faults", "sh", "-c", "echo ready; exec sleep 100"], env=self.env,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGTERM)
            self.assertIn(b"faults", process.communicate(timeout=60)[0])
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_a_running_process(self):
        self.run_tool("mkfifo", "fifo")
        with subprocess.Popen(["sh", "-c", "read go <fifo; exec ./workload 100"], cwd=self.dir) as process:
            report = self.spire("stat", "--json", "-e", "faults", "-p", process.pid, "sh", "-c", f"echo >fifo; while [ -e /proc/{process.pid}/exe ]; do :; done")
        self.assertAlmostEqual(next(iter(totals(json.loads(report.out)["workloads"]).values())), 5000, delta=500)

    @unittest.skipUnless(perf_can("-a", "-e", "cpu-clock"), "may not count all CPUs")
    def test_a_process_whose_threads_come_and_go(self):
        script = ("import threading, time\n[threading.Thread(target=time.sleep, args=[60]).start() for _ in range(50)]\nprint(flush=True)\n"
                  "while True: threading.Thread(target=time.sleep, args=[0.002]).start(); time.sleep(0.0005)")
        with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process, contextlib.ExitStack() as ending:
            ending.callback(process.kill)
            process.stdout.readline()
            for command in ["stat", "record"] * 5:
                workload = json.loads(self.spire(command, "--json", "-p", process.pid, "--", "sleep", 0.1).out)["workloads"][0]
                self.assertGreater(max(total or 0 for name, total in totals([workload]).items() if name.startswith("task-clock")), 0)
                self.assertNotIn("no-samples", codes(workload))
            # In about one run of a hundred, a thread begins or ends while its group is opened.
            for _ in range(20 if SANITIZED else 200):
                self.spire("stat", "-p", process.pid, "--", "true")

    def test_the_default_events_have_no_tracepoint(self):
        self.assertNotIn("raw_syscalls", self.spire("stat", "--json", "true").out + self.spire("events").out)

    def test_all_cpus(self):
        (workload,) = json.loads(self.spire("stat", "--json", "-a", "--by", "cpu", "-e", "faults", "./workload", 100).out)["workloads"]
        self.assertGreater(sum(totals([part])["faults"] for part in workload["parts"]), 5000)

    @unittest.skipIf(perf_can("-e", "cycles"), "this machine has hardware counters")
    def test_no_pmu_is_explained(self):
        self.refused("stat", "-e", "cycles", "true", saying=["virtual machine", "spire-perf record"], status=125)
        self.assertRegex(self.spire("stat", "true").err, "(?s)virtual machine.*spire-perf record")

    def test_calibrate(self):
        result = self.spire("calibrate", "--seconds", 2, *SOFTWARE)
        self.assertIn("It cannot tell", result.out)
        if not perf_can("-e", "cycles"):
            self.assertIn("spire-perf record -- COMMAND", result.err.splitlines()[0])
        self.spire("calibrate", *SOFTWARE, "--", "./workload", 300)
        self.refused("calibrate", *SOFTWARE, "--", "sh", "-c", "./workload; exit 4", saying=["status 4"])
        (model,) = json.loads(self.spire("models", "--json").out)["models"]
        self.assertEqual((model["origin"], model["workloads"], "system" in model["coverage"]), ("calibrated", 4, True))
        report = json.loads(self.spire("stat", "--json", *SOFTWARE, "./workload", 50).out)
        self.assertEqual(report["workloads"][0]["model"]["source"], "store")
        for half in [], SOFTWARE[:2], SOFTWARE[2:]:
            report = json.loads(self.spire("stat", "--json", *half, "./workload", 50).out)
            self.assertEqual(report["workloads"][0]["model"]["source"], "self")


@needs_plain_build
@unittest.skipUnless(shutil.which("valgrind"), "no valgrind")
class Workloads(Case):
    def counts(self, name, level):
        subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64", "--D1=16384,8,64", "--LL=524288,8,64",
                        "--cachegrind-out-file=counts", BUILD / "tests/microbench", name, str(level)], cwd=self.dir, capture_output=True, check=True)
        lines = dict(line.split(":", 1) for line in (self.dir / "counts").read_text().splitlines() if line.startswith(("events:", "summary:")))
        return dict(zip(lines["events"].split(), map(int, lines["summary"].split())))

    def test_misses_rise_with_pressure(self):
        for name, rising, still in [("level 2 latency", "D1mr", "DLmr"), ("level 2 bandwidth", "D1mr", "DLmr"), ("memory latency", "DLmr", "I1mr"),
                                    ("memory bandwidth", "DLmr", "I1mr"), ("branch prediction", "Bcm", "D1mr"), ("instruction cache", "I1mr", "D1mr"),
                                    ("instruction TLB", "I1mr", "D1mr")]:
            none, mild, severe = (self.counts(name, level) for level in [0, 3, 8])
            with self.subTest(name):
                self.assertLess(1000, mild[rising] - none[rising])
                self.assertLess(4 * (mild[rising] - none[rising]), severe[rising] - none[rising])
                self.assertLess(20 * (severe[still] - none[still]), severe[rising] - none[rising])


class Store(Case):
    def model(self, name, source, cpu=None):
        self.spire("train", name, CASES / source)
        model = json.loads((self.dir / name).read_text())
        return self.write(name, json.dumps({**model, "cpu": cpu or "GenuineIntel-6-55"}))

    def stored(self):
        return {model["name"]: model["workloads"] for model in json.loads(self.spire("models", "--json").out)["models"]}

    def test_import_show_remove(self):
        self.spire("models", "import", self.model("a", "clock.csv"), self.model("b", "two-groups.csv"))
        self.assertEqual(self.stored(), {"GenuineIntel-6-55": 2})
        self.assertRegex(self.spire("models", "show", "GenuineIntel-6-55").out, r"(?s)Skylake Server.*cache-misses +memory +3 ")
        self.spire("models", "import", "--force", "a")
        self.assertEqual(self.stored(), {"GenuineIntel-6-55": 1})
        self.refused("models", "remove", "../a", saying=["no model of that name"])
        self.spire("models", "remove", "GenuineIntel-6-55")
        self.assertEqual(self.stored(), {})

    def test_reports_find_the_model_of_their_cpu(self):
        self.spire("models", "import", self.model("a", "clock.csv", "GenuineIntel-6-2A"))
        self.assertEqual([self.workload(CASES / "clock.csv", "--cpu", cpu)["model"]["source"] for cpu in ["snb", "zen4"]], ["store", "self"])
        self.assertIn("model-other-cpu", codes(self.workload(CASES / "clock.csv", "--cpu", "zen4", "-m", "a")))

    @unittest.skipIf(EMULATOR, "the emulated CPU has no id")
    def test_text_is_taken_to_be_from_this_machine(self):
        self.spire("train", "own", CASES / "clock.csv")
        self.spire("models", "import", "own")
        self.assertIn("this machine's, assumed", self.spire(CASES / "two-groups.csv").out)
        foreign = run_csv({"cycles": 9, "instructions": 9, "branch-misses": 1, "stall_slot": 1, "uops_retired.retire_slots": 1})
        self.assertEqual(self.workload(input=foreign)["model"]["source"], "self")

    def test_writers_at_once_lose_nothing(self):
        path = self.model("a", "clock.csv")
        writers = [subprocess.Popen(PROGRAM + ["models", "import", path], env=self.env, stdout=subprocess.DEVNULL) for _ in range(12)]
        self.assertEqual([writer.wait() for writer in writers], [0] * 12)
        self.assertEqual(self.stored(), {"GenuineIntel-6-55": 12})
