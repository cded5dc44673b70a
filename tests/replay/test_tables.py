"""Sample files and plain tables, as people save them."""
import re

from harness import Case, codes, totals

TABLE = "cycles,branch-misses,instructions\n300000000,100000,600000000\n310000000,2000000,310000000\n290000000,900000,440000000\n"
TOTALS = {"cycles": 900_000_000, "branch-misses": 3_000_000, "instructions": 1_350_000_000}
SAMPLES = "cycles,instructions,a,,,b\n100,200,10,50,25,0\n100,300,5,,,\n200,100,NaN,10,20,4\n"
TRIPLES = {"a": [(100, 200, 10), (100, 300, 5)], "b": [(50, 25, 0), (10, 20, 4)]}


def numbers(text, spell):
    return re.sub(r"\d+", lambda match: spell(int(match[0])), text)


def saved_forms(text):
    lines = text.splitlines(True)
    yield from [text.replace(",", separator) for separator in [";", "\t", ", ", "|"]]
    yield from [text.replace("\n", end) for end in ["\r\n", "\r", ",\n", "\n\n", " \n"]]
    yield from ["\ufeff" + text, text[:-1], "Counters of 3 runs\n\n" + text, "sep=,\n" + text, text + ",,,\n,,,\n"]
    yield "".join(",".join(f'"{cell}"' for cell in line.strip().split(",")) + "\n" for line in lines)
    yield lines[0] + "count,count,count\n" + "".join(lines[1:])
    yield "Core,Core,Other\n" + text
    yield text + "Total,1,1\n"
    yield "".join(f"{i - 1 if i else ''},{line}" for i, line in enumerate(lines))
    yield "".join(f"{line.strip()},{'fine' if i else 'notes'}\n" for i, line in enumerate(lines))
    yield from [numbers(text, spell) for spell in ["{}.0".format, "{:.8E}".format, '"{:,}"'.format]]
    yield numbers(text.replace(",", ";"), lambda n: f"{n:,},00".replace(",", ".", f"{n:,}".count(",")))


class Tables(Case):
    def test_plain_table(self):
        for text in [TABLE, TABLE.replace(",", "   "), *saved_forms(TABLE)]:
            with self.subTest(text):
                workload = self.workload(input=text)
                self.assertEqual((totals([workload]), workload["throughput"]), (TOTALS, 1.5))

    def test_sample_file(self):
        full = SAMPLES.replace(",,,b", ",cycles,instructions,b")
        backwards = "".join(",".join(line.split(",")[::-1]) + "\n" for line in full.splitlines())
        for text in [SAMPLES, full, backwards, SAMPLES.replace("5,,,", "5"), *saved_forms(SAMPLES)]:
            with self.subTest(text):
                self.assertEqual(self.samples(input=text), TRIPLES)

    def test_letter_case_and_time_column(self):
        workload = self.workload(input="Time,CYCLES,Instructions\n0.1,10,20\n0.2,10,10\n")
        self.assertEqual((totals([workload]), workload["throughput"]), ({"CYCLES": 20, "Instructions": 30}, 1.5))

    def test_a_missing_count_is_not_zero(self):
        for cell in ["", "NaN", "n/a", "#DIV/0!", "<not counted>"]:
            self.assertEqual(len(self.samples(input=TABLE.replace(",2000000,", f",{cell},"))["branch-misses"]), 2)

    def test_bad_cells_are_located(self):
        for cell in ["-5", "inf", "about 7", "1.2.3"]:
            path = self.write("t.csv", TABLE.replace(",2000000,", f",{cell},"))
            self.refused(path, saying=["t.csv:3: column 2 (branch-misses)", cell])
        self.refused(input=SAMPLES.replace("100,300,5", "0,300,5"), saying=["stdin:3", "Time is 0"])
        self.refused(input=SAMPLES.replace(",b", ",a"), saying=["stdin:1", "twice"])
        self.refused(input=TABLE.replace("900000,", "900,000,"), saying=["stdin:4", "more cells"])
        self.refused(input=TABLE + "instructions,cycles,branch-misses\n1,2,3\n", saying=["stdin:5", "second header"])
        self.refused(input=TABLE.split("\n")[0], saying=["no rows"])

    def test_an_ambiguous_number_is_not_guessed(self):
        self.refused(input="cycles;x;instructions\n1.234;5;2.468\n", saying=["1.234", "thousands separator"])

    def test_last_line_cut_short(self):
        workload = self.workload(input=TABLE[:-14])
        self.assertEqual((workload["intervals"], codes(workload)), (2, ["cut-short"]))
