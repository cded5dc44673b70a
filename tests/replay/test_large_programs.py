"""spire-perf record on programs with very many functions or stacks, whose memory must stay bounded."""
import re

from harness import Case


class Saved(Case):
    def setUp(self):
        """1,500 functions, of which the nth ran for n microseconds."""
        super().setUp()
        whole = 1000 * sum(range(1501))
        lines = [f"1.12575,{value},ns,wall.{state},{whole},100.00,," for state, value in
                 {"time": whole, "running": whole, "runqueue": 0, "disk": 0, "lock": 0, "cpus": whole}.items()]
        lines += ["# spire-perf code\t0\t[unknown]\t0\t\t\t\t0", "# spire-perf code\t1\t[kernel.kallsyms]\t1\t\t\t\t0"]
        lines += [f"# spire-perf code\t{n + 1}\t/app\t4\t\tf{n}\t\t0" for n in range(1, 1501)]
        lines += [f"# spire-perf frame\t{n - 1}\t\t{n + 1}\twall.time\t{1000 * n}\twall.running\t{1000 * n}" for n in range(1, 1501)]
        self.write("saved", "\n".join(lines) + "\n")

    def test_the_page_lists_the_largest_and_counts_the_rest(self):
        page = self.spire("saved", "--format", "html").out
        table = page[page.index("<h2>By function"):].split("</section>")[0]
        self.assertEqual({int(n) for n in re.findall(r">f(\d+)\b", table)}, set(range(477, 1501)))
        self.assertIn("The 476 smallest are left out", table)

    def test_time_that_is_all_in_the_kernel_is_one_function_more(self):
        """It goes to [unknown], which nothing has named before."""
        saved = (self.dir / "saved").read_text().replace("[unknown]\t0\t\t", "/app\t4\t\tunused")
        self.write("saved", saved + "# spire-perf frame\t1500\t\t1\twall.time\t1\twall.running\t1\n")
        self.assertIn("The 477 smallest are left out", self.spire("saved", "--format", "html").out)

    def test_by_function_has_all(self):
        self.assertEqual(len(self.workload("--by", "function", "saved")["parts"]), 1500)

    def test_a_flat_profile_is_not_sent_back_to_record(self):
        self.assertIn("--by function", self.workload("saved")["next"])
        self.assertIn("check a fix", self.workload("--by", "function", "saved")["next"])
