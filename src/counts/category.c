#include "counts/category.h"

#include "base/text.h"

/* The first class with a matching pattern wins, so the narrow ones come first. */
static const struct event_class classes[] = {
	{ "cycles cycles,* *-clock ref-cycles bus-cycles slots topdown-total-slots *_time "
	  "cpu_clk_unhalted.* cpu_clk_thread_unhalted.* msr/* tsc *wall*cycles cnt_cycles "
	  "bus_cycles "
	  "*clockticks* ls_not_halted* event=60 event=60,* r3c dummy time seconds elapsed*",
	  CATEGORY_UNKNOWN, ROLE_CLOCK, NULL, NULL },
	{ "power/* power_core/* cstate_* *llc_size* *llc_occupancy* *temperature* *freq*",
	  CATEGORY_SYSTEM, ROLE_GAUGE, NULL, NULL },
	{ "stall_cycles stall-cycles stalls stall stall_slot stalled-cycles stalled-cycles-backend "
	  "stall_slot_backend cycle_activity.stalls_total cycle_activity.cycles_no_* uops_*stall* "
	  "uops_*cycles* uops_executed.*cmask* uops_dispatched.thread,* resource_stalls.any "
	  "topdown-be-bound topdown.backend_bound_slots topdown_be_bound.all* "
	  "de_no_dispatch_per_slot.backend_stalls ex_no_retire.all ex_no_retire.not_complete",
	  CATEGORY_UNKNOWN, ROLE_SYMPTOM, "stalled cycles",
	  "Stalls say that the core waits, not why: count cache, TLB and branch misses beside "
	  "them." },

	/* These are top-down's own answer, which SPIRE's should not merely repeat. */
	{ "topdown-fe-bound topdown-fetch-* topdown_fe_bound.all*", CATEGORY_FRONT_END,
	  ROLE_SYMPTOM, NULL, NULL },
	{ "topdown-bad-spec topdown-br-mispredict topdown-recovery-bubbles "
	  "topdown_bad_speculation.all*",
	  CATEGORY_SPECULATION, ROLE_SYMPTOM, NULL, NULL },
	{ "topdown-mem-bound", CATEGORY_MEMORY, ROLE_SYMPTOM, NULL, NULL },

	{ "*itlb* *l1i_tlb* *l1_tlb_miss_l2* bp_l1_tlb* stall_frontend_tlb", CATEGORY_FRONT_END,
	  ROLE_CAUSE, "instruction TLB misses",
	  "Put hot code on fewer pages: profile-guided layout, or huge pages for the text "
	  "segment." },
	{ "*icache* l1i_cache_* l2i_cache_* ic_* *l1i_miss* l2_rqsts.*code_rd* "
	  "frontend_retired.l2_miss "
	  "stall_frontend_l1i stall_frontend_mem*",
	  CATEGORY_FRONT_END, ROLE_CAUSE, "instruction cache misses",
	  "Shrink the hot code or keep it together: profile-guided layout, less inlining and "
	  "unrolling." },
	{ "idq.ms_* ms_decoded.* ex_ret_ucode* assists.* *_assist* uops_retired.ms "
	  "uops_retired.heavy",
	  CATEGORY_RETIRING, ROLE_CAUSE, "microcoded operations",
	  "Avoid denormal numbers and complex instructions in the hot loop." },
	{ "branch-misses branch-load-misses *mispred* br_misp* *br_mis_pred* ex_ret_brn*misp* "
	  "ex_ret_near_ret_mispred branch*miss* event=197 event=197,* *,event=197 *,event=197,* "
	  "rc5 "
	  "int_misc.*recovery* "
	  "int_misc.clear* stall_frontend_flush",
	  CATEGORY_SPECULATION, ROLE_CAUSE, "branch misses",
	  "Make branches predictable or remove them: sort the data, use conditional moves or "
	  "tables." },
	{ "*machine_clears* resyncs_or_nc_redirects bp_redirects.resync *nuke*",
	  CATEGORY_SPECULATION, ROLE_CAUSE, "pipeline restarts",
	  "Look for data that threads share by accident, and for code that modifies itself." },
	{ "idq* dsb2mite* frontend_retired.* baclears.* decode.* ild_stall.* "
	  "topdown_fe_bound.* stalled-cycles-frontend stall_frontend* "
	  "stall_slot_frontend *no_ops_from_frontend* op_cache* de_op_queue_empty bp_de_redirect "
	  "rs_events.empty* int_misc.unknown_branch*",
	  CATEGORY_FRONT_END, ROLE_CAUSE, "instruction supply stalls",
	  "Give the hot path fewer taken branches and less code: profile-guided optimisation helps "
	  "most." },

	{ "*dtlb* *l1d_tlb_refill* *l2d_tlb_refill* *stlb* *page_walk* *tlb_miss* ls_tablewalker* "
	  "stall_backend_tlb ept.walk*",
	  CATEGORY_MEMORY, ROLE_CAUSE, "data TLB misses",
	  "Touch fewer pages at a time: keep related data together, or use huge pages." },
	{ "*hitm* *xsnp* *snoop* *_coh *lock* *ldrex* *strex*", CATEGORY_MEMORY, ROLE_CAUSE,
	  "accesses to shared cache lines",
	  "Share less between threads: pad or split the data that they write, and take fewer "
	  "locks." },
	{ "node-* *remote*", CATEGORY_MEMORY, ROLE_CAUSE, "accesses to main memory",
	  "Keep threads on the node that holds their data, and reuse data while it is cached." },
	{ "cache-misses llc*miss* *l3*miss* ll_cache_miss* l3d_cache_refill *dram* *local_mem* "
	  "*cas_count* *imc* stall_backend_mem",
	  CATEGORY_MEMORY, ROLE_CAUSE, "last-level cache misses",
	  "Shrink the working set or work on it in blocks; prefetch, or replace pointer chasing by "
	  "arrays." },
	{ "cache-references llc-* *l2*miss* l2d_cache_refill* l2_lines_* ll_cache* *l3_hit*",
	  CATEGORY_MEMORY, ROLE_CAUSE, "level 2 cache misses",
	  "Work in blocks that fit the level 2 cache, and pack the data more tightly." },
	{ "l1-dcache*miss* l1d.replacement l1d_cache_refill* l1d_pend_miss.* *l1*miss* *fb_hit* "
	  "l2_* "
	  "*l2_hit* l2d_cache* ls_*fills* ls_mab* stall_backend_l1d",
	  CATEGORY_MEMORY, ROLE_CAUSE, "level 1 data cache misses",
	  "Walk through memory in order, and keep the fields that are used together in one cache "
	  "line." },
	{ "ld_blocks* *store_forward* *split* *misalign* *unaligned* ls_bad_status* ls_stlf",
	  CATEGORY_MEMORY, ROLE_CAUSE, "blocked loads",
	  "Align the data, and load it at the size and address at which it was stored." },
	{ "cycle_activity.* memory_activity.* *bound_on_* resource_stalls.sb offcore* "
	  "ocr.* stall_backend_membound stall_backend_st *load_not_complete *prefetch* "
	  "mem_bound_stalls*",
	  CATEGORY_MEMORY, ROLE_CAUSE, "waits for memory",
	  "Count the misses of each cache level and of the TLB to see which part of memory it "
	  "is." },

	{ "arith.* *div*", CATEGORY_CORE, ROLE_CAUSE, "divisions",
	  "Multiply by a reciprocal, divide by constants, or move the division out of the loop." },
	{ "exe_activity.* resource_stalls.* *rat_stalls* topdown_be_bound.* stall_backend_* "
	  "de_dis_dispatch_token* *smt_contention serialization.* *pause*",
	  CATEGORY_CORE, ROLE_CAUSE, "execution stalls",
	  "Shorten dependency chains, use several accumulators, or vectorise." },

	{ "*-faults exceptions:*", CATEGORY_SYSTEM, ROLE_CAUSE, "page faults",
	  "Reuse memory instead of mapping it anew, or fault it in ahead of time, in huge pages." },
	{ "context-switches cpu-migrations cgroup-switches sched:*", CATEGORY_SYSTEM, ROLE_CAUSE,
	  NULL,
	  "Block less often: do more work for each wake-up, use fewer threads, or pin them." },
	{ "syscalls:* raw_syscalls:*", CATEGORY_SYSTEM, ROLE_CAUSE, NULL,
	  "Make fewer and larger system calls: buffer, batch, or use io_uring." },
	{ "*:* hw_interrupts.* exc_*", CATEGORY_SYSTEM, ROLE_CAUSE, NULL,
	  "Find who causes these with perf record -g on the event, and do that less often." },
	{ "*miss*", CATEGORY_UNKNOWN, ROLE_CAUSE, NULL, NULL },
	{ "instructions inst_* rc0 event=192 branches branch-loads br_* uops_* op_* *_spec fp_* "
	  "ex_ret_* "
	  "de_src_op_disp.* topdown-retiring topdown-heavy-ops topdown_retiring.* topdown-slots-* "
	  "l1-dcache-* mem_inst_* "
	  "mem_uops_* mem_access* mem-loads mem-stores *l1_hit ls_dispatch* lsd.* l1[di]_cache "
	  "l[12][di]_tlb",
	  CATEGORY_RETIRING, ROLE_MIX, NULL,
	  "This is the work itself: a better algorithm or vector instructions make it less." },
};

/* Accesses that the patterns above would take for misses of the same structure. */
static const char accesses[] = "[di]tlb-loads dtlb-stores l1-icache-loads idq.dsb_* idq.all_dsb_*";

static const struct event_class unknown = { "", CATEGORY_UNKNOWN, ROLE_CAUSE, NULL, NULL };

const struct event_class *event_classify(const char *canonical)
{
	if (text_matches_any(accesses, canonical))
		return &classes[ARRAY_SIZE(classes) - 1];
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		/* A tracepoint may be called anything, such as lock:contention_begin. */
		if (strchr(canonical, ':') && classes[i].category != CATEGORY_SYSTEM)
			continue;
		if (text_matches_any(classes[i].patterns, canonical))
			return &classes[i];
	}
	return &unknown;
}

const char *category_name(enum category category)
{
	static const char *const names[CATEGORY_COUNT] = {
		NULL, "front end", "speculation", "memory", "core", "retiring", "system",
	};

	return names[category];
}

const char *role_name(enum role role)
{
	static const char *const names[] = { "cause", "symptom", "clock", "mix", "gauge" };

	return names[role];
}
