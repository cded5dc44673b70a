"""The jobs of tests/programs/languages, and a slow server for them.

Where $SPIRE_RUNTIME names a prefix, only the runtimes in its bin are used.
"""
import contextlib
import http.server
import os
import shutil
import subprocess
import threading
import time
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "programs" / "languages"
PREFIX = os.environ.get("SPIRE_RUNTIME")
CAUSES = {"hot": "Running.User", "lock": "Blocked.Lock", "mutex": "Blocked.Lock", "downstream": "Blocked.Network", "sleep": "Blocked.Sleep",
          "garbage": "Running.User.Garbage_Collection"}
FUNCTIONS = {
    "python": {"hot": "heavy", "lock": "score", "mutex": "update", "downstream": "fetch_price", "sleep": "pause", "garbage": "build"},
    "node": {"hot": "heavy", "lock": "update", "downstream": "fetchPrice", "garbage": "build"},
    "go": {"hot": "main.heavy", "lock": "main.update", "downstream": "main.fetchPrice", "sleep": "main.pause", "garbage": "main.build"},
    "java": {"hot": "Jobs.heavy", "lock": "Jobs.update", "mutex": "Jobs.updateInMonitor", "downstream": "Jobs.fetchPrice", "sleep": "Jobs.pause", "garbage": "Jobs.build"},
}


def tool(name):
    """The system's own comes first, which any user can run."""
    found = shutil.which(name, path=f"{PREFIX}/bin" if PREFIX else "/usr/bin:" + os.environ["PATH"])
    if not found:
        raise unittest.SkipTest(f"there is no {name}")
    return found


def command(language, folder, stripped=False):
    """Makes the program in that folder, where the command is to run."""
    source = {"python": "jobs.py", "node": "jobs.js", "go": "jobs.go", "java": "Jobs.java"}[language]
    shutil.copy(SOURCES / source, folder)
    if language == "go":
        cache = os.environ.get("SPIRE_BUILD", os.path.abspath(folder)) + "/go-cache"
        subprocess.run([tool("go"), "build", *["-ldflags=-s -w"] * stripped, "-o", "jobs", source], cwd=folder, check=True,
                       env={**os.environ, "GOCACHE": cache, "CGO_ENABLED": "0"})
        return ["./jobs"]
    if language == "java":
        subprocess.run([tool("javac"), source], cwd=folder, check=True)
        return [tool("java"), "-Xmx160m", "-XX:-UsePerfData", "-cp", ".", "Jobs"]
    return [tool("python3" if language == "python" else "node"), source]


class SlowHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(self.server.answer_seconds)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def slow_server(answer_seconds=0.02):
    with http.server.HTTPServer(("127.0.0.1", 0), SlowHandler) as server:
        server.answer_seconds = answer_seconds
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
