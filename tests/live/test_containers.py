"""A program in namespaces of its own, recorded from outside. Its files exist only there."""
import os
import subprocess
import time
import unittest

from harness import codes, needs_feature
from recorded import Recorded, needs_stops, running

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]
SOURCE = r"""
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static __attribute__((noinline)) void count(void)
{
    for (volatile int only_inside = 0; only_inside < 1000000; only_inside++);
}

int main(void)
{
    /* mov $0x200000, %ecx; 1: dec %ecx; jnz 1b; ret */
    void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char name[40];

    memcpy(code, "\xb9\0\0\x20\0\xff\xc9\x75\xfc\xc3", 10);
    sprintf(name, "/tmp/perf-%d.map", getpid());
    fprintf(fopen(name, "w"), "%lx a compiled_at_run_time\n", (long)code);
    puts("ready");
    for (fflush(0);; count())
        ((void (*)(void))code)();
}
"""
BUILD = """mount -t tmpfs none /tmp; cd /tmp; cat >app.c; cc -O1 -g -o app app.c
objcopy --only-keep-debug app app.debug; objcopy --strip-all --add-gnu-debuglink=app.debug app"""


@needs_stops
@needs_feature("ELF")
@unittest.skipIf(subprocess.run([*UNSHARE, "true"], capture_output=True).returncode, "no namespaces can be made here")
class Containers(Recorded):
    def attach(self, script, *options):
        """The container ends before the report is made."""
        with self.write("source", SOURCE).open() as source, \
                running(*UNSHARE, "sh", "-ec", f"{BUILD}; {script}; exec ./app", stdin=source, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(0.05)
            return self.record(*options, "-p", process.pid, "--", "sh", "-c", f"sleep 0.5; kill -KILL {process.pid}; sleep 0.05")

    def test_symbols_perf_map_and_source(self):
        for self.refused in None, "perf_event_open":
            with self.subTest(self.refused):
                workload = self.attach("true")
                found = {row["function"]: row for row in workload["hotspots"]}
                self.assertLessEqual({"count", "compiled_at_run_time"}, set(found))
                self.assertIn("only_inside", found["count"]["lines"][0]["source"])
                self.assertFalse({"no-symbols", "stripped", "barred-files"} & set(codes(workload)))

    def test_a_link_does_not_lead_out_of_it(self):
        secret = self.write("secret", "outside\n" * 20)
        workload = self.attach(f"ln -sf {secret} app.c; mount -t tmpfs none {os.path.dirname(secret)}")
        self.assertIn("count", [row["function"] for row in workload["hotspots"]])
        self.assertNotIn("outside", str(workload))
