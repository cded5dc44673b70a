"""What was built for speed gives the figures of the input, on any number of threads."""
import bisect
import collections
import random
import resource
import struct
import subprocess

from harness import Case, needs_feature, needs_plain_build, stat_csv
from perf_data_writer import CALLCHAIN, IDENTIFIER, IN_KERNEL, IN_USER, IP, PERIOD, TID, TIME, Writer


def any_count(chance):
    """Of any length that a double holds."""
    return chance.randrange(10 ** chance.randint(1, 15))


class Rows(Case):
    def test_counts_of_every_length_in_rows_of_every_shape(self):
        chance = random.Random(1)
        names = [f"e{length}".ljust(length, "x") for length in [2, 7, 8, 9, 16, 17, 30, 45, 70]]
        for separator, stamp in [(",", "{:16.9f}"), (";", "{:.9f}"), ("\t", "{:30.9f}")]:
            lines, expected = [], {name: [] for name in names}
            for interval in range(1, 700):
                counts = {"cycles": 10**9 + interval, "instructions": 10**9 - interval} | {name: any_count(chance) for name in names}
                for name, count in counts.items():
                    share = "100.00" if name not in names else f"{chance.uniform(0, 10 ** chance.randint(0, 2)):.2f}"
                    tail = chance.choice([["", ""]] * 5 + [["1.50", "M/sec"], ["2.00", "of all branches"]])
                    lines.append(separator.join([stamp.format(interval * 1.7), str(count), "", name, str(10**6 + any_count(chance)), share, *tail]))
                    expected.get(name, []).append((counts["cycles"], counts["instructions"], count))
            self.assertEqual(self.samples(self.write("rows.csv", "\n".join(lines) + "\n")), expected)

    def test_intervals_that_nearly_repeat(self):
        """An empty line after each row keeps it off the short way."""
        chance, totals, lines, time = random.Random(9), collections.Counter(), [], 0
        names = ["cycles", "instructions", "a", "b", "cycles", "instructions", "x" * 31 + "c", "x" * 31 + "d", "e"]
        for number in range(6000):
            rows = [[chance.randrange(10**7, 10**9), name, 40_000_000 + i // 4, "40.00"] for i, name in enumerate(names)]
            change, place = chance.randrange(150), chance.choice([2, 6])
            time = 1 if change == 0 and chance.random() < 0.1 else time + 1
            if change == 1:
                rows[place][1], rows[place + 1][1] = rows[place + 1][1], rows[place][1]
            elif change == 2 or 1000 <= number < 2000 and number % 5 > 2:
                del rows[4:]  # two such take as many items as a whole one
            elif change in (3, 4, 5):
                rows[place][2:] = [(39_000_000, "39.00"), (400_000, "0.40"), (100_000_000, "100.00")][change - 3]
            elif change == 6:
                rows[place][0] = "<not counted>"
            for count, name, run, share in rows:
                lines.append(f"{time / 10:16.9f},{count},,{name},{run},{share},,\n")
                totals[name] += count if isinstance(count, int) and name not in names[:2] else 0
        found = []
        for end in "", "\n":
            path = self.write("rows.csv", end.join(lines))
            found.append((self.samples(path), self.workload(path)["events"], self.spire(path, "--by", "interval").out))
        self.assertTrue(found[0] == found[1])
        self.assertEqual({row["name"]: row["total"] for row in found[0][1] if totals[row["name"]]}, +totals)

    def test_shares_of_every_length(self):
        for share in ["0.00", "0.07", "9.99", "10.00", "57.31", "100.00"]:
            text = "".join(f"{second}.000000000,5,,{name},9000000,{share},,\n" for second in [1, 2] for name in "abc")
            for row in self.workload(input=text)["events"]:
                self.assertClose(row["running"], float(share) / 100, 1e-6)

    def test_lines_are_counted_across_intervals(self):
        lines = stat_csv([{"cycles": 5, "instructions": 5, "a": 1}] * 9000).splitlines(keepends=True)
        self.assertIn("the first at line 20002", self.spire(self.write("rows.csv", "".join(lines[:20001] + ["hello\n"] + lines[20001:]))).err)

    def test_cells_of_every_length_in_a_wide_table(self):
        chance = random.Random(2)
        rows = [[chance.choice([1 + any_count(chance)] * 30 + [10**15 + 2, 0.25]) for _ in range(3 * 41)] for _ in range(60)]
        text = ",".join(f"cycles,instructions,m{i}" for i in range(41)) + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
        self.assertEqual(self.samples(input=text), {f"m{i}": [tuple(row[3 * i:3 * i + 3]) for row in rows] for i in range(41)})

    def test_short_rows_among_whole_ones_keep_their_own_counts(self):
        chance = random.Random(4)
        rows = [[1 + chance.randrange(10**8) for _ in range(chance.choice([3, 3 * 41]))] for _ in range(4000)]
        rows[0] = [1] * 3 * 41
        text = ",".join(f"cycles,instructions,m{i}" for i in range(41)) + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
        expected = {f"m{i}": [tuple(row[3 * i:3 * i + 3]) for row in rows if len(row) > 3 * i] for i in range(41)}
        found = self.samples(self.write("rows.csv", text), "-j", 3)
        self.assertEqual([name for name in expected if found[name] != expected[name]], [])

    def test_the_first_fault_is_told_while_later_ones_have_been_read(self):
        rows = ["1000000000,2000000000,3000000000\n"] * 100_000
        rows[50_000], rows[55_000] = "1,2,first\n", "1,2,second\n"
        path = self.write("rows.csv", "cycles,instructions,a\n" + "".join(rows))
        for jobs in 1, 2, 5, 40:
            self.refused(path, "-j", jobs, saying=["rows.csv:50002", "first"])

    def test_many_metrics_give_the_same_on_any_number_of_threads(self):
        chance = random.Random(5)
        self.write("wide.csv", stat_csv([{"cycles": 10**9, "instructions": chance.randrange(1, 3 * 10**9)} |
                                         {f"m{i}": chance.choice([0] + [chance.randrange(10**7)] * 200) for i in range(130)} for _ in range(400)]))
        results = set()
        for jobs in 1, 2, 7:
            self.spire("train", "model.json", "wide.csv", "-j", jobs)
            results.add(((self.dir / "model.json").read_text(), *(self.spire("wide.csv", "--json", "-j", jobs, *model).out
                                                                  for model in [[], ["-m", "model.json"]])))
        self.assertEqual(len(results), 1)

    def test_a_missing_count_leaves_no_trace_in_later_batches(self):
        text = "".join(f"{i}.000000000,{'<not counted>' if i % 37 == 0 else i},,a,1000000,50.00,,\n{i}.000000000,7,,b,1000000,100.00,,\n"
                       for i in range(1, 501))
        row = self.workload(input=text)["events"][0]
        self.assertEqual((row["total"], row["not_counted"]), (sum(i for i in range(501) if i % 37), 13))


class Samples(Case):
    """Large enough for a second thread. Two processes have different files at one address, and one changes its own."""

    def setUp(self):
        super().setUp()
        chance, self.writer, self.expected = random.Random(3), Writer(), {}
        self.writer.event(1, 0, IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN, ids=[1])
        files = {7: "/one", 8: "/two"}
        for pid, path in files.items():
            self.writer.mmap(0x1000, 0x1000, path, time=1, pid=pid)
        for time in range(10, 20_000):
            if time == 12_345:
                files[7] = "/three"
                self.writer.mmap(0x1000, 0x1000, files[7], time=time * 1000 - 1)
            pid, address, period = chance.choice([7, 8]), 0x1000 + chance.randrange(4), chance.randrange(1, 100)
            self.writer.sample(1, time * 1000, address, pid, period, chain=[IN_USER, address] + [0x1800] * chance.randrange(3))
            self.expected[files[pid][1:]] = self.expected.get(files[pid][1:], 0) + period
            if time % 700 == 0:
                self.writer.record(68, b"")

    def test_each_goes_to_the_file_that_was_mapped_at_its_time(self):
        path = self.write("perf.data", self.writer.as_file())
        for jobs in 1, 2:
            parts = self.workload(path, "--by", "module", "-j", jobs)["parts"]
            self.assertEqual({part["name"]: part["events"][0]["total"] for part in parts}, self.expected)
        for name in "json", "folded":
            self.assertEqual(len({self.spire(path, "--format", name, "-j", jobs).out for jobs in [1, 2, 5]}), 1)

    def test_damage_is_told_alike(self):
        self.writer.records.insert(15_000, self.writer.framed(9, struct.pack("<6Q", 1, 0, 0, 5, 1, 99) + struct.pack("<Q", IN_KERNEL)))
        path = self.write("perf.data", self.writer.as_file())
        self.assertEqual(len({self.refused(path, "-j", jobs, saying=["a sample is shorter"]).err for jobs in [1, 2]}), 1)


class Bundles(Case):
    def test_buffers_of_several_cpus_meet_their_maps_and_their_windows(self):
        """As perf writes them: each CPU's in turn, and a map in whichever buffer."""
        chance, writer = random.Random(6), Writer()
        writer.event(1, 0, IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN, ids=[1])
        writer.mmap(0x8000, 0x1000, "/caller", time=1)
        stacks, windows, name = collections.Counter(), collections.Counter(), None
        for start in range(0, 24_000, 3000):
            buffers = [[] for _ in range(4)]
            for step in range(start, start + 3000):
                time, writer.records, records = 1000 + 1001 * step, chance.choice(buffers), writer.records
                if not name or chance.random() < 0.002:
                    name = f"file{step}"
                    writer.mmap(0x1000, 0x1000, "/" + name, time=time - 1)
                address, period = 0x1000 + chance.randrange(64), chance.randrange(1, 100)
                above = chance.choice([[], [0x8010], [5, 2**40 + step], [0x8010, 3], [2**40, 0x8020]])
                writer.sample(1, time, address, period=period, chain=[IN_USER, address] + above)
                writer.records = records
                stacks[(f"[{name}]", 0x8010 in above or 0x8020 in above)] += period
                windows[max(time - 1001, 0) // 10**6] += period
            writer.records += sum(buffers, []) + [writer.framed(68, b"")]
        path = self.write("perf.data", writer.as_file())
        for jobs in 1, 2:
            found = collections.Counter()
            for line in self.spire(path, "--format", "folded", "-j", jobs).out.splitlines():
                stack, total = line.split()
                found[(stack.split(";")[-1], "[caller]" in stack)] += int(total)
            self.assertEqual((found - stacks, stacks - found), ({}, {}))
            parts = self.workload(path, "--by", "interval", "--window", 1, "-j", jobs)["parts"]
            self.assertEqual([part["events"][0]["total"] for part in parts], list(windows.values()))


class Symbols(Case):
    def totals(self, writer, *options):
        return {part["name"]: part["events"][0]["total"] for part in self.workload("--by", "function", *options, input=writer.as_pipe())["parts"]}

    def test_a_kernels_list_in_any_order(self):
        chance, base = random.Random(7), 0xffffffff81000000
        starts = [base + 16 * place for place in sorted(chance.sample(range(1, 10**5), 3000))]
        core = [f"{base:x} T _text"] + [f"{start:x} {kind} {prefix}f{i}" for i, start in enumerate(starts) for kind, prefix in ["t_", ("T", "")]]
        of_modules = [base - 0x100000 + 64 * i for i in range(500)]
        modules = [f"{start:x} t m{i}\t[module]" for i, start in enumerate(of_modules)]
        chance.shuffle(modules)
        writer, expected = Writer(), collections.Counter()
        writer.event(1, 0, IDENTIFIER | IP | TID | TIME | PERIOD, ids=[1])
        for time, address in enumerate(starts + [start - 1 for start in starts[1:]], 1):
            writer.sample(1, time, address, kernel=True)
            expected[f"f{bisect.bisect(starts, address) - 1}"] += 1
        for i, start in enumerate(of_modules):
            writer.sample(1, 10**4 + i, start + 63, kernel=True)
            expected[f"m{i}"] += 1
        for lines, end in [(core + modules, "\n"), (core + modules, "\r\n"), (sorted(core + modules, key=lambda line: line[19:]), "\n")]:
            found = collections.Counter(self.totals(writer, "--kallsyms", self.write("kallsyms", end.join(lines).encode())))
            self.assertEqual((found - expected, expected - found), ({}, {}))

    @needs_feature("ELF")
    def test_every_byte_of_functions_that_are_not_aligned(self):
        sizes = {f"f{i}": 1 + i * 7 % 23 for i in range(60)}
        source = "".join(f".globl {name}\n.type {name},%function\n{name}: .skip {size}\n.size {name},{size}\n.skip {size % 3}\n" for name, size in sizes.items())
        subprocess.run(["cc", "-shared", "-nostdlib", "-Wa,-W", "-o", self.dir / "tiny.so", self.write("tiny.s", source)], cwd=self.dir, check=True)
        first = next(int(line.split()[0], 16) for line in subprocess.check_output(["nm", self.dir / "tiny.so"], text=True).splitlines() if line.endswith(" f0"))
        gaps = sum(size % 3 for size in sizes.values())
        addresses = [0x100000 + first + byte for byte in range(sum(sizes.values()) + gaps)] * 3
        random.Random(8).shuffle(addresses)
        writer = Writer()
        writer.event(1, 0, IDENTIFIER | IP | TID | TIME | PERIOD, ids=[1])
        writer.mmap(0x100000, 0x100000, str(self.dir / "tiny.so"), time=1)
        for time, address in enumerate(addresses, 2):
            writer.sample(1, time, address)
        self.assertEqual(self.totals(writer), {name: 3 * size for name, size in (sizes | {"[tiny.so]": gaps}).items()})


class Intervals(Case):
    def setUp(self):
        super().setUp()
        self.write("long.csv", stat_csv([{"cycles": 1000, "instructions": 500 + i % 1000, "a": 1 + i % 7} for i in range(20_000)]))

    @needs_plain_build
    def test_they_are_not_all_held(self):
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))}
        tables = self.spire("long.csv", "--by", "interval", "-j", 1, **limit).out.split("  interval\n")[1:]
        rows = [row for table in tables for row in table.splitlines()[:1000]]
        self.assertEqual([row.split()[1] for row in rows], [f"{(500 + i % 1000) / 1000:.2f}" for i in range(20_000)])
        self.spire("long.csv", "--by", "interval", "--format", "toplev", "-j", 1, **limit)

    def test_no_room_for_them(self):
        self.env["TMPDIR"] = "absent"
        self.refused("long.csv", "--by", "interval", saying=["absent: cannot use a temporary file", "Set TMPDIR"])
