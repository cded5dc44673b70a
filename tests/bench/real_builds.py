"""make, a configure script and wc, each with one planted cause."""
import os
import unittest
from pathlib import Path

import cgroups
from real_job import Job, output_of


def unit(functions):
    return "".join(f"int f{n}(int *a, int n) {{ int s = 0; for (int i = 0; i < n; i++) s += a[i] * {n} % (i + 3); return s; }}\n" for n in range(functions))


class Make(Job):
    truth = "Running.User"

    def make(self, jobs, sizes):
        for name, functions in sizes.items():
            Path(f"{name}.c").write_text(unit(functions))
        Path("Makefile").write_text("CFLAGS = -O2\nall: " + " ".join(f"{name}.o" for name in sizes) + "\n")
        return ["make", "-sB", f"-j{jobs}"]


class OneJob(Make):
    title = "make -j1"

    def command(self, fixed):
        return self.make(os.cpu_count() if fixed else 1, {f"unit{n}": 60 for n in range(16)})

    def is_placed(self, workload):
        return "in cc1" in workload["summary"] and workload["verdict"]["speedup_high"] > 1.5


class OneSlowFile(Make):
    title = "make, one slow file"

    def command(self, fixed):
        large = {f"parser{n}": 250 for n in range(4)} if fixed else {"parser": 1000}
        return self.make(os.cpu_count(), {**{f"unit{n}": 20 for n in range(8)}, **large})

    def is_placed(self, workload):
        return "cc1 parser.c" in workload["summary"]


class Configure(Job):
    """The fix is autoconf's cache, which spares it most of its processes."""
    title, truth = "./configure", "Running.Starting_Programs"

    def command(self, fixed):
        if not Path("configure").exists():
            Path("configure.ac").write_text("AC_INIT([app], [1])\nAC_PROG_CC\nAC_PROG_SED\nAC_PROG_GREP\nAC_PROG_AWK\nAC_PROG_INSTALL\n"
                                            "AC_CHECK_HEADERS([fcntl.h limits.h locale.h netdb.h poll.h pwd.h signal.h syslog.h termios.h wchar.h])\n"
                                            "AC_CHECK_FUNCS([dup2 fork getcwd memmove mkdir mmap realpath select setenv socket strdup strtol])\nAC_OUTPUT\n")
            output_of(["sh", "-c", "autoreconf -i; for file in install-sh; do [ -e $file ] || : >$file; done; ./configure --cache-file=cache"])
        return ["./configure", "-q", *["--cache-file=cache"] * fixed]


class Scan(Job):
    title, truth = "wc -l of 96 MB under a limit of 48", "Blocked.Memory"

    def under_limit(self, fixed, run):
        with cgroups.child("memory", {"memory.max": (480 if fixed else 48) << 20}) as self.cgroup:
            if not self.cgroup:
                raise unittest.SkipTest("no cgroup can be made")
            with open("rows", "wb") as file:
                file.write(b"a row of a table, of 32 bytes..\n" * (3 << 20))
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return run()

    def command(self, fixed):
        return [*cgroups.entering(self.cgroup), "wc", "-l", *["rows"] * 40]

    def speed(self, fixed):
        return self.under_limit(fixed, lambda: Job.speed(self, fixed))

    def record(self, recorder):
        return self.under_limit(False, lambda: Job.record(self, recorder))

    def is_placed(self, workload):
        return workload["verdict"]["on"]["name"].endswith(self.cgroup.name)


JOBS = [OneJob, OneSlowFile, Configure, Scan]
