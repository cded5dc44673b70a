"""The loops of programs/stalls.c, and what holds each back by its design."""
import re
import subprocess

from harness import PROGRAMS

SOURCE = PROGRAMS / "stalls.c"
CATEGORIES = dict(cache_misses="memory", sharing="memory", branch_misses="speculation", division="core", atomic="core", chain="core", spinning="core")

# The kind, and the function whose marked line is the culprit.
PLANTED = {
    "chase": ("cache_misses", "chase"), "gather": ("cache_misses", "gather"), "scatter": ("cache_misses", "scatter"),
    "probe": ("cache_misses", "probe"), "columns": ("cache_misses", "columns"),
    "count-shared": ("sharing", "count"), "atomic-shared": ("sharing", "count_atomically"),
    "branch": ("branch_misses", "branch"), "filter": ("branch_misses", "filter"), "dispatch": ("branch_misses", "dispatch"),
    "choose": ("branch_misses", "choose"),
    "divide": ("division", "divide"), "root": ("division", "root"), "atomic": ("atomic", "count_atomically"), "spin": ("spinning", "spin"),
    "sum": ("chain", "sum_up"), "hash": ("chain", "hash"),
}
# Fixes and controls, with the kinds that are true of them all the same.
INNOCENT = {
    "chase-small": ["chain"], "gather-small": [], "scatter-small": [], "probe-small": [], "rows": ["cache_misses"], "count-apart": ["chain"],
    "branch-sorted": [], "branch-learned": [], "mask": [], "filter-learned": [], "dispatch-sorted": [], "dispatch-learned": [],
    "choose-learned": [], "divide-constant": [], "hash-apart": [], "scale": [],
}
OF_TWO_THREADS = {"count-shared", "count-apart", "atomic-shared"}


def build(path, compiler="cc", *flags):
    subprocess.run([compiler, "-O2", "-g", "-fno-math-errno", "-pthread", *flags, "-o", path, SOURCE, "-lm"], check=True)


def line_of(function):
    return next(number for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if re.search(rf"/\* {function} \*/", text))
