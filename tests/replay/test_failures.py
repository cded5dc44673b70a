"""Limits, and what happens when the system says no."""
import base64
import json
import os
import resource
import shutil
import signal
import struct
import subprocess
import unittest

from harness import CASES, DATA, EMULATOR, PROGRAM, Case, needs_feature, needs_plain_build, run_csv

ROW = run_csv({"cycles": 1})


def limited(which, value):
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


@needs_plain_build
class Limits(Case):
    def assertRefused(self, content, words, *arguments):
        self.refused(*arguments, input=content, saying=[words, "limit"], **limited(resource.RLIMIT_AS, 400 << 20))

    def test_line_length(self):
        self.assertRefused("x" * (5 << 20), "stdin:1: the line is longer")
        self.assertRefused(ROW + "x" * (5 << 20), "stdin:2: the line is longer")

    def test_events_names_and_cpus(self):
        self.assertRefused(run_csv({f"e{i}": 1 for i in range(5000)}), "4096 different events")
        self.assertRefused(",".join(f"e{i}" for i in range(5000)) + "\n" + "1," * 5000 + "\n", "4096 different events")
        self.assertRefused(run_csv({"e" * 2000: 1}), "1024 bytes")
        self.assertRefused("CPU99999999999," + ROW, "CPU's number")

    def test_front(self):
        def front(first, end):
            return "cycles,instructions,m\n" + "".join(f"{i},1000000,{1000000 / i}\n" for i in range(first, end))

        self.assertRefused(front(1, 2500), "Pareto front", "train", "model")
        self.spire("train", "left", input=front(1, 1250))
        self.spire("train", "right", input=front(1250, 2500))
        self.assertRefused("", "Pareto front", "merge", "model", "left", "right")
        self.refused("train", "model", input="cycles,instructions,m\n1e-300,1e300,1\n", saying=["too large"])
        self.assertFalse((self.dir / "model").exists())

    @needs_feature("ZSTD")
    def test_decompressed_size(self):
        bomb = subprocess.run("yes '' | head -c 400000000 | zstd", shell=True, capture_output=True).stdout
        self.assertRefused(bomb, "expands more than")

    def test_a_long_pipe_needs_no_temporary_file(self):
        text = "cycles,a,instructions,b,c,d\n" + "".join(f"{100 + i % 2 * 100},{1 + i % 2},100,1,2,3\n" for i in range(300_000))
        ranking = self.workload(input=text, **limited(resource.RLIMIT_FSIZE, 0))["ranking"]
        # A third of the cycles have IPC 1, and the rest 0.5.
        self.assertAlmostEqual(ranking[0]["estimate"], 2 / 3, delta=0.005)

    def test_memory_does_not_grow_with_the_input(self):
        path = self.write("long.csv", "cycles,a,instructions,b,c,d\n" + "".join(f"{100 + i % 97},{i % 89},{100 + i % 83},1,2,3\n" for i in range(700_000)))
        for arguments in [[path], ["train", "model", path], ["convert", path, "-o", os.devnull]]:
            self.spire(*arguments, "-j", 1, **limited(resource.RLIMIT_DATA, 32 << 20))

    def test_a_failed_allocation_loses_nothing(self):
        self.write("out.json", "old")
        text = "".join(f"worker-{i},{name}" for i in range(30_000) for name in run_csv({"cycles": 1, "instructions": 1, "a": 1}).splitlines(True))
        self.refused("--by", "thread", "-o", "out.json", input=text, saying=["out of memory"], **limited(resource.RLIMIT_DATA, 16 << 20))
        self.assertEqual((self.dir / "out.json").read_text(), "old")


class Writing(Case):
    COMMANDS = [["train", "out", CASES / "clock.csv"], ["convert", CASES / "clock.csv", "-fo", "out"], [CASES / "clock.csv", "--json", "-fo", "out"]]

    def old_file(self):
        return self.write("out", (DATA / "formats/model-1.json").read_bytes()).read_bytes()

    def test_a_full_disk(self):
        old = self.old_file()
        for command in self.COMMANDS:
            self.refused(*command, saying=["out: cannot write"], **limited(resource.RLIMIT_FSIZE, 200))
            self.assertEqual(([path.name for path in self.dir.iterdir()], (self.dir / "out").read_bytes()), (["out"], old))
        self.refused(CASES / "clock.csv", "-o", "/dev/full", saying=["No space left"])

    @needs_plain_build
    @unittest.skipUnless(shutil.which("strace"), "no strace")
    def test_a_kill_in_mid_write(self):
        old = self.old_file()
        for command in self.COMMANDS:
            done = subprocess.run(["strace", "-o", os.devnull, "-e", "inject=write,writev:signal=KILL", *PROGRAM, *command], cwd=self.dir, env=self.env)
            self.assertEqual((done.returncode, (self.dir / "out").read_bytes()), (-signal.SIGKILL, old))
        self.assertEqual(sorted(path.name for path in self.dir.iterdir()), ["out"])

    def test_a_closed_pipe(self):
        read, write = os.pipe()
        os.close(read)
        done = subprocess.run(PROGRAM + [CASES / "clock.csv"], stdout=write, stderr=subprocess.PIPE, env=self.env)
        os.close(write)
        self.assertEqual((done.returncode, b"Broken pipe" in done.stderr), (1, True))

    def test_a_link_and_its_mode_are_kept(self):
        self.write("real", "old").chmod(0o640)
        (self.dir / "out").symlink_to("real")
        self.spire(*self.COMMANDS[2])
        self.assertEqual((json.loads((self.dir / "real").read_text())["schema"], (self.dir / "real").stat().st_mode & 0o777), (1, 0o640))


class RefusedEarly(Case):
    """As an ordinary user, and before the workload runs."""

    def setUp(self):
        super().setUp()
        self.dir.chmod(0o777)
        shutil.copy(PROGRAM[-1], self.dir / "program")
        shutil.copy(CASES / "clock.csv", self.dir)
        (self.dir / "locked").mkdir(0o555)
        self.write("kept", (DATA / "formats/model-1.json").read_bytes()).chmod(0o444)

    def assertRefusedEarly(self, words, *arguments):
        nobody = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
        done = subprocess.run([*PROGRAM[:-1], "./program", *arguments], cwd=self.dir, env=self.env, capture_output=True, text=True, **nobody)
        self.assertIn(words, done.stderr)
        self.assertEqual((done.returncode, (self.dir / "ran").exists()), (125 if arguments[0] == "stat" else 1, False))

    def test_outputs(self):
        for path, cause in [("absent/out", "No such file"), ("locked/out", "Permission denied"), ("locked", "Is a directory"),
                            ("kept", "read-only"), ("clock.csv/out", "Not a directory"), ("x" * 300, "too long")]:
            for arguments in [["stat", "-o", path, "touch", "ran"], ["stat", "--save", path, "touch", "ran"], ["train", path, "clock.csv"],
                              ["diff", "-o", path, "--run", "touch ran", "true"], ["clock.csv", "-o", path]]:
                with self.subTest(arguments):
                    self.assertRefusedEarly(cause, *arguments)

    def test_not_even_root_replaces_a_read_only_file(self):
        self.refused("clock.csv", "-o", "kept", saying=["read-only"])
        self.assertEqual((self.dir / "kept").read_bytes(), (DATA / "formats/model-1.json").read_bytes())

    @unittest.skipIf(EMULATOR, "the emulated CPU has no id")
    def test_the_model_store(self):
        self.env["XDG_DATA_HOME"] = str(self.dir / "locked/data")
        self.assertRefusedEarly("Permission denied", "calibrate", "--", "touch", "ran")


class Kept(Case):
    def test_saved_recordings(self):
        """The figures are those of the report that each version wrote beside its file."""
        for version, seconds, share in [(1, 0.404870894, 0.73662553), (2, 0.393475822, 0.76165735), (3, 0.426174203, 0.7051139015)]:
            workload = self.workload(DATA / f"formats/recording-{version}.csv")
            self.assertEqual((workload["verdict"]["node"], workload["verdict"]["where"][0]["function"]), ("Blocked.Sleep", "[sleep]"))
            self.assertClose(workload["seconds"], seconds)
            self.assertClose(workload["hotspots"][0]["share"], share, 1e-7)

    def test_files_of_each_format_version(self):
        """The figures follow from two-groups.csv by hand."""
        self.spire("train", "fresh", DATA / "formats/samples-1.csv")
        for model in [DATA / "formats/model-1.json", DATA / "formats/model-2.json", "fresh"]:
            ranking = self.workload("analyze", model, CASES / "two-groups.csv")["ranking"]
            self.assertEqual([(row["metric"], row["estimate"]) for row in ranking], [("cache-misses", 0.5), ("branch-misses", 2)])
            self.assertEqual(len(json.loads(self.spire("models", "show", model, "--json").out)["metrics"]), 6)

    def test_a_model_of_version_1_merges_whole(self):
        def points(text):
            return [list(pair) for pair in struct.iter_unpack(">dd", base64.b64decode(text))]

        old = json.loads((DATA / "formats/model-1.json").read_text())
        self.spire("merge", "new", DATA / "formats/model-1.json")
        new = json.loads((self.dir / "new").read_text())
        metrics = [fit | kept | {"hull": points(kept["hull"]), "front": points(kept["front"])} for fit, kept in zip(new["metrics"], new["training"])]
        self.assertEqual([{key: metric[key] for key in old["metrics"][0]} for metric in metrics], old["metrics"])
        self.assertEqual({key: new[key] for key in old}, old | {"version": 2, "metrics": new["metrics"]})
        self.spire("merge", "both", DATA / "formats/model-1.json", DATA / "formats/model-2.json")
        self.assertEqual([metric["samples"] for metric in json.loads((self.dir / "both").read_text())["metrics"]],
                         [2 * metric["samples"] for metric in old["metrics"]])

    def test_what_fuzzing_found(self):
        # libtraceevent loses a token of a format that it cannot parse.
        self.env["LSAN_OPTIONS"] = f"suppressions={self.write('leaks', 'leak:tep_parse_event')}"
        findings = sorted((DATA / "findings").iterdir())
        self.assertGreater(len(findings), 0)
        for path in findings:
            target = path.name.split(".")[0]
            uses = {"model": [["models", "show", path]], "definitions": [["--list-metrics", "--metrics", path]]}.get(
                target, [[path, "--format", name, "--by", by] for name in ["text", "json", "html", "toplev", "toplev-csv"] for by in ["function", "cpu", "phase"]])
            for arguments in uses:
                self.spire(*arguments, status=(0, 1))
