"""What one blocked thread is found to wait for. The numbers, tables and functions are those of Linux on x86-64."""
import os
import stat
import struct
import subprocess

from harness import BUILD
from polls import PID, RUN, Machine, Replayed, call

NUMBERS = dict(
    read=0, write=1, poll=7, mmap=9, mprotect=10, munmap=11, brk=12, ioctl=16, pread64=17, pwrite64=18, readv=19, writev=20, select=23,
    mremap=25, msync=26, madvise=28, pause=34, nanosleep=35, sendfile=40, connect=42, accept=43, sendto=44, recvfrom=45, sendmsg=46,
    recvmsg=47, clone=56, vfork=58, wait4=61, semop=65, msgsnd=69, msgrcv=70, fcntl=72, flock=73, fsync=74, fdatasync=75,
    rt_sigtimedwait=128, rt_sigsuspend=130, mlock=149, munlock=150, sync=162, readahead=187, futex=202, io_getevents=208,
    restart_syscall=219, semtimedop=220, clock_nanosleep=230, epoll_wait=232, mq_timedsend=242, mq_timedreceive=243, waitid=247,
    openat=257, pselect6=270, ppoll=271, splice=275, tee=276, sync_file_range=277, vmsplice=278, epoll_pwait=281, accept4=288,
    preadv=295, pwritev=296, recvmmsg=299, syncfs=306, sendmmsg=307, copy_file_range=326, preadv2=327, pwritev2=328, io_pgetevents=333,
    io_uring_enter=426, clone3=435, epoll_pwait2=441, futex_waitv=449, futex_wait=455,
    ftruncate=77, rename=82, mkdir=83, unlink=87, getdents64=217, mkdirat=258, newfstatat=262, unlinkat=263, renameat=264, fallocate=285,
    renameat2=316, statx=332)
WAIT, LOCK_PI, BITSET, REQUEUE_PI, LOCK_PI2, PRIVATE, REALTIME = 0, 6, 9, 11, 13, 128, 256
GLIBC_WAIT, RUST_WAIT, PLAIN_WAIT = BITSET | PRIVATE | REALTIME, BITSET | PRIVATE, WAIT | PRIVATE
ADDRESS, FOREVER, EPOLL, SERVER_PORT = 0x7000, 2**32 - 1, 3, 8080
KERNEL, LIBC, JVM = "[kernel.kallsyms]", "/usr/lib/x86_64-linux-gnu/libc.so.6", "/opt/jdk/lib/server/libjvm.so"
# The replayed clocks at the first poll.
MONOTONIC_SECONDS, DATE_SECONDS = 1000, 10**9 + 1000

FILES = dict(
    file=(stat.S_IFREG, "/data"), disk=(stat.S_IFBLK, "/dev/sda"), pipe=(stat.S_IFIFO, "pipe:[1]"), socket=(stat.S_IFSOCK, "socket:[1]"),
    pty=(stat.S_IFCHR, "/dev/pts/0", 1, os.makedev(136, 0)), console=(stat.S_IFCHR, "/dev/tty1", 1, os.makedev(4, 1)),
    tty=(stat.S_IFCHR, "/dev/tty", 1, os.makedev(5, 0)), device=(stat.S_IFCHR, "/dev/kvm", 1, os.makedev(10, 232)),
    inotify=(0o600, "anon_inode:inotify"), **{name: (0o600, f"anon_inode:[{name}]") for name in ["timerfd", "eventfd", "signalfd", "pidfd"]})
# The table, the local port and the state.
INTERNET = dict(listener=("tcp", SERVER_PORT, "0A"), accepted=("tcp", SERVER_PORT, "01"), connected=("tcp", 40000, "01"),
                listener6=("tcp6", 9090, "0A"), accepted6=("tcp6", 9090, "01"), connected6=("tcp6", 40001, "01"),
                query=("udp", SERVER_PORT, "01"), query6=("udp6", 40002, "01"), datagrams=("udp", 53, "07"))
# The flags, the state, the path and the peer's path.
UNIX = dict(unix_listener=("00010000", "01", "/run/app", None), unix_accepted=("00000000", "03", "/run/app", ""),
            unix_connected=("00000000", "03", "", "/run/database"), unix_bound=("00000000", "03", "@0001a", "/run/database"),
            pair=("00000000", "03", "", ""))


class Process(Machine):
    """The files of /proc that tell what its one thread waits for."""

    def __init__(self, *kinds):
        super().__init__()
        self.polled, self.tables, self.last = [], {}, 10
        self.open(*kinds)

    def row(self, table, row, time):
        self.tables[table] = self.tables.get(table, "  sl  local_address rem_address   st\n") + row + "\n"
        self.file(f"/proc/{PID}/net/{table}", self.tables[table], time)

    def unix_row(self, inode, time, flags="00000000", state="03", path=""):
        self.row("unix", f"0000000000000000: 00000002 00000000 {flags} 0001 {state} {inode:5} {path}".rstrip(), time)

    def socket(self, number, time):
        self.file(f"stat/proc/{PID}/fd/{number}", f"{stat.S_IFSOCK} {number} 0", time)
        self.file(f"link/proc/{PID}/fd/{number}", f"socket:[{number}]", time)

    def add(self, kind, time=0):
        """A socket's inode is the number of its descriptor."""
        number = self.last = self.last + 3
        if kind in FILES:
            self.descriptor(number, *FILES[kind])
        elif kind == "own_pipe":
            for end, mode in (number, 0o500), (number + 1, 0o300):
                self.descriptor(end, stat.S_IFIFO, f"pipe:[{number}]", number, link_mode=mode)
        else:
            self.socket(number, time)
        if kind in INTERNET:
            table, port, state = INTERNET[kind]
            self.row(table, f"   0: 0100007F:{port:04X} 0100007F:1538 {state} 00000000:00000000 00:00000000 00000000  1000        0 {number} 1", time)
        if kind in UNIX or kind == "own_pair":
            flags, state, path, peer = UNIX.get(kind, UNIX["pair"])
            self.unix_row(number, time, flags, state, path)
            if peer is not None:
                self.unix_row(number + 1, time, path=peer)
                self.file(f"peer/{number}", str(number + 1))
        if kind == "own_pair":
            self.socket(number + 1, time)
        return number

    def open(self, *kinds, time=0):
        self.polled += [self.add(kind, time) for kind in kinds]
        return self

    def unpolled(self, *kinds):
        for kind in kinds:
            self.add(kind)
        return self

    def memory(self, content, time=0):
        return self.file(f"memory/{PID}/{ADDRESS:x}", content, time)

    def program(self, *paths, elf_class=2, abi=0):
        self.file(f"/proc/{PID}/exe", b"\x7fELF" + bytes([elf_class, 1, 1, abi]) + bytes(56))
        return self.file(f"/proc/{PID}/maps", "".join(f"7f00-7f10 r-xp 00000000 fe:00 2479        {path}\n" for path in ["/bin/app", *paths, "[stack]"]))

    def shows(self, syscall, wchan="0", time=0):
        return self.file(f"/proc/{PID}/task/{PID}/syscall", syscall, time).file(f"/proc/{PID}/task/{PID}/wchan", wchan, time)

    def calls(self, name, *arguments, wchan="0", time=0):
        self.state = call(NUMBERS.get(name, name), *arguments)
        return self.shows(self.state.syscall + "\n", wchan, time)

    def info(self, number, text, time=0):
        return self.file(f"/proc/{PID}/task/{PID}/fdinfo/{number}", "pos:\t0\nflags:\t02\nmnt_id:\t15\n" + text, time)

    def polls(self, name="epoll_wait", is_timed=False, time=0):
        timeout = 0x9000 * is_timed if name in ("ppoll", "select", "pselect6", "epoll_pwait2") else 50 if is_timed else FOREVER
        if "epoll" in name:
            self.info(EPOLL, "".join(f"tfd: {number:8} events:       19 data: {number:16x}  pos:0 ino:1 sdev:8\n" for number in self.polled), time)
            return self.calls(name, EPOLL, 0x8000, 64, timeout, time=time)
        if "select" in name:
            self.memory(sum(1 << number for number in self.polled).to_bytes(128, "little"), time)
            return self.calls(name, max(self.polled, default=-1) + 1, ADDRESS, 0, 0, timeout, time=time)
        self.memory(b"".join(struct.pack("ihh", number, 1, 0) for number in self.polled), time)
        return self.calls(name, ADDRESS, len(self.polled), timeout, time=time)

    def futex(self, operation, value, timeout=None):
        if timeout is not None:
            self.memory(struct.pack("qq", int(timeout), round(timeout % 1 * 1e9)))
        return self.calls("futex", 0x5000, operation, value, 0 if timeout is None else ADDRESS)


def glibc():
    return Process().program(LIBC)


class Waits(Replayed):
    def found(self, process, polls="0", stack=()):
        self.write("polls", process.text())
        return subprocess.run([BUILD / "tests/print_wait", polls, *(word for frame in stack for word in frame)], cwd=self.dir, check=True,
                              env=dict(self.env, SPIRE_POLLS="polls"), stdout=subprocess.PIPE, text=True, timeout=20).stdout.splitlines()

    def check(self, label, expected, process, polls="0", stack=()):
        with self.subTest(label):
            self.assertEqual(self.found(process, polls, stack), [expected])


class Calls(Waits):
    def test_those_that_tell_by_themselves(self):
        for expected, names in {
                "disk": "pread64 preadv readahead io_getevents io_pgetevents",
                "disk sync": "fsync fdatasync sync syncfs msync sync_file_range pwrite64 pwritev",
                "network": "connect recvfrom recvmsg recvmmsg sendto sendmsg sendmmsg",
                "idle": "accept accept4",
                "sleep": "nanosleep clock_nanosleep restart_syscall",
                "lock": "flock fcntl mmap munmap mremap mprotect madvise brk mlock munlock",
                "lock unsure": "semop semtimedop",
                "pipe": "msgrcv msgsnd mq_timedreceive mq_timedsend",
                "other passive": "wait4 waitid rt_sigsuspend rt_sigtimedwait pause clone clone3 vfork futex_waitv",
                "other unsure": "ioctl openat"}.items():
            for name in names.split():
                self.check(name, expected, Process().calls(name))

    def test_reads_and_writes_go_by_the_descriptor(self):
        for kind, read, write in [("file", "disk", "disk sync"), ("disk", "disk", "disk sync"), ("pipe", "pipe", "pipe"),
                                  ("socket", "network", "network"), ("pty", "idle", "pipe"), ("tty", "idle", "pipe"),
                                  ("console", "idle", "pipe"), ("device", "other", "other"), ("timerfd", "sleep", None),
                                  ("eventfd", "other passive", None), ("signalfd", "other passive", None), ("inotify", "other", None)]:
            for name in "read readv preadv2".split() + "write writev pwritev2".split() * bool(write):
                process = Process(kind)
                self.check((kind, name), read if "read" in name else write, process.calls(name, *process.polled))

    def test_a_copy_waits_for_either_end(self):
        for name, kind, polls, wchan, expected in [
                ("sendfile", "socket", "0", "0", "network"), ("sendfile", "socket", "0D", "folio_wait_bit_common", "disk"),
                ("splice", "pipe", "0", "0", "pipe"), ("splice", "file", "0", "pipe_wait_writable", "pipe"), ("tee", "pipe", "0", "0", "pipe"),
                ("vmsplice", "pipe", "0", "0", "pipe"), ("copy_file_range", "file", "0D", "balance_dirty_pages", "disk sync"),
                ("copy_file_range", "file", "0D", "0", "disk unsure")]:
            process = Process(kind)
            self.check((name, wchan), expected, process.calls(name, *process.polled, wchan=wchan), polls)

    def test_state_d_is_not_the_disk(self):
        for name, wchan, expected in [("mprotect", "0", "lock"), ("munmap", "unheard_of", "lock"), ("mmap", "folio_wait_bit_common", "disk"),
                                      ("openat", "__wait_on_buffer", "disk"), ("openat", "rwsem_down_write_slowpath", "lock"),
                                      ("ioctl", "unheard_of", "other unsure"), ("ioctl", "0", "other unsure")]:
            self.check((name, wchan), expected, Process().calls(name, wchan=wchan), "0D")
        for wchan, expected in [("folio_wait_bit_common", "disk"), ("balance_dirty_pages", "disk sync"), ("lock_mm_and_find_vma", "lock"),
                                ("handle_userfault", "other unsure")]:
            self.check(wchan, expected, Process().shows("-1 0x7ffc0000 0x401000\n", wchan), "0D")

    def test_a_file_system_in_state_d_is_likely_to_wait_for_its_disk(self):
        for name in "openat getdents64 unlinkat mkdirat fallocate newfstatat statx ftruncate renameat renameat2 rename unlink mkdir".split():
            self.check(name, "disk unsure", Process().calls(name), "0D")

    def test_a_restarted_call_need_not_be_a_sleep(self):
        self.check("futex", "other passive", Process().calls("restart_syscall", wchan="futex_do_wait"))

    def test_a_thread_that_runs_again(self):
        self.check("running", "none", Process().shows("running\n"))

    def test_io_uring_goes_by_the_requests_that_are_polled(self):
        for operations, expected in ([], "disk unsure"), ([13], "idle unsure"), ([27], "network unsure"), ([27, 13], "network unsure"):
            listed = "PollList:\n" + "".join(f"  op={each}, task_works=0\n" for each in operations) + "CqOverflowList:\n"
            self.check(operations, expected, Process().info(4, listed).calls("io_uring_enter", 4))

    def test_a_worker_of_io_uring_is_not_in_the_call_that_it_shows(self):
        for wchan, expected in ("io_wq_worker", "other passive"), ("jbd2_log_wait_commit", "disk sync"):
            self.check(wchan, expected, Process().shows("426 0x4 0x1 0x1 0x1 0x0 0x0 0x0 0x0\n", wchan))

    def test_a_32_bit_program_has_other_numbers(self):
        for elf_class, wchan, expected in (1, "hrtimer_nanosleep", "sleep unsure"), (1, "0", "other unsure"), (2, "0", "disk sync"):
            self.check((elf_class, wchan), expected, Process().program(elf_class=elf_class).calls(162, wchan=wchan))

    def test_wchan_stands_in_for_a_call_that_may_not_be_read(self):
        for wchan, expected in {"hrtimer_nanosleep": "sleep", "anon_pipe_read": "pipe", "inet_csk_accept": "idle", "wait_woken": "network",
                                "do_epoll_wait": "network", "poll_schedule_timeout.constprop.0": "network", "sk_wait_data": "network",
                                "unix_stream_read_generic": "network", "do_wait": "other passive", "futex_do_wait": "other passive",
                                "locks_lock_inode_wait": "lock", "jbd2_log_wait_commit": "disk sync", "folio_wait_bit_common": "disk",
                                "do_wait_intr_irq": "sleep", "__ext4_get_inode_loc": "disk", "0": "other"}.items():
            self.check(wchan, expected + " unsure refused", Process().calls("read", wchan=wchan).hide("syscall", "denied"), "0D")


class Polls(Waits):
    FORMS = "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2".split()

    def test_each_call_has_its_descriptors_and_its_timeout_read(self):
        for name in self.FORMS:
            self.check(name, "pipe", Process("eventfd", "pipe").polls(name))
            self.check(name, "idle", Process("eventfd", "listener").polls(name))
            self.check(name, "other passive", Process("eventfd").polls(name))
            self.check(name, "sleep passive", Process("eventfd").polls(name, is_timed=True))
            self.check(name, "sleep passive" if "epoll" in name else "sleep", Process().polls(name, is_timed=True))

    def test_a_set_goes_by_what_is_in_it(self):
        for expected, sets in {
                "other passive": ["own_pipe", "own_pair", "signalfd pidfd"],
                "sleep passive": ["timerfd own_pipe"],
                "other": ["inotify timerfd"],
                "pipe": ["pipe pty own_pair"],
                "network": ["connected", "pipe connected6", "unix_connected", "pair", "datagrams", "accepted connected"],
                "network unsure": ["listener connected", "listener accepted connected6", "unix_listener unix_connected", "listener unix_bound",
                                   "listener query", "listener query6", "netlink eventfd"],
                "idle": ["pty inotify", "listener", "listener6 accepted6", "listener accepted accepted own_pair own_pipe timerfd inotify",
                         "unix_listener unix_accepted"],
                "idle unsure": ["listener pair", "listener datagrams", "listener netlink"],
                "pipe unsure": ["listener pipe"]}.items():
            for kinds in sets:
                self.check(kinds, expected, Process(*kinds.split()).polls())

    def test_sockets_that_are_not_polled_do_not_count(self):
        for name in self.FORMS:
            self.check(name, "network", Process("connected").unpolled("listener").polls(name))
            self.check(name, "idle", Process("listener").unpolled("connected").polls(name))
        self.check("pair", "network", Process("pair").unpolled("unix_listener").polls("poll"))

    def test_a_worker_with_only_accepted_connections_may_be_between_requests(self):
        self.check("accepted", "idle unsure", Process("accepted").unpolled("listener").polls())

    def test_a_large_set_is_guessed_from_the_process(self):
        for name in "poll", "select", "epoll_wait":
            self.check(name, "idle", Process("listener", *["accepted"] * 15).polls(name))
            self.check(name, "idle unsure", Process("listener", *["accepted"] * 16).polls(name))
            self.check(name, "idle unsure", Process("listener", *["accepted"] * 200).polls(name))
            self.check(name, "network unsure", Process("listener", *["accepted"] * 16, "connected").polls(name))
            self.check(name, "pipe unsure", Process(*["pipe"] * 17).polls(name))

    def test_a_socket_behind_many_files(self):
        self.check("late", "idle", Process().unpolled(*["file"] * 200).open("listener").polls())

    def test_a_server_that_listens_just_after_the_first_look(self):
        process = Process("own_pair").polls().open("listener", time=0.005).polls(time=0.005)
        self.assertEqual(self.found(process, "0,0.01"), ["other passive", "idle"])

    def churning(self, kept, kind, name, is_timed):
        """It has a new socket at each of 20 polls within 0.2 s, and is polled once more a second later."""
        process = Process(*kept)
        for step in range(20):
            del process.polled[len(kept):]
            process.open(kind, time=step / 100).polls(name, is_timed, time=step / 100)
        return self.found(process, ",".join(str(step / 100) for step in [*range(20), 120]))

    def test_new_sockets_are_not_looked_up_at_every_poll(self):
        for kept, kind, state in (["listener"], "accepted", "idle"), (["eventfd"], "connected", "network"):
            found = self.churning(kept, kind, "poll", False)
            self.assertEqual((found[0], found[10:20], found[20]), (state, [state + " unsure"] * 10, state))
        self.assertEqual(set(self.churning(["listener"], "connected", "poll", False)), {"network unsure"})
        self.assertEqual(set(self.churning([], "connected", "poll", True)), {"network"})

    def test_the_report(self):
        def report(process):
            return self.replay(process.thread([(0.002, RUN), (0.098, process.state)] * 10))

        self.assertIn("idle", report(Process("listener", "accepted").polls())["summary"])
        self.assertEqual(report(Process("connected").unpolled("listener").polls())["verdict"]["node"], "Blocked.Network")


class Futexes(Waits):
    def test_glibc(self):
        for label, arguments, expected in [
                ("mutex", (PLAIN_WAIT, 2), "lock"), ("robust mutex", (WAIT, 2**31 + 4321), "lock"), ("inheriting mutex", (LOCK_PI | PRIVATE, 0), "lock"),
                ("inheriting mutex with a clock", (LOCK_PI2 | PRIVATE, 0), "lock"), ("condition", (GLIBC_WAIT, 0), "other passive"),
                ("timed condition", (GLIBC_WAIT, 0, DATE_SECONDS + 5), "sleep passive"), ("join", (BITSET | REALTIME, 4321), "other passive"),
                ("condition or lock", (GLIBC_WAIT, 2), "lock unsure"), ("read-write lock", (GLIBC_WAIT, 3), "lock unsure"),
                ("requeued condition", (REQUEUE_PI | PRIVATE, 2), "other passive"), ("parked on -1", (PLAIN_WAIT, 2**32 - 1), "other passive"),
                ("semaphore with waiters", (PLAIN_WAIT, 2**31), "other passive")]:
            self.check(label, expected, glibc().futex(*arguments))

    def test_the_newer_calls(self):
        self.check("condition", "other passive", glibc().calls("futex_wait", 0x5000, 0, FOREVER, 130))
        self.check("timed", "sleep passive", glibc().calls("futex_wait", 0x5000, 0, FOREVER, 130, ADDRESS, 1))
        self.check("mutex", "lock unsure", glibc().calls("futex_wait", 0x5000, 2, FOREVER, 130))
        self.check("several", "sleep passive", glibc().calls("futex_waitv", 0x5000, 2, 0, ADDRESS))

    def test_musl(self):
        for path in "/lib/ld-musl-x86_64.so.1", "/usr/lib/x86_64-linux-musl/libc.so", "/lib/ld-musl-x86_64.so.1 (deleted)":
            for value, expected in (2, "other passive"), (2**31 + 16, "lock"), (2**32 - 1, "other passive unsure"):
                self.check((path, value), expected, Process().program(path).futex(PLAIN_WAIT, value))
        self.check("Rust on musl", "lock unsure", Process().program("/lib/ld-musl-x86_64.so.1").futex(RUST_WAIT, 2))
        self.check("only a directory", "lock", Process().program("/home/musl/libc.so.6").futex(PLAIN_WAIT, 2))

    def test_a_static_program_is_told_by_its_header_or_its_stack(self):
        self.check("glibc", "lock", Process().program(abi=3).futex(PLAIN_WAIT, 2))
        for function, expected in ("", "other passive unsure"), ("__pthread_cond_timedwait", "other passive"), ("__lll_lock_wait", "lock"):
            self.check(function, expected, Process().program().futex(PLAIN_WAIT, 2), stack=[("/bin/app", function)])

    def test_the_stack_settles_a_doubt(self):
        futex = "std::sys::sync::{}::futex::{}".format
        for arguments, functions, expected in [
                ((RUST_WAIT, 2), [futex("mutex", "Mutex::lock_contended")], "lock"),
                ((RUST_WAIT, 2), [futex("condvar", "Condvar::wait")], "other passive"),
                ((RUST_WAIT, 2), [futex("mutex", "Mutex::lock_contended"), futex("condvar", "Condvar::wait")], "lock"),
                ((RUST_WAIT, 2), [""], "lock unsure"),
                ((RUST_WAIT, 77), [futex("rwlock", "RwLock::write_contended")], "lock"),
                ((RUST_WAIT, 2**31 - 1), [futex("rwlock", "RwLock::read_contended")], "lock"),
                ((RUST_WAIT, 2**32 - 1), ["std::thread::park"], "other passive"),
                ((RUST_WAIT, 77), [""], "other passive unsure"),
                ((GLIBC_WAIT, 2), ["pthread_cond_wait"], "other passive"),
                ((GLIBC_WAIT, 2, DATE_SECONDS + 5), ["pthread_cond_timedwait"], "sleep passive"),
                ((GLIBC_WAIT, 2, DATE_SECONDS + 5), ["pthread_mutex_timedlock"], "lock"),
                ((GLIBC_WAIT, 3), ["pthread_rwlock_wrlock"], "lock")]:
            self.check((arguments, functions), expected, glibc().futex(*arguments), stack=[(LIBC, "syscall"), *(("/bin/app", name) for name in functions)])

    def test_a_monitor_of_java_is_a_condition(self):
        for module, function, expected in [(JVM, "ObjectMonitor::enter", "lock"), (JVM, "ObjectMonitor::wait", "other passive"),
                                           ("/bin/app", "ObjectMonitor::enter", "other passive")]:
            self.check((module, function), expected, glibc().futex(GLIBC_WAIT, 0), stack=[(LIBC, "pthread_cond_wait"), (module, function)])

    def test_the_interpreter_lock_of_python(self):
        for path in "/usr/bin/python3.11", "/opt/bin/python", "/usr/lib64/libpython3.6m.so.1.0", "/usr/bin/python3.12 (deleted)":
            self.check(path, "lock timed", Process().program(path, LIBC).futex(PLAIN_WAIT, 0, 0.005), "0!")
        for path in "/usr/lib/libboost_python311.so", "/opt/python/bin/app", "/opt/python-notes.db", "/usr/bin/python3.13t":
            self.check(path, "sleep passive", Process().program(path, LIBC).futex(PLAIN_WAIT, 0, 0.005), "0!")
        for operation, now in (PLAIN_WAIT, 0), (BITSET | PRIVATE, MONOTONIC_SECONDS), (GLIBC_WAIT, DATE_SECONDS):
            for seconds, polls, expected in (0.009, "0!", "lock timed"), (0.011, "0!", "sleep passive"), (0.005, "0", "sleep passive"):
                self.check((operation, seconds, polls), expected, Process().program("/usr/bin/python3.11", LIBC).futex(operation, 0, now + seconds), polls)


class Stacks(Waits):
    def check_stack(self, expected, kernel, *frames):
        self.check((kernel, frames), expected, Process(), "stack", [*((KERNEL, name) for name in ["schedule", *kernel.split()]), *frames])

    def test_the_frames_of_the_kernel(self):
        for expected, stacks in {
                "disk": ["io_schedule folio_wait_bit_common filemap_read vfs_read", "io_schedule filemap_fault do_user_addr_fault",
                         "io_schedule __mm_populate vm_mmap_pgoff", "read_events __x64_sys_io_pgetevents"],
                "disk sync": ["io_schedule folio_wait_writeback ext4_sync_file __x64_sys_fsync", "balance_dirty_pages generic_perform_write",
                              "io_schedule __iomap_dio_rw ext4_file_write_iter vfs_write", "rwsem_down_read_slowpath __do_sys_sync"],
                "disk unsure": ["io_cqring_wait __do_sys_io_uring_enter"],
                "lock": ["rwsem_down_write_slowpath do_mprotect_pkey", "rwsem_down_write_slowpath ext4_buffered_write_iter vfs_write",
                         "rt_mutex_schedule futex_lock_pi do_futex", "locks_lock_inode_wait __do_sys_flock"],
                "lock unsure": ["__do_semtimedop __x64_sys_semop"],
                "pipe": ["anon_pipe_write vfs_write", "do_msgrcv", "wq_sleep do_mq_timedreceive", "wait_woken n_tty_write"],
                "sleep": ["timerfd_read_iter vfs_read", "do_nanosleep hrtimer_nanosleep"],
                "idle": ["inet_csk_accept", "wait_woken n_tty_read"],
                "network": ["wait_woken sk_wait_data tcp_recvmsg", "__sys_sendmmsg"],
                "network unsure": ["do_epoll_wait", "poll_schedule_timeout.constprop.0 do_sys_poll"],
                "other passive": ["futex_wait_multiple __do_sys_futex_waitv", "__futex_wait __x64_sys_futex_wait", "eventfd_read", "io_wq_worker"],
                "other": ["wait_woken inotify_read"],
                "none": ["unheard_of", "unheard_of vfs_write"]}.items():
            for kernel in stacks:
                self.check_stack(expected, kernel)

    def test_the_frames_of_a_runtime(self):
        for expected, *frames in [("lock", (LIBC, "__GI___lll_lock_wait"), (LIBC, "pthread_cond_wait")), ("other passive", (LIBC, "pthread_cond_wait")),
                                  ("lock", ("/bin/app", "std::sys::sync::rwlock::futex::RwLock::write_contended")),
                                  ("other passive", ("/bin/app", "std::sync::mpmc::list::Channel<T>::recv")),
                                  ("lock", (LIBC, "pthread_cond_wait"), (JVM, "os::PlatformEvent::park"), (JVM, "ObjectMonitor::enter")),
                                  ("other passive", (LIBC, "pthread_cond_wait"), (JVM, "os::PlatformEvent::park"), (JVM, "ObjectMonitor::wait")),
                                  ("other passive", ("/bin/app", "my_mutex_lock"))]:
            self.check_stack(expected, "futex_wait", *frames)
