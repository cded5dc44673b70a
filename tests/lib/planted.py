"""The programs of planted.c, and the peers that some of them need."""
import contextlib
import os
import socket
import threading
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "programs/planted.c"
# case: (its arguments, the verdict's node, the function)
CAUSES = {
    "user": ("user", "Running.User", "compute"),
    "calls": ("calls", "Running.Kernel.System_Calls", "calls"),
    "faults": ("faults", "Running.Kernel.Page_Faults", "faults"),
    "crowded": ("crowded", "Running.User", "compute"),
    "disk": ("disk", "Blocked.Disk", "disk"),
    "lock": ("lock", "Blocked.Lock", "take_turns"),
    "sleep": ("sleep", "Blocked.Sleep", "nap"),
    "pipe": ("ask", "Blocked.Pipe", "ask"),
    "network": ("ask", "Blocked.Network", "ask"),
    "timerfd": ("event", "Blocked.Sleep", "await_event"),
}
DECOYS = {
    "idle-pool": ("idle-pool", "Running.User", "compute"),
    "polling-pool": ("polling-pool", "Running.User", "compute"),
    "waiting-parent": ("waiting-parent", "Running.User", "compute"),
    "parent-of-sleeper": ("parent-of-sleeper", "Blocked.Sleep", "nap"),
}


def answer_slowly(questions, answers):
    while os.read(questions, 1):
        time.sleep(0.01)
        os.write(answers, b"!")


@contextlib.contextmanager
def peer(case):
    """Arguments for subprocess.run() that give the case a slow peer, if it needs one."""
    if case not in ("pipe", "network"):
        yield {}
        return
    if case == "pipe":
        (its_input, answers), (questions, its_output) = os.pipe(), os.pipe()
    else:
        its_input, questions = (end.detach() for end in socket.socketpair())
        its_output, answers = os.dup(its_input), os.dup(questions)
    thread = threading.Thread(target=answer_slowly, args=(questions, answers))
    thread.start()
    try:
        yield {"stdin": its_input, "stdout": its_output}
    finally:
        os.close(its_input)
        os.close(its_output)
        thread.join()
        os.close(questions)
        os.close(answers)
