"""The inputs and helpers of test_privacy.py that other tests use too."""
import os
import subprocess
import unittest

from harness import EMULATOR, Case

USER, OTHER = 65534, 65533
needs_root = unittest.skipUnless(os.geteuid() == 0 and not EMULATOR, "only root can act as other users")


class Files(Case):
    def setUp(self):
        super().setUp()
        self.dir.chmod(0o777)
        (self.dir / "private").mkdir(0o700)
        self.write("private/secret.c", "MARKER\n")

    def run_tool(self, *command, **options):
        return subprocess.run([str(word) for word in command], cwd=self.dir, env=self.env, check=True, capture_output=True, text=True, **options)

    def build(self, source, *flags, owner=USER):
        """A program whose hot line is the first of that file."""
        self.write("app.c", f'int main(void) {{\n#line 1 "{source}"\nfor (volatile long i = 0; i < 1e8; i++); }}\n')
        self.run_tool("cc", "-g", *flags, "app.c", "-o", "app")
        os.chown(self.dir / "app", owner, owner)

    def samples_in(self, source, owner):
        """perf script's text."""
        path = self.write("samples", f"app 1 1.000000: 1000000 cpu-clock:\n\t10 main+0x1 (/absent/app)\n  {source}:1\n\n" * 50)
        os.chown(path, owner, owner)
        return path
