"""What the tests of lines, stacks and names share: tests/programs/hot.c, and recordings that are made up of its addresses."""
import re

import perf_data_writer as data
from harness import PROGRAM, PROGRAMS, WRITING_PEAK, RecordingCase, by_name

FIELDS = data.IDENTIFIER | data.IP | data.TID | data.TIME | data.PERIOD
BASE = 0x5500_0000_0000

KERNEL, LIBC = "[kernel.kallsyms]", "/lib/libc.so.6"
WRITE = [("vfs_write", KERNEL), ("do_syscall_64", KERNEL), ("write", LIBC), ("log_byte", "/app"), ("main", "/app")]
FAULT = [("clear_page", KERNEL), ("asm_exc_page_fault", KERNEL), ("fill", "/app"), ("main", "/app")]
SUM = [("sum", "/app"), ("main", "/app")]


def script(*stacks, gap=1, event="cpu-clock"):
    """perf script's text of a sample of 1 ms for each stack, that many ms apart."""
    return "".join(f"app 1 {1 + i * gap / 1000:.6f}: 1000000 {event}:\n"
                   + "".join(f"\t{16 * depth + 16:16x} {name}+0x1 ({module})\n" for depth, (name, module) in enumerate(stack)) + "\n"
                   for i, stack in enumerate(stacks))


def line_of(words, name="hot.c"):
    (number,) = [number for number, line in enumerate((PROGRAMS / name).read_text().splitlines(), 1) if words in line]
    return number


def shares(rows, key="name", value="share"):
    return {name: round(row[value], 6) for name, row in by_name(rows, key).items()}


class HotCase(RecordingCase):
    def compile(self, *flags, compiler="cc"):
        """From copies of the source, so that its two static functions of one name are of two files."""
        for name in ["hot.c", "second.c"]:
            self.write(name, (PROGRAMS / "hot.c").read_bytes())
        options = [compiler, "-O2", "-g", "-fpie", "-fno-ipa-cp" if compiler != "clang" else "-w", *flags]
        self.run_tool(*options, "-DSECOND_UNIT", "-c", "second.c")
        self.run_tool(*options, "-pie", "-Wl,--build-id", "-o", "hot", "hot.c", "second.o")

    def record(self, *arguments, command=("./hot", "sums", 600), events="cpu-clock"):
        self.run_tool("perf", "record", "-q", "--no-bpf-event", "-e", events, "-F", 1999, "-o", "perf.data", *arguments, *command)

    def address(self, name, program="hot"):
        """Where a made-up recording has that function. In these programs an address is its own offset."""
        return BASE + int(re.search(rf"^(\w+) [tT] {re.escape(name)}$", self.run_tool("nm", program).stdout.decode(), re.M)[1], 16)

    def made_up(self, fields=0, program="hot", **options):
        writer = data.Writer()
        writer.event(1, 0, FIELDS | fields, [1], **options)
        writer.mmap(BASE, 1 << 28, str(self.dir / program), 1)
        return writer

    def function_at(self, address, program="hot", options=()):
        writer = self.made_up(program=program)
        writer.sample(1, 10, ip=address)
        return self.workload("--by", "function", *options, input=writer.as_pipe())["parts"][0]

    def peak_megabytes(self, *arguments):
        self.run_tool(*WRITING_PEAK, *PROGRAM, *arguments)
        return float((self.dir / "peak").read_text())

    def folded(self, *arguments, **options):
        lines = self.spire(*arguments, "--format", "folded", **options).out.splitlines()
        return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}
