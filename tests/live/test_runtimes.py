"""spire-perf record on the locks, pools and event loops of real runtimes, whose waits all make the same few calls."""
import os
import pty
import shutil
import subprocess
import sys
import textwrap
import unittest

import planted
from harness import has_feature
from recorded import Recorded, needs_functions, needs_two_cpus
from walltime_cases import shares

needs_stacks = unittest.skipUnless(has_feature("ELF"), "no stack can be read here")


def python(script):
    return [sys.executable, "-c", textwrap.dedent(script)]


class Python(Recorded):
    @needs_two_cpus
    def test_the_interpreter_lock(self):
        self.verdict_is("Blocked.Lock", *python("""
            import threading
            def work():
                for n in range(6000000): n * n
            for _ in range(4): threading.Thread(target=work).start()
            """))

    def test_a_wait_for_results_with_a_timeout(self):
        self.verdict_is("Running.User", *python("""
            import concurrent.futures, hashlib
            pool, data = concurrent.futures.ThreadPoolExecutor(2), bytes(1 << 20)
            for _ in range(400): pool.submit(hashlib.sha512, data).result(timeout=60)
            """))

    def test_an_event_loop_with_only_a_timer_sleeps(self):
        command = python("import asyncio; asyncio.run(asyncio.sleep(0.6))")
        self.verdict_is("Blocked.Sleep", *command)
        self.verdict_is("Blocked.Sleep", "sh", "-c", '"$@" | cat', "sh", *command)

    def test_an_event_loop_waits_for_what_is_not_its_own(self):
        for selector in ("Select", "Poll", "Epoll"):
            command = python(f"""
                import os, selectors, socket
                loop, own = selectors.{selector}Selector(), [*os.pipe(), *socket.socketpair()]
                for each in (0, own[0], own[2]): loop.register(each, selectors.EVENT_READ)
                for _ in range(40): os.write(1, b"?"), loop.select(5), os.read(0, 1)
                """)
            for case in ("pipe", "network"):
                with self.subTest(selector=selector, case=case), planted.peer(case) as ends:
                    self.verdict_is(planted.CAUSES[case][1], *command, **ends)

    def test_a_timer_in_the_background_does_not_take_the_wait_for_a_pipe(self):
        with planted.peer("pipe") as ends:
            self.verdict_is("Blocked.Pipe", *python("""
                import os, threading, time
                def tick():
                    while True: time.sleep(0.005)
                threading.Thread(target=tick, daemon=True).start()
                for _ in range(40): sum(range(100000)), os.write(1, b"?"), os.read(0, 1)
                """), **ends)

    def test_a_program_that_polls_its_terminal_is_idle(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        workload = self.record("--", *python("import select; select.select([0], [], [], 1.5)"), stdin=ends[1])
        self.assertIn("idle", workload["summary"])


@unittest.skipUnless(shutil.which("javac"), "no Java")
class Java(Recorded):
    def threads(self, count):
        """They share the work within one monitor, until all of it is done."""
        (self.dir / "Turns.java").write_text("""
            public class Turns {
                static volatile long sum;
                static int turns;
                static synchronized boolean turn() { for (int i = 0; i < 400000; i++) sum += i; return ++turns < 600; }
                public static void main(String[] arguments) {
                    int count = Integer.parseInt(arguments[0]);
                    for (int i = 0; i < count; i++)
                        new Thread(() -> { while (turn()); }).start();
                }
            }""")
        subprocess.run(["javac", "Turns.java"], cwd=self.dir, check=True)
        return [shutil.which("java"), "-cp", ".", "Turns", count]

    def test_compiler_threads_that_have_run_out_of_work(self):
        self.verdict_is("Running.User", *self.threads(1))

    @needs_functions
    def test_the_flags_that_the_warning_gives_name_its_methods(self):
        java, *arguments = self.threads(4)

        def by_perf(*flags):
            subprocess.run(["perf", "record", "-q", "-e", "cpu-clock", "-o", "perf.data", java, *flags, *map(str, arguments)], cwd=self.dir, check=True)
            return self.workload("--by", "function", "perf.data")

        remedy = next(warning["message"] for warning in by_perf()["warnings"] if "java with" in warning["message"])
        parts = by_perf(*remedy.split("java with")[1].split())["parts"]
        for module in {part["module"] for part in parts if part["module"].endswith(".map")}:
            os.remove(f"/tmp/{module}")
        self.assertGreater(sum(part["share"] for part in parts if "Turns." in part["name"]), 0.15)

    @needs_stacks
    @needs_two_cpus
    def test_four_threads_on_one_monitor(self):
        """One runs where two could, which is half the time but for the start. Waiters that only try must not hide that."""
        command = self.threads(4)
        self.assertGreater(shares(self.verdict_is("Blocked.Lock", *command))["Blocked.Lock"], 0.3)


@unittest.skipUnless(shutil.which("node"), "no Node.js")
class Node(Recorded):
    def test_brief_waits_for_the_disk_among_those_of_the_loop_and_its_workers_for_each_other(self):
        if not self.has_a_disk():
            self.skipTest("fsync hardly waits here")
        script = """require("fs/promises").open("journal", "w").then(async file => {
            for (let n = 0; n < 15000; n++) { await file.write("row"); await file.sync() } })"""
        found = shares(self.record("--", "node", "-e", script))
        self.assertGreater(found["Blocked.Disk"], found["Blocked.Other"], {node: share for node, share in found.items() if share})


@needs_stacks
@unittest.skipUnless(shutil.which("rustc"), "no Rust")
class Rust(Recorded):
    def compiled(self, body):
        (self.dir / "main.rs").write_text("""
            #![allow(dead_code)]
            use std::{sync::*, thread};
            static MUTEX: Mutex<()> = Mutex::new(());
            static WORK: Condvar = Condvar::new();
            fn work(steps: u64) { for i in 0..steps * 1000000 { unsafe { std::ptr::read_volatile(&i) }; } }
            fn main() { %s }""" % body)
        if subprocess.run(["rustc", "-O", "-o", "main", "main.rs"], cwd=self.dir, capture_output=True).returncode:
            self.skipTest("this rustc cannot compile it")
        return "./main"

    def test_a_condition_whose_count_is_that_of_a_contended_mutex(self):
        self.verdict_is("Running.User", self.compiled("""
            thread::spawn(|| loop { drop(WORK.wait(MUTEX.lock().unwrap())) });
            for _ in 0..2 { work(20); WORK.notify_all() }
            work(1500)"""))

    @needs_two_cpus
    def test_four_threads_on_one_mutex(self):
        self.verdict_is("Blocked.Lock", self.compiled("""
            thread::scope(|scope| for _ in 0..4 {
                scope.spawn(|| for _ in 0..40 { let _held = MUTEX.lock(); work(10) });
            })"""))
