"""A recording without build IDs, whose program has changed since or changes while it is read."""
import fcntl
import json
import os
import shutil
import struct
import subprocess
import time
from pathlib import Path

import perf_data_writer as data
from harness import PROGRAM, Case, codes, needs_feature
from hot_case import BASE, FIELDS

SOURCE = "void NAME(void) {}\nint main(void) { NAME(); }\n"
FS_IOC_GETVERSION = 0x80087601


@needs_feature("ELF")
class Program(Case):
    def setUp(self):
        super().setUp()
        self.app = self.dir / "app"
        self.write("app.c", SOURCE)
        for output, name in [("other", "omega"), ("app", "alpha")]:
            self.tool("cc", "-g", "-fpie", "-pie", f"-DNAME={name}", "-o", output, "app.c")
        self.address = BASE + next(int(line.split()[0], 16) for line in self.tool("nm", "app").splitlines() if line.endswith(" alpha"))

    def tool(self, *command):
        return subprocess.check_output(command, cwd=self.dir, text=True)

    def recording(self, seconds_ago=0, **identity):
        """One sample in alpha. perf's clock is taken to be CLOCK_MONOTONIC."""
        writer, status, mapped_at = data.Writer(), self.app.stat(), time.monotonic_ns() - int(seconds_ago * 1e9)
        writer.event(1, 0, FIELDS, [1])
        writer.mmap2(BASE, 1 << 20, str(self.app), mapped_at, **{"device": status.st_dev, "inode": status.st_ino, **identity})
        writer.sample(1, mapped_at + 1, ip=self.address)
        return writer

    def assertFinds(self, workload, name, *warnings):
        self.assertEqual([part["name"] for part in workload["parts"]], [name])
        self.assertEqual([code for code in codes(workload) if code in ("build-id-differs", "symbols-unchecked")], list(warnings))


class Since(Program):
    def check(self, writer, name, *warnings):
        """Neither a pipe nor a fresh copy has a date that says anything."""
        self.assertFinds(self.workload("--by", "function", input=writer.as_pipe()), name, *warnings)
        self.assertFinds(self.workload("--by", "function", self.write("copy.data", writer.as_file())), name, *warnings)

    def test_unchanged(self):
        self.check(self.recording(), "alpha")

    def test_another_inode(self):
        writer = self.recording()
        (self.dir / "other").rename(self.app)
        self.check(writer, "[app]", "build-id-differs")

    def test_another_generation_of_the_inode(self):
        with open(self.app) as file:
            try:
                (generation,) = struct.unpack("I4x", fcntl.ioctl(file, FS_IOC_GETVERSION, bytes(8)))
            except OSError:
                self.skipTest("this file system tells no generations")
        self.check(self.recording(generation=generation), "alpha")
        self.check(self.recording(generation=generation + 1), "[app]", "build-id-differs")

    def test_overwritten_in_place(self):
        writer = self.recording(seconds_ago=time.monotonic() / 2)
        shutil.copyfile(self.dir / "other", self.app)
        self.check(writer, "[app]", "build-id-differs")

    def test_a_date_that_was_set_back_proves_nothing(self):
        os.utime(self.app, (0, 0))
        self.check(self.recording(seconds_ago=time.monotonic() / 2), "alpha", "symbols-unchecked")

    def test_nothing_tells_on_another_device_or_after_a_boot(self):
        self.check(self.recording(device=self.app.stat().st_dev + 1, inode=1), "alpha", "symbols-unchecked")
        self.check(self.recording(seconds_ago=-1e6), "alpha", "symbols-unchecked")

    def test_two_builds_of_one_path(self):
        writer, now = self.recording(), time.monotonic_ns()
        (self.dir / "other").rename(self.app)
        writer.mmap2(BASE, 1 << 20, str(self.app), now, self.app.stat().st_dev, self.app.stat().st_ino)
        writer.sample(1, now + 1, ip=self.address, period=2)
        parts = self.workload("--by", "function", input=writer.as_pipe())["parts"]
        self.assertEqual({part["name"]: part["events"][0]["total"] for part in parts}, {"[app]": 1, "omega": 2})


class Meanwhile(Program):
    def read_during(self, change):
        """The file changes when the reader has mapped it, and waits for more of the recording."""
        writer = self.recording()
        for _ in range(3):
            writer.record(68, b"")
        writer.records *= 3000
        with subprocess.Popen([*PROGRAM, "--by", "function", "--format", "json", "-"], cwd=self.dir, env=self.env,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
            reader.stdin.write(writer.as_pipe())
            reader.stdin.flush()
            deadline = time.monotonic() + 30
            while str(self.app) not in Path(f"/proc/{reader.pid}/maps").read_text():
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.01)
            change()
            out = reader.communicate()[0]
        self.assertEqual(reader.returncode, 0)
        return json.loads(out)["workloads"][0]

    def test_truncated(self):
        self.assertFinds(self.read_during(lambda: os.truncate(self.app, 0)), "[app]", "build-id-differs")

    def test_overwritten_without_truncation(self):
        self.assertFinds(self.read_during(lambda: self.tool("dd", "if=other", "of=app", "conv=notrunc", "status=none")), "[app]", "build-id-differs")

    def test_deleted(self):
        self.assertFinds(self.read_during(self.app.unlink), "alpha")
