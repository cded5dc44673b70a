"""Writes seeds for each fuzz target into FOLDER/TARGET: recordings made here and now, and small texts."""
import json
import shutil
import subprocess
import sys
from pathlib import Path

import definition_files
import fuzz_images
from perf_data_writer import CALLCHAIN, IDENTIFIER, IP, PERIOD, READ, TID, TIME, Writer

DATA = Path(__file__).resolve().parent.parent / "data"
SOFTWARE = "task-clock,page-faults,cs"
SAVED = "0.1,100000000,ns,wall.time,100000000,100.00,,\n0.1,90000000,ns,wall.running,100000000,100.00,,\n" + "".join(
    "# spire-perf " + "\t".join(line.split()) + "\n" for line in [
        "code 0 /a 0 f() f a.c 1", "frame 0 - 0 wall.time 5 wall.running 5", "lane 7 a wall.running 0.01 0.005 0",
        "part thread a-7 wall.time 5", "warning no-kernel-samples unseen"])


def perf(*arguments, stream="stdout", input=None):
    return getattr(subprocess.run(["perf", *arguments], capture_output=True, input=input), stream) if shutil.which("perf") else b""


def made_up(order):
    writer = Writer(order)
    for config in [0, 1, 5]:
        writer.event(0, config, IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN | (READ if order == ">" else 0), ids=[config + 1])
    writer.mmap(0x1000, 0x1000, "/a", time=1)
    writer.fork(9, time=2)
    for time in range(1, 9):
        writer.sample([1, 2, 6][time % 3], time=time * 10**8, ip=0x1010, period=time, chain=[0x1010, 0x1020], read=[(time, 1), (time * time, 2), (7, 6)])
    return [writer.as_file(), writer.as_pipe()]


def recordings(scratch):
    for options in [["-g"], ["-z"], ["--sample-cpu", "--buildid-mmap"], ["-e", "{cpu-clock,faults}:S"], ["-e", "sched:sched_process_exec"],
                    ["--switch-events", "-g", "-e", "sched:sched_switch,sched:sched_wakeup"], ["--call-graph", "dwarf,256"], ["--user-regs", "-c", "20000"]]:
        perf("record", "--no-bpf-event", "-N", "-o", scratch, *options, "ls", "-l", "/usr")
        yield scratch.read_bytes() if scratch.exists() else b""
        yield perf("record", "--no-bpf-event", "-o", "-", *options, "ls", "-d", "/usr")
    yield perf("stat", "record", "-o", "-", "-I", "10", "-e", SOFTWARE, "sleep", "0.03")


TRACE = "".join(line if line[0] == " " else f"# spire-perf {line}" for line in [
    "recording\t3\n", "thread\t7\tapp\t/job\n", "cpu\t0\t0\t0\n", "module\t0\t[unknown]\n", "module\t1\t[kernel.kallsyms]\n", "module\t2\t/app\tab12\t\t5\n",
    "location\t0\t2\t10\n", "location\t1\t1\tff\n", "stack\t0\t\t0\n", "stack\t1\t0\t1\n", "state\t0\t50\t7\t7\t\trunning\t50000000\t50000000\n",
    "state\t50\t100\t7\t8\t1\tsleep\t50000000\t40000000\tpassive\n", "samples\t0\t50\t7\t7\t1\tcpu-clock\t5000000\t1\t0\n",
    " 0.1,100000000,ns,wall.time,1,100.00,,\n", " 0.1,50000000,ns,wall.running,1,100.00,,\n", " 0.1,50000000,ns,wall.sleep,1,100.00,,\n",
    "name\t0\tuser\t\tinner\ta.c\t3\touter\ta.c\t9\n", "note\t0\tstall\tcache_misses\twhole\t0.9\t1\tstore\t5000000\ta.c\t3\n",
    "note\t0\tinstruction\t10: nop\t0.9\tculprit\ta.c\t3\n", "end\tstatus\t0\n"])


def seeds(scratch):
    recorded = list(recordings(scratch))
    cases = [path.read_bytes() for path in (DATA / "cases").iterdir()]
    layouts = [layout + options for layout in [[], ["-x,"], ["-j"]] for options in [["-r2"], ["-I10", "-aA"], ["-a", "--per-core"]]]
    return {
        "stat": cases + [perf("stat", *options, "-e", SOFTWARE, "sleep", "0.02", stream="stderr") for options in layouts] + [definition_files.SKYLAKE_COUNTS, SAVED, TRACE],
        "table": ["t;cycles;x;instructions\n1;1.000,5;2;3\n2;4;;9\n", 'cycles,instructions,a,,,"b"\n1,2,3,4,5,6\n9,8,7,,,\n5,9,1,3,2,0\n',
                  "cycles,instructions,a,b,c,d\n" + "123456789012,1234567,1,22,333,4444\n" * 3, "time,event,value\n1,cycles,5\n1,instructions,6\n2,cycles,7\n"],
        "script": [perf("script", "-i", "-", input=data)[:2000] for data in recorded] + ["CPU THREAD VAL ENA RUN TIME EVENT\n0 5 10 9 3 100 cycles\n0 5 30 9 3 100 instructions\n"],
        "perf-data": recorded + made_up("<") + made_up(">"),
        "expression": ["max(a, 1e3) / -b if #smt_on & c > = 2 else d_ratio(cpu@x\\,c\\=1@, 3 % 2) ^ has_event(y) | source_count(z)"],
        "definitions": [json.dumps(file) for file in [definition_files.INTEL, definition_files.ARM, definition_files.LINUX]],
        "model": [path.read_bytes() for path in DATA.glob("formats/model-*.json")],
        "symbols": ["".join(f"{0xffffffff81000000 + 16 * (i // 2):x} {'Ttr'[i % 3]} f{i}\n" for i in range(300)),
                    "ffffffff81000000 T _text\nffffffff81000100 t a\t[b]\n", "7f0000001000 20 LazyCompile:*f a.js:1\r\n0x1000 0x8 g\n"],
        "events": ["{cycles:u,r1a8}:k,software/config=2,name=x/u,msr/tsc/,sched:sched_switch,L1-dcache-load-misses,cpu/a.b,cmask=0x1/,X:c1:e1"],
        **fuzz_images.seeds(),
    }


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for target, contents in seeds(folder / "scratch").items():
        (folder / target).mkdir(exist_ok=True)
        for number, content in enumerate(contents):
            (folder / target / f"seed-{number}").write_bytes(content.encode() if isinstance(content, str) else content)


main(Path(sys.argv[1]))
