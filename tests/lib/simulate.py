"""A simulated machine, whose bottlenecks are known because they are planted.

An instruction takes a base number of cycles, plus a cost for each event (or, where the machine
overlaps them, only for the dearest). Counts are then multiplexed, with the noise that brings.

Run as a program, it writes the simulated recordings that the demo and the manual use.
"""
import random
import sys
from pathlib import Path

# Cycles for each event.
COSTS = {"branch-misses": 16, "LLC-load-misses": 110, "dTLB-load-misses": 30, "L1-icache-load-misses": 12}
SLOTS = {"branch-misses": "bad-spec", "LLC-load-misses": "be-bound", "dTLB-load-misses": "be-bound", "L1-icache-load-misses": "fe-bound"}
CYCLES = 300_000_000


class Machine:
    def __init__(self, seed, overlap=False, topdown=False):
        self.chance = random.Random(seed)
        self.base = self.chance.uniform(0.3, 0.5)
        self.costs = {event: cost * self.chance.uniform(0.7, 1.4) for event, cost in COSTS.items()}
        self.overlap, self.topdown = overlap, topdown

    def interval(self, stalls, hidden):
        """The true counts, given the cycles an instruction that each event costs."""
        stalls = {event: cycles * self.chance.lognormvariate(0, 0.2) for event, cycles in stalls.items()}
        slowness = max(self.base, *stalls.values()) if self.overlap else self.base + sum(stalls.values())
        instructions = CYCLES / (slowness + hidden * self.chance.lognormvariate(0, 0.2))
        counts = {"cycles": CYCLES, "instructions": instructions}
        counts.update({event: instructions * cycles / self.costs[event] for event, cycles in stalls.items()})
        if self.topdown:
            slots = {"retiring": instructions, "bad-spec": 0, "fe-bound": 0, "be-bound": 0}
            for event, cycles in stalls.items():
                slots[SLOTS[event]] += 4 * instructions * cycles
            memory = slots["be-bound"]
            slots["be-bound"] += 4 * CYCLES - sum(slots.values())
            counts.update({f"topdown-{name}": count for name, count in slots.items()}, **{"topdown-mem-bound": memory})
        return counts

    def run(self, planted=None, strength=None, hidden=0, intervals=40):
        """Intervals of a workload that this event limits, or none. Hidden stalls have no event."""
        stalls = {event: self.base * self.chance.uniform(0.002, 0.05) for event in self.costs}
        if planted:
            stalls[planted] = self.base * (strength or self.chance.uniform(1.2 if self.overlap else 0.5, 5))
        return [self.interval(stalls, hidden * self.base) for _ in range(intervals)]

    def recording(self, intervals, running=0.4):
        """As perf stat -I 100 -x, would print them."""
        lines = []
        for number, counts in enumerate(intervals, 1):
            for event, count in counts.items():
                share = min(running * self.chance.uniform(0.9, 1.1), 1) if event in self.costs else 1
                noise = self.chance.gauss(1, 0.01 + 0.05 * (1 / share - 1) ** 0.5)
                lines.append(f"{number / 10:16.9f},{max(count * noise, 0):.0f},,{event},{share * 1e8:.0f},{100 * share:.2f},,\n")
        return "".join(lines)

    def training_set(self, each=3):
        planted = [event for event in self.costs for _ in range(each)] + [None]
        return [self.recording(self.run(event)) for event in planted]


def main(folder):
    machine = Machine(seed=1, topdown=True)
    title = "# Simulated counters, from tests/lib/simulate.py\n"
    runs = {f"training-{i}": text for i, text in enumerate(machine.training_set())}
    for name, strength in [("before", 3.5), ("after", 1.2)]:
        runs[name] = machine.recording(machine.run("branch-misses", 1, intervals=8) + machine.run("LLC-load-misses", strength, intervals=24))
    for name, text in runs.items():
        (folder / f"simulated-{name}.csv").write_text(title + text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
