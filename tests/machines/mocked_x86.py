"""Live counting on x86 machines that are a folder of sysfs files each, with tests/programs/fake_pmu.c for the kernel.

What reaches the kernel is held against Linux's event files, which scripts/check unpacks. All counts are simulated.
"""
import csv
import functools
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from harness import DATA, PROGRAM, PROGRAMS, TOP, Case, codes, run_csv, shares

LINUX = TOP / "build/linux/tools/perf/pmu-events/arch"
# By the folder of both: the CPU's id, the general counters of each PMU, and the kernel's rules.
MACHINES = {"skylake": ("GenuineIntel-6-5E-3", "4:4", "fixed"), "icelake": ("GenuineIntel-6-7E-5", "4:8", "fixed slots"),
            "sapphirerapids": ("GenuineIntel-6-8F-8", "4:8", "fixed slots"), "alderlake": ("GenuineIntel-6-97-2", "4:8 10:6", "fixed slots"),
            "amdzen4": ("AuthenticAMD-25-11-1", "4:6", "pairs"), "amdzen5": ("AuthenticAMD-26-2-1", "4:6", "pairs")}
# For --cpu: the id, the folder of sysfs, and that of Linux's event files.
OTHERS = {"snb": ("2A", "skylake", "sandybridge"), "jkt": ("2D", "skylake", "jaketown"), "ivb": ("3A", "skylake", "ivybridge"),
          "ivt": ("3E", "skylake", "ivytown"), "hsw": ("3C", "skylake", "haswell"), "hsx": ("3F", "skylake", "haswellx"),
          "bdw": ("3D", "skylake", "broadwell"), "bdx": ("4F", "skylake", "broadwellx"), "skx": ("55", "skylake", "skylakex"),
          "icx": ("6A", "icelake", "icelakex"), "tgl": ("8C", "icelake", "tigerlake"), "emr": ("CF", "sapphirerapids", "emeraldrapids"),
          "gnr": ("AD", "sapphirerapids", "graniterapids"), "mtl": ("AA", "alderlake", "meteorlake"), "lnl": ("BD", "alderlake", "lunarlake"),
          "adln": ("BE", "skylake", "alderlaken"), "srf": ("AF", "skylake", "sierraforest"), "grr": ("B6", "skylake", "grandridge")}
# Linux 6.12 lacks these of Lunar Lake's small cores. Later versions give them the codes of Meteor Lake's.
NOT_YET_IN_LINUX = {"lunarlake": "meteorlake"}
LEVEL_1 = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"}
BUSY = ["sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"]


@functools.cache
def linux_codes(folder):
    """{(PMU, name): config}"""
    found = dict(linux_codes(NOT_YET_IN_LINUX[folder])) if folder in NOT_YET_IN_LINUX else {}
    for path in (LINUX / "x86" / folder).glob("*.json"):
        for event in json.loads(path.read_text()):
            if "EventName" in event:
                code, *fields = (int(event.get(key, "0").split(",")[0], 0) for key in ["EventCode", "UMask", "EdgeDetect", "AnyThread", "Invert", "CounterMask"])
                found[event.get("Unit", "cpu"), event["EventName"].lower()] = (
                    code & 0xff | code >> 8 << 32 | sum(field << shift for field, shift in zip(fields, [8, 18, 21, 23, 24])))
    return found


def taken_apart(name):
    """(PMU, event, counter mask) of a name as we or perf print it."""
    pmu, event, mask = re.fullmatch(r"(?:(cpu|cpu_core|cpu_atom)[/.])?(.*?)(?:(?:,cmask=|:c)(\d+))?/?", name).groups()
    return pmu or "cpu", event, int(mask or 0)


class Mocked(Case):
    @classmethod
    def setUpClass(cls):
        cls.scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(cls.scratch.cleanup)
        cls.library = Path(cls.scratch.name) / "fake_pmu.so"
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", cls.library, PROGRAMS / "fake_pmu.c"], check=True)

    def be(self, machine, cpu_id=None, rules="watchdog"):
        own_id, counters, own_rules = MACHINES[machine]
        self.sysfs = DATA / "machines" / machine
        self.env.update(LD_PRELOAD=str(self.library), SYSFS_PATH=str(self.sysfs), PERF_CPUID=cpu_id or own_id, FAKE_COUNTERS=counters,
                        FAKE_RULES=f"{own_rules} {rules}", FAKE_LOG=str(self.dir / "log"))

    def opened(self):
        """The groups that were opened for the command, each a list of (type, config)."""
        groups, by_file = [], {}
        for file, leader, _, kind, config, waits in (map(int, line.split()) for line in (self.dir / "log").read_text().splitlines()):
            if leader < 0:
                by_file[file] = []
                groups += [by_file[file]] * waits
            by_file[file if leader < 0 else leader].append((kind, config))
        (self.dir / "log").unlink()
        return groups

    def rows(self):
        return [row for row in csv.reader((self.dir / "counts.csv").read_text().replace(",cmask=", ":c").splitlines())
                if len(row) > 2 and not re.fullmatch(r"wall\..*|.*_time|task-clock|page-faults|context-switches|cpu-migrations", row[2])]

    def stat(self, *options):
        self.spire("stat", "-o", "report.json", "--save", "counts.csv", *options, "--", *BUSY)
        return json.loads((self.dir / "report.json").read_text())["workloads"]

    def perf(self, command, events, *options):
        done = subprocess.run(["perf", command, "-e", events, *options, "--", *BUSY], env=self.env, cwd=self.dir, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def expected(self, name, folder):
        """(type, config) by Linux's files; None for one of the kernel's generic events."""
        pmu, event, mask = taken_apart(name)
        devices = self.sysfs / "bus/event_source/devices"
        if (devices / pmu / "events" / event).exists():
            number, umask = (int(term.split("=")[1], 0) for term in (devices / pmu / "events" / event).read_text().split(","))
            return int((devices / pmu / "type").read_text()), number | umask << 8
        if "_" not in event:
            return None
        return int((devices / pmu / "type").read_text()), linux_codes(folder)[pmu, event] | mask << 24

    def assertCodes(self, folder):
        """Returns how many were compared."""
        rows, events = self.rows(), [event for group in self.opened() for event in group]
        self.assertEqual([row[2] for row in rows if row[0].startswith("<")], [])
        self.assertEqual(len(rows), len(events))
        wanted = [self.expected(row[2], folder) for row in rows]
        self.assertEqual([(row[2], event) for row, event, known in zip(rows, events, wanted) if known],
                         [(row[2], known) for row, known in zip(rows, wanted) if known])
        return sum(map(bool, wanted))

    def assertTopDown(self, report, kinds=1):
        trees = [workload for workload in report if workload["topdown"] and LEVEL_1 <= set(shares(workload))]
        self.assertEqual(len(trees), kinds)
        for workload in trees:
            self.assertNotIn("topdown-missing-events", codes(workload))


class Machines(Mocked):
    def test_stat_counts_the_vendors_codes_and_gives_top_down(self):
        for machine in MACHINES:
            with self.subTest(machine):
                self.be(machine)
                self.assertEqual(self.spire("events").err, "")
                self.assertTopDown(self.stat("--level", 2), kinds=1 + (machine == "alderlake"))
                self.assertGreater(self.assertCodes(machine), 8)

    def test_perf_counts_the_same_from_our_list(self):
        for machine in MACHINES:
            with self.subTest(machine):
                self.be(machine)
                self.perf("stat", self.spire("events").out.strip(), "-x,", "-o", "counts.csv")
                self.assertGreater(self.assertCodes(machine), 8)
                self.assertTopDown(self.report("counts.csv", "--level", 2), kinds=1 + (machine == "alderlake"))

    def test_every_other_cpu(self):
        for name, (model, machine, folder) in OTHERS.items():
            for smt in ["on", "off"]:
                with self.subTest(name, smt=smt):
                    self.be(machine, f"GenuineIntel-6-{model}-1")
                    self.env["FAKE_COUNTERS"] = "4:10 10:8"
                    self.perf("stat", self.spire("events", "--cpu", name, "--smt", smt).out.strip(), "-x,", "-o", "counts.csv")
                    self.assertGreater(self.assertCodes(folder), 5)
                    self.stat("--smt", smt)
                    self.assertGreater(self.assertCodes(folder), 5)

    def test_each_group_has_its_cycles_and_instructions_and_is_read_at_once(self):
        for machine in MACHINES:
            with self.subTest(machine):
                self.be(machine)
                self.stat()
                rows = iter(self.rows())
                for group in self.opened():
                    self.assertLessEqual({(0, 0), (0, 1)}, {(kind, config & 0xffff_ffff) for kind, config in group})
                    self.assertEqual(len({next(rows)[3] for _ in group}), 1)

    def test_the_lists_for_perf_record_can_be_sampled(self):
        for machine in MACHINES:
            with self.subTest(machine):
                self.be(machine)
                result = self.spire("events", "--record")
                self.perf("record", result.out.strip(), "-N", "-B", "--no-bpf-event", "-o", "perf.data")
                self.assertEqual("Count them, without --record" in result.err, "slots" in MACHINES[machine][2])

    def test_a_cpu_that_is_newer_than_our_table(self):
        for machine, kinds in [("icelake", 1), ("sapphirerapids", 1), ("alderlake", 2)]:
            with self.subTest(machine):
                self.be(machine, "GenuineIntel-6-EE-1")
                self.assertTopDown(self.stat(), kinds)
                self.assertLessEqual(len(self.opened()), 2 * kinds + 1)

    def test_a_group_that_is_too_large_keeps_its_cycles_in_each_piece(self):
        self.be("skylake")
        self.stat("-e", "{cycles,instructions,r1,r2,r3,r4,r5}")
        self.assertEqual([[config for _, config in group] for group in self.opened()], [[0, 1, 1, 2, 3], [0, 1, 4, 5]])

    def test_topdown_events_outside_braces(self):
        self.be("icelake")
        for events in ["topdown-fe-bound,cycles,topdown-retiring,slots", "topdown-fe-bound,topdown-retiring,cycles", "{topdown-fe-bound,slots,topdown-retiring},cycles"]:
            self.stat("-e", events)
            self.assertEqual(self.opened(), [[(4, 0x400), (4, 0x8200), (4, 0x8000)], [(0, 0)]])

    def test_the_hint_for_missing_events_can_be_pasted(self):
        self.be("icelake")
        (hint,) = re.findall(r"Add  -e (.*)", self.spire("--cpu", "icl", input=run_csv({"cycles": 9, "instructions": 9, "topdown-retiring": 1})).err)
        self.assertRegex(hint, r"'\{slots,topdown-")

    def test_each_kind_of_core_gets_its_own_code_or_none(self):
        self.be("alderlake")
        self.stat("-e", "{slots,topdown-retiring}")
        self.assertEqual([row[2] for row in self.rows()], ["cpu_core/slots/", "cpu_core/topdown-retiring/", "cpu_atom/topdown-retiring/"])
        self.assertCodes("alderlake")
        if not self.spire("stat", "--save", "counts.csv", "-e", "cpu_atom/dtlb_load_misses.walk_completed/", "true", status=(0, 125)).returncode:
            self.assertCodes("alderlake")

    def test_events_that_take_two_counters(self):
        self.be("amdzen4")
        events = self.spire("events", "--cpu", "zen4", "--all").out.strip()
        self.assertRegex(events, r"config=0x\w+03,")
        self.stat("-e", events)
        self.assertEqual(len(self.opened()), events.count("{"))

    def test_an_ordinary_user_with_smt(self):
        self.be("skylake", rules="unprivileged")
        self.assertTopDown(self.stat())
        self.assertIn("perf_event_paranoid=0", self.spire("stat", "-e", "int_misc.recovery_cycles_any", "true", status=125).err)

    def test_a_pmu_that_counts_only_without_guests(self):
        self.be("amdzen4", rules="guests")
        self.assertGreater(self.stat("-e", "cycles,instructions")[0]["throughput"], 0)

    def test_calibrate_stays_on_one_cpu(self):
        self.be("alderlake")
        with subprocess.Popen(PROGRAM + ["calibrate", "-q", "--seconds", "2"], env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            seen = []
            while process.poll() is None:
                seen += re.findall(r"Cpus_allowed_list:\s*(\S+)", Path(f"/proc/{process.pid}/status").read_text())
                time.sleep(0.02)
        self.assertGreater(seen.count(str(min(os.sched_getaffinity(0)))), len(seen) / 2)


class DeeperLevels(Mocked):
    """With perf 6.12, which lists its formulas."""

    def setUp(self):
        super().setUp()
        self.env["PATH"] = f"{TOP}/build/new-perf:{self.env['PATH']}"

    def be_bound_by_dram(self):
        """At 3 cycles a nanosecond, 40% of them wait for DRAM."""
        self.be("sapphirerapids")
        register = {0x3c: 3, 0x400: 18, 0x8000: 3.6, 0x8100: 0.9, 0x8200: 1.8, 0x8300: 11.7, 0x8400: 0.18, 0x8500: 0.7, 0x8600: 1, 0x8700: 9}
        named = {"memory_activity.stalls_l3_miss": 1.2, "memory_activity.stalls_l2_miss": 1.3, "memory_activity.stalls_l1d_miss": 1.4,
                 "exe_activity.bound_on_loads": 1.5, "int_misc.uop_dropping": 0, "int_misc.clears_count": 0.2}
        rates = {**register, **{linux_codes("sapphirerapids")["cpu", name]: rate for name, rate in named.items()}}
        self.env["FAKE_PMU"] = " ".join(["0:0:3:1", "0:1:3.6:1", *(f"4:{config}:{rate}:1" for config, rate in rates.items())])

    def assertDram(self, workload):
        self.assertEqual(workload["verdict"]["node"], "Backend_Bound.Memory_Bound.DRAM_Bound")
        self.assertAlmostEqual(shares(workload)["DRAM_Bound"], 40, delta=1)
        self.assertEqual([row["node"] for row in workload["topdown"] if row["level"] in (1, 2, 3) and row["value"] is None], [])

    def test_stat_counts_level_3(self):
        self.be_bound_by_dram()
        (workload,) = self.stat("--level", 3)
        self.assertDram(workload)
        self.assertIn("spire-perf stat --level 4 -- sh", workload["next"])

    def test_perf_counts_it_from_our_list(self):
        self.be_bound_by_dram()
        self.perf("stat", self.spire("events", "--level", 3).out.strip(), "-x,", "-o", "counts.csv")
        self.assertDram(self.workload("counts.csv"))

    def test_perf_prints_it(self):
        self.be_bound_by_dram()
        for layout in [], ["-x,"], ["-j"]:
            self.perf("stat", "task-clock", "-M", "TopdownL1,tma_backend_bound_group,tma_memory_bound_group", "-o", "printed", *layout)
            self.assertEqual(self.workload("printed")["verdict"]["node"], "Backend_Bound.Memory_Bound.DRAM_Bound")

    def test_perfs_table_of_level_1(self):
        self.be_bound_by_dram()
        for layout in [], ["-x,"], ["-j"], ["-I", "20"], ["-I", "20", "-x;"], ["-r", "2"]:
            subprocess.run(["perf", "stat", "--topdown", *layout, "-o", "table", "--", *BUSY], env=self.env, cwd=self.dir, check=True)
            self.assertAlmostEqual(shares(self.workload("table"))["Backend_Bound"], 65, delta=1, msg=layout)

    def test_the_other_intel_machines_have_their_events(self):
        for machine in "skylake", "icelake", "alderlake":
            with self.subTest(machine):
                self.be(machine)
                nodes = shares(self.stat("--level", 3)[0])
                self.assertLessEqual({"L3_Bound", "ICache_Misses"}, set(nodes))
                self.assertNotIn("Resource_Bound", nodes)

    def test_an_old_perf_gets_the_file_that_would_do(self):
        self.env["PATH"] = self.env["PATH"].split(":", 1)[1]
        for line in self.spire("--list-cpus").out.splitlines():
            for path in re.findall(r"arch/(x86/\S+json)", self.spire("events", "--cpu", line.split()[0], "--level", 3).err):
                self.assertTrue((LINUX / path).exists() or re.search("/(gnr|lnl)-", path), path)
        self.be("sapphirerapids")
        self.assertIn("topdown-too-deep", codes(self.stat("--level", 3)[0]))


class MetricFiles(Case):
    def test_each_gives_its_top_down_or_a_warning(self):
        """perf's own test file has a metric that is defined by way of itself."""
        paths = [path for path in sorted(LINUX.rglob("*.json")) if "test" not in path.relative_to(LINUX).parts and "MetricExpr" in path.read_text()]
        self.assertGreater(len(paths), 55)
        for path in paths:
            with self.subTest(str(path.relative_to(LINUX))):
                events = re.findall(r"\w+/[^/]*/\w*|[^,{}\s]+", self.spire("events", "--metrics", path, "--level", 1).out)
                workload = self.workload("--metrics", path, input=run_csv({event: 1000 + i for i, event in enumerate(events)}))
                self.assertTrue(shares(workload) or {"topdown-no-tree", "topdown-missing-constants", "topdown-missing-events"} & set(codes(workload)))

    def test_neoverse_takes_level_1_from_the_architecture(self):
        counts = run_csv({"cpu_cycles": 1000, "inst_retired": 1000, "stall_slot_frontend": 2000, "stall_slot_backend": 2000, "stall_slot": 4000,
                          "op_retired": 1000, "op_spec": 1000, "br_mis_pred": 0})
        for folder, options, front in [("v1", [], 25), ("n2-v2", ["--cpu", "v2"], 25), ("n2-v2", ["--cpu", "n2"], 20),
                                       ("n2-v2", ["--cpu", "neoverse-n2-r0p3"], 40), ("n2-v2", ["--cpu", "v2", "--constant", "slots=4"], 50)]:
            with self.subTest(folder, options=options):
                workload = self.workload("--metrics", LINUX / f"arm64/arm/neoverse-{folder}/metrics.json", *options, input=counts)
                self.assertEqual(shares(workload)["Frontend_Bound"], front)
        self.assertIn("topdown-missing-constants", codes(self.workload("--metrics", LINUX / "arm64/arm/neoverse-n2-v2/metrics.json", input=counts)))
        alone = self.write("metrics.json", (LINUX / "arm64/arm/neoverse-v1/metrics.json").read_bytes())
        self.assertIn("topdown-no-standard", codes(self.workload("--metrics", alone, input=counts)))

    def test_arm_codes(self):
        known = {event["EventName"].lower(): int(event["EventCode"], 0) for path in (LINUX / "arm64").glob("*.json")
                 for event in json.loads(path.read_text()) if "EventCode" in event}
        printed = {name: int(code, 16) for core in ["n1", "n2", "n3", "v1", "v2", "v3"]
                   for code, name in re.findall(r"r(\w+)/name=(\w+)/", self.spire("events", "--cpu", core, "--all").out)}
        self.assertGreater(len(set(printed) & set(known)), 20)
        self.assertEqual({name: code for name, code in printed.items() if known.get(name, code) != code}, {})
