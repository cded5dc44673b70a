"""What replay/test_perf_data.py tests, on programs that really run."""
import re

from harness import RecordingCase, by_name, codes, has_feature, needs_feature, needs_perf, needs_tracepoints, totals
from perf_data_cases import shares


@needs_perf
@needs_feature("ELF")
class OwnRecordings(RecordingCase):
    def perf_shares(self, key):
        text = self.run_tool("perf", "report", "--stdio", "--no-children", "-g", "none", "--sort", key, "-i", "perf.data").stdout.decode()
        return {name.strip(): float(share) for share, name in re.findall(r"^ +([\d.]+)% +(?:\[.\] )?(\S+)", text, re.M)}

    def assertAgreesWithPerf(self, by="function", key="symbol", **options):
        ours, theirs = shares(self.workload("--by", by, *([] if options else ["perf.data"]), **options)), self.perf_shares(key)
        self.assertGreater(len(theirs), 0)
        for name, share in theirs.items():
            if share > 1 and not name.startswith("0x") and (has_feature("DEMANGLE") or "::" not in name):
                self.assertAlmostEqual(ours[name], share, delta=0.011, msg=name)

    def test_functions_and_modules(self):
        for flags in [[], ["-no-pie"]]:
            self.compile(*flags)
            self.record("-e", "cpu-clock", "-g")
            self.assertAgreesWithPerf()
            self.assertAgreesWithPerf("module", "dso")
            self.assertAgreesWithPerf(input=self.run_tool("perf", "script", "-i", "perf.data").stdout)
        self.assertEqual(self.workload("perf.data", "--by", "function")["parts"][0]["name"], "heavy")

    @needs_feature("ZSTD")
    def test_compressed_piped_and_directory(self):
        self.record("-e", "cpu-clock", "-z")
        self.assertAgreesWithPerf()
        self.write("perf.data", self.record("-e", "cpu-clock", output="-"))
        self.assertAgreesWithPerf(input=(self.dir / "perf.data").read_bytes())
        (self.dir / "perf.data").unlink()
        self.record("-e", "cpu-clock", "--threads")
        self.assertAgreesWithPerf()

    def test_a_verdict_needs_no_hardware(self):
        self.record("-e", "cpu-clock,page-faults/period=1/,minor-faults/period=1/", "--sample-cpu")
        options = ["perf.data", "--time", "cpu-clock", "--work", "page-faults/period=1/", "--window", 20]
        parts = by_name(self.workload(*options, "--by", "function")["parts"], "name")
        # Its own code and stack may fault too, a few times.
        self.assertIn(totals([parts["touch_pages"]])["page-faults/period=1/"], range(400 * 50, 401 * 50))
        self.assertEqual(parts["heavy"]["throughput"], 0)
        for by, pattern in [("thread", r"workload-\d+"), ("process", r"workload-\d+"), ("cpu", r"CPU\d+"), ("core", r"S\d+-C\d+")]:
            self.assertRegex(self.workload(*options, "--by", by)["parts"][0]["name"], pattern)
        self.spire("train", "model", *options)
        self.assertIn("minor-faults", self.spire("analyze", "model", *options).out)

    def test_another_build_is_never_used(self):
        self.record("-e", "cpu-clock:u", "--no-buildid-cache")
        (self.dir / "root").mkdir()
        (self.dir / "workload").rename(self.dir / "root/workload")
        self.compile("-O2")
        workload = self.workload("perf.data", "--by", "function")
        self.assertEqual(workload["parts"][0]["name"], "[workload]")
        self.assertIn("build-id-differs", codes(workload))
        self.assertIn("heavy", shares(self.workload("perf.data", "--by", "function", "--symfs", "root")))

    def test_cache_and_debug_file(self):
        self.record("-e", "cpu-clock:u")
        (self.dir / "workload").unlink()
        self.assertIn("heavy", shares(self.workload("perf.data", "--by", "function")))
        self.compile("-O2")
        self.run_tool("objcopy", "--only-keep-debug", "workload", "workload.debug")
        self.run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=workload.debug", "workload")
        self.record("-e", "cpu-clock:u", "--no-buildid-cache")
        self.assertIn("heavy", shares(self.workload("perf.data", "--by", "function")))

    def test_stat_record(self):
        for interval in [[], ["-I", "50"]]:
            text = self.run_tool("perf", "stat", "record", "-o", "perf.data", "-x,", *interval, "-e", "page-faults", "./workload", 300).stderr
            self.assertEqual(totals(self.report("perf.data")), totals(self.report(input=text)))

    @needs_tracepoints
    @needs_feature("TRACEEVENT")
    def test_tracepoints_and_fields(self):
        write = "syscalls:sys_enter_write"
        self.record("-e", write, rounds=50)
        self.assertAgreesWithPerf()
        for source in [{}, {"input": self.record("-e", write, rounds=50, output="-")}]:
            self.assertEqual(totals(self.report(*([] if source else ["perf.data"]), "--field", write + ".count", **source)),
                             {write: 50 * 20, write + ".count": 50 * 20 * 100})
        self.assertEqual(self.workload("perf.data", "--time", write, "--work", write + ".count")["throughput"], 100)
        self.refused("perf.data", "--field", write + ".size", saying=['no numeric field "size"', "count"])
