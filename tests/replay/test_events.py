"""What events mean, against the vendors' descriptions of them."""
import json

from harness import SHARED, Case, by_name, needs_shared, stat_csv

FRONT, SPECULATION, MEMORY, CORE = "front end", "speculation", "memory", "core"
# Names, and what each is a cause of: a category, and a word of its meaning.
CAUSES = [
    ("ld_blocks.store_forward", MEMORY, "blocked by a store"),
    ("ld_blocks_partial.address_alias", MEMORY, "4 KB"),
    ("mem_inst_retired.lock_loads", MEMORY, "atomic"),
    ("mem_load_l3_hit_retired.xsnp_hitm", MEMORY, "shared"),
    ("stall_backend_ilock", CORE, "execution"),
    ("mem_bound_stalls_ifetch.all mem_bound_stalls.ifetch ls_tablewalker.iside "
     "l2_cache_req_stat.ic_fill_miss", FRONT, "instruction"),
    ("stall_backend_l2d topdown_be_bound.mem_scheduler mem_scheduler_block.ld_buf", MEMORY, ""),
    ("de_no_dispatch_per_slot.smt_contention", CORE, "other thread"),
    ("ls_any_fills_from_sys.mem_io_local mem_load_retired.l3_miss", MEMORY, "last-level"),
    ("l2_cache_req_stat.ls_rd_blk_c mem_load_retired.l2_miss", MEMORY, "level 2"),
    ("ex_ret_cond_misp ex_ret_msprd_brnch_instr_dir_msmtch br_mis_pred", SPECULATION, "branch"),
]
NO_CAUSES = ("icache.hit icache_64b.iftag_hit op_cache_hit_miss.op_cache_hit bp_l1_tlb_fetch_hit "
             "l1i_tlb l1i_cache_rd idq_uops_not_delivered.cycles_fe_was_ok ls_stlf "
             "topdown.memory_bound_slots topdown.bad_spec_slots UNC_CLOCK.SOCKET "
             "FREERUN_DRAM_ENERGY_STATUS SW_INCR CHAIN").split()


def published_events():
    names = set()
    for path in SHARED.glob("metric-specs/arm/*.json"):
        names |= set(json.loads(path.read_text())["events"])
    for path in SHARED.glob("metric-specs/intel/*.json"):
        for metric in json.loads(path.read_text())["Metrics"]:
            names |= {event["Name"].split(":")[0] for event in metric["Events"]}
    return sorted(names)


class Meanings(Case):
    def described(self, names, *options):
        """{name: its row of the ranking and of the events}, for those that have both."""
        counts = {"cycles": 10**9, "instructions": 10**9, **dict.fromkeys(names, 1000)}
        workload = self.workload(*options, input=stat_csv([counts]))
        events = by_name(workload["events"], "name")
        return {row["metric"]: {**events[row["metric"]], **row} for row in workload["ranking"]}

    def test_causes(self):
        for names, category, word in CAUSES:
            for name in names.split():
                row = self.described([name])[name]
                self.assertEqual((row["role"], row["category"]), ("cause", category), name)
                self.assertIn(word, row["meaning"], name)

    def test_hits_clocks_and_levels_are_no_causes(self):
        rows = self.described(NO_CAUSES)
        self.assertEqual([name for name in NO_CAUSES if rows[name]["role"] == "cause"], [])

    def test_cache_misses_are_of_another_level_for_each_vendor(self):
        levels = {"skl": "last-level", "zen4": "level 2", "neoverse-n1": "level 1"}
        for cpu, level in levels.items():
            row = self.described(["cache-misses"], "--cpu", cpu)["cache-misses"]
            self.assertIn(level, row["meaning"])
        row = self.described(["cache-misses", "ex_ret_brn_misp"])["cache-misses"]
        self.assertIn("level 2", row["meaning"])

    def test_misses_stall_cycles_and_slots_are_told_apart(self):
        measures = {"mem_load_retired.l3_miss": "occurrences",
                    "cycle_activity.stalls_l3_miss": "cycles",
                    "idq_uops_not_delivered.core": "slots", "r4711": None}
        rows = self.described(measures)
        self.assertEqual({name: row["measure"] for name, row in rows.items()}, measures)

    def test_a_miss_of_one_level_is_within_those_of_the_level_above(self):
        l1, l2, l3 = (self.described([name])[name]
                      for name in [f"mem_load_retired.l{level}_miss" for level in [1, 2, 3]])
        self.assertEqual([l3["within"], l2["within"], l1["within"]],
                         [l2["meaning"], l1["meaning"], None])

    @needs_shared
    def test_no_published_event_is_a_cause_of_no_category(self):
        rows = self.described(published_events())
        self.assertGreater(len(rows), 560)
        self.assertEqual([name for name, row in rows.items()
                          if row["role"] == "cause" and not row["category"]], [])
