"""The names of functions: where they come from, and that none is ever a wrong one."""
import os
import random
import re
import shutil
import subprocess
import unittest

from harness import PROGRAMS, codes, needs_feature
from hot_case import BASE, HotCase


@needs_feature("ELF")
class Names(HotCase):
    def test_stubs_are_those_of_objdump(self):
        for flags in [[], ["-fcf-protection", "-Wl,-z,ibtplt"], ["-Wl,-z,now"]][:3 if os.uname().machine == "x86_64" else 1]:
            self.compile(*flags)
            stubs = re.findall(r"^(\w+) <(\w+@plt)>:", self.run_tool("objdump", "-d", "hot").stdout.decode(), re.M)
            self.assertIn("write@plt", [name for _, name in stubs])
            for address, name in stubs:
                self.assertEqual(self.function_at(BASE + int(address, 16) + 4)["name"], name)

    def test_mini_debug_information(self):
        work = self.address("often")
        self.run_tool("sh", "-c", "objcopy --only-keep-debug hot mini && strip -g mini && xz mini && strip hot")
        self.assertEqual([self.function_at(work)[key] for key in ["name", "named"]], ["[hot]", False])
        self.run_tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "hot")
        self.assertEqual(self.function_at(work)["name"], "often")

    def test_lines_of_a_discarded_function_are_not_those_of_living_code(self):
        self.write("big.c", "volatile int x;\nvoid unused(void) {\n" + "x++;\n" * 3000 + "}\nint main(void) {\n" + "x--;" * 20 + "\n}\n")
        self.run_tool("cc", "-g", "-O1", "-fpie", "-pie", "-ffunction-sections", "-Wl,--gc-sections", "-o", "hot", "big.c")
        lines = {self.function_at(self.address("main") + offset, options=["--by", "line"])["line"] for offset in range(20, 100, 15)}
        self.assertEqual(lines, {3005})

    def test_debug_information_in_a_form_that_is_too_new_is_read_or_told_of(self):
        if subprocess.run(["objcopy", "--compress-debug-sections=zstd", self.dir / "hot"], capture_output=True).returncode:
            self.skipTest("objcopy has no zstd")
        writer = self.made_up()
        writer.sample(1, 10, ip=self.address("often"))
        workload = self.workload("--by", "line", input=writer.as_pipe())
        self.assertEqual("debug-info-unread" in codes(workload), workload["parts"][0]["line"] is None)

    @unittest.skipUnless(shutil.which("go"), "no go")
    def test_a_stripped_program_of_go(self):
        self.write("app.go", "package main\n\n//go:noinline\nfunc load() { println() }\nfunc main() { load() }\n")
        self.env["GOCACHE"] = str(self.dir / "cache")
        self.run_tool("go", "build", "-o", "hot", "app.go")
        # Its first segment is at 4 MB.
        addresses = {name: self.address(name) - (4 << 20) for name in ["main.load", "main.main", "runtime.mallocgc"]}
        self.run_tool("strip", "hot")
        self.assertEqual([self.function_at(address + 4)["name"] for address in addresses.values()], list(addresses))

    @needs_feature("DEMANGLE")
    def test_rust(self):
        """The first is an example of Rust's RFC 2603."""
        for symbol, name in [("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"), ("_ZN4shop5total17h0123456789abcdefE", "shop::total"),
                             ("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE.llvm.123", "core::ptr::drop_in_place<u8>")]:
            self.run_tool("objcopy", "--redefine-sym", f"often={symbol}", "hot", "rust")
            self.assertEqual(self.function_at(self.address("often"), "rust")["name"], name)

    @needs_feature("DEMANGLE")
    def test_overloads_stay_apart(self):
        self.run_tool("c++", "-O1", "-fpie", "-pie", "-o", "hot", PROGRAMS / "hot.cc")
        writer = self.made_up()
        for period, symbol in enumerate(re.findall(r"_ZN4shop5total\w+", self.run_tool("nm", "hot").stdout.decode()), 1):
            writer.sample(1, 10 + period, ip=self.address(symbol), period=period)
        parts = self.workload("--by", "function", input=writer.as_pipe())["parts"]
        self.assertEqual([(part["name"], part["signature"][:20]) for part in parts],
                         [("shop::total", "shop::total(std::vec"), ("shop::total", "shop::total(std::map")])

    def test_random_damage_to_a_program_never_crashes(self):
        writer, whole, chance = self.made_up(), (self.dir / "hot").read_bytes(), random.Random(15)
        for offset in range(-256, 1024, 16):
            writer.sample(1, 1000 + offset, ip=self.address("main") + offset)
        for _ in range(40):
            damaged = bytearray(whole)
            for _ in range(chance.choice([3, 30, 300])):
                damaged[chance.randrange(len(damaged))] = chance.randrange(256)
            self.write("hot", bytes(damaged))
            self.assertTrue(self.workload("--by", "line", input=writer.as_pipe())["parts"])
