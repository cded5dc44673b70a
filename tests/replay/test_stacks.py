"""Stacks in each way that perf records them, and --format folded."""
import re
import shutil
import unittest

import agreement
import perf_data_writer as data
from harness import CASES, DATA, PROGRAMS, SHARED, Case, needs_feature, needs_shared, unpacked
from hot_case import FIELDS, HotCase, shares

CALL_STACK, HAS_INDEX = 1 << 11, 1 << 17


def script(*stacks):
    """perf script's text of (period, names from the root)."""
    return "".join(f"app 1 {1 + i / 100:.6f}: {period} cycles:\n"
                   + "".join(f"\t{16 * depth + 16:16x} {name}+0x1 (/app)\n" for depth, name in enumerate(names.split()[::-1])) + "\n"
                   for i, (period, names) in enumerate(stacks))


class Arithmetic(Case):
    STACKS = [(30, "main a b a leaf"), (50, "main b leaf"), (20, "main a")] * 20

    def test_inclusive_counts_recursion_once(self):
        parts = self.workload("--by", "function", input=script(*self.STACKS))["parts"]
        self.assertEqual(shares(parts), {"leaf": 0.8, "a": 0.2, "main": 0, "b": 0})
        self.assertEqual(shares(parts, value="inclusive"), {"leaf": 0.8, "a": 0.5, "main": 1, "b": 0.8})
        self.assertEqual(parts[0]["callers"], [{"function": "b", "share": 0.625}, {"function": "a", "share": 0.375}])

    def test_no_stacks_no_inclusive(self):
        (part,) = self.workload("--by", "function", input="app 1 1.000000: 5 cycles:      401000 work+0x1 (/app)\n")["parts"]
        self.assertEqual((part["name"], part["inclusive"], part["callers"]), ("work", None, []))

    def test_folded(self):
        text = self.spire("--format", "folded", input=script(*self.STACKS, (7, "main <[u8;4]>::eq"))).out
        self.assertEqual(sorted(text.splitlines()), ["main;<[u8:4]>::eq 7", "main;a 400", "main;a;b;a;leaf 600", "main;b;leaf 1000"])

    def test_folded_has_inlined_frames_and_samples_without_a_chain(self):
        self.assertIn("main;solve;dot 2000000\n", self.spire(CASES / "script-inlined.txt", "--format", "folded").out)
        self.assertEqual(sum(count for _, count in agreement.folded(self.spire(CASES / "dwarf-stacks.data", "--format", "folded").out)),
                         self.workload(CASES / "dwarf-stacks.data")["events"][0]["total"])

    def test_counts_cannot_be_folded(self):
        self.refused(DATA / "simulated/simulated-before.csv", "--format", "folded", saying=["needs samples", "perf record -g"])

    def test_source_lines_of_perf_script(self):
        text = ("app 1 1.000000: 3 cycles:\n\t            1130 dot+0x1\n  vector.h:7 (inlined)\n\t            1130 solve+0x1 (/app)\n  app.c:20\n\n"
                "app 1 1.100000: 1 cycles:\n\t            1190 setup+0x1 (/app)\n  app[1190]\n\n")
        parts = self.workload("--by", "line", input=text)["parts"]
        self.assertEqual([(part["name"], part["function"], part["inlined"], part["share"]) for part in parts],
                         [("vector.h:7", "solve", "dot", 0.75), ("setup", "setup", None, 0.25)])

    @needs_shared
    def test_branches_and_raw_data_of_others(self):
        for name in ["branch-4.14", "callgraph-3.8", "raw_callgraph_branch-3.4"]:
            with self.subTest(name):
                (path,) = (SHARED / "perf-data").rglob(f"*[.-]{name}*")
                stacks = agreement.folded(self.spire("--format", "folded", input=unpacked(path)).out)
                self.assertEqual(sum(count for _, count in stacks), self.workload(input=unpacked(path))["events"][0]["total"])


@needs_feature("ELF")
class Simulated(HotCase):
    """Samples that this machine cannot take, laid out as the kernel's headers describe them."""

    def inside(self, *names):
        return [self.address(name) + 2 for name in names]

    def compiled(self, stacks):
        return {re.sub(r";(mix|strtol|atol|open)\b", "", stack): count for stack, count in stacks.items()}

    def test_last_branch_records(self):
        work, often, main = self.inside("work", "often", "main")
        for kind, index in [(CALL_STACK, b""), (CALL_STACK | HAS_INDEX, bytes(8))]:
            writer = self.made_up(data.CALLCHAIN | data.BRANCHES, branch_type=kind)
            branches = writer.pack("Q", 2) + index + writer.pack("6Q", often, work, 0, main, often, 0)
            writer.sample(1, 10, ip=work, period=5, chain=[data.IN_USER, work, 0xbad], tail=branches)
            writer.sample(1, 20, ip=2**63, period=3, chain=[data.IN_KERNEL, 2**63, data.IN_USER, work], tail=branches, kernel=True)
            self.assertEqual(self.compiled(self.folded(input=writer.as_pipe())), {"main;often;work": 5, "main;often;work;[kernel.kallsyms]": 3})

    def test_other_branches_are_no_stack(self):
        work, often = self.inside("work", "often")
        writer = self.made_up(data.BRANCHES, branch_type=8)
        writer.sample(1, 10, ip=work, tail=writer.pack("4Q", 1, often, work, 0))
        self.assertEqual(self.compiled(self.folded(input=writer.as_pipe())), {"work": 1})

    def test_deferred_chains(self):
        work, often, seldom, main = self.inside("work", "often", "seldom", "main")
        writer = self.made_up(data.CALLCHAIN)

        def in_kernel(time, period, cookie):
            writer.sample(1, time, ip=2**63, period=period, chain=[data.IN_KERNEL, 2**63, data.DEFERRED, cookie], kernel=True)

        def returns(time, cookie, *chain):
            writer.record(22, writer.pack(f"{2 + len(chain)}Q", cookie, len(chain), *chain) + writer.trailer(time))

        in_kernel(10, 1, 71)
        in_kernel(11, 2, 71)
        returns(12, 71, often, main)
        writer.sample(1, 20, ip=work, period=10, chain=[data.DEFERRED, 72])
        returns(21, 72, work, seldom, main)
        in_kernel(30, 100, 73)
        self.assertEqual(self.compiled(self.folded(input=writer.as_pipe())),
                         {"main;often;[kernel.kallsyms]": 3, "main;seldom;work": 10, "[kernel.kallsyms]": 100})

    @unittest.skipUnless(shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"), "no compiler or emulator for AArch64")
    def test_a_copied_stack_of_aarch64(self):
        self.run_tool("aarch64-linux-gnu-gcc", "-O1", "-static", "-fomit-frame-pointer", "-o", "arm", PROGRAMS / "own_stack.c")
        seen = self.run_tool("qemu-aarch64", "arm").stdout
        registers, stack = seen[:33 * 8], seen[33 * 8:]
        writer = data.Writer()
        writer.event(1, 0, FIELDS | data.CALLCHAIN | data.REGISTERS | data.STACK, [1], registers=2**33 - 1)
        writer.mmap(0x400000, 1 << 20, str(self.dir / "arm"), 1)
        size = writer.pack("Q", len(stack))
        # The second has three vector registers of two words, and a predicate, as Linux 7.3 lays them out.
        for abi, simd in (2, b""), (2 | 4, writer.pack("4Q", 3, 2, 1, 1) + b"v" * 8 * 7):
            writer.sample(1, 10, ip=int.from_bytes(registers[-8:], "little"), tail=writer.pack("Q", abi) + registers + simd + size + stack + size)
        ((only, count),) = self.folded(input=writer.as_pipe()).items()
        self.assertRegex(f"{only} {count}", r"^_start;.*;main;outer;middle;leaf 2$")
