"""Seeds for the runtimes' walkers: a process's memory as fuzz.c lays it out, of words that are mostly pointers into it."""
import random
import re
import struct
from pathlib import Path

from perf_data_writer import jitdump

AT = 1 << 16
HOTSPOT = Path(__file__).resolve().parents[2] / "src/stacks/runtimes/hotspot.c"
GO_NAMES = ["main.f", "runtime.gopark", "sync.(*Mutex).lockSlow", "time.Sleep", "runtime.goexit"]


def words(values):
    return struct.pack(f"<{len(values)}Q", *values)


def tangle(chance, count, others):
    return [chance.choice(others) if chance.random() < 0.5 else AT + 8 * chance.randrange(count) for _ in range(count)]


def go_table():
    """Each function has 16 bytes of code and of frame."""
    names = "".join(name + "\0" for name in GO_NAMES).encode().ljust(80, b"\0")
    count = len(GO_NAMES)
    pairs = b"".join(struct.pack("<II", 16 * n, 48 + 40 * n) for n in range(count + 1))
    entries = b"".join(struct.pack("<10I", 16 * n, names.index(name.encode()), 0, 0, 1, 4, 1, 0, 0, 0) for n, name in enumerate(GO_NAMES))
    return struct.pack("<IHBB8Q", 0xfffffff1, 0, 1, 8, count, 1, AT, 72, 152, 72, 160, 168) + names + bytes(8) + bytes([0, 34, 16, 0, 2, 16, 0, 0]) + pairs + entries


def go(chance):
    count = 128 + chance.randrange(4)
    memory = tangle(chance, count, [0, 2, *(AT + 16 * n + 4 for n in range(len(GO_NAMES)))])
    memory[20:23] = AT + 8 * 24, 2, 2
    memory[24:26] = AT + 8 * 32, AT + 8 * 32
    memory[32:42] = AT, 2 * AT, 0, 0, 0, 0, 0, AT + 8 * 44, AT + 20, AT + 8 * 32
    memory[46], memory[49] = AT + 36, AT + 68
    return words(memory) + go_table().ljust(8 * count, b"\0")


def hotspot(chance):
    """The table of fields follows 256 words, and its texts follow that."""
    fields = [text.split()[0].partition("::")[::2] for text in re.findall(r'\[VM_\w+\] =\s+"([^"]+)"', HOTSPOT.read_text())]
    texts = b"".join(name.encode() + b"\0" for name in ["", "Interpreter", "nmethod", *sum(fields, ())])
    texts_at = AT + 8 * 256 + 32 * (len(fields) + 1)

    def text(name):
        return texts_at + texts.index(b"\0" + name.encode() + b"\0") + 1

    memory = tangle(chance, 256, [0, 1, 3, 7, 0x0041414141410004, text("Interpreter"), text("nmethod")])
    memory[:11] = AT + 8 * 256, 32, 0, 8, 16, 24, AT + 8 * 256, 32, 0, 16, 21
    table = [[text(kind), text(field) if field else 0, AT + 8 * (10 if not n else 20 + n) if n < 4 else 8 * chance.randrange(6), 0] for n, (kind, field) in enumerate(fields)]
    return words(memory + sum(table, []) + [0] * 4) + texts.ljust(2048 + 8 * chance.randrange(4), b"\0")


def seeds():
    chance = random.Random(1)
    return {
        "jitdump": [jitdump([(0x1000, 16, "JS:*f /a.js:1:2"), (0x1000, 8, "py::f:/a.py"), (0x2000, 8, "int a.B.c(int)")])],
        "gopclntab": [go_table()],
        "python": [words(tangle(chance, 100 + n % 24, [0, 3, 0x64, 0xe8, AT + 8 * 11, AT + 8 * 11])) for n in range(400)],
        "go": [go(chance) for _ in range(20)],
        "hotspot": [hotspot(chance) for _ in range(400)],
    }
