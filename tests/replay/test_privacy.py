"""What a report must not give away, and what an output must not destroy."""
import os
import shutil
import struct
import subprocess
import unittest

from harness import CASES, PROGRAM, Case, needs_plain_build
from privacy_cases import OTHER, USER, Files, needs_root


def as_user(user):
    return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]


@needs_root
class NamedFiles(Files):
    def is_quoted(self, source, owner=USER):
        return "MARKER" in self.spire(self.samples_in(source, owner), "--by", "line").out

    def test_a_source_is_quoted_only_if_the_recordings_owner_could_read_it(self):
        self.write("open.c", "MARKER\n")
        self.write("closed.c", "MARKER\n").chmod(0o600)
        os.chown(self.write("own.c", "MARKER\n"), USER, USER)
        (self.dir / "own.c").chmod(0o600)
        (self.dir / "link.c").symlink_to("private/secret.c")
        os.mkfifo(self.dir / "pipe.c")
        for name, expected in [("open.c", True), ("own.c", True), ("private/../open.c", False), ("closed.c", False), ("private/secret.c", False),
                               ("link.c", False), ("pipe.c", False)]:
            self.assertEqual(self.is_quoted(self.dir / name), expected, name)
            self.assertEqual(self.is_quoted(self.dir / name, owner=0), name != "pipe.c", name)

    def test_no_way_leads_through_proc(self):
        inner = self.dir / "private/inner"
        inner.mkdir()
        (inner / "secret.c").write_text("MARKER\n")
        done = subprocess.run([*PROGRAM, self.samples_in("/proc/self/cwd/secret.c", USER), "--by", "line"], cwd=inner, capture_output=True, check=True)
        self.assertNotIn(b"MARKER", done.stdout)

    def test_a_users_link_counts_in_roots_recording(self):
        (self.dir / "link.c").symlink_to("private/secret.c")
        os.lchown(self.dir / "link.c", USER, USER)
        self.assertFalse(self.is_quoted(self.dir / "link.c", owner=0))

    def test_an_access_control_list(self):
        for permission, others in (0, 4), (4, 0):
            path = self.write("listed.c", "MARKER\n")
            entries = [(1, 6, -1), (2, permission, USER), (4, 0, -1), (16, 4, -1), (32, others, -1)]
            try:
                os.setxattr(path, "system.posix_acl_access", struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
            except OSError:
                self.skipTest("no access control lists here")
            self.assertEqual(self.is_quoted(path), bool(permission))

    @needs_plain_build
    def test_an_ordinary_user_is_guarded_against_another(self):
        os.chown(self.dir / "private", OTHER, OTHER)
        shutil.copy(PROGRAM[-1], self.dir / "program")
        for owner in USER, OTHER:
            report = self.run_tool(*as_user(OTHER), "./program", self.samples_in(self.dir / "private/secret.c", owner), "--by", "line")
            self.assertEqual("MARKER" in report.stdout, owner == OTHER)


class Modes(Files):
    def mode_of_report(self, *arguments, **options):
        done = subprocess.run([*PROGRAM, *arguments, "-o", "out"], cwd=self.dir, env=self.env, umask=0o022, capture_output=True, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return (self.dir / "out").stat().st_mode & 0o777

    def test_a_report_is_no_more_readable_than_its_recording(self):
        shutil.copy(CASES / "clock.csv", self.dir / "in")
        for mode in 0o644, 0o640, 0o600:
            (self.dir / "in").chmod(mode)
            for arguments in ["in"], ["convert", "in"], ["diff", CASES / "clock.csv", "in"], []:
                (self.dir / "out").unlink(missing_ok=True)
                with open(self.dir / "in") as file:
                    self.assertEqual(self.mode_of_report(*arguments, stdin=file), mode, arguments)
        (self.dir / "out").chmod(0o666)
        self.assertEqual(self.mode_of_report("in"), 0o600)

    @needs_root
    def test_a_replaced_file_keeps_an_owner_who_may_read_the_recording(self):
        shutil.copy(CASES / "clock.csv", self.dir / "in")
        for mode, owner in (0o644, USER), (0o600, 0):
            (self.dir / "in").chmod(mode)
            os.chown(self.write("out", "old"), USER, USER)
            self.assertEqual((self.mode_of_report("in"), (self.dir / "out").stat().st_uid), (mode, owner))


class Text(Case):
    def test_a_name_does_not_reorder_its_line(self):
        report = self.spire(input="app 1 1.000000: 1000000 cpu-clock: 10 a\u202eb\u2066c (/app)\n" * 9).out
        self.assertIn(r"a\xe2\x80\xaeb\xe2\x81\xa6c", report)

    @unittest.skipUnless(shutil.which("cmark-gfm"), "no cmark-gfm")
    def test_a_name_is_no_mail_address(self):
        report = self.spire("--format", "markdown", input="app 1 1.000000: 1000000 cpu-clock: 10 a@b.co (/app)\n" * 9).stdout
        page = subprocess.run(["cmark-gfm", "-e", "autolink", "-e", "table"], input=report, capture_output=True, check=True).stdout.decode()
        self.assertEqual(("b.co" in page, "<a " in page), (True, False))


@needs_plain_build
class ManyFiles(Case):
    def test_a_thousand_small_files_fit_into_64_mb(self):
        limit = ["prlimit", f"--data={64 << 20}"]
        for name in "clock.csv", "printed-topdown.txt", "dwarf-stacks.data":
            half = [CASES / name] * 500
            for arguments in half + half, ["diff", *half, "--vs", *half]:
                subprocess.run([*limit, *PROGRAM, *arguments, "-qj1"], env=self.env, check=True, stdout=subprocess.DEVNULL)
