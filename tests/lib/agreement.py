"""How far the shares by line, by inlined function and inclusive lie from perf report's, in points.

Usage: agreement.py PROGRAM RECORDING..., of perf record --call-graph dwarf.
"""
import collections
import json
import re
import subprocess
import sys

# Modules; and C++ functions with no linkage name, which binutils 2.40 tells perf are the function that they are inlined into.
NOT_COMPARED = r"^\[|<lambda|^operator\(\)$"


def output(command, env):
    return subprocess.run([str(word) for word in command], env=env, check=True, capture_output=True, text=True).stdout


def perf_rows(path, *options, env=None):
    """[(shares, name)]; perf's own demangling is the same as ours."""
    text = output(["perf", "report", "-i", path, "--stdio", "-q", "-g", "none", "-t", "\t", "-w", "8192,8192,8192", *options], env)
    rows = [line.split("\t") for line in text.splitlines() if "%" in line]
    return [([float(cell.strip(" %")) for cell in row[:-1]], re.sub(r"^\[.\] ", "", row[-1].strip())) for row in rows]


def summed(pairs):
    sums = collections.Counter()
    for name, share in pairs:
        sums[name] += share
    return sums


def parts(program, path, by, env):
    return json.loads(output([*program, path, "--by", by, "--json"], env))["workloads"][0]["parts"]


def folded(text):
    return [(stack.split(";"), int(count)) for stack, count in (line.rsplit(" ", 1) for line in text.splitlines())]


def by_line(program, path, env=None):
    """(perf's, ours), each {name: percent}."""
    theirs = summed((name, shares[0]) for shares, name in perf_rows(path, "--no-children", "-s", "srcline", env=env)
                    if re.search(r"[^?]:[1-9]\d*$", name))
    return theirs, summed((part["name"], 100 * part["share"]) for part in parts(program, path, "line", env) if part["file"])


def inclusive(program, path, env=None):
    """perf has a row for each address that has no name, and none for a module as a whole."""
    theirs = summed((name, shares[0]) for shares, name in perf_rows(path, "--children", "--no-inline", "-s", "sym", env=env)
                    if not re.match(r"0x|0+$|\[", name))
    return theirs, summed((part["name"], 100 * part["inclusive"]) for part in parts(program, path, "function", env) if part["named"])


def outermost(path, env):
    """perf says "inlined" of any function whose symbol has another name, as f.constprop.0. Those end an address's frames."""
    frames = re.findall(r"^\s+([0-9a-f]+) (.*?)(?: \(inlined\))?$", output(["perf", "script", "-i", path, "-F", "ip,sym"], env), re.M)
    return {name for (address, name), (after, _) in zip(frames, frames[1:] + [("", "")]) if address != after}


def by_inlined(program, path, env=None):
    """Of the stacks that hold each function which is nowhere but inlined."""
    stacks = folded(output([*program, path, "--format", "folded"], env))
    whole = sum(count for _, count in stacks)
    compiled = outermost(path, env) | {name for _, name in perf_rows(path, "--children", "--no-inline", "-s", "sym", env=env)}
    ours = summed((name, 100 * count / whole) for stack, count in stacks for name in set(stack))
    rows = collections.defaultdict(list)
    for shares, name in perf_rows(path, "--children", "--inline", "-s", "sym", env=env):
        rows[name.removesuffix(" (inlined)")].append(shares[0])
    # perf has a row for each function that it is inlined into, and one stack may be in several of those.
    theirs = {name: min(max(ours[name], *shares), sum(shares)) for name, shares in rows.items()}
    return tuple(summed((name, share) for name, share in side.items() if name not in compiled and not re.search(NOT_COMPARED, name))
                 for side in (theirs, ours))


def differences(theirs, ours):
    """[(points, name)], the worst first."""
    return sorted(((abs(theirs[name] - ours[name]), name) for name in {*theirs, *ours}), reverse=True)


def main(program, *paths):
    for path in paths:
        for title, measure in [("line", by_line), ("inlined", by_inlined), ("inclusive", inclusive)]:
            theirs, ours = measure([program], path)
            found = differences(theirs, ours)
            print(f"{path:14} {title:10} {len(found):5} rows, {sum(points > 1 for points, _ in found)} over a point; the worst",
                  "; ".join(f"{name[:50]} {ours[name]:.2f}% for {theirs[name]:.2f}%" for _, name in found[:3]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
