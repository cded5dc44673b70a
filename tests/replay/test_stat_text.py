"""Reading what perf stat prints."""
from harness import CASES, SHARED, Case, by_name, codes, needs_shared, read_tsv, run_csv, stat_csv, totals
from stat_text_cases import INTERVALS

USUAL = {"cycles": 900_000_000, "instructions": 1_350_000_000, "branch-misses": 3_000_000}


def human(mark=",", stamp=True):
    return "".join(f"{f'{0.1 * (i + 1):16.9f}' if stamp else ''} {f'{count:,}'.replace(',', mark):>18}      {event}\n"
                   for i, counts in enumerate(INTERVALS if stamp else [USUAL]) for event, count in counts.items())


class Cases(Case):
    def test_usual_totals(self):
        for name in ["decimal-comma.csv", "semicolons.csv", "decimal-comma.jsonl", "noise-between-rows.csv"]:
            with self.subTest(name):
                workload = self.workload(CASES / name)
                self.assertLessEqual(USUAL.items(), totals([workload]).items())
                self.assertEqual(workload["throughput"], 1.5)

    def test_decimal_commas(self):
        for name in ["decimal-comma.csv", "semicolons.csv", "no-pmu.csv"]:
            self.assertClose(totals(self.report(CASES / name))["task-clock"], 300)

    def test_comma_in_name_survives_convert_and_train(self):
        self.spire("convert", CASES / "comma-in-name.csv", "-o", "samples.csv")
        self.spire("train", "model", "samples.csv")
        self.assertIn("  cpu/event=0xc5,umask=0x0,cmask=1/u\n", self.spire("analyze", "model", CASES / "comma-in-name.csv").out)

    def test_noise_is_counted(self):
        lines = (CASES / "noise-between-rows.csv").read_text().splitlines()
        noise = [line for line in lines if line.strip() and ",," not in line]
        self.assertIn(f"skipped {len(noise)} lines", self.spire(CASES / "noise-between-rows.csv").err)

    def test_torn_rows(self):
        workload = self.workload(CASES / "torn-rows.csv")
        self.assertEqual(list(totals([workload])), list(USUAL))
        self.assertEqual((totals([workload])["cycles"], workload["intervals"]), (590_000_000, 2))
        self.assertIn("--log-fd 3", by_name(workload["warnings"], "code")["torn-rows"]["message"])

    def test_a_clock_is_never_the_verdict(self):
        self.assertEqual(self.workload(CASES / "clock.csv")["verdict"]["metric"], "branch-misses")

    def test_groups_pair_with_their_own_time_and_work(self):
        samples = self.samples(CASES / "two-groups.csv")
        self.assertEqual({name: {w / t for t, w, _ in rows} for name, rows in samples.items()},
                         {"branch-misses": {2.0}, "cache-misses": {0.5}})
        self.assertEqual(totals(self.report(CASES / "two-groups.csv"))["cycles"], 900_000_000)

    def test_group_not_counted(self):
        samples = self.samples(CASES / "group-not-counted.csv")
        self.assertEqual({name: len(rows) for name, rows in samples.items()}, {"branch-misses": 3, "cache-misses": 2})

    def test_kinds_of_core_stay_apart(self):
        self.spire("convert", CASES / "hybrid.csv", "-o", "samples.csv")
        for path in [CASES / "hybrid.csv", "samples.csv"]:
            report = by_name(self.report(path), "pmu")
            self.assertEqual({pmu: (w["throughput"], w["ranking"][0]["samples"]) for pmu, w in report.items()},
                             {"cpu_core": (1.5, 3), "cpu_atom": (0.5, 2)})
        atom = self.report(CASES / "hybrid.csv")[1]
        self.assertAlmostEqual(atom["share"], 0.047, places=3)
        self.assertNotIn("multiplexing", codes(atom))

    def test_no_pmu(self):
        workload = self.workload(CASES / "no-pmu.csv")
        self.assertEqual((workload["ranking"], workload["verdict"]["node"], totals([workload])["cycles"]), ([], "Running", None))
        self.assertRegex(workload["warnings"][0]["message"], "virtual machine.*spire-perf record.*--time.*--work")
        self.refused("train", "model", CASES / "no-pmu.csv", saying=["no samples", "--time"])

    def test_perf_error_is_quoted(self):
        self.refused(CASES / "perf-error.txt", saying=["event syntax error: 'cycles,instructions,LLC-misse'"])


class Forms(Case):
    def assertUsual(self, text, warnings=()):
        workload = self.workload(input=text)
        self.assertEqual((totals([workload]), codes(workload)), (USUAL, list(warnings)))

    def test_any_separator(self):
        for separator in [",", ";", "\t", "|", " ", ":", "@", "::", ", ", "#", "%"]:
            with self.subTest(separator):
                self.assertUsual(stat_csv(INTERVALS, separator))

    def test_line_ends_and_byte_order_mark(self):
        for text in [stat_csv(INTERVALS), human()]:
            for form in [text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, text[:-1], text.replace("\n", "\n\n")]:
                self.assertUsual(form)

    def test_every_grouping_of_digits(self):
        for mark in ["", ",", ".", "'", " ", "\u202f", "\u00a0", "\u2019"]:
            with self.subTest(mark):
                self.assertUsual(human(mark))
                self.assertUsual(human(mark, stamp=False))

    def test_colour_codes(self):
        self.assertUsual(human().replace("cycles", "cycles  # \033[31m 3.0\033[m GHz \033[1m(50.00%)\033[m"))

    def test_old_perf(self):
        self.assertUsual("".join(f"{count},{event}\n" for event, count in USUAL.items()))
        self.assertUsual(stat_csv(INTERVALS).replace(",100000000,100.00,,", ""))

    def test_summary_is_not_counted_again(self):
        summary = run_csv(USUAL)
        self.assertUsual(stat_csv(INTERVALS) + summary)
        self.assertUsual(stat_csv(INTERVALS) + "".join("         summary," + line for line in summary.splitlines(True)))
        self.assertUsual(human() + "\n Performance counter stats for 'x':\n\n" + human(stamp=False) + "\n 0.3 seconds time elapsed\n")
        self.assertUsual("".join("summary," + line for line in summary.splitlines(True)))

    def test_appended_runs(self):
        for between in ["", "# started on Mon Jan  1 00:00:00 2024\n\n"]:
            workload = self.workload(input="".join(between + run_csv(counts) for counts in INTERVALS))
            self.assertEqual((totals([workload]), workload["intervals"]), (USUAL, 3))
        self.assertUsual(stat_csv(INTERVALS[:2]) + stat_csv(INTERVALS[2:]))

    def test_repeats_and_cgroups(self):
        self.assertUsual(run_csv(USUAL).replace(",100000000,", ",1.25%,100000000,"))
        self.assertUsual(run_csv(USUAL).replace(",100000000,100.00", ",1,25%,100000000,100,00"))
        for cgroup in ["/", "user.slice/a", "1234"]:
            workload = self.workload("--by", "cgroup", input=stat_csv(INTERVALS).replace(",100000000,", f",{cgroup},100000000,"))
            self.assertEqual([(part["name"], totals([part])) for part in workload["parts"]], [(cgroup, USUAL)])

    def test_places(self):
        for by, places, count in [("cpu", ["CPU0", "CPU1", "CPU2"], ""), ("core", ["S0-D0-C0", "S0-D0-C1", "S1-D0-C0"], "2"),
                                  ("socket", ["S0", "S1", "S2"], "16"), ("thread", ["a b-1", "x,y-2", "k/0:1-ev-3"], "")]:
            rows = [(place, event, counts[event]) for event in USUAL for place, counts in zip(places, INTERVALS)]
            forms = ["".join(f"1.000000000,{p},{count and count + ','}{v},,{e},1000,100.00,,\n" for p, e, v in rows),
                     "".join(f"   1.000000000 {p:>16} {count:>8} {v:18,}      {e}\n" for p, e, v in rows),
                     "".join(f'{{"interval" : 1.0, "{by}" : "{p.replace("CPU", "")}", "counter-value" : "{v}.000000", "event" : "{e}"}}\n'
                             for p, e, v in rows)]
            for text in forms:
                with self.subTest(text):
                    parts = self.workload("--by", by, input=text)["parts"]
                    self.assertEqual({part["name"]: totals([part]) for part in parts}, dict(zip(places, INTERVALS)))

    def test_cut_anywhere_in_the_last_line(self):
        for text in [stat_csv(INTERVALS), human()]:
            for length in range(text.rindex("\n", 0, -1) + 1, len(text), 2):
                found = totals(self.report(input=text[:length]))
                self.assertEqual(list(found), list(USUAL), text[:length])
                self.assertIn(found["branch-misses"], [2_100_000, 3_000_000], text[:length])

    def test_a_tear_anywhere_never_gives_a_wrong_sample(self):
        right = [tuple(map(float, counts.values())) for counts in INTERVALS]
        for text in [stat_csv(INTERVALS), human()]:
            lines = text.splitlines(True)
            for cut in range(0, len(lines[4]), 3):
                for noise in ["step 7\n", "done\n"]:
                    torn = "".join(lines[:4]) + lines[4][:cut] + noise + lines[4][cut:] + "".join(lines[5:])
                    self.assertIn(self.samples(input=torn), [{"branch-misses": right}, {"branch-misses": right[::2]}], torn)

    def test_a_table_from_the_workload_is_not_taken_for_the_recording(self):
        self.assertUsual("size,speed\n1,2.5\n2,3.5\n" + run_csv(USUAL), ["skipped-lines"])

    def test_aliases_of_time_and_work(self):
        for cycles, instructions in [("cpu-cycles:u", "instructions:u"), ("CPU_CLK_UNHALTED.THREAD", "inst_retired.any"),
                                     ("armv8_pmuv3_0/cpu_cycles/", "armv8_pmuv3_0/inst_retired/u"), ("cpu/cycles:u/", "INST_RETIRED")]:
            workload = self.workload(input=run_csv({cycles: 200, instructions: 300}))
            self.assertEqual((workload["time"], workload["work"], workload["throughput"]), (cycles, instructions, 1.5))

    def test_names_stay_text(self):
        result = self.spire("-v", input=run_csv({**USUAL, "evil\a\x1b]0;x": 5}).encode() + b"7,,caf\xe9,1,100.00,,\n")
        self.assertNotRegex(result.out + result.err, "[\a\x1b\ufffd]")
        self.assertIn("caf\\xe9", result.out)
        self.assertIn(",'=cmd|x\n", self.spire("convert", input=run_csv({**USUAL, "=cmd|x": 5})).out)


@needs_shared
class RealRecordings(Case):
    def test_totals(self):
        for row in read_tsv(SHARED / "perf-stat/EXPECTED.tsv"):
            if row["sum"] == "-":
                continue
            with self.subTest(row):
                report = self.report(SHARED / "perf-stat" / row["file"])
                events = [e for workload in report for e in workload["events"] if e["name"] == row["event"]]
                counted = [event["total"] for event in events if event["total"] is not None]
                self.assertEqual(tuple(sum(event[key] for event in events) for key in ["not_counted", "not_supported"]),
                                 (int(row["not_counted_rows"]), int(row["not_supported_rows"])))
                if int(row["counted_rows"]):
                    self.assertClose(sum(counted), float(row["sum"]), 1e-12)
                else:
                    self.assertEqual((bool(events), counted), (True, []))
