"""Usage: bench_inputs.py NAME...   Writes simulated inputs of scripts/bench, unless they are there."""
import random
import sys
from functools import partial
from pathlib import Path

from simulate import COSTS, Machine

# What perf stat needs for level 3 of Skylake's tree is about this many events, with names this long.
SKYLAKE = """cpu_clk_unhalted.thread inst_retired.any idq_uops_not_delivered.core uops_issued.any uops_retired.retire_slots int_misc.recovery_cycles
idq_uops_not_delivered.cycles_0_uops_deliv.core br_misp_retired.all_branches machine_clears.count cycle_activity.stalls_mem_any exe_activity.bound_on_stores
cycle_activity.stalls_total exe_activity.1_ports_util exe_activity.2_ports_util exe_activity.exe_bound_0_ports uops_retired.macro_fused idq.ms_uops
icache_16b.ifdata_stall icache_tag.stalls int_misc.clear_resteer_cycles baclears.any dsb2mite_switches.penalty_cycles decode.lcp idq.ms_switches
idq.all_mite_cycles_any_uops idq.all_mite_cycles_4_uops idq.dsb_cycles_any idq.dsb_cycles_ok cycle_activity.stalls_l1d_miss cycle_activity.stalls_l2_miss
cycle_activity.stalls_l3_miss mem_load_retired.l2_hit mem_load_retired.fb_hit mem_load_retired.l1_miss arith.divider_active partial_rat_stalls.scoreboard
uops_executed.x87 uops_executed.thread br_inst_retired.all_branches inst_retired.nop fp_arith_inst_retired.scalar fp_arith_inst_retired.vector
mem_inst_retired.any other_assists.any fp_assist.any uops_issued.vector_width_mismatch rob_misc_events.pause_inst rs_events.empty_cycles""".split()


def samples(file, rows, metrics=424):
    chance = random.Random(1)
    file.write(",".join(f"cycles,instructions,event_{i}" for i in range(metrics)) + "\n")
    scales = [10 ** chance.uniform(-4.5, -0.5) for _ in range(metrics)]
    for _ in range(rows):
        cycles, speed = chance.randrange(10**7, 10**8), chance.uniform(0.3, 3)
        works = [int(cycles * speed * (0.9 + 0.2 * chance.random())) for _ in scales]
        file.write(",".join(f"{cycles},{work},{int(work * scale * chance.random() / speed)}" for work, scale in zip(works, scales)) + "\n")


def front(file, points=320):
    file.write("cycles,instructions,event\n")
    file.writelines(f"{1000 + i * i / 100 + i},4000,{4000 / (i + 1)}\n" for i in range(points))


def simulated(file, intervals):
    machine = Machine(seed=1, topdown=True)
    chance = random.Random(2)
    runs = [run for _ in range(intervals // 100) for run in machine.run(chance.choice(list(COSTS)), intervals=100)]
    file.write(machine.recording(runs))


def skylake(file, intervals=2000):
    chance = random.Random(3)
    for i in range(1, intervals + 1):
        for n, event in enumerate(SKYLAKE):
            count = 3e8 if n < 2 else 4e8 if event.startswith("uops_") and n < 5 else 2e7
            file.write(f"{i / 10:16.9f},{count * chance.uniform(0.95, 1.05):.0f},,{event},25000000,25.00,,\n")


def wide(file, seed, intervals, metrics=424):
    """Each event has a run time of its own, as when perf multiplexes them one by one."""
    chance = random.Random(4)
    scales = [10 ** chance.uniform(-4.5, -0.5) for _ in range(metrics)]
    chance.seed(seed)
    events = [(f"{SKYLAKE[2 + n % 46].split('.')[0]}.kind_{n}", scale) for n, scale in enumerate(scales)]
    for i in range(1, intervals + 1):
        stamp, cycles, speed = f"{i + i * 1.1e-4:16.9f}", chance.randrange(29 * 10**8, 3 * 10**9), chance.uniform(0.3, 3)
        file.write(f"{stamp},{cycles},,cycles,1000110000,100.00,,\n{stamp},{int(cycles * speed)},,instructions,1000110000,100.00,{speed:.2f},insn per cycle\n")
        for event, scale in events:
            ran = chance.randrange(16 * 10**6, 22 * 10**6)
            file.write(f"{stamp},{int(cycles * scale * chance.random())},,{event},{ran},{ran / 1e7:.2f},,\n")


def short(file):
    machine = Machine(seed=1, topdown=True)
    file.write(machine.recording(machine.run("branch-misses", intervals=14)))


def run(file, seed):
    machine = Machine(seed=seed)
    file.write(machine.recording(machine.run(list(COSTS)[seed % len(COSTS)], intervals=50)))


INPUTS = {
    "samples.csv": lambda file: samples(file, 2984),
    "samples-x10.csv": lambda file: samples(file, 29840),
    "front.csv": front,
    "stat.csv": lambda file: simulated(file, 105_000),
    "stat-tenth.csv": lambda file: simulated(file, 10_500),
    "stat-x10.csv": lambda file: simulated(file, 1_050_000),
    "wide.csv": lambda file: wide(file, 1, 2600),
    "wide-x10.csv": lambda file: wide(file, 1, 26000),
    "wide-training.csv": lambda file: wide(file, 2, 2600),
    "level3.csv": skylake,
    "short.csv": short,
    **{f"run-{seed}.csv": partial(run, seed=seed) for seed in range(1, 401)},
}

for path in map(Path, sys.argv[1:]):
    if not path.exists():
        with open(path.with_suffix(".part"), "w") as part:
            INPUTS[path.name](part)
        path.with_suffix(".part").rename(path)
