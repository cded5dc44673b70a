"""Reading perf.data, and perf script's text."""
import random
import struct

from harness import SHARED, Case, by_name, codes, has_feature, needs_shared, read_tsv, totals, unpacked
from perf_data_writer import IDENTIFIER, IP, PERIOD, READ, TID, TIME, Writer
from perf_data_cases import shares


def events(report):
    return by_name([event for workload in report for event in workload["events"]], "name")


class MadeUpFiles(Case):
    """Written by the test, so that the right values are arithmetic."""

    def two_events(self, order="<"):
        writer = Writer(order)
        writer.event(0, 0, IDENTIFIER | IP | TID | TIME | PERIOD, ids=[1])
        writer.event(0, 1, IDENTIFIER | IP | TID | TIME | PERIOD, ids=[2])
        return writer

    def test_windows_in_both_byte_orders_and_forms(self):
        for order in "<>":
            writer = self.two_events(order)
            # One CPU's buffer after the other's, so time goes back.
            for identifier, period in [(1, 100), (2, 150)]:
                for millisecond in range(1, 301):
                    writer.sample(identifier, time=millisecond * 10**6, period=period)
            for content in [writer.as_pipe(), writer.as_file()]:
                for source in [{"input": content}, {}]:
                    workload = self.workload(*([] if source else [self.write("perf.data", content)]), "--window", 50, **source)
                    self.assertEqual((totals([workload]), workload["intervals"], workload["throughput"]),
                                     ({"cycles": 30000, "instructions": 45000}, 6, 1.5))

    def test_group_reads_are_differences(self):
        for inherit, expected in [(False, [(10, 20, 1), (5, 10, 0), (15, 5, 3)]), (True, [(10, 20, 1), (15, 30, 1), (20, 15, 3)])]:
            writer = Writer()
            for config in [0, 1, 5]:
                writer.event(0, config, IDENTIFIER | TID | TIME | READ, ids=[config + 1], period=config == 0, inherit=inherit)
            for time, (tid, values) in enumerate([(7, [10, 20, 1]), (8, [15, 30, 1]), (7, [30, 35, 4])], 1):
                writer.sample(1, tid=tid, time=time, read=zip(values, [1, 2, 6]))
            self.assertEqual(self.samples(input=writer.as_pipe()), {"branch-misses": expected})
            self.assertEqual("group-read-not-inherited" in codes(self.workload(input=writer.as_pipe())), not inherit)

    def test_samples_meet_the_maps_of_their_time(self):
        writer = self.two_events()
        writer.sample(1, ip=0x1800, time=40, period=4)
        writer.sample(1, ip=0x1100, time=41, period=2)
        writer.sample(1, ip=0x1800, time=20, period=1)
        writer.sample(1, ip=0x1800, time=42, period=3, tid=9)
        writer.mmap(0x1000, 0x1000, "/absent/old", time=10)
        writer.fork(9, time=25)
        writer.mmap(0x1400, 0x800, "/absent/new", time=30)
        parts = self.workload("--by", "module", input=writer.as_pipe())["parts"]
        self.assertEqual([(part["name"], part["share"], part["critical"]) for part in parts], [("old", 0.6, True), ("new", 0.4, False)])

    def test_generated_code_and_the_kernel(self):
        (self.dir / "root/tmp").mkdir(parents=True)
        self.write("root/tmp/perf-7.map", "1000 80 LazyCompile:*fib a.js:1\n")
        self.write("kallsyms", "ffffffff82000000 T _text\nffffffff82000100 T schedule\nffffffff82000200 t other\n")
        writer = self.two_events()
        writer.mmap(0x1000, 0x1000, "//anon", time=1)
        writer.mmap(0xffffffff81000000, 0x10000, "[kernel.kallsyms]_text", time=1, pid=-1, offset=0xffffffff81000000)
        writer.sample(1, ip=0x1010, time=2, period=3)
        writer.sample(1, ip=0xffffffff81000110, time=3, period=1, kernel=True)
        workload = self.workload("--by", "function", "--symfs", "root", "--kallsyms", "kallsyms", input=writer.as_pipe())
        self.assertEqual(shares(workload), {"fib": 75, "schedule": 25})

    def test_a_kallsyms_whose_addresses_are_hidden(self):
        writer = self.two_events()
        writer.mmap(0xffffffff81000000, 0x10000, "[kernel.kallsyms]_text", time=1, pid=-1, offset=0xffffffff81000000)
        writer.sample(1, ip=0xffffffff81000110, time=3, period=1, kernel=True)
        for count in 3, 200000:
            self.write("kallsyms", "".join(f"0000000000000000 T function_{i}\n" for i in range(count)))
            result = self.spire("--by", "function", "--kallsyms", "kallsyms", input=writer.as_pipe())
            self.assertIn("kernel.kptr_restrict", result.err)
            self.assertNotRegex(result.out + result.err, "perf archive|function_")

    def test_samples_that_a_filter_dropped_are_not_lost(self):
        for misc, is_lost in (0, True), (1 << 15, False):
            writer = self.two_events()
            writer.sample(1, time=1, period=5)
            writer.record(13, struct.pack("Q", 17) + writer.trailer(2), misc)
            self.assertEqual("lost-samples" in codes(self.workload(input=writer.as_file())), is_lost)

    def test_lost_and_unknown_records(self):
        writer = self.two_events()
        writer.record(999, b"x" * 24)
        writer.record(2, struct.pack("QQ", 1, 17))
        writer.sample(1, time=1, period=5)
        self.assertIn("lost 17 samples", self.spire(input=writer.as_file()).err)

    def test_a_killed_writer_leaves_what_is_whole(self):
        writer = self.two_events()
        for time in range(1, 11):
            writer.sample(1, time=time, period=1)
        for content, code in [(writer.as_file(finished=False), "unfinished"), (writer.as_file(), "cut-short"), (writer.as_pipe(), "cut-short")]:
            workload = self.workload(input=content[:-5])
            self.assertEqual(totals([workload])["cycles"], 9)
            self.assertIn(code, codes(workload))

    def test_damage_is_located(self):
        writer = self.two_events()
        writer.sample(1, time=1, period=1)
        offset = len(writer.as_file())
        for bad, cause in [(struct.pack("IHH", 9, 0, 4), "smaller than its own header"), (struct.pack("IHHQ", 9, 0, 16, 1), "shorter than"),
                           (struct.pack("IHH", 9, 0, 900), "past the end")]:
            writer.records.append(bad)
            self.refused(input=writer.as_file(), saying=[f"offset {offset}", cause])
            writer.records.pop()

    def test_random_damage_never_crashes(self):
        writer = self.two_events()
        writer.mmap(0x1000, 0x1000, "/absent/a", time=1)
        for time in range(2, 8):
            writer.sample(1 + time % 2, ip=0x1000, time=time, period=time)
        chance = random.Random(1)
        for _ in range(150):
            content = bytearray(chance.choice([writer.as_file(), writer.as_pipe()]))
            for _ in range(3):
                content[chance.randrange(8, len(content))] = chance.choice([0, 1, 0x7f, 0xff])
            self.spire("--by", "function", input=bytes(content), status=(0, 1))


@needs_shared
class OthersRecordings(Case):
    def test_samples_and_periods(self):
        for row in read_tsv(SHARED / "perf-data/EXPECTED.tsv"):
            if "compressed" in row["file"] and not has_feature("ZSTD"):
                continue
            with self.subTest(row):
                event = events(self.report(SHARED / "perf-data" / row["file"], "--by", "module"))[row["event"]]
                self.assertEqual((event["samples"], event["total"]), (int(row["samples"]), int(row["sum_of_periods"])))

    def test_script_text_without_periods(self):
        workload = self.workload(SHARED / "perf-stat/script-cycles-instructions-no-period.txt", "--by", "function")
        self.assertEqual({name: (e["samples"], e["total"]) for name, e in events([workload]).items()},
                         {"cycles": (111, None), "instructions": (333, None)})
        self.assertEqual((workload["throughput"], workload["parts"][0]["name"]), (None, "main"))

    def test_script_table(self):
        for name, ipc in [("508.namd_r-train", 1.97), ("541.leela_r-train", 1.13)]:
            text = unpacked(SHARED / f"suites/spec2017-westmere-script/{name}.txt.xz")
            self.assertAlmostEqual(self.workload(input=text)["throughput"], ipc, delta=0.01)

    def test_the_cpu_comes_from_the_header(self):
        self.spire("train", "model", SHARED / "perf-data/perf.data.lost_samples-4.4")
        self.assertRegex((self.dir / "model").read_text(), '"cpu":"GenuineIntel-6-[0-9A-F]+"')
