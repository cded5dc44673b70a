"""Recordings as they reach us: from other machines and tools, out of logs, several in one."""
import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import tarfile

from harness import (CASES, DATA, SHARED, Case, by_name, codes, needs_feature, needs_shared, run_csv,
                     shares, stat_csv, totals)

USUAL = {"cycles": 900_000_000, "instructions": 1_350_000_000, "branch-misses": 3_000_000}


def paste(command, counts, elapsed=1, user=0.75, system=0.125):
    rows = "".join(f"{count:18,}      {event}\n" for event, count in counts.items())
    return (f"\n Performance counter stats for '{command}':\n\n{rows}\n"
            f"       {elapsed:.9f} seconds time elapsed\n\n"
            f"       {user:.9f} seconds user\n       {system:.9f} seconds sys\n\n")


class OtherMachines(Case):
    def test_the_cases(self):
        for name in ["power.txt", "s390.txt", "simpleperf.txt", "simpleperf.csv", "quoted.txt", "prefixed-ci-log.csv"]:
            with self.subTest(name):
                workload = self.workload(CASES / name)
                self.assertLessEqual(set(USUAL.values()), set(totals([workload]).values()))
                self.assertEqual((workload["throughput"], codes(workload)), (1.5, []))

    def test_names_of_cycles_and_instructions(self):
        for names in ["pm_run_cyc pm_run_inst_cmpl", "PM_CYC PM_INST_CMPL", "cpu/pm_cyc/u cpu/pm_inst_cmpl/u",
                      "cpum_cf/cpu_cycles/ cpum_cf/instructions/", "raw-cpu-cycles:u raw-inst-retired:u",
                      "UNHALTED_CORE_CYCLES INSTRUCTIONS_RETIRED", "core_active_cycle inst_all"]:
            self.assertEqual(self.workload(input=run_csv(dict(zip(names.split(), [200, 300]))))["throughput"], 1.5)

    def test_a_stored_model_follows_a_new_alias(self):
        self.spire("train", "new", CASES / "power.txt")
        model = json.loads((self.dir / "new").read_text())
        for metric in model["metrics"]:
            metric["key"] = metric["name"].lower()
        ranking = self.workload("analyze", self.write("old", json.dumps(model)), CASES / "power.txt")["ranking"]
        self.assertEqual({row["metric"] for row in ranking}, {"PM_EXEC_STALL", "PM_BR_MPRED_CMPL"})

    def test_simpleperfs_clocks(self):
        text = (CASES / "simpleperf.csv").read_text().replace("Total", "300.000000(ms),task-clock,0.3,cpus used,(100%),\nTotal")
        for workload in self.workload(input=text), self.workload(CASES / "simpleperf.txt"):
            clock = by_name(workload["events"], "name")["task-clock"]
            self.assertEqual((clock["total"], clock["unit"], workload["elapsed"], codes(workload)), (300, "msec", 1, []))
        self.assertIn("running-totals", codes(self.workload(input=text + text.replace("time,1.0", "time,2.0"))))


class Prefixes(Case):
    PREFIXES = ["> ", ">> ", "# ", " * ", "// ", "+", "3: ", "[1,0]<stderr>:", "app-1  | ", "{n:6}\t",
                "2026-03-01T10:00:{n:02}.1234567Z ", "Mar 01 10:00:{n:02} host perf[{n}]: ", "[{n:5}.123456] ",
                "\033[36mweb |\033[0m "]

    def test_any_prefix_on_any_layout(self):
        paths = [DATA / "perf-6.12" / f"simulated-icl-{mode}.{suffix}" for mode in ["run", "interval"] for suffix in ["txt", "csv", "jsonl"]]
        for path in paths + [CASES / "script-side-band.txt", CASES / "script-inlined.txt"]:
            clean = self.workload("--by", "thread", input=path.read_bytes())
            for prefix in self.PREFIXES:
                if (path.name, prefix) == ("script-inlined.txt", "+"):
                    continue  # "+app" may well be the command's name
                with self.subTest((path.name, prefix)):
                    text = "".join(prefix.format(n=n % 60) + line for n, line in enumerate(path.read_text().splitlines(True)))
                    self.assertEqual(self.workload("--by", "thread", input=text), clean)

    def test_bare_rows(self):
        text = "".join(f"log: {count:,} {event}\n" for event, count in USUAL.items())
        self.assertEqual(totals(self.report(input=text)), USUAL)

    def test_the_workloads_own_words_are_no_prefix(self):
        for other in "took 5 cycles\n", "# " + run_csv({"cycles": 5}):
            self.assertEqual(totals(self.report(input=other + run_csv(USUAL))), USUAL)

    def test_a_table_is_refused_by_name(self):
        self.refused(input="> cycles,instructions,a\n> 100,200,3\n> 100,200,4\n", saying=['prefix, here ">"', "cut -c3-"])

    def test_numbers_are_never_a_header(self):
        self.refused(input="x y,msec,a,300,100.5\nx z,5,7,300,100.5\n", saying=["no counts"])


class RowsThatLookTorn(Case):
    def test_not_counted_with_a_unit(self):
        workload = self.workload(CASES / "not-counted-unit-mid-interval.csv")
        self.assertEqual((workload["intervals"], totals([workload])["user_time"]), (8, None))
        self.assertEqual(list(totals(self.report(CASES / "not-counted-unit-per-core.csv"))), ["duration_time", "task-clock", "page-faults"])
        for head in ["", "1.000000000,", "CPU3,", "S0,4,", "1.000000000,N0,16,", "a,b-12,", "1.000000000,7-12,"]:
            for missing in ["<not counted>", "<not supported>"]:
                text = f"{head}{missing},Joules,power/energy-pkg/,0,100.00,,\n{head}5,,faults,1000,100.00,,\n"
                self.assertEqual(totals(self.report(input=text)), {"power/energy-pkg/": None, "faults": 5})

    def test_an_idle_interval_is_an_interval(self):
        workload = self.workload(CASES / "not-counted-unit-first-row.csv")
        clock = by_name(workload["events"], "name")["task-clock"]
        self.assertEqual((workload["intervals"], clock["total"], clock["not_counted"]), (2, None, 2))
        self.assertNotIn("msec", totals([workload]))
        text = stat_csv([USUAL, dict.fromkeys(USUAL, "<not counted>"), USUAL])
        self.assertEqual(self.workload(input=text)["intervals"], 3)

    def test_names_of_threads(self):
        text = (CASES / "jvm-threads-interval.txt").read_text()
        for name in ["GC Thread#0", "#1", "a # b", "CPU0 worker", "12 34", "50% (x)"]:
            workload = self.workload("--by", "thread", input=text.replace("GC Thread#0", name))
            self.assertEqual({part["name"] for part in workload["parts"]}, {"Web Content-15259", f"{name}-15265"})
            self.assertEqual(workload["intervals"], 4)
            self.assertClose(totals([workload])["task-clock"], 0.92)

    def test_names_of_events_and_cgroups(self):
        for name in ["my event", "port#3", "a b c"]:
            counts = {**USUAL, name: 7}
            row = '{{"counter-value" : "{1}.000000", "unit" : "", "event" : "{0}"}}\n'
            for text in paste("x", counts), stat_csv([counts]), "".join(row.format(*item) for item in counts.items()):
                self.assertEqual(totals(self.report(input=text)), counts)
            text = paste("x", {f"{event:25} {name}    # 1.0 M/sec": count for event, count in USUAL.items()})
            self.assertEqual([part["name"] for part in self.workload("--by", "cgroup", input=text)["parts"]], [name])

    def test_a_name_that_was_edited(self):
        text = stat_csv([USUAL] * 3).replace("0.300000000,900000000,,cycles", "0.300000000,900000000,,Cycles.")
        self.assertEqual(totals(self.report(input=text)), {name: 3 * count for name, count in USUAL.items()})

    def test_events_that_recur_in_one_run(self):
        text = (CASES / "repeated-events-one-run.csv").read_text()
        for form in text, text[:text.index("13,")]:
            workload = self.workload(input=form)
            self.assertEqual((workload["intervals"], totals([workload])["task-clock"], totals([workload])["page-faults"]), (1, 52.46, 75))
        multiplexed = "".join(f"{count},,{event},{share}000000,{share}.00,,\n" for count, event, share in
                              [(100, "cycles", 40), (90, "instructions", 40), (110, "cycles", 60), (95, "instructions", 60), (1, "x", 60)])
        self.assertEqual(self.workload(input=multiplexed)["intervals"], 1)
        self.assertEqual(self.workload(input=text + text.replace("52462656", "52462999"))["intervals"], 2)


class Tables(Case):
    def test_a_row_for_each_time_and_event(self):
        header, *rows = (CASES / "long-table.csv").read_text().splitlines(True)
        turned = "Value;Event;Unit\n" + "".join(";".join(row.strip().split(",")[:0:-1]) + ";\n" for row in rows)
        tabs = (header + "".join(rows)).replace(",", "\t")
        respelt = header + "".join(rows).replace("0.2,cycles", "0.2,Cycles.")
        indexed = "," + header + "".join(f"{i},{row}" for i, row in enumerate(rows))
        for text in header + "".join(rows), header + "".join(rows[::2] + rows[1::2]), turned, indexed, tabs, respelt:
            workload = self.workload(input=text)
            self.assertEqual(totals([workload]), {"cycles": 1_800_000_000, "instructions": 2_700_000_000})
            self.assertEqual((workload["throughput"], workload["intervals"]), (1.5, 2))
        self.refused(input=header + "0.1,cycles,many\n", saying=["stdin:2: column 3", "many"])

    def test_a_last_line_without_an_end(self):
        text = (CASES / "table-cut-in-last-cell.csv").read_text()
        self.assertIn("line 3, the last, has no line end", self.spire(input=text).err)
        self.assertEqual([codes(self.workload(input=text + rest)) for rest in ["\n", "00000"]], [[], []])


class Commands(Case):
    TEXT = paste("./a 1", USUAL) + paste("./b", {**USUAL, "cycles": 2_700_000_000}, 3) + paste("./a 1", USUAL, 2)

    def test_each_is_a_workload(self):
        facts = [(w["command"], w["intervals"], w["throughput"], w["elapsed"]) for w in self.report(input=self.TEXT)]
        self.assertEqual(facts, [("./a 1", 2, 1.5, 3), ("./b", 1, 0.5, 3)])
        self.assertIn("2 workloads", self.spire("train", "model", input=self.TEXT).err)

    def test_past_the_limit_they_are_added_up(self):
        report = self.report(input="".join(paste(f"./a {i}", USUAL) for i in range(260)))
        self.assertEqual((len(report), report[-1]["intervals"], codes(report[0])), (257, 4, ["many-commands"]))

    @needs_shared
    def test_a_real_paste(self):
        report = self.report(SHARED / "perf-stat/human-topdown-slots.txt")
        self.assertEqual([round(shares(workload)["Backend_Bound"], 1) for workload in report], [0.4, 43.1, 0.1])

    def test_times_are_kept(self):
        tools = "2000000000,ns,duration_time,1,100.00,,\n750000000,ns,user_time,1,100.00,,\n125000000,ns,system_time,1,100.00,,\n"
        for text in paste("x", USUAL, 2), paste("x", USUAL, 2).replace(".", ",").replace(",000,", ".000.").replace("1,350", "1.350"), run_csv(USUAL) + tools:
            workload = self.workload(input=text)
            self.assertEqual([round(workload[key], 9) for key in ["seconds", "elapsed", "user", "sys"]], [2, 2, 0.75, 0.125])
        workload = self.workload(input=run_csv(USUAL))
        self.assertEqual([workload[key] for key in ["elapsed", "user", "sys"]], [None] * 3)


@needs_feature("ZLIB")
@needs_feature("LZMA")
@needs_feature("BZIP2")
@needs_feature("ZSTD")
class Compression(Case):
    PACKERS = {"gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress,
               "zstd": lambda data: subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout}

    def test_every_kind_and_several_streams(self):
        text = stat_csv([{**USUAL, "cycles": 900_000_000 + i * 7919 % 100_003} for i in range(30_000)]).encode()
        clean = self.report(input=text)
        for name, pack in self.PACKERS.items():
            with self.subTest(name):
                self.assertEqual(self.report(input=pack(text[:1001]) + pack(text[1001:])), clean)
                self.assertEqual(totals(self.report(self.write("x", pack((CASES / "dwarf-stacks.data").read_bytes())))),
                                 totals(self.report(CASES / "dwarf-stacks.data")))
                self.refused(input=pack(b""), saying=["empty"])

    def test_damage_and_an_early_end(self):
        text = stat_csv([{**USUAL, "cycles": 900_000_000 + i * 7919 % 100_003} for i in range(30_000)]).encode()
        for name, pack in self.PACKERS.items():
            with self.subTest(name):
                packed = pack(text)
                workload = self.workload(input=packed[:len(packed) * 3 // 4])
                self.assertIn("cut-short", codes(workload))
                self.assertGreater(workload["intervals"], 10_000)
                self.refused(input=packed[:10] + b"\xff" * 400, saying=["damaged"])

    def test_no_flipped_bit_changes_the_counts_unnoticed(self):
        text = stat_csv([{**USUAL, "cycles": 900_000_000 + i * 7919 % 100_003} for i in range(300)]).encode()
        dice = random.Random(15)
        for content in [text, (CASES / "dwarf-stacks.data").read_bytes()]:
            clean = totals(self.report(input=content))
            for name, pack in self.PACKERS.items():
                packed = pack(content)
                for bit in dice.sample(range(64, 8 * len(packed)), 20) + [8 * len(packed) - 60]:
                    damaged = bytearray(packed)
                    damaged[bit // 8] ^= 1 << bit % 8
                    done = self.spire("--json", self.write("damaged", damaged), status=(0, 1))
                    if done.returncode == 0 and "compressed data" not in done.err:
                        self.assertEqual(totals(json.loads(done.out)["workloads"]), clean, (name, bit))

    def test_a_tail_that_is_no_stream_is_told(self):
        text = stat_csv([USUAL] * 3).encode()
        for name, pack in self.PACKERS.items():
            with self.subTest(name):
                self.assertNotIn("cut-short", codes(self.workload(input=pack(text) + bytes(512))))
                for tail in [text, b"x", b"\1" + pack(text)[1:]]:
                    workload = self.workload(input=pack(text) + tail)
                    self.assertEqual((workload["intervals"], "cut-short" in codes(workload)), (3, True))
                model = self.write("model", pack((DATA / "formats/model-2.json").read_bytes()) + b"tail")
                self.refused("merge", "new", model, saying=["followed by bytes"])

    def test_an_archive_is_named(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            tar.add(CASES / "clock.csv", "clock.csv")
        self.refused(input=archive.getvalue(), saying=["tar archive"])
