"""Live counting under Linux's own Arm PMU driver, in QEMU, from what scripts/arm-machine has made.

QEMU counts instructions exactly, and a cycle for each. Event 8 is the instructions under any name.
"""
import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, TOP, codes, shares, totals

ARM = TOP / "build/arm"
MILLION = 1_000_000


def counted_as(*names):
    return ",".join(f"armv8_pmuv3/config=0x8,name={name}/" for name in names)


def copy_with_libraries(program, root):
    shutil.copy(program, root / ("lib" if ".so" in program.name else "bin"))
    needs = subprocess.run(["readelf", "-d", program], check=True, capture_output=True, text=True).stdout
    for name in re.findall(r"\(NEEDED\).*\[(.*)\]", needs):
        if not (root / "lib" / name).exists():
            copy_with_libraries(next(ARM.glob(f"root/**/aarch64-linux-gnu/{name}")), root)


def boot(cpu, cpus, commands):
    """{name: what that command printed}"""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "root"
        for folder in ["bin", "lib", "proc", "sys", "dev", "tmp", "etc"]:
            (root / folder).mkdir(parents=True)
        subprocess.run(["aarch64-linux-gnu-gcc", "-O1", "-g", "-static", "-pthread", "-o", root / "bin/loop", PROGRAMS / "counted_loop.c"], check=True)
        for program in [ARM / "spire-perf", ARM / "root/bin/busybox", *[ARM / "root/usr/bin/perf"] * any("perf record" in each for each in commands.values())]:
            copy_with_libraries(program, root)
        (root / "etc/passwd").write_text("user:x:1000:1000::/tmp:/bin/sh\n")
        (root / "init").write_text(
            "#!/bin/busybox sh\n/bin/busybox --install -s /bin\nmount -t proc none /proc\nmount -t sysfs none /sys\nmount -t devtmpfs none /dev\n"
            "chmod 755 /; chmod 777 /tmp; cd /tmp; export HOME=/tmp\n"
            + "".join(f"echo '<<{name}>>'\n{command}\n" for name, command in commands.items()) + "echo '<<end>>'\npoweroff -f\n")
        (root / "init").chmod(0o755)
        subprocess.run("find . | cpio --quiet -o -H newc -R 0:0 >../initramfs", shell=True, cwd=root, check=True)
        console = subprocess.run(
            ["qemu-system-aarch64", "-M", "virt", "-cpu", cpu, "-smp", str(cpus), "-m", "1024", "-icount", "shift=0,sleep=off", "-nic", "none",
             "-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot", "-kernel", next(ARM.glob("root/boot/vmlinuz*")),
             "-initrd", root.with_name("initramfs"), "-append", "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests"],
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=900).stdout
    pieces = re.split(r"<<([\w-]+)>>\n", console)
    assert "end" in pieces, console[-3000:]
    return dict(zip(pieces[1::2], pieces[2::2]))


def stat(options, command):
    return f"spire-perf stat -q --json {options} -- {command}"


class Booted(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.printed = boot(cls.CPU, cls.CPUS, cls.COMMANDS)

    def workload(self, name):
        self.assertTrue(self.printed[name].startswith("{"), self.printed[name])
        (only,) = json.loads(self.printed[name])["workloads"]
        return only

    def assertNear(self, found, wanted, share):
        self.assertAlmostEqual(found, wanted, delta=share * wanted)


class Neoverse(Booted):
    CPU, CPUS = "neoverse-n1", 1
    # Three groups of five events on seven counters take turns. Front-end stalls are then all of the cycles.
    GROUPS = ["{cycles,instructions," + counted_as(*names) + "}" for names in [["stall_frontend", "a", "b"], "cde", "fgh"]]
    COMMANDS = {
        "exact": stat("-e instructions:u,cycles:u", "loop 1 20"),
        "threads": stat("-e instructions:u", "loop 5 20"),
        "turns": stat(f"-e '{','.join(group + ':u' for group in GROUPS)}'", "loop 1 600"),
        "split": stat(f"--save split.csv -e '{{cycles,instructions,{counted_as(*'abcdefgh')}}}:u'", "loop 1 200"),
        "split-rows": "cat split.csv",
        "list": "spire-perf events",
        "default": stat("", "loop 1 300"),
        "sampled": f"perf record -q -B -N --no-bpf-event -c 1000000 -e '{','.join(group + ':S' for group in GROUPS)}' loop 1 600\nspire-perf -q --json perf.data",
        "recipe": 'perf record -q -B -N --no-bpf-event -e "$(spire-perf events --record)" loop 1 200\nspire-perf -q --json perf.data',
        "record": "spire-perf record -q --json -- loop 1 500",
        "refused": "su user -c 'spire-perf stat -e cycles true'",
        "user": "echo 2 >/proc/sys/kernel/perf_event_paranoid\nsu user -c '" + stat("-e cycles,instructions", "loop 1 20") + "'",
        "user-record": "su user -c 'spire-perf record -q --json -- loop 1 500'",
    }

    def test_instructions_are_exact(self):
        """Starting the program takes some thousands."""
        counts = totals([self.workload("exact")])
        self.assertNear(counts["instructions:u"], 20 * MILLION, 0.001)
        self.assertNear(counts["cycles:u"], 20 * MILLION, 0.001)

    def test_threads_are_inherited(self):
        self.assertNear(totals([self.workload("threads")])["instructions:u"], 100 * MILLION, 0.001)

    def test_groups_that_take_turns_are_scaled(self):
        workload = self.workload("turns")
        self.assertLess(max(event["running"] for event in workload["events"] if event["name"] == "a"), 0.5)
        for name, total in totals([workload]).items():
            self.assertNear(total, 600 * MILLION, 0.01)
        self.assertNear(shares(workload)["Frontend_Stalled_Cycles"], 100, 0.01)

    def test_each_piece_of_a_large_group_has_cycles_and_is_read_at_once(self):
        rows = [line.split(",") for line in self.printed["split-rows"].splitlines() if not line.startswith("#")]
        self.assertEqual([row[2] for row in rows], ["cycles:u", "instructions:u", *"abcde", "cycles:u", "instructions:u", *"fgh"])
        self.assertEqual([len({row[3] for row in piece}) for piece in [rows[:7], rows[7:]]], [1, 1])

    def test_the_default_events_fill_the_counters(self):
        self.assertEqual(self.printed["list"].split("}")[0].count(",") + 1, 7)
        self.assertNear(self.workload("default")["throughput"], 1, 0.01)
        # QEMU counts no stalls, and 0% is no bottleneck.
        self.assertEqual([row["node"] for row in self.workload("default")["topdown"] if row["bottleneck"]], [])

    def test_group_reads_that_take_turns(self):
        workload = self.workload("sampled")
        self.assertNear(shares(workload)["Frontend_Stalled_Cycles"], 100, 0.01)
        for name in ["cycles", "a", "h"]:
            self.assertNear(totals([workload])[name], 600 * MILLION, 0.03)

    def test_the_recipe_for_perf_record(self):
        workload = self.workload("recipe")
        self.assertNear(workload["throughput"], 1, 0.01)
        self.assertEqual(workload["hotspots"][0]["function"], "count_down")

    def test_record(self):
        for name in ["record", "user-record"]:
            workload = self.workload(name)
            self.assertNear(workload["throughput"], 1, 0.01)
            first = workload["verdict"]["where"][0]
            self.assertEqual((workload["verdict"]["node"], first["function"], Path(first["file"]).name, first["callers"][0]["function"]),
                             ("Running.User", "count_down", "counted_loop.c", "main"))
            self.assertNotIn("stacks-not-unwound", codes(workload))

    def test_an_ordinary_user(self):
        self.assertIn("sysctl kernel.perf_event_paranoid=2", self.printed["refused"])
        self.assertNear(totals([self.workload("user")])["instructions:u"], 20 * MILLION, 0.001)


class UnknownCpu(Booted):
    CPU, CPUS = "cortex-a72", 2
    COMMANDS = {
        "list": "spire-perf events -q",
        "default": stat("", "loop 1 200"),
        "offline": "echo 0 >/sys/devices/system/cpu/cpu1/online\n" + stat("-a -e armv8_pmuv3/inst_retired/u", "loop 1 20"),
    }

    def test_groups_are_as_large_as_the_counters_allow(self):
        self.assertEqual(self.printed["list"].split("}")[0].count(",") + 1, 7)
        self.assertNear(self.workload("default")["throughput"], 1, 0.01)

    def test_an_offline_cpu_is_left_out(self):
        (total,) = totals([self.workload("offline")]).values()
        self.assertNear(total, 20 * MILLION, 0.1)
