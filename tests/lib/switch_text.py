"""The text that perf script prints of switch records and scheduler tracepoints."""
import polls

KERNEL, LIBC = "[kernel.kallsyms]", "/lib/libc.so.6"
SLEEP = [("do_nanosleep", KERNEL), ("clock_nanosleep@GLIBC_2.2.5", LIBC)]
MUTEX = [("futex_wait", KERNEL), ("__GI___lll_lock_wait", LIBC)]
JOIN = [("futex_wait", KERNEL), ("__pthread_clockjoin_ex", LIBC)]
CONDITION = [("futex_wait", KERNEL), ("pthread_cond_wait", LIBC)]


def head(ms, tid, cpu):
    return f"app {tid:5} [{cpu:03}] {100 + ms / 1000:12.6f}: "


def frames(chain):
    return "".join(f"\t{0x1000 + i:16x} {name}+0x1 ({module})\n" for i, (name, module) in enumerate(chain)) + "\n"


def arrives(ms, tid, cpu=0):
    return head(ms, tid, cpu) + "PERF_RECORD_SWITCH IN\n"


def leaves(ms, tid, cpu=0, how=""):
    return head(ms, tid, cpu) + f"PERF_RECORD_SWITCH OUT {how}\n"


def ends(ms, tid, cpu=0):
    return head(ms, tid, cpu) + f"PERF_RECORD_EXIT({tid}:{tid}):(1:1)\n"


def switch_sample(ms, tid, chain, cpu=0, state="S", caller="work"):
    return (head(ms, tid, cpu) + f"sched:sched_switch: prev_comm=app prev_pid={tid} prev_prio=120 prev_state={state} ==> "
            "next_comm=other next_pid=9 next_prio=120\n" + frames([("__schedule", KERNEL), *chain, (caller, "/app"), ("main", "/app")]))


def blocks(ms, tid, chain, cpu=0, **options):
    return switch_sample(ms, tid, chain, cpu, **options) + leaves(ms, tid, cpu)


def clock(ms, tid, function, period_ms=10):
    return head(ms, tid, 0) + f"{period_ms * 10**6:10} cpu-clock: \n" + frames([(function, "/app")])


def off_cpu(tid, ms, chain):
    return f"app {tid:5} [000] 18446744069.414584: {ms * 10**6:10} offcpu-time: \n" + frames(chain)


def of_machine(machine):
    """The same threads that polls.Machine writes out as /proc. A thread keeps its CPU, of as many as the machine has."""
    chains = {polls.SLEEP: SLEEP, polls.LOCK: MUTEX, polls.CONDITION: CONDITION, polls.SYNC: [("__x64_sys_fsync", KERNEL)],
              polls.RECEIVE: [("sk_wait_data", KERNEL)], polls.call("read", 5): [("anon_pipe_read", KERNEL)]}
    lines = []
    for number, thread in enumerate(machine.threads):
        tid, cpu = thread.tid, number % machine.cpus
        if not polls.is_on_cpu(thread.states[0]):
            lines.append((0, 0, arrives(0, tid, cpu) + leaving(0, tid, cpu, thread.states[0], chains)))
        for before, state, time in zip([None, *thread.states], thread.states, thread.times):
            if polls.is_on_cpu(state) and not polls.is_on_cpu(before):
                lines.append((round(time, 7), 2, arrives(1000 * time, tid, cpu)))
            elif polls.is_on_cpu(before) and not polls.is_on_cpu(state):
                lines.append((round(time, 7), 1, leaving(1000 * time, tid, cpu, state, chains)))
        lines.append((round(thread.end, 7), 3, ends(1000 * thread.end, tid, cpu)))
    return "".join(line for *_, line in sorted(lines, key=lambda line: line[:2]))


def leaving(ms, tid, cpu, state, chains):
    return blocks(ms, tid, chains.get(state, []), cpu, state=state.letter)
