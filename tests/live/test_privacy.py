"""What replay/test_privacy.py tests, on programs that really run."""
import os
import shutil
import subprocess
import zipfile

from harness import CASES, DATA, PROGRAM, Case, codes, has_feature, needs_feature, needs_perf
from recorded import needs_functions
from privacy_cases import OTHER, USER, Files, needs_root

FORMATS = "text json csv html markdown folded trace toplev toplev-csv toplev-json topdown-tool topdown-tool-csv".split()


@needs_root
@needs_perf
@needs_functions
class Programs(Files):
    runs_alone = True

    def perf_record(self, *command, owner=0):
        output = self.run_tool("perf", "record", "-q", "-N", "--no-bpf-event", "-o", "perf.data", "-e", "cpu-clock:u", *command).stdout
        os.chown(self.dir / "perf.data", owner, owner)
        return output

    def test_a_users_program_in_roots_recording(self):
        for owner in USER, 0:
            self.build(self.dir / "private/secret.c", owner=owner)
            self.perf_record("./app")
            live = self.spire("record", "--format", "html", "--save", "saved", "./app").out
            recorded = self.spire("perf.data", "--by", "line").out
            (self.dir / "app").unlink()
            self.assertEqual(["MARKER" in text for text in [live, recorded, self.spire("saved", "--by", "line").out]], [owner == 0] * 3)

    def test_a_private_program_in_a_users_recording(self):
        self.build("x.c", owner=0)
        (self.dir / "app").rename(self.dir / "private/app")
        for owner, function in (USER, "[app]"), (0, "main"):
            self.perf_record("private/app", owner=owner)
            workload = self.workload("perf.data")
            self.assertEqual((workload["hotspots"][0]["function"], "barred-files" in codes(workload)), (function, owner == USER))

    def test_a_perf_map_must_be_the_users_own(self):
        self.write("jit.c", '#include <stdio.h>\n#include <string.h>\n#include <sys/mman.h>\n#include <unistd.h>\nextern char __start_hot[], __stop_hot[];\n'
                   '__attribute__((section("hot"))) void spin(void) { for (volatile long i = 0; i < 100000000; i++); }\n'
                   'int main(void) { void *code = mmap((void *)0x10000000, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);\n'
                   'memcpy(code, __start_hot, __stop_hot - __start_hot); printf("%d", getpid()); ((void (*)(void))code)(); }\n')
        self.run_tool("cc", "-O1", "-fno-stack-protector", "jit.c", "-o", "jit")
        path = f"/tmp/perf-{self.perf_record('./jit', owner=USER)}.map"
        self.addCleanup(os.unlink, path)
        os.symlink(self.write("private/map", "10000000 1000 MARKER\n"), path)
        self.assertNotIn("MARKER", self.spire("perf.data").out)
        os.unlink(path)
        shutil.copy(self.dir / "private/map", path)
        for owner in OTHER, USER:
            os.chown(path, owner, owner)
            self.assertEqual("MARKER" in self.spire("perf.data").out, owner == USER)

    def test_a_named_pipe_in_the_place_of_a_debug_file(self):
        def linked():
            self.build("x.c")
            self.run_tool("objcopy", "--only-keep-debug", "app", "app.debug")
            self.run_tool("objcopy", "-g", "--add-gnu-debuglink=app.debug", "app")
            return self.dir / "app.debug"

        def split():
            self.build("x.c", "-gsplit-dwarf")
            return next(self.dir.glob("*.dwo"))

        def shared():
            self.build("x.c")
            self.write("section", str(self.write("app.dwz", "")).encode() + bytes(1) + bytes(range(20)))
            self.run_tool("objcopy", "--add-section", ".gnu_debugaltlink=section", "app")
            return self.dir / "app.dwz"

        for make in linked, split, shared:
            with self.subTest(make.__name__):
                path = make()
                path.unlink()
                os.mkfifo(path)
                report = self.run_tool(*PROGRAM, "record", "--by", "line", "./app", timeout=60).stdout
                self.assertRegex(report, "in main")


class Replacing(Case):
    def test_a_descriptor_is_written_through(self):
        (self.dir / "link").symlink_to("/dev/stdout")
        report = self.spire(CASES / "clock.csv").out
        for name in "/dev/stdout", "/dev/stderr", "/dev/fd/5", "/proc/self/fd/1", "/proc/$$/fd/5", "link", "log":
            earlier = (CASES / "clock.csv").read_text()
            self.write("log", earlier)
            subprocess.run(["sh", "-c", f'exec >>log 2>&1 5>&1; "$@" -q -o {name}; echo later', "sh", *PROGRAM, CASES / "clock.csv"],
                           cwd=self.dir, env=self.env, check=True)
            self.assertEqual((self.dir / "log").read_text(), earlier + report + "later\n", name)

    def test_no_recording_or_model_is_replaced(self):
        names = ["clock.csv", "one-run-cache.txt", "decimal-comma.jsonl", "dwarf-stacks.data", "script-inlined.txt", "long-table.csv"]
        for path in [CASES / name for name in names] + list((DATA / "formats").iterdir()):
            self.write("out", path.read_bytes())
            self.refused(CASES / "hybrid.csv", "-o", "out", saying=["out: it is a", "--force"])
            self.assertEqual((self.dir / "out").read_bytes(), path.read_bytes())
            self.spire(CASES / "hybrid.csv", "-o", "out", "--force")
        for path in CASES / "dwarf-stacks.data", DATA / "formats/model-2.json":
            self.write("out", path.read_bytes())
            self.refused("stat", "--save", "out", "true", saying=["out: it is a"], status=125)

    def test_a_report_replaces_a_report(self):
        commands = [[CASES / name, "--format", layout, *more] for layout in FORMATS for more in [["-v", "-n0"], ["--by", "interval"]]
                    for name in ["script-inlined.txt"] + ["default-interval-perf6.12.csv", "one-run-faults.txt", "no-pmu.csv"] * (layout not in ("folded", "trace"))]
        commands += [["diff", CASES / "clock.csv", CASES / "clock.csv", "--format", layout] for layout in FORMATS[:5]]
        commands += [["validate", *(DATA / "simulated").glob("*.csv"), "--format", layout] for layout in FORMATS[:3]]
        commands += [["analyze", DATA / "formats/model-2.json", CASES / "two-groups.csv"]] + [["convert", CASES / "clock.csv"]] * 2
        for command in [["stat", "-e", "duration_time", "true"]] + commands:
            self.spire(*command, "-o", "out")

    def test_no_input_or_other_output_is_replaced(self):
        (self.dir / "perf.data").mkdir()
        shutil.copy(CASES / "dwarf-stacks.data", self.dir / "perf.data/data")
        self.refused("perf.data", "-o", "perf.data/data.0", saying=["inside an input"])
        self.refused("stat", "-o", "same", "--save", "./same", "true", saying=["both -o and --save"], status=125)


class Arguments(Case):
    TITLE = " Performance counter stats for '{}':\n\n 100.00 msec task-clock\n\n 1.0 seconds time elapsed\n\n"
    PASSED_ON = ["markdown", "html"] + ["xlsx"] * has_feature("XLSX")

    def output(self, command, layout, *arguments):
        self.spire(command, "--format", layout, "-o", "out", *arguments)
        if layout != "xlsx":
            return (self.dir / "out").read_text()
        with zipfile.ZipFile(self.dir / "out") as book:
            return b"".join(map(book.read, book.namelist())).decode()

    def test_what_is_kept_of_a_title(self):
        for command, shown in [("./app --password=MARKER x", "./app ..."), ("python3 -u job.py MARKER", "python3 ... job.py ..."),
                               ("env KEY=MARKER ./app", "env ... ./app"), ("env KEY=a MARKER ./app", "env ..."), ("./app", "./app"),
                               ("curl https://MARKER@example.org/x.js", "curl ..."), ("sh -c KEY=MARKER ./app MARKER", "sh ... ./app ...")]:
            self.write("in", self.TITLE.format(command))
            self.assertIn(f"spire-perf record -- {shown}\n", self.output("report", "markdown", "in"))
            self.assertIn("MARKER" if "MARKER" in command else "./app", self.spire("in").out)

    @needs_feature("PERF")
    @needs_perf
    def test_files_that_are_passed_on(self):
        self.write("in", self.TITLE.format("./app MARKER") + self.TITLE.format("./app MARKER 2"))
        jobs = [["report", "in"], ["diff", "in", "in"], ["stat", "sh", "-c", "sleep 0.1", "MARKER"],
                ["diff", "--max-runs=2", "--run", "KEY='a MARKER' true", "K=$(echo MARKER x) true MARKER"]]
        for command, *arguments in jobs:
            for layout in self.PASSED_ON:
                self.assertNotIn("MARKER", self.output(command, layout, *arguments))
            self.assertIn("MARKER", self.output(command, "html", "--show-arguments", *arguments))

    @needs_feature("PERF")
    @needs_perf
    def test_a_saved_recording(self):
        for flags in [], ["--show-arguments"]:
            self.spire("stat", "--save", "saved", *flags, "sh", "-c", "sleep 0.1", "MARKER\n")
            self.assertEqual("MARKER" in (self.dir / "saved").read_text(), bool(flags))
        self.assertIn("MARKER", self.spire("saved").out)
        self.assertNotIn("MARKER", self.output("report", "markdown", "saved"))
