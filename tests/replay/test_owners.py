"""Whose code a function is, and so which frame of a stack gets its time."""
from harness import Case, needs_feature
from hot_case import KERNEL, LIBC, HotCase, script

START = [("__libc_start_main", LIBC), ("_start", "/usr/bin/python3.12")]
MAP = "/tmp/perf-1.map"


class ByName(Case):
    def place_of(self, *frames):
        """Of a system call under these frames."""
        stack = [("vfs_write", KERNEL), ("do_syscall_64", KERNEL), ("write", LIBC), *frames]
        return self.workload(input=script(*[stack] * 50))["hotspots"][0]["function"]

    def test_a_program_may_have_any_name(self):
        for name in ["ld-bench", "vmlinux-scan", "libc-2-test", "x.ko.test", "libstd-lint", "libpthread_test", "librt-demo", "[", "node", "java"]:
            with self.subTest(name):
                self.assertEqual(self.place_of(("work", f"/opt/{name}"), ("main", f"/opt/{name}"), START[0]), "work")

    def test_a_linkers_stub_is_not_the_users(self):
        for name in "write@plt", "write$plt", "write$pltgot":
            self.assertEqual(self.place_of((name, "/app"), ("work", "/app"), ("main", "/app")), "work")

    def test_the_systems_files_are_not_the_users(self):
        for name in ["ld-linux-x86-64.so.2", "ld-2.17.so", "ld-musl-aarch64.so.1", "libc-2.28.so", "libstdc++.so.6.0.30", "libstd-0a1b.so",
                     "libpthread-2.31.so", "ext4.ko.xz", "vmlinux-6.1.0-9-amd64"]:
            with self.subTest(name):
                self.assertEqual(self.place_of(("helper", f"/lib/{name}"), ("main", "/app")), "main")

    def test_generated_code_gets_the_time_of_its_runtime(self):
        for frames in [[("os_write", "/usr/bin/python3.12")], [("os_write", "/opt/lib/libpython3.13.so.1.0")],
                       [("JVM_Sleep", "/jdk/lib/server/libjvm.so")], [("writeBytes", "/jdk/lib/libjava.so")],
                       [("uv_fs_write", "/usr/bin/node"), ("JS:^writeSync node:fs:917:19", MAP)]]:
            with self.subTest(frames[0][1]):
                self.assertEqual(self.place_of(*frames, ("save", MAP), ("run", frames[0][1]), *START), "save")

    def test_without_generated_code_the_interpreter_has_it(self):
        library = "/opt/lib/libpython3.12.so.1.0"
        self.assertEqual(self.place_of(("os_write", library), ("Py_RunMain", library), ("main", "/opt/bin/python3.12"), *START), "os_write")


class Generated(Case):
    def hotspots_of(self, *stacks):
        return [(row["function"], row["module"], row["share"]) for row in self.workload(input=script(*stacks * 50))["hotspots"]]

    def test_the_tiers_of_a_function_are_one(self):
        tiers = [[(f"{kind}load file:///app/load.js:8:24", MAP)] for kind in ["JS:~", "JS:^", "JS:*", "JS:+", "JS:*'", "JS:o*", "LazyCompile:*"]]
        self.assertEqual(self.hotspots_of(*tiers), [("load", "load.js", 1)])

    def test_a_standard_library_works_for_the_function_above_it(self):
        python = "/usr/bin/python3.12"
        for stack, expected in [
            ([("scan_once", python), ("py::loads:/usr/lib/python3.12/json/__init__.py", MAP), ("py::Cache.get:/app/cache.py", MAP), *START], ("Cache.get", "cache.py", 1)),
            ([("py::get:/usr/lib/python3/dist-packages/requests/api.py", MAP), ("py::main:/app/a.py", MAP)], ("get", "api.py", 1)),
            ([("int java.util.HashMap.hash(java.lang.Object)", MAP), ("int com.app.Cache.get(int)", MAP)], ("Cache.get", "perf-1.map", 1)),
        ]:
            with self.subTest(expected[0]):
                self.assertEqual(self.hotspots_of(stack), [expected])


@needs_feature("ELF")
class ByMap(HotCase):
    def test_what_a_process_maps_is_not_the_kernel(self):
        for name in ["vmlinux", "scan.ko", "vmlinux-scan"]:
            with self.subTest(name):
                (self.dir / name).write_bytes((self.dir / "hot").read_bytes())
                self.assertEqual(self.function_at(self.address("work"), name)["name"], "work")
