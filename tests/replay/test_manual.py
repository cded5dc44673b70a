"""The manual, the help and the completions tell the truth."""
import re
import shutil
import subprocess
import unittest

from harness import BUILD, DATA, EMULATOR, TOP, Case, doubt_caps
from manual_cases import plain

COMMANDS = "report train analyze convert merge record stat events calibrate models diff validate".split()


class Readme(Case):
    def test_its_report_is_the_programs(self):
        shown = (TOP / "README").read_text().split("are simulated:\n\n")[1].split("| spire-perf\n")[1].split("\n\n")[0]
        self.assertIn(" ".join(shown.split()), " ".join(self.spire(DATA / "cases/one-run-branches.txt").out.split()))


class Help(Case):
    def options(self, command, flag="--help-all"):
        return re.findall(r"^  (?:-.,|   ) (--[a-z-]+)", self.spire(command, flag).out, re.M)

    def test_the_first_screen_is_for_a_newcomer(self):
        lines = self.spire("--help").out.splitlines()
        self.assertLessEqual(max(map(len, lines)), 80)
        for words in "record -- COMMAND", "perf.data", "diff --run", "| spire-perf":
            self.assertIn(words, "\n".join(lines[:24]))

    def test_the_flags_of_the_peers_are_behind_help_all(self):
        hidden = set(self.options("report")) - set(self.options("report", "--help"))
        self.assertLessEqual({"--nodes", "--no-mux", "--stages", "--per-core"}, hidden)
        self.assertFalse({"--by", "--level", "--cpu"} & hidden)

    def test_a_command_lists_only_what_works_with_it(self):
        self.assertFalse({"--plot", "--level", "--model"} & set(self.options("record", "--help")))
        self.assertNotIn("--no-samples", self.options("stat"))
        self.assertNotIn("folded", self.spire("diff", "--help").out)

    def test_every_option_is_in_the_manual(self):
        documented = set(re.findall(r"--[a-z-]+", "".join(plain(page.name) for page in (TOP / "man").glob("*.1")) + plain("spire-perf-topdown.7")))
        for command in COMMANDS:
            self.assertIn("--help", self.options(command))
            self.assertEqual(set(self.options(command)) - documented, set())

    def test_the_manual_has_the_table_of_doubts(self):
        table = plain("spire-perf.7").split(".SS Confidence")[1].split(".TE")[0]
        told = re.findall(r"^([a-z-]+)\t(low|medium)\t", table, re.M)
        self.assertEqual(told, list(doubt_caps().items()))

    def assertCompletes(self, complete):
        self.assertEqual(sorted(complete("")), sorted(COMMANDS))
        self.assertEqual(complete("diff", "--"), self.options("diff"))
        self.assertIn("zen4", complete("--cpu", ""))
        for option in "--by", "--format":
            told = re.search(rf"{option} [A-Z]+ +(?:also report each )?(.*?)\n +-", self.spire("--help").out, re.S)[1]
            self.assertEqual(complete(option, ""), re.split(r",\s+|\s+or\s+", told))

    def shell(self, shell, script, completion, *words):
        return subprocess.run([shell, "-c", script, TOP / "src/shell" / completion, BUILD / "spire-perf", *words],
                              env=self.env, capture_output=True, text=True).stdout.split()

    @unittest.skipIf(EMULATOR, "the completion calls the program by name")
    def test_bash(self):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _spire_perf "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
        self.assertCompletes(lambda *words: self.shell("bash", script, "spire-perf", *words))

    @unittest.skipIf(EMULATOR or not shutil.which("zsh"), "no zsh")
    def test_zsh(self):
        script = ('compadd() { print -r -- ${@:#--} }; _describe() { print ${${(P)2}%%:*} }; _files() { }; '
                  'words=("$@") CURRENT=$# PREFIX=$@[-1] file=$0; () { . $file }')
        self.assertCompletes(lambda *words: self.shell("zsh", script, "_spire-perf", *words))
