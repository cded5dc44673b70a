"""The inputs and helpers of test_manual.py that other tests use too."""
import re

from harness import TOP


def plain(page):
    text = (TOP / "man" / page).read_text()
    return text.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\")


def examples(page):
    return re.findall(r"^\.EX\n(.*?)^\.EE", plain(page), re.S | re.M)
