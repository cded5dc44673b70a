"""Why hot code is slow: from samples that perf took of planted loops, and from simulated ones of loops in assembly."""
import json
import random
import re
import struct
import subprocess
import unittest

import perf_data_writer as data
import stall_kernels as kernels
from harness import DATA, IS_X86_64, Case, by_name, codes, has_feature, unpacked
from polls import PID, Replayed, run_at
from rings import SampledMachine

BASE, ALL_REGISTERS, SOFTWARE, HARDWARE, PRECISE = 0x7f0000000000, 0xff01ff, 1, 0, 15
NAMES = "rax rbx rcx rdx rsi rdi rbp rsp rip r8 r9 r10 r11 r12 r13 r14 r15".split()
HEAP, MB = 0x550000000000, 1 << 20
needs_decoder = unittest.skipUnless(IS_X86_64 and has_feature("ZYDIS") and has_feature("ELF"), "built without Zydis, or not for x86-64")

DIVISION = "1: mov %rsi, %rax\nxor %edx, %edx\ndiv %rdi\nhere: dec %rsi\njnz 1b"
GATHER = "1: mov (%rsi), %ecx\nadd (%rdi,%rcx,8), %rax\nhere: add $4, %rsi\ncmp %rsi, %rdx\njne 1b"
COUNT = "1: incq (%rdi)\nhere: dec %rsi\njnz 1b"


class Loops:
    def assemble(self, *bodies, name="loop.so"):
        """Each body is a function, f0 and so on, and begins on line 100 times its number + 3. Returns the offsets of the labels."""
        self.write("loop.s", "".join(f".type f{n}, @function\nf{n}:\n{body}\nret\n.size f{n}, .-f{n}" + "\n" * (96 - body.count("\n")) for n, body in enumerate(bodies)))
        subprocess.run(["cc", "-g", "-shared", "-nostdlib", "-Wl,--build-id,-z,noexecstack", "-o", name, "loop.s"], cwd=self.dir, check=True)
        self.path = self.dir / name
        return {name: int(offset, 16) for offset, _, name in map(str.split, subprocess.getoutput(f"nm {self.path}").splitlines())}

    def recording(self, samples, registers=ALL_REGISTERS, event=(SOFTWARE, 0), flags=()):
        """Each sample is an offset, a thread's number and the registers' values."""
        writer = data.Writer()
        writer.event(*event, data.IDENTIFIER | data.IP | data.TID | data.TIME | data.PERIOD | data.REGISTERS * bool(registers), [1],
                     registers=registers, more_flags=flags)
        writer.mmap(BASE, 1 << 24, str(self.path), 1)
        for number, (offset, thread, values) in enumerate(samples, 1):
            writer.sample(1, number * 10**6, BASE + offset, data.PID + thread, 10**6, pid=data.PID, tail=struct.pack("18Q", 2, *values) * bool(registers))
        return self.write("perf.data", writer.as_file())

    def why(self, samples, **options):
        return self.workload(self.recording(samples, **options))["verdict"]["why"]

    def kind(self, samples, **options):
        return (self.why(samples, **options) or {}).get("kind")


def at(offset, thread=0, **values):
    return offset, thread, [values.get(name, 0) for name in NAMES]


def roaming(offset, size, count=1000):
    chance = random.Random(1)
    return [at(offset, rdi=HEAP, rcx=chance.randrange(size // 8)) for _ in range(count)]


@needs_decoder
class Recorded(Loops, Case):
    def kinds(self, **options):
        loops = json.loads(unpacked(DATA / "spots/zen2.json.xz"))
        starts = self.assemble(*[".byte " + ",".join(map(str, bytes.fromhex(loop["code"]))) for loop in loops.values()])
        return {title: self.kind([(starts[f"f{n}"] + offset, *rest) for offset, *rest in loop["samples"]], **options)
                for n, (title, loop) in enumerate(loops.items())}

    def test_every_planted_kind_and_no_control(self):
        """A call through a pointer is out of its sight. On this CPU, the filter and the switch lie at the thresholds."""
        for title, kind in self.kinds().items():
            name = title.split()[1]
            expected = [kernels.PLANTED[name][0]] + [None] * (name in ("dispatch", "filter", "choose")) if name in kernels.PLANTED else [None, *kernels.INNOCENT[name]]
            self.assertIn(kind, expected, title)

    def test_without_registers(self):
        told = {title.split()[1]: kind for title, kind in self.kinds(registers=0).items() if kind and title.startswith("gcc")}
        self.assertLessEqual({"branch", "divide", "root", "atomic", "atomic-shared", "spin", "sum", "hash"}, set(told))
        for name, kind in told.items():
            self.assertEqual(kind, kernels.PLANTED.get(name, [None])[0], name)


@needs_decoder
class Simulated(Loops, Case):
    def test_the_size_that_a_load_roams(self):
        here = self.assemble(GATHER)["here"]
        for megabytes in 8, 64, 2000:
            number, unit = re.search(r"behind one load \(loop.s:4\), whose addresses cover about (\d+) (.)B", self.why(roaming(here, megabytes * MB))["evidence"]).groups()
            self.assertAlmostEqual(int(number) * {"M": 1e6, "G": 1e9}[unit] / (megabytes * MB), 1, delta=0.4)
        self.assertIsNone(self.why(roaming(here, MB // 2)))

    def test_addresses_that_rise_are_prefetched(self):
        self.assertIsNone(self.why(sorted(roaming(self.assemble(GATHER)["here"], 64 * MB))))

    def test_a_stride_in_a_register(self):
        here = self.assemble("1: add (%rdi,%rcx,8), %rax\nhere: add %r8, %rcx\ndec %rsi\njnz 1b")["here"]
        for stride, kind in (2, None), (1000, "cache_misses"):
            self.assertEqual(self.kind([at(here, rdi=HEAP, rcx=values[2], r8=stride) for *_, values in roaming(here, 64 * MB)]), kind)

    def test_a_loaded_value_is_no_address_but_a_mask_tells_the_size(self):
        for mask, kind in ("nop", None), ("and $0xfff, %ecx", None), ("and $0xffffff, %ecx", "cache_misses"):
            here = self.assemble(f"1: imul %rsi, %rcx\n{mask}\nmov (%rdi,%rcx,8), %rcx\nhere: xor %rsi, %rcx\ndec %rsi\njnz 1b")["here"]
            self.assertEqual(self.kind(roaming(here, 64 * MB)) == "cache_misses", bool(kind), mask)

    def test_a_comparison_that_retires_with_its_branch(self):
        here = self.assemble("1: mov (%rsi), %ecx\nadd $4, %rsi\ncmp %rax, (%rdi,%rcx,8)\nhere = 1b\njne 1b")["here"]
        self.assertEqual(self.why(roaming(here, 64 * MB))["line"], 5)

    def test_sharing_needs_a_write_and_threads_that_run_side_by_side(self):
        for body, turn, apart, kind in (COUNT, 1, 8, "sharing"), (COUNT, 20, 8, None), (COUNT, 1, 64, None), (COUNT.replace("incq (%rdi)", "add (%rdi), %rax"), 1, 8, None):
            here = self.assemble(body)["here"]
            self.assertEqual(self.kind([at(here, n // turn % 2, rdi=HEAP + n // turn % 2 * apart) for n in range(200)]), kind, (body, turn, apart))

    def test_a_branch_needs_a_pile_on_both_sides(self):
        labels = self.assemble("1: test $1, %sil\njz 2f\ninc %rax\nodd: inc %rbx\n2: inc %rcx\neven: dec %rsi\njnz 1b")
        self.assertEqual(self.why([at(labels["odd"])] * 50 + [at(labels["even"])] * 50)["line"], 4)
        self.assertIsNone(self.why([at(labels["odd"])] * 97 + [at(labels["even"])] * 3))

    def test_a_switch_but_not_that_of_an_interpreter(self):
        for first, kind in ("inc %rcx", "branch_misses"), ("mov 8(%rsp), %rcx", None):
            labels = self.assemble("1: jmp *%rax\n" + "".join(f"{first}\ncase{n}: jmp 1b\n" for n in range(4)))
            self.assertEqual(self.kind([at(labels[f"case{n % 4}"]) for n in range(100)]), kind)

    def test_avx512(self):
        for sums, kind in ([0] * 2, "chain"), (range(12), None):
            here = self.assemble("1: nop\nhere:\n" + "".join(f"vaddps %zmm31, %zmm{16 + n}, %zmm{16 + n}\n" for n in sums) + "dec %rsi\njnz 1b")["here"]
            self.assertEqual(self.kind([at(here + 6)] * 100), kind)

    def test_an_unrolled_loop_is_a_chain_if_it_has_no_branch_and_little_beside(self):
        for step, kind in (["imul %rsi, %rax", "inc %rcx"], "chain"), (["add %rsi, %rax", *["nop"] * 3], None), (["imul %rsi, %rax", "jz 2f; 2:"], None):
            here = self.assemble(f"1: imul %rsi, %rax\nhere: .rept 300; {'; '.join(step)}; .endr\ndec %rdi\njnz 1b")["here"]
            self.assertEqual(self.kind([at(here)] * 100), kind, step)

    def test_branches_that_leave_a_loop_do_not_hide_its_chain(self):
        for target, kind in ("3f", "chain"), ("2f", None):
            here = self.assemble("1: imul %rsi, %rax\nhere:\n" + f"cmp %rax, %rcx\nje {target}\n" * 3 + "2: jmp 1b\n3:")["here"]
            self.assertEqual(self.kind([at(here)] * 100), kind, target)

    def test_extending_a_register_takes_a_cycle_and_moving_it_none(self):
        for move, kind in ("movzwl %ax, %eax", "chain"), ("mov %eax, %eax", None):
            here = self.assemble(f"1: add %ecx, %eax\nhere: {move}\ndec %rsi\njnz 1b")["here"]
            self.assertEqual(self.kind([at(here)] * 100), kind, move)

    def test_it_abstains_on_few_samples_a_small_share_and_an_interpreter(self):
        labels = self.assemble(DIVISION)
        self.assertEqual(self.kind([at(labels["here"])] * 100), "division")
        self.assertIsNone(self.workload("--by", "function", self.recording([at(labels["here"])] * 30))["parts"][0]["why"])
        self.assertIsNone(self.why([at(labels["here"]), at(labels["f0"]), at(labels["f0"])] * 100))
        self.assertIsNone(self.why([at(self.assemble(DIVISION, name="libpython3.11.so.1.0")["here"])] * 100))

    def test_cycles_unless_they_are_precise(self):
        samples = [at(self.assemble(DIVISION)["here"])] * 100
        for event, flags, kind in ((HARDWARE, 0), [], "division"), ((HARDWARE, 0), [PRECISE], None), ((HARDWARE, 5), [], None), ((SOFTWARE, 0), [PRECISE], "division"):
            why = self.workload("--by", "function", self.recording(samples, event=event, flags=flags))["parts"][0]["why"]
            self.assertEqual(why and why["kind"], kind, (event, flags))

    def test_the_flag_for_registers_is_named_only_if_they_would_help(self):
        for body, is_named in (GATHER, True), (DIVISION, False):
            self.recording([at(self.assemble(body)["here"])] * 100, registers=0)
            self.assertEqual("no-registers" in codes(self.workload("perf.data")), is_named)
            self.assertEqual("--user-regs" in self.spire("perf.data").err, is_named)

    def test_a_long_recording_is_thinned_evenly(self):
        labels = self.assemble(DIVISION)
        self.assertAlmostEqual(self.why([at(labels["f0"])] * 12000 + [at(labels["here"])] * 28000, registers=0)["share"], 0.7, delta=0.04)

    def test_each_function_has_its_own_in_every_output(self):
        labels = self.assemble(DIVISION, GATHER.replace("here", "there"), "nop\nidle: nop")
        self.recording([at(labels["here"])] * 600 + roaming(labels["there"], 64 * MB, 300) + [at(labels["idle"])] * 100)
        workload = self.workload("--by", "function", "perf.data")
        self.assertEqual({name: part["why"] and (part["why"]["category"], part["why"]["share"], part["why"]["line"]) for name, part in by_name(workload["parts"], "name").items()},
                         {"f0": ("core", 1, 5), "f1": ("memory", 1, 104), "f2": None})
        verdict = workload["verdict"]
        self.assertEqual((round(verdict["why"]["share"], 3), verdict["why"]["confidence"], verdict["where"][0]["line"], verdict["speedup"]), (0.6, "medium", 5, None))
        self.assertIn("Divide less often", verdict["advice"])
        self.assertRegex(self.spire("perf.data").out, r"(?s)Core: 60% of the user time is behind one division \(loop.s:5\).*f0  loop.s:5\n +div %rdi\n +Core: 100% behind")
        self.assertRegex(self.spire("--format", "markdown", "perf.data").out, r"f1 .* 104 .* Memory: 100% behind one load, across \d+ MB")
        self.assertRegex(self.spire("--format", "html", "perf.data").out, r"(?s)The hot loop of f0.*: div %rdi.{0,200}60.0%.{0,200}loop.s:5.{0,200}div %rdi")

    def test_code_that_is_not_what_ran_gives_no_reason(self):
        labels = self.assemble(DIVISION)
        self.assertIsNone(self.why([at(labels["here"])] * 99 + [at(labels["here"] - 1)]))

    def test_damaged_code_never_crashes(self):
        chance = random.Random(2)
        loops = json.loads(unpacked(DATA / "spots/zen2.json.xz")).values()
        for _ in range(8):
            codes = [[chance.randrange(256) if chance.random() < 0.02 else byte for byte in bytes.fromhex(loop["code"])] for loop in loops]
            starts = self.assemble(*[".byte " + ",".join(map(str, code)) for code in codes])
            samples = [(starts[f"f{n}"] + offset, thread, [chance.choice([value, value, 2**64 - 1]) for value in values])
                       for n, loop in enumerate(loops) for offset, thread, values in loop["samples"][:chance.randrange(40, 80)]]
            self.assertEqual(len(self.workload("--by", "function", self.recording(samples))["parts"]), len(loops))


@needs_decoder
class Watched(Loops, Replayed):
    def machine(self):
        offset = self.assemble(DIVISION)["here"]
        return SampledMachine().maps_file(0, self.path, BASE).thread([(1, run_at(BASE + offset))], PID)

    def test_a_saved_recording_keeps_it_without_the_program(self):
        why = self.replay(self.machine(), "--save", "saved")["verdict"]["why"]
        self.assertEqual((why["kind"], why["line"]), ("division", 5))
        self.path.unlink()
        self.assertEqual(self.workload("saved")["verdict"]["why"], why)
        self.assertEqual(self.workload("--by", "function", "saved")["parts"][0]["why"]["kind"], "division")
        self.assertIn("div %rdi", self.spire("--format", "html", "saved").out)

    def test_it_says_nothing_where_samples_land_elsewhere(self):
        self.assertIsNone(self.replay(self.machine().file("ring/lands_elsewhere", "yes"))["verdict"]["why"])
