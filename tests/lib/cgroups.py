"""A cgroup for one test, below the one that the test runs in."""
import contextlib
import os
import time
from pathlib import Path

VERSION_1 = {"memory.max": "memory.limit_in_bytes"}


def own_folder(controller):
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    of_version_1 = [Path(f"/sys/fs/cgroup/{controller}{path}") for _, controllers, path in lines if controller in controllers.split(",")]
    return (of_version_1 + [Path(f"/sys/fs/cgroup{lines[-1][2]}")])[0]


@contextlib.contextmanager
def child(controller, settings):
    """Its folder, or None if it cannot be made. The settings have the names of version 2."""
    folder = own_folder(controller) / f"spire-test-{os.getpid()}"
    try:
        try:
            folder.mkdir()
            for name, value in settings.items():
                (folder / (name if (folder / name).exists() else VERSION_1[name])).write_text(str(value))
        except OSError:
            yield None
        else:
            yield folder
    finally:
        for _ in range(100):
            with contextlib.suppress(OSError):
                folder.rmdir()
            if not folder.exists():
                break
            time.sleep(0.02)


def entering(folder):
    """The start of a command that runs in it."""
    return ["sh", "-c", f'echo $$ >{folder}/cgroup.procs && exec "$@"', "-"]
