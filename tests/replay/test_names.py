"""The names of functions: where they come from, and that none is ever a wrong one."""
import os
import random
import re

from harness import PROGRAMS, needs_feature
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
