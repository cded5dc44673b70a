"""Makes the recordings of tests/data/perf-6.12: what a real perf prints for simulated counters.

Usage: python3 tests/machines/record_simulated.py PERF FOLDER

PERF is built from Linux 6.12 with JEVENTS_ARCH=all. It is shown a made-up sysfs, and
tests/programs/fake_pmu.c answers for the counters. For the Arm recordings on another architecture,
perf_pmu__cpu_slots_per_cycle() in tools/perf/util/pmu.c must return 8.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GHZ = 3
GENERIC = {0: 1, 1: 1.5, 4: 0.3, 5: 0.003}  # for each cycle: cycles, instructions, branches, misses
BIG_CORE = {"slots": (0x400, 1), "topdown-retiring": (0x8000, 0.25),
            "topdown-bad-spec": (0x8100, 0.06), "topdown-fe-bound": (0x8200, 0.09),
            "topdown-be-bound": (0x8300, 0.60)}
LEVEL_2 = {"topdown-heavy-ops": (0x8400, 0.01), "topdown-br-mispredict": (0x8500, 0.055),
           "topdown-fetch-lat": (0x8600, 0.05), "topdown-mem-bound": (0x8700, 0.48)}
# TOPDOWN_FE_BOUND.ALL, TOPDOWN_BE_BOUND.ALL and TOPDOWN_RETIRING.ALL, of five slots a cycle.
SMALL_CORE = {0x71: 5 * 0.25, 0x74: 5 * 0.20, 0xc2: 5 * 0.40, 0x3c: 1}
# Neoverse V1, of eight slots a cycle: 60% back end, 9% front end, 25% retiring.
ARM = {"cpu_cycles": (0x11, 1), "stall_slot_backend": (0x3d, 4.8), "stall_slot": (0x3f, 5.52),
       "stall_slot_frontend": (0x3e, 0.72), "op_spec": (0x3b, 2.48), "op_retired": (0x3a, 2),
       "br_mis_pred": (0x10, 0)}
LAYOUTS = {"txt": [], "csv": ["-x,"], "jsonl": ["-j"]}
MODES = {"run": [], "interval": ["-I", "100"], "repeat": ["-r", "3"]}
BUSY = "timeout 0.25 sh -c 'while :; do :; done'; true"


class Machine:
    def __init__(self, folder, cpuid):
        self.sysfs, self.cpuid, self.rates = folder, cpuid, []
        self.put("devices/system/cpu", {"online": "0-1", "possible": "0-1", "present": "0-1"})
        for cpu in range(2):
            self.put(f"devices/system/cpu/cpu{cpu}/topology", {
                "core_id": cpu, "die_id": 0, "physical_package_id": 0, "core_cpus_list": cpu,
                "package_cpus_list": "0-1"})
        self.put("bus/event_source/devices/software", {"type": 1})

    def put(self, folder, files):
        for name, text in files.items():
            path = self.sysfs / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")

    def add_pmu(self, name, number, listed, raw, width=1, running=1, cpus=None):
        files = {"type": number, "format/event": "config:0-7", "format/umask": "config:8-15",
                 "format/edge": "config:18", "format/cmask": "config:24-31"}
        files.update({f"events/{event}": f"event={code & 255:#x},umask={code >> 8:#x}"
                      for event, (code, _) in listed.items()})
        self.put(f"bus/event_source/devices/{name}", {**files, **({"cpus": cpus} if cpus else {})})
        rates = {**GENERIC, **raw, **{code: width * share for code, share in listed.values()}}
        self.rates += [f"{number}:{code}:{GHZ * rate}:{running}" for code, rate in rates.items()]
        self.rates += [f"0:{code}:{GHZ * rate}:{running}" for code, rate in GENERIC.items()]
        return self


def machines(scratch):
    return {
        "icl": Machine(scratch / "icl", "GenuineIntel-6-7E-5").add_pmu(
            "cpu", 4, BIG_CORE, {0x100d: 0, 0x104010d: 0}, width=5),
        "spr": Machine(scratch / "spr", "GenuineIntel-6-8F-8").add_pmu(
            "cpu", 4, {**BIG_CORE, **LEVEL_2}, {0x10ad: 0}, width=6),
        "adl": Machine(scratch / "adl", "GenuineIntel-6-97-2").add_pmu(
            "cpu_core", 4, {**BIG_CORE, **LEVEL_2}, {0x10ad: 0}, 6, 0.75, "0").add_pmu(
            "cpu_atom", 10, {}, SMALL_CORE, running=0.25, cpus="1"),
        "v1": Machine(scratch / "v1", "0x00000000410fd400").add_pmu(
            "armv8_pmuv3_0", 8, ARM, {}, cpus="0-1"),
    }


def environment(machine, scratch):
    library = scratch / "fake_pmu.so"
    if not library.exists():
        subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", library,
                        Path(__file__).resolve().parent.parent / "programs/fake_pmu.c"], check=True)
    return dict(os.environ, LC_ALL="C", LD_PRELOAD=str(library), SYSFS_PATH=str(machine.sysfs),
                PERF_CPUID=machine.cpuid, FAKE_PMU=" ".join(machine.rates))


def main(perf, folder):
    with tempfile.TemporaryDirectory() as scratch:
        for name, machine in machines(Path(scratch)).items():
            modes = dict(MODES)
            if name == "spr":
                modes.update(cpus=["-I", "100", "-a", "-A"], cores=["-a", "--per-core"])
            for mode, options in modes.items():
                for suffix, layout in LAYOUTS.items():
                    done = subprocess.run(
                        [perf, "stat", *options, *layout, "sh", "-c", BUSY], check=True,
                        env=environment(machine, Path(scratch)), capture_output=True)
                    (folder / f"simulated-{name}-{mode}.{suffix}").write_bytes(done.stderr)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
