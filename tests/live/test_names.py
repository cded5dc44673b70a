"""What replay/test_names.py tests, on programs that really run."""
import http.server
import os
import re
import threading
import time
import unittest
from ctypes.util import find_library

from harness import codes, needs_feature, needs_perf
from hot_case import HotCase


@needs_perf
@needs_feature("ELF")
class Recorded(HotCase):
    def assertNameless(self, code, remedy):
        workload = self.workload("perf.data", "--by", "function")
        self.assertEqual([workload["parts"][0][key] for key in ["name", "named"]], ["[hot]", False])
        self.assertIn("unnamed code of hot", workload["summary"] if workload["hotspots"] else "")
        (warning,) = [warning for warning in workload["warnings"] if warning["code"] == code]
        self.assertIn(remedy, warning["message"])

    def record(self, *arguments):
        super().record("-N", *arguments, events="cpu-clock:u", command=["./hot", "sums", 100])

    def test_stripped(self):
        self.run_tool("strip", "hot")
        self.record()
        self.assertNameless("stripped", "debug package")

    def test_cut_short_or_overwritten(self):
        self.record()
        whole = (self.dir / "hot").read_bytes()
        for content, code, remedy in [(whole[:len(whole) // 2], "stripped", "damaged"), (b"#!/bin/sh\n", "no-symbols", "perf archive")]:
            self.write("hot", content)
            self.assertNameless(code, remedy)

    def test_rebuilt_with_no_build_id_recorded(self):
        self.record("-B")
        self.assertEqual(self.workload("perf.data")["hotspots"][0]["function"], "work")
        self.compile("-O0")
        os.utime(self.dir / "hot", (time.time() + 5,) * 2)
        self.assertNameless("build-id-differs", "record again")

    @unittest.skipUnless(find_library("debuginfod"), "no libdebuginfod")
    def test_debuginfod_is_asked_only_if_it_is_set(self):
        build_id = re.search(r"Build ID: (\w+)", self.run_tool("readelf", "-n", "hot").stdout.decode())[1]
        files = {f"/buildid/{build_id}/{kind}": (self.dir / "hot").read_bytes() for kind in ["debuginfo", "executable"]}
        self.run_tool("strip", "hot")
        self.record()

        class Server(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if self.path in files else 404)
                self.end_headers()
                self.wfile.write(files.get(self.path, b""))

            def log_message(self, *arguments):
                pass

        self.assertNameless("stripped", "DEBUGINFOD_URLS")
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.addCleanup(server.shutdown)
            self.env.update(DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1",
                            DEBUGINFOD_CACHE_PATH=str(self.dir / "cache"))
            for _ in ["with the stripped program", "with none"]:
                workload = self.workload("perf.data")
                self.assertEqual([workload["hotspots"][0][key] for key in ["function", "file"]], ["work", str(self.dir / "hot.c")])
                self.assertNotIn("stripped", codes(workload))
                (self.dir / "hot").unlink(missing_ok=True)
