"""Stacks of which, as of a blocked thread, only the program counter and the stack pointer are known."""
import platform
import shutil
import struct
import subprocess
import unittest

import perf_data_writer as data
from harness import PROGRAMS, Case, needs_feature
from hot_case import FIELDS

LOAD_ADDRESS, GENERATED, MISSING = 0x400000, 0x10000000, 0x20000000
X86_BP, X86_SP, X86_IP = 6, 7, 8
ARM_LINK, ARM_SP, ARM_PC = 30, 31, 32
WHOLE = "_start;.*;main;step;"


class Unwinding(Case):
    compiler, emulator = ["cc"], []

    def build(self, *flags):
        subprocess.run([*self.compiler, "-static", *flags, "-o", "app", PROGRAMS / "littered_stack.c"], cwd=self.dir, check=True)

    def seen(self, *arguments):
        out = subprocess.check_output([*self.emulator, "./app", *arguments], cwd=self.dir, env=dict(self.env, PADDING="x" * 4096))
        return *struct.unpack("3Q", out[:24]), out[24:]

    def unwound(self, registers, *stacks):
        writer = data.Writer()
        writer.event(1, 0, FIELDS | data.CALLCHAIN | data.REGISTERS | data.STACK, [1], registers=sum(1 << number for number in registers))
        writer.mmap(LOAD_ADDRESS, 1 << 20, str(self.dir / "app"), 1)
        writer.mmap(GENERATED, 4096, "//anon", 1)
        writer.mmap(MISSING, 4096, str(self.dir / "gone.so"), 1)
        values = writer.pack(f"{1 + len(registers)}Q", 2, *(registers[number] for number in sorted(registers)))
        for stack in stacks:
            size = writer.pack("Q", len(stack))
            writer.sample(1, 10, ip=2**63, kernel=True, chain=[data.IN_KERNEL, 2**63], tail=values + size + stack + size)
        lines = self.spire("--format", "folded", "--symfs", "/", input=writer.as_pipe()).out.splitlines()
        return max(lines, key=len).rsplit(";", 1)[0]


class Littered:
    def test_the_callers_are_the_true_ones(self):
        for flags in [["-O0"], ["-O2", "-fno-omit-frame-pointer"], ["-O2", "-fomit-frame-pointer", "-Wl,--eh-frame-hdr"]]:
            self.build(*flags)
            for argument, stack in [("f", WHOLE + "fixed"), ("F", WHOLE + "fixed"), ("g", self.above_alloca + "growing")]:
                with self.subTest(flags=flags, argument=argument):
                    self.assertRegex(self.blocked(argument), f"^{stack};leaf$")

    def test_it_ends_where_nothing_proves_the_caller(self):
        self.build("-O0")
        self.assertEqual(self.blocked(), "growing;leaf")


@needs_feature("ELF")
@unittest.skipUnless(platform.machine() == "x86_64", "the registers are those of x86-64")
class X86(Littered, Unwinding):
    above_alloca = WHOLE

    def blocked(self, *arguments):
        pc, _, sp, stack = self.seen(*arguments)
        return self.unwound({X86_SP: sp, X86_IP: pc}, stack)

    def test_a_stripped_program_has_as_many_frames(self):
        self.build("-O0", "-Wl,--eh-frame-hdr")
        pc, _, sp, stack = self.seen("F")
        frames = self.unwound({X86_SP: sp, X86_IP: pc}, stack).count(";")
        subprocess.run(["strip", self.dir / "app"], check=True)
        self.assertEqual(self.unwound({X86_SP: sp, X86_IP: pc}, stack).split(";"), ["[app]"] * (frames + 1))

    def test_a_torn_copy_does_not_cut_the_next(self):
        self.build("-O0")
        pc, _, sp, stack = self.seen("f")
        self.assertRegex(self.unwound({X86_SP: sp, X86_IP: pc}, struct.pack("Q", 7) + stack[8:], stack), ";main;step;fixed;leaf$")

    def test_a_leaf_in_a_missing_file_is_the_whole_stack(self):
        self.assertEqual(self.unwound({X86_SP: 4096, X86_IP: MISSING + 8}, bytes(64)), "[gone.so]")

    def test_generated_code_returns_only_to_a_call(self):
        self.build("-O0")
        function, return_address, _, _ = self.seen("f")
        for word, expected in [(return_address, "fixed;[perf-7.map]"), (function + 1, "[perf-7.map]")]:
            stack = struct.pack("8Q", 0, 0, 0, word, 0, 0, 0, 0)
            self.assertEqual(self.unwound({X86_BP: 4096 + 16, X86_SP: 4096, X86_IP: GENERATED + 8}, stack), expected)


@needs_feature("ELF")
@unittest.skipUnless(shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"), "no compiler or emulator for AArch64")
class Arm(Littered, Unwinding):
    compiler, emulator = ["aarch64-linux-gnu-gcc"], ["qemu-aarch64"]
    above_alloca = ""  # litter() has left a whole chain, which nothing tells from the true one

    def blocked(self, *arguments):
        pc, link, sp, stack = self.seen(*arguments)
        return self.unwound({ARM_LINK: link, ARM_SP: sp, ARM_PC: pc}, stack)


@unittest.skipUnless(shutil.which("clang"), "no clang, whose rules go by the frame pointer where gcc's do not")
class ArmByClang(Arm):
    compiler = ["clang", "--target=aarch64-linux-gnu"]
