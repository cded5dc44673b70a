"""Our outputs against the bytes that toplev and topdown-tool wrote for the same counts."""
import json
import re
import shlex

from harness import SHARED, Case, by_name, needs_shared, read_tsv

CASES = SHARED / "topdown"
SPECS = SHARED / "metric-specs"

# Our nodes, and the metrics of Linux for Zen 4 that they stand for.
AMD_NODES = {
    "Frontend_Bound": "frontend_bound",
    "Fetch_Latency": "frontend_bound_latency",
    "Fetch_Bandwidth": "frontend_bound_bandwidth",
    "Bad_Speculation": "bad_speculation",
    "Branch_Mispredicts": "bad_speculation_mispredicts",
    "Machine_Clears": "bad_speculation_pipeline_restarts",
    "Backend_Bound": "backend_bound",
    "Memory_Bound": "backend_bound_memory",
    "Core_Bound": "backend_bound_cpu",
    "Retiring": "retiring",
    "Light_Operations": "retiring_fastpath",
    "Heavy_Operations": "retiring_microcode",
    "SMT_Contention": "smt_contention",
}


def peer_runs(peer):
    for row in read_tsv(CASES / "SOURCES.tsv"):
        words = shlex.split(row["peer command"])
        if words[0] == peer:
            yield CASES / row["path"], words


def after(words, flag):
    return words[words.index(flag) + 1]


def toplev_arguments(path, words):
    arguments = ["--cpu", after(words, "--force-cpu"), "--level", next(w[2:] for w in words if w.startswith("-l"))]
    arguments += [w for w in words if w in ["-v", "--no-desc", "--summary", "--no-sort", "--per-core", "--global"]]
    if "-I" in words:
        arguments += ["--by", "interval"]
    elif "smt" in path.parent.name and not {"--per-core", "--global"} & set(words):
        arguments += ["--by", "cpu"]
    return arguments + ["--format", {".txt": "toplev", ".csv": "toplev-csv", ".json": "toplev-json"}[path.suffix]]


def tool_arguments(path, words):
    arguments = ["--format", "topdown-tool-csv" if path.suffix == ".csv" else "topdown-tool"]
    for short, long in [("-s", "--stages"), ("-n", "--node"), ("-m", "--metric-group")]:
        arguments += [long, after(words, short)] if short in words else []
    return arguments


def trace_values(text):
    return {name: value for counter in json.loads(text) for name, value in counter["args"].items()}


def with_divider_event(text):
    """Intel's file names an event to sample for Divider, where toplev's CSV has an empty cell."""
    metrics = json.loads((SPECS / "intel/skylake_metrics.json").read_text())["Metrics"]
    event = by_name(metrics, "MetricName")["Divider"]["LocateWith"].strip().lower()
    return re.sub(r"(\.Divider,[^,]*,[^,]*,,)", rf"\g<1>{event}", text)


@needs_shared
class Peers(Case):
    def test_toplev(self):
        for path, words in peer_runs("toplev"):
            with self.subTest(path):
                deep = ["--metrics", SPECS / "intel/skylake_metrics.json"] if "-l3" in words else []
                ours = self.spire(*toplev_arguments(path, words), *deep, path.parent / "input.csv").out
                theirs = path.read_text()
                if path.suffix == ".json":
                    # toplev loses all but the last child of each node.
                    self.assertLessEqual(trace_values(theirs).items(), trace_values(ours).items())
                    continue
                if deep:
                    # Intel's file is of an earlier version of the method, which has no LSD node.
                    theirs = "".join(line for line in theirs.replace("# 5.1-", "# 5.01-").splitlines(True) if ".LSD" not in line)
                    theirs = with_divider_event(theirs)
                # toplev calls both busy cores idle.
                self.assertEqual(ours, theirs.replace(",Y\n", ",\n"))

    def test_topdown_tool(self):
        for path, words in peer_runs("topdown-tool"):
            spec = (CASES / after(words, "--cpu")).resolve()
            for source in [["--cpu", spec.stem], ["--metrics", spec]]:
                with self.subTest((path, source)):
                    self.assertEqual(self.spire(*tool_arguments(path, words), *source, path.parent / "input.csv").stdout, path.read_bytes())

    def values(self, *arguments, **options):
        return {row["node"]: row["value"] for row in self.workload(*arguments, **options)["topdown"] if row["value"] is not None}

    def test_the_cpu_is_found_from_the_events(self):
        for case, cpu in [("skl-l1", "skl"), ("skl-l2", "skl"), ("skl-l1-smt", "skl"), ("icl-l2", "icl"), ("spr-l2", "spr"),
                          ("neoverse-n1", "neoverse-n1"), ("neoverse-v2", "neoverse-v2"), ("neoverse-n2-l1", "neoverse-n2")]:
            path = CASES / case / "input.csv"
            with self.subTest(case):
                self.assertEqual(self.values(path), self.values(path, "--cpu", cpu))

    def test_built_in_formulas_equal_the_vendors_files(self):
        for case, cpu, spec in [("skl-l2", "skl", "intel/skylake_metrics.json"), ("skl-l2", "skl", "linux/skylake/skl-metrics.json"),
                                ("skl-l1-smt", "skl", "intel/skylake_metrics.json"), ("icl-l2", "icl", "intel/icelake_metrics.json"),
                                ("spr-l2", "spr", "intel/sapphirerapids_metrics.json")]:
            path = CASES / case / "input.csv"
            loaded = self.values(path, "--metrics", SPECS / spec)
            for node, value in self.values(path, "--cpu", cpu).items():
                if not node.startswith(("General", "MPKI", "Miss")):
                    with self.subTest((spec, node)):
                        self.assertClose(value, loaded[node])

    def test_every_arm_core_equals_its_file(self):
        for spec in sorted(SPECS.glob("arm/*.json")):
            events = json.loads(spec.read_text())["events"]
            named = "".join(f"{1000 + 37 * i * i},,{name},1,100.00,,\n" for i, name in enumerate(events))
            coded = "".join(f"{1000 + 37 * i * i},,r{int(e['code'], 16):x},1,100.00,,\n" for i, e in enumerate(events.values()))
            theirs = self.values("--metrics", spec, input=named)
            for text in [named, coded]:
                ours = self.values("--cpu", spec.stem, input=text)
                self.assertEqual(ours.keys(), theirs.keys())
                for node in theirs:
                    self.assertClose(ours[node], theirs[node])

    def test_amd_equals_linux(self):
        counts = {"ls_not_halted_cyc": 1000, "de_no_dispatch_per_slot.no_ops_from_frontend": 900, "de_src_op_disp.all": 2500,
                  "ex_ret_ops": 2100, "de_no_dispatch_per_slot.backend_stalls": 2300, "de_no_dispatch_per_slot.smt_contention": 300,
                  "cpu/de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x6/": 70, "ex_ret_brn_misp": 19, "bp_redirects.resync": 5,
                  "cpu/de_no_dispatch_per_slot.no_ops_from_frontend,cmask=0x8/": 60, "resyncs_or_nc_redirects": 3,
                  "ex_no_retire.load_not_complete": 310, "ex_no_retire.not_complete": 470, "ex_ret_ucode_ops": 130}
        text = "".join(f"{count},,{name},1,100.00,,\n" for name, count in counts.items())

        def tree(*source):
            rows = self.workload(*source, input=text)["topdown"]
            return {row["node"].split(".")[-1]: row["value"] for row in rows if row["level"]}

        for cpu in ["zen4", "zen5"]:
            ours = tree("--cpu", cpu)
            loaded = tree("--metrics", SPECS / f"linux/amd{cpu}/pipeline.json")
            # The names for Zen 5 have a "by" or a "from" in them.
            theirs = {re.sub("_(by|from)_", "_", name.lower()): loaded[name] for name in loaded}
            self.assertCountEqual(ours, AMD_NODES)
            self.assertCountEqual(theirs, AMD_NODES.values())
            for node, metric in AMD_NODES.items():
                with self.subTest((cpu, node)):
                    self.assertClose(ours[node], theirs[metric])

    def test_every_file_loads(self):
        for spec in SPECS.rglob("*.json"):
            self.assertRegex(self.spire("--metrics", spec, "--list-metrics").out, "Frontend (Bound|Stalled)")
