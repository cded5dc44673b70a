"""The inputs and helpers of test_outputs.py that other tests use too."""
from harness import DATA
from switch_text import MUTEX, arrives, blocks, ends, frames, head

SIMULATED = ["-m", DATA / "simulated/simulated-model.json", DATA / "simulated/simulated-before.csv"]
NAMES = ["operator<", "</script><script>document.title='run'</script>", "=1+1", "a\x1b[31m\"b", "plain", "_x0041_", "@sum"]
SHOWN = [name.replace("\x1b", "\\x1b") for name in NAMES]


def script_text():
    """What perf script would print of main calling each name, the first most often."""
    return "".join(f"app 1 {1 + i / 100:.6f}: {period} {event}:\n\t10 {name}+0x1 (/bin/app)\n\t20 main+0x1 (/bin/app)\n\n"
                   for i in range(30) for weight, name in enumerate(NAMES[::-1], 1) for event, period in [("cycles", 100 * weight), ("instructions", 100)])


def sample(ms, tid, *names):
    return head(ms, tid, tid) + "10000000 cpu-clock: \n" + frames([(name, "/app") for name in names])


def samples(**counts):
    """That many samples of 10 ms in each function, which main calls."""
    return "".join(sample(10 * i, 1, name, "main") for i, name in enumerate(name for name, count in counts.items() for _ in range(count)))


# Over two seconds, one thread computes. The other does so for a quarter of them, and then waits for a mutex.
TWO_THREADS = "".join([arrives(0, 1, 1), arrives(0, 2, 2), *(sample(ms, tid, "add", "compute", "main") for ms in range(10, 500, 10) for tid in (1, 2)),
                       blocks(500, 2, MUTEX, cpu=2, caller="take"), *(sample(ms, 1, "add", "check", "main") for ms in range(510, 2000, 10)),
                       arrives(1999.999, 2, 2), ends(2000, 2, 2), ends(2000, 1, 1)])
