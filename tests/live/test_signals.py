"""A command runs as it would bare, and its run is never lost."""
import json
import os
import pty
import resource
import signal
import subprocess
import time
import unittest

from harness import EMULATOR, PROGRAM, PROGRAMS, Case, codes

WATCHERS = [["record", "-o", "report"], ["stat", "-e", "duration_time", "-o", "report"]]


@unittest.skipIf(EMULATOR, "an emulator has signals of its own")
class Running(Case):
    def start(self, *command, **options):
        options = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL), "start_new_session": True, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
        process = subprocess.Popen([str(word) for word in command], cwd=self.dir, env=self.env, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def text(self, name):
        try:
            return (self.dir / name).read_text()
        except FileNotFoundError:
            return ""

    def wait_for(self, name, words, count=1):
        deadline = time.monotonic() + 60
        while self.text(name).count(words) < count:
            self.assertLess(time.monotonic(), deadline, f"{name} has no {words}")
            time.sleep(0.01)

    def on_a_terminal(self, *command):
        """The leader of a new session, and the terminal's other end."""
        terminal, own = pty.openpty()
        return self.start("setsid", "--ctty", *command, stdin=own, stdout=own, stderr=own, start_new_session=False,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)), terminal


class Signals(Running):
    def setUp(self):
        super().setUp()
        subprocess.run(["cc", "-o", self.dir / "signals", PROGRAMS / "signals.c"], check=True)

    def received(self, send, watcher):
        self.write("log", "")
        process = self.start(*PROGRAM, *watcher, "./signals", "log", "wait")
        self.wait_for("log", "ready")
        send(process.pid)
        self.assertEqual(process.wait(60), 0)
        return [int(line.split()[1]) for line in self.text("log").splitlines() if line.startswith("got")]

    def test_each_arrives_once(self):
        numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGALRM, signal.SIGTERM, signal.SIGRTMIN]
        for watcher, kill in zip(WATCHERS * 2, [os.kill, os.killpg, os.killpg, os.kill]):
            with self.subTest((watcher, kill)):
                self.assertEqual(sorted(self.received(lambda pid: [kill(pid, number) for number in numbers], watcher)), numbers)

    def test_one_to_us_after_one_to_the_group_arrives_too(self):
        def send(pid):
            os.killpg(pid, signal.SIGTERM)
            time.sleep(0.25)
            os.kill(pid, signal.SIGTERM)

        self.assertEqual(self.received(send, WATCHERS[0]), [signal.SIGTERM] * 2)

    def test_pkill_by_our_name_is_passed_on(self):
        for way in [["-x"], ["-f"]]:
            self.assertEqual(self.received(lambda pid: subprocess.run(["pkill", "-s", str(pid), *way, "spire-perf"], check=True), WATCHERS[0]),
                             [signal.SIGTERM])

    def test_a_hang_up_reaches_the_command(self):
        process, terminal = self.on_a_terminal(*PROGRAM, *WATCHERS[0], "./signals", "log", "wait")
        self.wait_for("log", "ready")
        os.close(terminal)
        process.wait(60)
        self.assertEqual(self.text("log").count(f"got {signal.SIGHUP:d}\n"), 1)
        self.assertIn("interrupted by signal 1 (SIGHUP)", self.text("report"))

    def test_what_is_inherited(self):
        def oddly():
            for number in signal.SIGPIPE, signal.SIGXFSZ, signal.SIGCHLD, signal.SIGHUP:
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
            resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            os.close(0)
            os.close(2)

        for prepare in None, oddly:
            for name, before in [("bare", []), ("recorded", [*PROGRAM, *WATCHERS[0], "--save", "saved"]), ("counted", [*PROGRAM, *WATCHERS[1]])]:
                self.start(*before, "./signals", name, preexec_fn=prepare).wait(60)
            self.assertIn("ready", self.text("bare"))
            self.assertEqual([self.text("recorded"), self.text("counted")], [self.text("bare")] * 2)
        self.start(*PROGRAM, "diff", "--run", "--max-runs", 2, "ulimit -n >>limits", "true", preexec_fn=oddly).wait(60)
        self.assertEqual(self.text("limits"), "200\n" * 3)


class Stopping(Running):
    def test_ctrl_c_ends_a_loop(self):
        for target in ["-- sh -c 'echo ready >>log; exec sleep 30'", "-p $$ --save log"]:
            self.write("log", "")
            shell, terminal = self.on_a_terminal("bash", "-c", f'for i in 1 2; do "$@" record -o report {target}; done', "bash", *PROGRAM)
            self.wait_for("log", "\n")
            os.write(terminal, b"\3")
            self.assertEqual(shell.wait(20), -signal.SIGINT)
            self.assertIn("elapsed", self.text("report"))
            os.close(terminal)

    def test_nohup(self):
        target = self.start("sleep", 60)
        process = self.start("nohup", *PROGRAM, "record", "-p", target.pid, "--save", "saved")
        self.wait_for("saved", "wall.time")
        process.send_signal(signal.SIGHUP)
        self.wait_for("saved", "wall.time", self.text("saved").count("wall.time") + 3)
        process.terminate()
        self.assertEqual((process.wait(60), self.workload("saved")["exit"]), (0, None))

    def test_an_interrupted_comparison_has_its_finished_rounds(self):
        # The warm-up and three rounds end at once, and the run before of the fourth too.
        after = 'trap "exit 0" TERM INT; echo run >>log; [ $(wc -l <log) -lt 5 ] || { echo ready >>log; while :; do sleep 0.05; done; }'
        for number, kill in [(signal.SIGTERM, os.kill), (signal.SIGINT, os.killpg)]:
            self.write("log", "")
            process = self.start(*PROGRAM, "diff", "--run", "--fail-if-slower", 10_000, "-o", "diff.json", "true", after,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.wait_for("log", "ready")
            kill(process.pid, number)
            self.assertEqual(process.wait(60), -number)
            result = json.loads(self.text("diff.json"))
            self.assertEqual((result["before"]["runs"], result["after"]["runs"], result["gate"]["outcome"]), (3, 3, "inconclusive"))
            self.assertRegex(result["summary"], "^Interrupted after 3 rounds")


class NeverLost(Running):
    def test_a_kill_leaves_a_cut_recording_and_the_old_one(self):
        for watcher in WATCHERS:
            self.write("saved", "old")
            process = self.start(*PROGRAM, *watcher, "--save", "saved", "sleep", 30)
            self.wait_for("saved", "duration_time")
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            workload = self.workload("saved")
            self.assertIn("cut-short", codes(workload))
            self.assertIn("is cut short", workload["summary"].split(".")[0])
            self.assertEqual(self.text(f"saved.{process.pid}.old"), "old")

    def test_a_failed_save_leaves_the_report_and_the_old_file(self):
        self.write("saved", "old")
        done = self.spire("record", "--json", "-I", 10, "--save", "saved", "sleep", 0.5, status=125,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)))
        self.assertIn("saved: cannot write", done.err)
        self.assertGreaterEqual(json.loads(done.out)["workloads"][0]["elapsed"], 0.5)
        self.assertEqual({path.name: path.read_text() for path in self.dir.iterdir()}, {"saved": "old"})

    def test_a_failed_report_leaves_the_recording_and_is_shown(self):
        self.assertIn("s elapsed", self.spire("record", "-o", "/dev/full", "--save", "saved", "sleep", 0.1, status=125).err)
        self.assertEqual(self.workload("saved")["exit"], {"status": 0, "signal": None})
        self.assertIn("Mean of a run", self.spire("diff", "-o", "/dev/full", "--max-runs", 2, "--run", "true", "true", status=1).err)

    def test_a_closed_pipe_leaves_the_recording(self):
        read, write = os.pipe()
        os.close(read)
        self.assertEqual(self.start(*PROGRAM, "record", "--live", "--save", "saved", "sleep", 0.5, stdout=write).wait(60), 125)
        os.close(write)
        workload = self.workload("saved")
        self.assertGreaterEqual(workload["elapsed"], 0.5)
        self.assertNotIn("cut-short", codes(workload))

    def test_the_program_never_writes_into_the_recording(self):
        self.start(*PROGRAM, "record", "--save", "saved", "echo", "MARKER", preexec_fn=lambda: os.close(2)).wait(60)
        piped = self.spire("record", "-o", "report", "--save", "/dev/stdout", "echo", "MARKER").out
        for text in self.text("saved"), piped:
            self.assertNotIn("MARKER", text)
            self.assertEqual(self.workload(input=text)["exit"]["status"], 0)


class Endings(Running):
    WAYS = [("kill -SEGV $$", 139, {"status": None, "signal": 11}, "killed by signal 11 (SIGSEGV)"),
            ("exit 7", 7, {"status": 7, "signal": None}, "failed with exit status 7")]

    def test_every_format_says_so_first(self):
        for command, status, exit, words in self.WAYS:
            for watcher in WATCHERS:
                self.spire(*watcher, "--save", "saved", "sh", "-c", command, status=status)
                self.assertIn(words, "".join(self.text("report").splitlines()[:3]))
                self.assertEqual(self.workload("saved")["exit"], exit)
            for name in "text", "markdown", "csv", "toplev", "toplev-csv", "topdown-tool":
                self.assertIn(words, "".join(self.spire("saved", "--format", name).out.splitlines()[:8]), name)
            self.assertIn(words, self.spire("saved", "--format", "html").out.split('class="answer"')[1][:200])
            self.assertIn(words, self.spire("saved", "--format", "toplev-json").err)

    def test_it_passes_no_gate(self):
        self.spire(*WATCHERS[0], "--save", "whole", "sleep", 0.2)
        self.assertNotIn("only a part", self.text("report"))
        self.write("cut", "".join(self.text("whole").splitlines(True)[:-1]))
        for i, (command, status, _, _) in enumerate(self.WAYS):
            self.spire(*WATCHERS[0], "--save", f"bad{i}", "sh", "-c", command, status=status)
        self.write("perf's", "./app: Segmentation fault\n\n Performance counter stats for './app':\n\n 1.00 msec task-clock\n\n 0.002 seconds time elapsed\n")
        for name in "cut", "bad0", "bad1", "perf's":
            for sides in ["whole", name], [name, "whole"], ["whole", "--vs", "whole", name]:
                result = json.loads(self.spire("diff", "--json", "--fail-if-slower", 1e7, *sides).out)
                self.assertEqual(result["gate"]["outcome"], "inconclusive")
                self.assertIn(name, result["summary"])
                self.spire("diff", "--fail-if-slower", 1e7, "--fail-if-inconclusive", *sides, status=3)
        self.spire("diff", "--fail-if-slower", 3, "--fail-if-inconclusive", "whole", "whole")

    def test_a_clean_shutdown_is_no_whole_run(self):
        process = self.start(*PROGRAM, *WATCHERS[0], "--save", "saved", "sh", "-c", 'trap "exit 0" TERM; echo ready >log; while :; do sleep 0.05; done')
        self.wait_for("log", "ready")
        process.terminate()
        self.assertEqual(process.wait(60), 0)
        self.assertIn("interrupted by signal 15 (SIGTERM)", self.workload("saved")["summary"])
