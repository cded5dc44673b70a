"""What real programs are found to wait for, where the system call alone misleads."""
import platform
import shutil
import subprocess
import sys
import textwrap
import unittest

import planted
from harness import PROGRAMS
from recorded import Recorded, needs_two_cpus

needs_musl = unittest.skipUnless(shutil.which("musl-gcc"), "no musl-gcc")
# Without a C library, so that it needs no 32-bit one. On i386, 162 is nanosleep and 1 is exit.
SLEEPER = """
    void _start(void)
    {
        static long nap[] = { 0, 600000000 };
        long result;

        __asm__ volatile("int $0x80" : "=a"(result) : "a"(162), "b"(nap), "c"(0) : "memory");
        __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
    }"""


def share(workload, name):
    return sum(node["share"] or 0 for node in workload["breakdowns"][0]["nodes"] if node["node"] == name)


def python(script):
    return [sys.executable, "-S", "-c", textwrap.dedent(script)]


class Sockets(Recorded):
    def test_a_client_that_also_listens(self):
        command = python("""
            import socket
            unused, server = socket.create_server(("127.0.0.1", 0)), socket.socket(fileno=0)
            server.settimeout(5)
            for _ in range(60): server.send(b"?"), server.recv(1)
            """)
        with planted.peer("network") as ends:
            workload = self.record("--", *command, **ends)
        self.assertNotIn("idle", workload["summary"])
        self.assertGreater(share(workload, "Blocked.Network"), 0.3)

    def test_a_server_is_idle_unless_it_polls_a_connection_of_its_own(self):
        for polled, is_idle in ("accepted", True), ("accepted, client", False):
            with self.subTest(polled):
                workload = self.record("--", *python(f"""
                    import select, socket
                    listener, loop = socket.create_server(("127.0.0.1", 0)), select.epoll()
                    client = socket.create_connection(listener.getsockname())
                    accepted = listener.accept()[0]
                    for each in listener, {polled}: loop.register(each, select.EPOLLIN)
                    loop.poll(1)
                    """))
                self.assertEqual("idle" in workload["summary"], is_idle, workload["summary"])


class Threads(Recorded):
    def blocked(self, way, *compiler):
        subprocess.run([*compiler, "-O1", "-pthread", "-o", "blocked", PROGRAMS / "blocked.c"], cwd=self.dir, check=True)
        return self.record("--", "./blocked", way)

    @needs_musl
    @needs_two_cpus
    def test_a_join_and_a_condition_of_musl_are_no_locks(self):
        for flags in [], ["-static"]:
            with self.subTest(flags):
                self.assertLess(share(self.blocked("idle", "musl-gcc", *flags), "Blocked.Lock"), 0.03)

    @needs_musl
    @needs_two_cpus
    def test_a_mutex_of_musl(self):
        """For half of the run, one of two threads waits for the other."""
        self.assertAlmostEqual(share(self.blocked("mutex", "musl-gcc"), "Blocked.Lock"), 0.25, delta=0.12)

    @needs_two_cpus
    def test_a_robust_mutex(self):
        self.assertAlmostEqual(share(self.blocked("robust", "cc"), "Blocked.Lock"), 0.25, delta=0.12)

    @needs_two_cpus
    def test_contention_in_mprotect_is_not_the_disk(self):
        workload = self.blocked("mprotect", "cc")
        self.assertLess(share(workload, "Blocked.Disk"), 0.02)
        self.assertGreater(share(workload, "Blocked.Lock"), share(workload, "Blocked") / 2)


class Compatibility(Recorded):
    @unittest.skipUnless(platform.machine() == "x86_64", "the program is for i386")
    def test_a_32_bit_program_that_sleeps(self):
        (self.dir / "sleeper.c").write_text(SLEEPER)
        if subprocess.run("cc -m32 -static -nostdlib -fno-pie -o sleeper sleeper.c && ./sleeper", shell=True, cwd=self.dir, capture_output=True).returncode:
            self.skipTest("32-bit programs cannot be built or run here")
        workload = self.record("--", "./sleeper")
        self.assertEqual(share(workload, "Blocked.Disk"), 0)
        self.assertGreater(share(workload, "Blocked.Sleep"), 0.5)
