"""What record --save writes, and what the files of earlier releases hold."""
import random

from harness import DATA, codes
from polls import CHILD, PID, SLEEP, Replayed, run_at
from rings import SampledMachine

A, B = 0x10000, 0x20000


def program():
    """A parent with two threads runs a.so for 0.4 s, and then its child in another cgroup runs b.so and sleeps."""
    machine = SampledMachine(cpus=4).maps(0, "a.so", A).maps(0, "b.so", B).forks(0.4, PID + 2, PID)
    machine.thread([(0.1, run_at(A)), (1.9, CHILD)]).thread([(0.1, CHILD), (0.3, run_at(A))], tid=PID + 1, name="helper")
    machine.child([(1, run_at(B)), (0.6, SLEEP)], PID + 2, start=0.4).cpu_of = {PID + 1: 1, PID + 2: 2}
    for pid, cgroup in (PID, "/front"), (PID + 2, "/back"):
        machine.file(f"/proc/{pid}/task/{pid}/cgroup", f"0::{cgroup}\n")
    return machine


def parts(workload):
    return {part["name"]: part["share"] for part in workload["parts"] if part["share"] > 0.02}


class Saved(Replayed):
    def assertParts(self, found, expected, delta):
        self.assertEqual(set(found), set(expected))
        for name, share in expected.items():
            self.assertAlmostEqual(found[name], share, delta=delta, msg=(name, found))

    def test_every_by(self):
        self.replay(program(), "--save", "saved")
        for by, expected in {"thread": {"app-100": 0.05, "helper-101": 0.15, "child-102": 0.8}, "process": {"app-100": 0.2, "child-102": 0.8},
                             "cgroup": {"/front": 0.2, "/back": 0.8}, "cpu": {"CPU0": 0.05, "CPU1": 0.15, "CPU2": 0.5},
                             "core": {"S0-C0": 0.2, "S0-C1": 0.5}, "socket": {"S0": 0.7}, "module": {"a.so": 0.2, "b.so": 0.5, "[unknown]": 0.3},
                             "function": {"[a.so]": 0.2, "[b.so]": 0.5, "[unknown]": 0.3}, "line": None, "phase": None, "interval": None}.items():
            with self.subTest(by):
                saved = self.workload("saved", "--by", by)
                self.assertTrue(saved["parts"])
                self.assertNotIn("no-parts", codes(saved))
                self.assertParts(parts(saved), parts(self.replay(program(), "--by", by)), 1e-4)
                self.assertParts(parts(saved), expected or parts(saved), 0.02)

    def test_the_report_is_the_same(self):
        live = self.replay(program(), "--save", "saved")
        saved = self.workload("saved")
        self.assertEqual([saved[key] for key in ("summary", "warnings")], [live[key] for key in ("summary", "warnings")])

    def test_a_recording_that_was_killed_has_its_threads_and_modules_so_far(self):
        self.replay(program(), "--save", "saved")
        text = (self.dir / "saved").read_text()
        self.write("cut", text[:text.index("#", text.index("     1.0"))])
        workload = self.workload("cut", "--by", "module")
        self.assertIn("cut-short", codes(workload))
        self.assertParts(parts(workload), {"a.so": 0.4, "b.so": 0.6}, 0.03)
        self.assertIn("helper-101", parts(self.workload("cut", "--by", "thread")))

    def test_joined_recordings_add_up(self):
        self.replay(program(), "--save", "saved")
        self.write("twice", 2 * (self.dir / "saved").read_text())
        self.assertParts(parts(self.workload("twice", "--by", "function")), {"[a.so]": 0.2, "[b.so]": 0.5, "[unknown]": 0.3}, 0.02)

    def test_damaged_lines_never_crash(self):
        self.replay(program(), "--save", "saved")
        lines, chance = (self.dir / "saved").read_text().splitlines(), random.Random(27)
        comments = [number for number, line in enumerate(lines) if line.startswith("#")]
        for _ in range(60):
            number = chance.choice(comments[1:chance.choice([30, len(comments)])])
            fields = lines[number].split("\t")
            fields[chance.randrange(1, len(fields))] = chance.choice(["", "-1", "1e300", "4294967295", "99", "x"])
            by = chance.choice(["thread", "cpu", "line", "cgroup"])
            self.spire("--by", by, "--format", "html", input="\n".join([*lines[:number], "\t".join(fields), *lines[number + 1:], ""]))

    def test_the_stored_files_of_each_version_tell_their_threads(self):
        for version in 1, 2, 3:
            path = DATA / f"formats/recording-{version}.csv"
            threads = {line.split("\t")[1] for line in path.read_text().splitlines() if line.startswith(("# spire-perf lane", "# spire-perf thread"))}
            workload = self.workload(path, "--by", "thread")
            self.assertLessEqual({part["name"].rsplit("-")[-1] for part in workload["parts"]}, threads)
            self.assertAlmostEqual(sum(part["share"] for part in workload["parts"]), 1, delta=0.02)
