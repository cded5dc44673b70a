"""Simulated threads, written out as what /proc shows of them over time, and a test case that replays that through record."""
import bisect
import itertools
import json
import signal
import subprocess
import unittest
from dataclasses import dataclass, field

from harness import BUILD, IS_X86_64, Case

PID, TICK = 100, 0.004
CALLS = dict(read=0, write=1, poll=7, mprotect=10, select=23, nanosleep=35, accept=43, recvfrom=45, wait4=61, flock=73, fsync=74,
             futex=202, epoll_wait=232)


@dataclass(frozen=True)
class State:
    letter: str
    syscall: str = "running"
    wchan: str = "0"
    address: int = field(default=0, compare=False)


RUN, KERNEL, QUEUE, STOLEN = (State("R", wchan=name) for name in ["run", "kernel", "queue", "stolen"])


def run_at(address):
    return State("R", wchan="run", address=address)


def call(name, *arguments, letter="S", wchan="0"):
    """Blocked in that system call of x86-64, by its name or its number."""
    words = [*arguments, *[0] * (6 - len(arguments)), 0x7ffc0000, 0x401000]
    return State(letter, " ".join([str(CALLS.get(name, name)), *map(hex, words)]), wchan)


SLEEP, CHILD, SYNC, RECEIVE = call("nanosleep"), call("wait4"), call("fsync", 3, letter="D"), call("recvfrom", 3)
LOCK, CONDITION, STOPPED = call("futex", 0x5000, 128, 2), call("futex", 0x5000, 128, 0), State("T", "-1 0x7ffc0000 0x401000")


class Thread:
    """Goes through (seconds, state) pairs, and then ends."""

    def __init__(self, tid, pid, parent, name, schedule, start):
        self.tid, self.pid, self.parent, self.name, self.start = tid, pid, parent, name, start
        self.states = [state for _, state in schedule]
        self.times = list(itertools.accumulate((seconds for seconds, _ in schedule), initial=start))
        self.end = self.times[-1]
        self.sums = {kind: list(itertools.accumulate((seconds * (state == kind) for seconds, state in schedule), initial=0))
                     for kind in (RUN, KERNEL, QUEUE, STOLEN)}
        changes = list(zip([QUEUE, *self.states], self.states))
        self.timeslices = list(itertools.accumulate(is_on_cpu(now) and not is_on_cpu(before) for before, now in changes))
        self.voluntary = list(itertools.accumulate(now.letter != "R" and before.letter == "R" for before, now in changes))

    def place(self, time):
        return max(min(bisect.bisect_right(self.times, time), len(self.states)) - 1, 0)

    def spent(self, kind, time):
        place = self.place(time)
        return self.sums[kind][place] + max(min(time, self.end) - self.times[place], 0) * (self.states[place] == kind)

    def moments(self):
        """The kernel adds up a thread's run time at each switch and each tick, and its time in the queue as that ends."""
        for state, start, end in zip(self.states, self.times, self.times[1:]):
            yield start
            yield from (tick * TICK for tick in range(int(start / TICK) + 1, int(end / TICK) + 1) if is_on_cpu(state) and tick * TICK < end)


def is_on_cpu(state):
    return state in (RUN, KERNEL, STOLEN)


class Machine:
    def __init__(self, cpus=2):
        self.cpus, self.threads, self.lines, self.hidden = cpus, [], [], {}

    def thread(self, schedule, tid=PID, pid=PID, parent=1, name="app", start=0):
        self.threads.append(Thread(tid, pid, parent, name, schedule, start))
        return self

    def child(self, schedule, pid, parent=PID, name="child", start=0):
        """Its parent waits for it as soon as it ends."""
        return self.thread(schedule, pid, pid, parent, name, start)

    def file(self, path, content, time=0):
        self.lines.append((time, "file", path, content.encode() if isinstance(content, str) else content))
        return self

    def interrupted(self, time):
        """Only that ends the recording of a cgroup or a machine."""
        return self.file("signal", str(signal.SIGINT.value), time)

    def descriptor(self, number, mode, link, inode=0, device=0, link_mode=0o700, pid=PID):
        path = f"/proc/{pid}/fd/{number}"
        return self.file("stat" + path, f"{mode} {inode} {device}").file("lstat" + path, f"{link_mode} 0 0").file("link" + path, link)

    def hide(self, name, how="gone"):
        """Files of that name are "gone" or "denied"."""
        self.hidden[name] = how
        return self

    def stat(self, thread, time, counted, reaped=()):
        ticks = [int(100 * sum(each.spent(kind, time) for each in group) + 1e-6) for group in (counted, reaped) for kind in (RUN, KERNEL)]
        letter = thread.states[thread.place(time)].letter if time < thread.end else "Z"
        living = sum(each.start <= time and (time < each.end or each.tid == each.pid) for each in counted)
        return f"{thread.tid} ({thread.name}) {letter} {thread.parent} 1 1 0 -1 0 0 0 0 0 {' '.join(map(str, ticks))} 20 0 {living} 0 1 0 0\n"

    def write_thread(self, thread, end):
        folder = f"/proc/{thread.pid}/task/{thread.tid}/"
        for time in thread.moments():
            place = thread.place(time)
            state, ran = thread.states[place], thread.spent(RUN, time) + thread.spent(KERNEL, time)
            self.file(folder + "stat", self.stat(thread, time, [thread]), time)
            self.file(folder + "schedstat", f"{ran * 1e9:.0f} {thread.sums[QUEUE][place] * 1e9:.0f} {thread.timeslices[place]}\n", time)
            self.file(folder + "status", f"Name:\t{thread.name}\nvoluntary_ctxt_switches:\t{thread.voluntary[place]}\n", time)
            self.file(folder + "syscall", state.syscall + "\n", time).file(folder + "wchan", state.wchan, time)
        children = [each for each in self.threads if each.parent == thread.tid and each.tid == each.pid]
        for time in sorted({thread.start, *(time for each in children for time in (each.start, self.end_of(each.pid)) if time < end)}):
            self.file(folder + "children", "".join(f"{each.pid} " for each in children if each.start <= time < self.end_of(each.pid)), time)
        self.file(folder + "stat", self.stat(thread, thread.end, [thread]), thread.end).file(f"cpus/{thread.tid}", str(self.cpus))
        self.lines += [(end, "gone", folder + name, b"") for name in "stat schedstat status syscall wchan children".split()]

    def end_of(self, pid):
        return max(thread.end for thread in self.groups[pid])

    def offspring(self, pid):
        return [each for child in self.children.get(pid, []) for each in self.groups[child] + self.offspring(child)]

    def write_process(self, leader):
        group, end = self.groups[leader.pid], self.end_of(leader.pid)
        ends = {child: self.end_of(child) for child in self.children.get(leader.pid, [])}
        for time in sorted({time for thread in group for time in [*thread.moments(), thread.end]} | {time for time in ends.values() if time < end}):
            reaped = [each for child in ends if ends[child] <= time for each in self.groups[child] + self.offspring(child)]
            self.file(f"/proc/{leader.pid}/stat", self.stat(leader, time, group, reaped), time)
        self.file(f"link/proc/{leader.pid}/exe", "/bin/" + leader.name, leader.start)
        self.lines += [(leader.end, "gone", f"link/proc/{leader.pid}/exe", b""), (end, "gone", f"/proc/{leader.pid}/stat", b"")]
        for thread in group:
            self.write_thread(thread, end if thread is leader else thread.end)

    def text(self):
        self.groups, self.children = {}, {}
        for thread in self.threads:
            self.groups.setdefault(thread.pid, []).append(thread)
            if thread.tid == thread.pid:
                self.children.setdefault(thread.parent, []).append(thread.pid)
        for thread in self.threads:
            if thread.tid == thread.pid:
                self.write_process(thread)
        return "".join(f"{time:.9f}\t{self.hidden.get(path.rsplit('/')[-1], kind) if kind == 'file' else kind}\t{path}\t{content.hex()}\n"
                       for time, kind, path, content in sorted(self.lines, key=lambda line: line[0]))

    def text_with_exec(self, time):
        """After that time, "app" is called "two"."""
        return "".join(line.replace(b"(app)".hex(), b"(two)".hex()) if float(line.split()[0]) > time else line for line in self.text().splitlines(True))


@unittest.skipIf(not IS_X86_64, "the polls have the system calls of x86-64")
class Replayed(Case):
    def replay(self, machine, *options, scope=("-p", str(PID))):
        """The report of record, for a Machine or for polls that were captured."""
        self.write("polls", machine if isinstance(machine, (str, bytes)) else machine.text())
        sampling = [] if getattr(machine, "is_sampled", False) else ["--no-samples"]
        done = subprocess.run([BUILD / "tests/replayed", "record", "--json", *sampling, "-e", "duration_time", *scope, *options],
                              cwd=self.dir, env=dict(self.env, SPIRE_POLLS="polls"), capture_output=True, timeout=20)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)["workloads"][0]

    def assertShares(self, workload, expected, delta=0.03):
        found = {node["node"]: node["share"] or 0 for node in workload["breakdowns"][0]["nodes"]}
        for node, share in expected.items():
            self.assertAlmostEqual(found.get(node, 0), share, delta=delta, msg=(node, found))
