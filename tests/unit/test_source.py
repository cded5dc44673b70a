"""The rules of the source tree."""
import graphlib
import re
import shutil
import subprocess
import unittest

from harness import BUILD, EMULATOR, TESTS, TOP

FOLDERS = "base counts symbols stacks trace topdown read pmu collect calibrate profile spire method report compare render cli".split()


class Layout(unittest.TestCase):
    def sources(self):
        return [path.relative_to(TOP) for folder in FOLDERS for path in (TOP / "src" / folder).rglob("*.[ch]")]

    def test_a_folder_includes_only_from_those_before_it(self):
        for path in self.sources():
            for included in re.findall(r'^#include "(?!.*\.inc)(\w+)/', (TOP / path).read_text(), re.M):
                self.assertLessEqual(FOLDERS.index(included), FOLDERS.index(path.parts[1]), path)

    def assert_no_circle(self, needs):
        self.assertGreater(len(needs), 100)
        try:
            graphlib.TopologicalSorter({file: needs[file] - {file} for file in needs}).prepare()
        except graphlib.CycleError as error:
            self.fail(" <- ".join(error.args[1]))

    def test_the_folders_are_those_of_the_design(self):
        found = {path.relative_to(TOP).parts[1] for path in (TOP / "src").rglob("*.[ch]")}
        self.assertEqual(found, set(FOLDERS))

    def test_no_files_include_each_other_in_a_circle(self):
        needs = {}
        for path in self.sources():
            included = re.findall(r'^#include "(.*)\.h"', (TOP / path).read_text(), re.M)
            needs.setdefault(str(path.relative_to("src").with_suffix("")), set()).update(included)
        self.assert_no_circle(needs)

    @unittest.skipIf(EMULATOR or not shutil.which("nm"), "no nm for these objects")
    def test_no_files_call_each_other_in_a_circle(self):
        objects = [str(path) for source in self.sources() if source.suffix == ".c"
                   for path in (BUILD / source.parent).glob(source.stem + ".o")]
        listing = subprocess.check_output(["nm", "-APg", *objects], text=True)
        symbols = re.findall(r"^(.*): (\S+) (\S)", listing, re.M)
        homes = {name: file for file, name, kind in symbols if kind != "U"}
        needs = {file: set() for file in objects}
        for file, name, kind in symbols:
            if kind == "U" and name in homes:
                needs[file].add(homes[name])
        self.assert_no_circle(needs)

    def test_every_file_is_distributed(self):
        listed = ((TOP / "Makefile.am").read_text() + (TOP / "src/sources.am").read_text()).split()
        for path in self.sources() + [path.relative_to(TOP) for path in TESTS.glob("*/test_*.py")]:
            self.assertIn(str(path), listed)

    def test_the_scripts_name_files_that_exist(self):
        named = {path for script in (TOP / "scripts").iterdir() if script.is_file()
                 for path in re.findall(r"\btests/[\w/-]+\.(?:py|cc?|json|csv)\b", script.read_text())}
        self.assertEqual((len(named) > 10, [path for path in named if not (TOP / path).exists()]), (True, []))
