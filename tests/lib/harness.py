"""What the tests share: running the program, scratch files, and the recordings in ../shared."""
import csv
import importlib.util
import json
import lzma
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
TOP = TESTS.parent
DATA = TESTS / "data"
PROGRAMS = TESTS / "programs"
CASES = DATA / "cases"
SHARED = Path(os.environ.get("SPIRE_SHARED", TOP.parent / "shared")) / "data"
BUILD = Path(os.environ.get("SPIRE_BUILD", TOP)).resolve()
EMULATOR = shlex.split(os.environ.get("SPIRE_EMULATOR", ""))
PROGRAM = EMULATOR + [str(BUILD / "spire-perf")]
CONFIG = (BUILD / "config.h").read_text()
SANITIZED = "sanitize" in (BUILD / "Makefile").read_text().split("\nCFLAGS =")[1].split("\n")[0]

needs_shared = unittest.skipUnless(SHARED.is_dir(), "no ../shared")
# Runs the command after it, and writes its peak megabytes to ./peak. A child begins with its parent's peak, so not from here.
WRITING_PEAK = (sys.executable, "-c", "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                "open('peak', 'w').write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024))")
# By the machine field of the program's ELF header, as it may be built for another than this one.
IS_X86_64 = (BUILD / "spire-perf").read_bytes()[18:20] == (62).to_bytes(2, "little")
needs_plain_build = unittest.skipIf(SANITIZED or EMULATOR, "a sanitizer or an emulator is in the way")


def has_feature(name):
    return f"#define HAVE_{name} 1" in CONFIG


def needs_feature(name):
    return unittest.skipUnless(has_feature(name), f"built without {name.lower()}")


def needs_module(name):
    return unittest.skipUnless(importlib.util.find_spec(name), f"no Python module {name}")


def read_tsv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def unpacked(path):
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def stat_csv(intervals, separator=","):
    """What perf stat -I 100 -x prints for a list of {event: count}."""
    return "".join(
        separator.join([f"{0.1 * (i + 1):16.9f}", str(count), "", event, "100000000", "100.00", "", ""]) + "\n"
        for i, counts in enumerate(intervals) for event, count in counts.items())


def run_csv(counts):
    """The same without -I."""
    return "".join(f"{count},,{event},100000000,100.00,,\n" for event, count in counts.items())


def totals(report):
    return {event["name"]: event["total"] for workload in report for event in workload["events"]}


def by_name(rows, key):
    return {row[key]: row for row in rows}


def shares(workload):
    """The known nodes of the top-down tree, by their last names."""
    return {row["node"].split(".")[-1]: round(row["value"], 2) for row in workload["topdown"] if row["level"] and row["value"] is not None}


def doubt_caps():
    """{code: the highest confidence that it allows}, from the table in the source."""
    source = (TOP / "src/method/doubts.c").read_text()
    return {code: cap.lower() for code, cap in re.findall(r'"([a-z-]+)",\s+CONFIDENCE_(\w+)', source)}


def codes(workload):
    return [warning["code"] for warning in workload["warnings"]]


class Case(unittest.TestCase):
    """Each test has its own directory to work in, and its own empty model store."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)
        self.env = dict(os.environ, XDG_DATA_HOME=str(self.dir / "store"), HOME=str(self.dir), LC_ALL="C")
        self.env.update(ASAN_OPTIONS="exitcode=99", UBSAN_OPTIONS="halt_on_error=1:exitcode=99")
        for name in ["COLUMNS", "DEBUGINFOD_URLS"]:
            self.env.pop(name, None)

    def write(self, name, content):
        path = self.dir / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def spire(self, *arguments, input=b"", status=0, **options):
        result = subprocess.run(PROGRAM + [str(a) for a in arguments], cwd=self.dir, env=self.env, timeout=300,
                                input=input.encode() if isinstance(input, str) else input, capture_output=True, **options)
        result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode(errors="replace")
        self.assertIn(result.returncode, status if isinstance(status, tuple) else (status,), result.err)
        return result

    def report(self, *arguments, **options):
        return json.loads(self.spire(*arguments, "--json", **options).stdout)["workloads"]

    def workload(self, *arguments, **options):
        (only,) = self.report(*arguments, **options)
        return only

    def refused(self, *arguments, saying, status=1, **options):
        result = self.spire(*arguments, status=status, **options)
        for words in saying:
            self.assertIn(words, result.err)
        self.assertEqual(result.out, "")
        return result

    def samples(self, *arguments, **options):
        """{metric: [(time, work, count)]}, by way of convert."""
        header, *rows = csv.reader(self.spire("convert", *arguments, **options).out.splitlines())
        return {header[i + 2]: [tuple(map(float, row[i:i + 3])) for row in rows if row[i]] for i in range(0, len(header), 3)}

    def assertClose(self, actual, expected, tolerance=1e-9):
        self.assertAlmostEqual(actual, expected, delta=tolerance * max(abs(expected), 1))


def perf_can(*arguments):
    """Whether perf is there, and the kernel lets it count or record that."""
    try:
        done = subprocess.run(["perf", "stat", "-x,", *arguments, "true"], capture_output=True, text=True)
    except OSError:
        return False
    return done.returncode == 0 and "<not" not in done.stderr


needs_perf = unittest.skipUnless(perf_can("-e", "cpu-clock") and not EMULATOR, "perf cannot count here")
needs_tracepoints = unittest.skipUnless(perf_can("-e", "syscalls:sys_enter_write") and not EMULATOR, "no tracepoints here")


class RecordingCase(Case):
    """With tests/programs/workload.c compiled to ./workload."""
    runs_alone = True

    def setUp(self):
        super().setUp()
        self.compile()

    def compile(self, *flags):
        self.run_tool("cc", "-O1", "-fno-omit-frame-pointer", "-Wl,--build-id", *flags, "-o", "workload", PROGRAMS / "workload.c")

    def run_tool(self, *command):
        done = subprocess.run([str(word) for word in command], cwd=self.dir, env=self.env, capture_output=True, stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def record(self, *options, rounds=400, output="perf.data"):
        return self.run_tool("perf", "record", "-q", "--no-bpf-event", "-o", output, *options, "./workload", rounds).stdout
