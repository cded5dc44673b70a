"""Usage: capture_spots.py FILE.json.xz. Records the loops of programs/stalls.c with perf, for tests/replay/test_stalls.py.

For each loop it keeps the code of the hottest function, and the offset, the thread and the registers of samples in that.
"""
import bisect
import collections
import json
import lzma
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import stall_kernels as kernels

REGISTERS, SAMPLES = "ax,bx,cx,dx,si,di,bp,sp,ip,r8,r9,r10,r11,r12,r13,r14,r15", 250


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def capture(program, name):
    output_of("perf", "record", "-e", "cpu-clock:u", "-F", "997", f"--user-regs={REGISTERS}", "-o", f"{program}.data", program, name, "0.6")
    samples = [(int(line.split()[0]), [int(value, 16) for value in re.findall(r":0x(\w+)", line)])
               for line in output_of("perf", "script", "-i", f"{program}.data", "-F", "tid,uregs").splitlines()][-SAMPLES:]
    functions = sorted((int(start, 16), int(size, 16)) for start, size in re.findall(r"^(\w+) (\w+) [tT] ", output_of("nm", "-S", program), re.M))
    start, size = collections.Counter(functions[bisect.bisect(functions, (values[8], 2**32)) - 1] for _, values in samples).most_common(1)[0][0]
    return {"code": Path(program).read_bytes()[start - 0x400000:][:size].hex(),
            "samples": [[values[8] - start, int(tid != samples[0][0]), values] for tid, values in samples if 0 <= values[8] - start < size]}


def main(path):
    loops = {}
    with tempfile.TemporaryDirectory() as folder:
        for compiler, names in ("gcc", [*kernels.PLANTED, *kernels.INNOCENT]), ("clang", ["branch", "branch-learned", "columns", "divide", "sum", "scale"]):
            kernels.build(f"{folder}/stalls", compiler, "-no-pie")
            loops |= {f"{compiler} {name}": capture(f"{folder}/stalls", name) for name in names}
    Path(path).write_bytes(lzma.compress(json.dumps(loops).encode(), preset=9))


if __name__ == "__main__":
    main(*sys.argv[1:])
