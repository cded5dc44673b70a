"""How right the report is with no model and no flag, on recordings whose answer was measured.

Usage: accuracy.py PROGRAM DATA, where DATA holds labelled/ and suites/. With -v, each case too.
"""
import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

LOSSES = {"frontend": "Frontend_Bound", "bad_speculation": "Bad_Speculation", "backend": "Backend_Bound"}
CATEGORIES = [*LOSSES, "retiring"]
GUESSES = ["back end", "retiring"]


def run(program, *arguments):
    done = subprocess.run([*program, *arguments, "--json"], capture_output=True, check=True,
                          env={"XDG_DATA_HOME": "/nonexistent"})
    return json.loads(done.stdout)


def truths(data):
    with open(data / "labelled/TRUTH.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def category_named(verdict):
    """The category of top-down that a verdict names. A kernel's or an unknown event names none."""
    if verdict["node"].startswith("Backend_Bound") or verdict["category"] in ("memory", "core"):
        return "backend"
    return {"front end": "frontend", "speculation": "bad_speculation", "retiring": "retiring"}.get(verdict["category"])


def cases(program, data):
    for row in truths(data):
        if row["frontend"] == "-" or row["file"].startswith("cortex-a55"):
            continue
        workload = run(program, data / "labelled" / row["file"])["workloads"][0]
        truth = {name: 100 * float(row[name]) for name in CATEGORIES}
        verdict = workload["verdict"]
        yield {
            "file": row["file"], "truth": truth, "verdict": verdict,
            "off": verdict and max(truth.values()) - truth.get(category_named(verdict), 0),
            "back end": max(truth.values()) - truth["backend"],
            "retiring": max(truth.values()) - truth["retiring"],
            "bill": {node["node"]: node for breakdown in workload["breakdowns"]
                     if breakdown["method"] == "costs" for node in breakdown["nodes"]},
        }


def pairs(program, data):
    """For each pair that one LLC way slowed by over 5%: predicted over measured added cycles."""
    for row in truths(data):
        if "LLC ways=" in row["slowdown"] and float(row["slowdown"].split("=")[1]) > 1.05:
            slow = data / "labelled" / row["file"]
            why = run(program, "diff", str(slow).replace(".1-way.", ".11-ways."), slow)["why"]
            added = sum(line["change"] for line in why if line["metric"].startswith("LLC"))
            yield added / (float(row["slowdown"].split("=")[1]) - 1)


def measure(program, data):
    """{measure: (how many, of how many)}, and the error of Bad Speculation in points."""
    every = list(cases(program, data))
    spoken = [case for case in every if case["verdict"]]
    lows = [100 * case["bill"][node]["low"] - case["truth"][loss] for case in every
            for loss, node in LOSSES.items() if case["bill"].get(node, {}).get("share") is not None]
    errors = [abs(100 * case["bill"]["Bad_Speculation"]["share"] - case["truth"]["bad_speculation"])
              for case in every if case["bill"].get("Bad_Speculation", {}).get("share") is not None]

    def count(values):
        values = list(values)
        return sum(values), len(values)

    return {
        "cases with a verdict": (len(spoken), len(every)),
        "verdicts that name the largest of the four": count(case["off"] == 0 for case in spoken),
        **{f"  the guess '{guess}', on those cases": count(case[guess] == 0 for case in spoken) for guess in GUESSES},
        **{f"  the guess '{guess}', on all": count(case[guess] == 0 for case in every) for guess in GUESSES},
        "verdicts within 10 points": count(case["off"] <= 10 for case in spoken),
        **{f"  the guess '{guess}', within 10": count(case[guess] <= 10 for case in spoken) for guess in GUESSES},
        "not low, and the largest": count(
            case["off"] == 0 for case in spoken if case["verdict"]["confidence"] != "low"),
        "high, and over 10 points off": count(
            case["off"] > 10 and case["verdict"]["confidence"] == "high" for case in spoken),
        "low at most 5 points above the truth": count(low <= 5 for low in lows),
        "LLC pairs within a factor of 2": count(0.5 <= ratio <= 2 for ratio in pairs(program, data)),
    }, errors


def print_suites(program, data):
    for path in sorted(data.glob("suites/*/*")):
        workload = run(program, path)["workloads"][0]
        verdict = workload["verdict"] or {}
        print(f"{path.parent.name + '/' + path.name:62}",
              *(verdict.get(key) or "-" for key in ["metric", "category", "confidence", "method"]))
    for suite in sorted(data.glob("suites/*/")):
        if suite.is_dir() and suite.name != "single":
            scores = run(program, "validate", *sorted(suite.iterdir()))["scores"]
            print(f"{suite.name:26}", *(f"{score['predictor']} {score['mean_error']:.1%}" for score in scores))


def main(program, data, *flags):
    program, data = [program], Path(data)
    for case in cases(program, data) if flags else []:
        verdict = case["verdict"] or {}
        print(f"{case['file']:42}", *(f"{share:3.0f}" for share in case["truth"].values()), "|",
              *(f"{100 * (case['bill'][node]['share'] or 0):3.0f}" for node in [*LOSSES.values(), "Retiring"]),
              verdict.get("metric", ""), verdict.get("confidence", ""),
              f"{case['off']:.0f} off" if case["off"] else "")
    counts, errors = measure(program, data)
    for name, (some, every) in counts.items():
        print(f"{name:42} {some:3} of {every:3}  {some / every:4.0%}")
    print(f"error of Bad Speculation, in {len(errors)} cases: "
          f"mean {statistics.mean(errors):.1f} points, worst {max(errors):.1f}\n")
    print_suites(program, data)


if __name__ == "__main__":
    main(*sys.argv[1:])
