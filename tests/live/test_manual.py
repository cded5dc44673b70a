"""What replay/test_manual.py tests, on programs that really run."""
import re
import shutil
import unittest

from harness import BUILD, DATA, EMULATOR, TOP, RecordingCase, needs_feature, needs_perf, needs_tracepoints, perf_can
from simulate import Machine
from manual_cases import examples

# Into a pipe, perf record would write its data. sbatch stands in for Slurm, with an array of two tasks, and our shell for a server.
PRELUDE = """exec >output; sbatch() { for n in 1 2; do SLURM_ARRAY_TASK_ID=$n sh -c "$4"; done; }
pgrep() { echo $$; }; docker() { echo $$; }
"""
OF_COUNTERS, OF_A_FLEET, OF_TRACEPOINTS = "cycles", "merge", "sched|syscalls:"


def recipes(pattern):
    return [script for script in examples("spire-perf-record.7") if re.search(pattern, script)]


@unittest.skipIf(EMULATOR, "the examples call the program by name")
class Examples(RecordingCase):
    def setUp(self):
        super().setUp()
        self.write("app", "#!/bin/sh\nexec ./workload 300\n").chmod(0o755)
        for name in "spire-perf", "perf-spire":
            (self.dir / name).symlink_to(BUILD / "spire-perf")
        self.write("Makefile", "all: a b\na b:\n\t./app\n")
        self.env["PATH"] = f"{self.dir}:{self.env['PATH']}"
        for name, source in [("app", "before"), ("before", "before"), ("after", "after")]:
            shutil.copy(DATA / "simulated" / f"simulated-{source}.csv", self.dir / f"{name}.csv")
        for i, text in enumerate(Machine(seed=1).training_set(each=1)):
            for folder in "runs", f"shards/{i % 2 + 1}":
                (self.dir / folder).mkdir(parents=True, exist_ok=True)
                self.write(f"{folder}/{i}.csv", text)

    def run_all(self, scripts):
        self.assertTrue(scripts)
        for script in scripts:
            with self.subTest(script):
                self.run_tool("bash", "-eo", "pipefail", "-c", PRELUDE + script.replace("calibrate\n", "calibrate --seconds 2\n").replace("sleep 10", "sleep 0.2"))

    @needs_perf
    @needs_feature("PERF")
    def test_readme(self):
        self.run_all(re.findall(r"^    \$ (.*\n)", (TOP / "README").read_text(), re.M))

    @needs_perf
    @needs_feature("PERF")
    def test_commands(self):
        self.run_all([script for page in (TOP / "man").glob("*.1") for script in examples(page.name)])

    @needs_perf
    @needs_feature("PERF")
    def test_recipes(self):
        self.run_all([script for script in recipes("") if script not in recipes(f"{OF_COUNTERS}|{OF_A_FLEET}|{OF_TRACEPOINTS}")])

    def test_topdown(self):
        self.run_all(examples("spire-perf-topdown.7"))

    @needs_tracepoints
    @needs_feature("TRACEEVENT")
    def test_recording(self):
        self.run_all(recipes(OF_TRACEPOINTS))

    @unittest.skipUnless(perf_can("-a", "-e", "instructions"), "no hardware counters")
    def test_recording_hardware_events(self):
        self.run_all(recipes(OF_COUNTERS))

    @unittest.skipUnless(shutil.which("parallel"), "no GNU parallel")
    def test_a_fleet_gets_the_model_of_a_single_run(self):
        self.run_all(recipes(OF_A_FLEET))
        self.spire("train", "single.json", *self.dir.glob("runs/*.csv"))
        for merged in "fleet.json", "cluster.json":
            self.assertEqual((self.dir / merged).read_bytes(), (self.dir / "single.json").read_bytes())
