"""PostgreSQL, nginx and redis under load, each with one planted cause. They listen on loopback and are stopped again."""
import contextlib
import glob
import http.server
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

from real_job import Job, output_of

SECONDS = 2
POSTGRES = max(glob.glob("/usr/lib/postgresql/*/bin"), default="")
NOBODY = 65534


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(port, *command, stop=15, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            time.sleep(0.3)
            yield server
        finally:
            server.send_signal(stop)


class Server(Job):
    """Its speed is the throughput that its load reports. It is recorded from outside, while the load runs."""

    def speed(self, fixed):
        with self.server(fixed):
            return float(re.search(self.rate, output_of(self.load(fixed)))[1])

    def record(self, recorder):
        with self.server(False) as server, subprocess.Popen(list(map(str, self.load(False))), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            time.sleep(0.3)
            return recorder("-p", server.pid, "--", "sleep", SECONDS - 0.5)


class Postgres(Server):
    rate, clients, settings, setup, fix = r"tps = ([\d.]+)", 8, "synchronous_commit=off", "", ""

    @contextlib.contextmanager
    def server(self, fixed):
        self.port, user = free_port(), None if os.getuid() else NOBODY
        if not Path("data").exists():
            os.chmod(".", 0o777)
            subprocess.run([f"{POSTGRES}/initdb", "-N", "-U", "bench", "-A", "trust", "data"], user=user, check=True, stdout=subprocess.DEVNULL)
        with serving(self.port, f"{POSTGRES}/postgres", "-D", "data", "-p", self.port, "-k", "", "-h", "127.0.0.1", "-c", "max_parallel_workers=0",
                     "-c", "synchronous_commit=off" if fixed else self.settings, stop=2, user=user) as server:
            output_of([f"{POSTGRES}/psql", *self.address(), "-c", "drop table if exists t; create table t as select n id, n * 7 k, 0 v from "
                       f"generate_series(1, 50000) n; alter table t add primary key (id); {self.fix if fixed else ''}; analyze t; checkpoint"])
            yield server

    def address(self):
        return ["-h", "127.0.0.1", "-p", self.port, "-U", "bench", "postgres"]

    def load(self, fixed):
        Path("script").write_text("\\set n random(1, 50000)\n" + self.script(fixed))
        return [f"{POSTGRES}/pgbench", "-n", "-f", "script", "-c", self.clients, "-T", SECONDS, *self.address()]


class NoIndex(Postgres):
    title, truth, fix = "PostgreSQL, no index", "Running.User", "create index on t (k)"

    def script(self, fixed):
        return "select v from t where k = :n * 7;"

    def is_placed(self, workload):
        return workload["verdict"]["where"][0]["module"] == "postgres"


class SynchronousCommit(Postgres):
    title, truth, clients, settings = "PostgreSQL, synchronous commit", "Blocked.Disk", 1, "synchronous_commit=on"

    def script(self, fixed):
        return "update t set v = v + 1 where id = :n;"

    def is_placed(self, workload):
        return "pg_wal" in workload["verdict"]["on"]["name"]


class HotRow(Postgres):
    title, truth = "PostgreSQL, one hot row", "Blocked.Lock"

    def script(self, fixed):
        return f"begin;\nupdate t set v = v + 1 where id = {':n' if fixed else 1};\n" + "select v from t where id = :n;\n" * 3 + "commit;"


class Idle(Postgres):
    title, truth, has_fix = "PostgreSQL, idle", None, False

    def load(self, fixed):
        return ["sleep", SECONDS]


class Nginx(Server):
    rate, connections = r"Requests/sec: *([\d.]+)", 8

    @contextlib.contextmanager
    def server(self, fixed):
        self.port = free_port()
        os.chmod(".", 0o777)
        folders = "".join(f"{kind}_temp_path temp; " for kind in "client_body proxy fastcgi uwsgi scgi".split())
        Path("nginx.conf").write_text(f"daemon off; pid pid; error_log stderr; events {{}} http {{ access_log off; {folders}"
                                      f"server {{ listen 127.0.0.1:{self.port}; location / {{ {self.location(fixed)} }} }} }}")
        with serving(self.port, shutil.which("nginx", path="/usr/sbin"), "-e", "stderr", "-p", os.getcwd(), "-c", "nginx.conf") as server:
            yield server

    def load(self, fixed):
        return ["wrk", "-t1", f"-c{self.connections}", f"-d{SECONDS}", "-H", "Accept-Encoding: gzip", f"http://127.0.0.1:{self.port}/page.html"]


class Gzip(Nginx):
    title, truth = "nginx, gzip 9", "Running.User"

    def location(self, fixed):
        Path("page.html").write_text("".join(f"<tr><td>{n}</td><td>{n * n % 9973}</td></tr>\n" for n in range(4000)))
        return f"root .; gzip on; gzip_comp_level {1 if fixed else 9};"

    def is_placed(self, workload):
        first = workload["verdict"]["where"][0]
        return first["module"].startswith("libz") or "gzip" in first["function"]


class SlowUpstream(Nginx):
    title, truth, connections = "nginx, a slow upstream", "Blocked.Network", 4

    @contextlib.contextmanager
    def server(self, fixed):
        class Answer(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                time.sleep(0 if fixed else 0.02)
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok")

        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Answer) as self.upstream:
            self.upstream.handle_error = lambda *_: None
            threading.Thread(target=self.upstream.serve_forever).start()
            try:
                with super().server(fixed) as server:
                    yield server
            finally:
                self.upstream.shutdown()

    def location(self, fixed):
        return f"proxy_pass http://127.0.0.1:{self.upstream.server_port};"

    def is_placed(self, workload):
        return workload["verdict"]["on"]["name"] == f"127.0.0.1:{self.upstream.server_port}"


class Redis(Server):
    rate = r'"[GS]ET","([\d.]+)"'

    def server(self, fixed):
        self.port = free_port()
        return serving(self.port, "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "", *self.options(fixed))

    def benchmark(self, *options):
        return ["redis-benchmark", "-h", "127.0.0.1", "-p", self.port, "-c", 1, "--csv", *options]


class SingleGets(Redis):
    title, truth = "redis, a loop of single GETs", "Blocked.Network"

    def options(self, fixed):
        return []

    def load(self, fixed):
        return self.benchmark("-t", "get", "-n", 1000000 if fixed else 100000, "-P", 100 if fixed else 1)

    def record(self, recorder):
        with self.server(False):
            return recorder("--", *self.load(False))

    def is_placed(self, workload):
        return workload["verdict"]["on"]["name"] == f"127.0.0.1:{self.port}" and "round trips" in workload["summary"]


class AppendFsync(Redis):
    title, truth = "redis, appendfsync always", "Blocked.Disk"

    def options(self, fixed):
        return ["--appendonly", "yes", "--appendfsync", "no" if fixed else "always"]

    def load(self, fixed):
        return self.benchmark("-t", "set", "-n", 50000 if fixed else 15000)

    def is_placed(self, workload):
        return "appendonly" in workload["verdict"]["on"]["name"]


JOBS = [NoIndex, SynchronousCommit, HotRow, Idle, Gzip, SlowUpstream, SingleGets, AppendFsync]
