/*
 * A high figure is the published latency. For a miss that can overlap with others, the low one is
 * about a tenth of that, since a core keeps ten or more in flight, and the usual one a third. A
 * count that includes prefetches gets a third of both. What no source gives is marked as ours.
 */
#include "counts/event_costs.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/span.h"
#include "counts/event_lookup.h"

#define FOG "Agner Fog, The microarchitecture of Intel, AMD and VIA CPUs"
#define TMA "Intel, TMA metrics"
#define AMD_GUIDE "AMD, Software Optimization Guide for Zen 4"
#define LLVM "LLVM's scheduling models for Neoverse"
#define COUNTED "the count is of cycles"
#define OURS "ours: "
#define RAISED ", for the low figure; the others are ours"

#define INNER(charge) (1U << CHARGE_##charge)

const struct charge_row charges[CHARGE_COUNT] = {
	[CHARGE_BRANCHES] = { .category = CATEGORY_SPECULATION },
	[CHARGE_CLEARS] = { .category = CATEGORY_SPECULATION },
	[CHARGE_FAR_FETCHES] = { .category = CATEGORY_FRONT_END },
	[CHARGE_FETCHES] = { .category = CATEGORY_FRONT_END, .inner = INNER(FAR_FETCHES) },
	[CHARGE_ITLB] = { .category = CATEGORY_FRONT_END, .is_long = true },
	[CHARGE_ITLB_FIRST] = { .category = CATEGORY_FRONT_END, .inner = INNER(ITLB) },
	[CHARGE_RESTEERS] = { .category = CATEGORY_FRONT_END },
	[CHARGE_DECODERS] = { .category = CATEGORY_FRONT_END },
	[CHARGE_PREFIXES] = { .category = CATEGORY_FRONT_END },
	[CHARGE_SEQUENCER] = { .category = CATEGORY_FRONT_END },
	[CHARGE_LLC] = { .category = CATEGORY_MEMORY, .is_long = true },
	[CHARGE_SHARING] = { .category = CATEGORY_MEMORY, .is_long = true },
	[CHARGE_L2] = { .category = CATEGORY_MEMORY, .inner = INNER(LLC) | INNER(SHARING) },
	[CHARGE_L1D] = { .category = CATEGORY_MEMORY,
			 .inner = INNER(LLC) | INNER(SHARING) | INNER(L2) },
	[CHARGE_DTLB] = { .category = CATEGORY_MEMORY, .is_long = true },
	[CHARGE_DTLB_STORES] = { .category = CATEGORY_MEMORY, .is_long = true },
	[CHARGE_DTLB_FIRST] = { .category = CATEGORY_MEMORY, .inner = INNER(DTLB) },
	[CHARGE_FORWARDING] = { .category = CATEGORY_MEMORY },
	[CHARGE_ALIASING] = { .category = CATEGORY_MEMORY },
	[CHARGE_SPLITS] = { .category = CATEGORY_MEMORY },
	[CHARGE_ATOMICS] = { .category = CATEGORY_MEMORY },
	[CHARGE_STORES] = { .category = CATEGORY_MEMORY },
	[CHARGE_DIVIDER] = { .category = CATEGORY_CORE },
	[CHARGE_ASSISTS] = { .category = CATEGORY_CORE },
	[CHARGE_BARRIERS] = { .category = CATEGORY_CORE },
	[CHARGE_MEMORY_STALLS] = { .category = CATEGORY_MEMORY, .is_total = true },
	[CHARGE_BACK_END_STALLS] = { .category = CATEGORY_BACK_END, .is_total = true },
	[CHARGE_FRONT_END_STALLS] = { .category = CATEGORY_FRONT_END, .is_total = true },
	[CHARGE_FAULTS] = { .category = CATEGORY_SYSTEM },
	[CHARGE_MIGRATIONS] = { .category = CATEGORY_SYSTEM },
	[CHARGE_SWITCHES] = { .category = CATEGORY_SYSTEM, .inner = INNER(MIGRATIONS) },
};

#define ROW(names, charge, vendor, core, low, usual, high, accesses, note, source)          \
	{                                                                                   \
		names, CHARGE_##charge, VENDOR_##vendor, CORE_##core, { low, usual, high }, \
			accesses, COST_##note, source                                       \
	}
#define COST(names, charge, vendor, low, usual, high, accesses, source) \
	ROW(names, charge, vendor, NONE, low, usual, high, accesses, PLAIN, source)
/* Cycles in which nothing else goes on, and those in which something may. */
#define STALLS(names, charge) ROW(names, charge, UNKNOWN, NONE, 0.7, 1, 1, NULL, COUNTED, COUNTED)
#define BUSY(names, charge)                                           \
	ROW(names, charge, UNKNOWN, NONE, 0.3, 0.7, 1, NULL, COUNTED, \
	    COUNTED ", in which other work may go on")
#define BRANCHES(vendor, core, low, usual, high, source)                                           \
	ROW("branch-misses br_mis_pred_retired br_mis_pred rc5 event=197", BRANCHES, vendor, core, \
	    low, usual, high, "branches", PLAIN, source)

const struct event_cost event_costs[] = {
	/* The published penalty is the least: a branch that waits for data costs more. */
	BRANCHES(UNKNOWN, NONE, 10, 18, 25, FOG ", chapter 3; " LLVM),
	BRANCHES(INTEL, NONE, 15, 20, 25, FOG ", 3.7 and 3.8"),
	BRANCHES(AMD, NONE, 11, 18, 25, FOG ", 3.13; " AMD_GUIDE ", 2.8"),
	BRANCHES(AMD, ZEN4, 11, 16, 20, AMD_GUIDE ", 2.8" RAISED),
	BRANCHES(AMD, ZEN5, 15, 20, 25, FOG ", 3.13"),
	BRANCHES(ARM, NONE, 10, 15, 20, LLVM RAISED),
	ROW("branch-load-misses", BRANCHES, UNKNOWN, NONE, 10, 18, 25, "branch-loads", LAST_RESORT,
	    FOG ", chapter 3"),
	ROW("int_misc.recovery_cycles int_misc.clear_resteer_cycles stall_frontend_flush", BRANCHES,
	    UNKNOWN, NONE, 1, 1, 3, NULL, LAST_RESORT,
	    COUNTED ", but of only a part of each flush"),
	COST("machine_clears.count machine_clears.memory_ordering", CLEARS, UNKNOWN, 12, 20, 40,
	     NULL, TMA ", resteers" RAISED),
	COST("machine_clears.smc", CLEARS, UNKNOWN, 40, 150, 500, NULL,
	     OURS "a clear, and fetching and decoding the code anew"),

	COST("l1-icache-load-misses l1i_cache_refill icache.misses icache_64b.iftag_miss "
	     "frontend_retired.l1i_miss l2_rqsts.all_code_rd",
	     FETCHES, UNKNOWN, 1, 8, 14, "l1-icache-loads", TMA ", L2 latency; " AMD_GUIDE ", 2.6"),
	COST("l2_rqsts.code_rd_miss frontend_retired.l2_miss l2i_cache_refill ic_cache_fill_sys "
	     "l2_cache_req_stat.ic_fill_miss",
	     FAR_FETCHES, UNKNOWN, 6, 20, 100, NULL, TMA ", L3 latency"),
	COST("itlb_misses.walk_completed itlb_walk bp_l1_tlb_miss_l2_tlb_miss", ITLB, UNKNOWN, 10,
	     60, 200, NULL, OURS "up to four dependent loads, from the caches or DRAM"),
	ROW("itlb-load-misses", ITLB, UNKNOWN, NONE, 2, 30, 200, NULL, AMBIGUOUS,
	    OURS "a walk on x86, a first-level refill on Arm"),
	COST("itlb-load-misses", ITLB, INTEL, 10, 60, 200, NULL, OURS "a walk"),
	COST("itlb-load-misses", ITLB, AMD, 10, 60, 200, NULL, OURS "a walk"),
	COST("itlb-load-misses l1i_tlb_refill", ITLB_FIRST, ARM, 1, 4, 7, NULL, TMA ", STLB hit"),
	COST("itlb_misses.stlb_hit", ITLB_FIRST, UNKNOWN, 1, 4, 9, NULL, TMA ", STLB hit"),
	COST("baclears.any", RESTEERS, UNKNOWN, 3, 9, 12, NULL, TMA ", unknown branches"),
	BUSY("icache.ifdata_stall icache.ifetch_stall icache_16b.ifdata_stall icache_data.stalls",
	     FETCHES),
	STALLS("stall_frontend_l1i stall_frontend_membound", FETCHES),
	STALLS("stall_frontend_mem", FAR_FETCHES),
	BUSY("itlb_misses.walk_active itlb_misses.walk_duration icache_64b.iftag_stall "
	     "icache_tag.stalls",
	     ITLB),
	STALLS("stall_frontend_tlb", ITLB),
	BUSY("int_misc.unknown_branch_cycles", RESTEERS),
	BUSY("dsb2mite_switches.penalty_cycles", DECODERS),
	BUSY("ild_stall.lcp decode.lcp", PREFIXES),
	COST("idq.ms_switches", SEQUENCER, UNKNOWN, 1, 2, 3, NULL, TMA ", MS switches"),

	/* Loads that the program asked for. */
	COST("llc-load-misses", LLC, UNKNOWN, 10, 100, 300, "llc-loads", TMA ", DRAM latency"),
	COST("llc-load-misses mem_load_retired.l3_miss mem_load_uops_retired.l3_miss "
	     "mem_load_uops_retired.llc_miss offcore_requests.l3_miss_demand_data_rd",
	     LLC, INTEL, 25, 100, 300, "llc-loads", TMA ", DRAM latency"),
	COST("ls_dmnd_fills_from_sys.mem_io_local ls_dmnd_fills_from_sys.dram_io_near "
	     "ls_dmnd_fills_from_sys.dram_io_all",
	     LLC, AMD, 25, 100, 300, NULL, TMA ", DRAM latency"),
	/* With those of the prefetchers. */
	COST("cache-misses", LLC, UNKNOWN, 2, 30, 300, "cache-references",
	     TMA ", DRAM latency; on AMD and Arm, a nearer level"),
	COST("cache-misses", LLC, INTEL, 8, 30, 300, "cache-references", TMA ", DRAM latency"),
	COST("l3_misses l3miss l3_lookup_state.l3_miss ls_any_fills_from_sys.mem_io_local "
	     "ls_any_fills_from_sys.dram_io_all",
	     LLC, UNKNOWN, 8, 30, 300, NULL, TMA ", DRAM latency"),
	COST("llc-load-misses ll_cache_miss_rd l3d_cache_refill", LLC, ARM, 3, 15, 300, "llc-loads",
	     OURS "DRAM latency; most that Arm counts here are prefetches"),
	COST("mem_load_l3_hit_retired.xsnp_hitm mem_load_l3_hit_retired.xsnp_fwd "
	     "mem_load_uops_l3_hit_retired.xsnp_hitm",
	     SHARING, UNKNOWN, 20, 70, 230, NULL, TMA ", contested accesses"),
	COST("llc-loads llc-load mem_load_retired.l2_miss mem_load_uops_retired.l2_miss "
	     "l2_rqsts.demand_data_rd_miss l2_rqsts.all_demand_miss l2_cache_req_stat.ls_rd_blk_c",
	     L2, UNKNOWN, 2, 15, 100, NULL, TMA ", L3 latency; " AMD_GUIDE ", 2.6"),
	COST("l2d_cache_refill", L2, UNKNOWN, 2, 15, 100, "l2d_cache",
	     OURS "L3 latency, as on x86"),
	COST("l2_lines_in.all l2_rqsts.miss", L2, UNKNOWN, 1, 5, 100, NULL, TMA ", L3 latency"),
	COST("llc-loads", L2, ARM, 1, 5, 100, NULL, OURS "L3 latency, as on x86"),
	COST("cache-misses", L2, AMD, 2, 15, 300, "cache-references", AMD_GUIDE ", 2.6; or DRAM"),
	COST("l1-dcache-load-misses l1d.replacement l1d_cache_refill mem_load_retired.l1_miss "
	     "mem_load_uops_retired.l1_miss",
	     L1D, UNKNOWN, 0.5, 3, 10, "l1-dcache-loads", TMA ", L2 latency; " AMD_GUIDE ", 2.6"),
	COST("cache-misses", L1D, ARM, 0.5, 3, 10, "cache-references",
	     OURS "L2 latency, as on x86"),

	COST("dtlb_load_misses.walk_completed dtlb_load_misses.miss_causes_a_walk dtlb_walk "
	     "l2d_tlb_refill ls_l1_d_tlb_miss.all_l2_miss",
	     DTLB, UNKNOWN, 10, 60, 200, NULL,
	     OURS "up to four dependent loads, from the caches or DRAM"),
	ROW("dtlb-load-misses", DTLB, UNKNOWN, NONE, 2, 30, 200, "dtlb-loads", AMBIGUOUS,
	    OURS "a walk on x86, a first-level refill on Arm"),
	COST("dtlb-load-misses", DTLB, INTEL, 10, 60, 200, "dtlb-loads", OURS "a walk"),
	COST("dtlb-load-misses", DTLB, AMD, 10, 60, 200, NULL, OURS "a walk"),
	COST("dtlb-store-misses dtlb_store_misses.walk_completed", DTLB_STORES, UNKNOWN, 3, 20, 200,
	     "dtlb-stores", OURS "a walk, which the store buffer hides in part"),
	COST("dtlb-store-misses", DTLB_STORES, ARM, 0, 0, 0, NULL,
	     "a first-level refill, which the store buffer hides"),
	COST("dtlb-load-misses l1d_tlb_refill", DTLB_FIRST, ARM, 0.5, 2, 7, "dtlb-loads",
	     TMA ", STLB hit"),
	COST("dtlb_load_misses.stlb_hit", DTLB_FIRST, UNKNOWN, 0.5, 2, 9, NULL, TMA ", STLB hit"),
	COST("ld_blocks.store_forward", FORWARDING, UNKNOWN, 4, 10, 13, NULL,
	     TMA ", store forwarding"),
	BUSY("dtlb_load_misses.walk_active dtlb_load_misses.walk_duration", DTLB),
	STALLS("stall_backend_tlb", DTLB),
	COST("ld_blocks_partial.address_alias ld_blocks.address_alias ld_blocks.4k_alias", ALIASING,
	     UNKNOWN, 1, 3, 7, NULL, TMA ", 4K aliasing; the high figure is ours"),
	COST("mem_inst_retired.split_loads mem_inst_retired.split_stores "
	     "mem_uops_retired.split_loads "
	     "mem_uops_retired.split_stores ld_blocks.no_sr",
	     SPLITS, UNKNOWN, 0.5, 1, 6, NULL, TMA ", split stores; the high figure is ours"),
	COST("mem_inst_retired.lock_loads mem_uops_retired.lock_loads", ATOMICS, UNKNOWN, 10, 18,
	     100, NULL, FOG ", instruction tables; more where threads contend"),
	COST("sq_misc.split_lock sq_misc.bus_lock ls_locks.bus_lock", ATOMICS, UNKNOWN, 1000, 2000,
	     10000, NULL, "Linux, Documentation/arch/x86/buslock.rst; the higher figures are ours"),
	STALLS("resource_stalls.sb exe_activity.bound_on_stores stall_backend_st", STORES),
	BUSY("arith.divider_active arith.div_active arith.fpu_div_active ex_div_busy", DIVIDER),
	COST("assists.any assists.fp fp_assist.any other_assists.any", ASSISTS, UNKNOWN, 34, 100,
	     200, NULL, TMA ", assists; " FOG ", subnormal numbers"),
	COST("assists.sse_avx_mix other_assists.avx_to_sse other_assists.sse_to_avx", ASSISTS,
	     UNKNOWN, 34, 70, 100, NULL, TMA ", assists; " FOG ", VEX transitions"),
	COST("misc_retired.pause_inst rob_misc_events.pause_inst cpu_clk_unhalted.pause_inst",
	     BARRIERS, UNKNOWN, 10, 40, 160, NULL, TMA ", slow pause"),
	STALLS("partial_rat_stalls.scoreboard resource_stalls.scoreboard cpu_clk_unhalted.pause",
	       BARRIERS),

	STALLS("cycle_activity.stalls_mem_any cycle_activity.stalls_ldm_pending "
	       "cycle_activity.stalls_l1d_miss cycle_activity.stalls_l2_miss "
	       "cycle_activity.stalls_l3_miss cycle_activity.stalls_l1d_pending "
	       "cycle_activity.stalls_l2_pending memory_activity.stalls_l1d_miss "
	       "memory_activity.stalls_l2_miss memory_activity.stalls_l3_miss "
	       "exe_activity.bound_on_loads stall_backend_mem stall_backend_membound "
	       "stall_backend_l1d stall_backend_l2d ex_no_retire.load_not_complete",
	       MEMORY_STALLS),
	BUSY("l1d_pend_miss.fb_full offcore_requests_buffer.sq_full", MEMORY_STALLS),
	COST("stalled-cycles-backend resource_stalls.any resource_stalls.rob resource_stalls.rs",
	     BACK_END_STALLS, UNKNOWN, 0.5, 1, 1, NULL, COUNTED),
	STALLS("idq_uops_not_delivered.cycles_0_uops_deliv.core "
	       "idq_bubbles.cycles_0_uops_deliv.core",
	       FRONT_END_STALLS),
	ROW("stalled-cycles-frontend", FRONT_END_STALLS, UNKNOWN, NONE, 0, 1, 1, NULL, AMBIGUOUS,
	    COUNTED),
	COST("stalled-cycles-frontend", FRONT_END_STALLS, AMD, 0.5, 1, 1, NULL, COUNTED),
	COST("stalled-cycles-frontend", FRONT_END_STALLS, ARM, 0.5, 1, 1, NULL, COUNTED),
	COST("stalled-cycles-frontend", FRONT_END_STALLS, INTEL, 0, 0, 0, NULL,
	     "Linux maps it to all cycles that issue nothing, whatever the cause"),

	COST("page-faults minor-faults", FAULTS, UNKNOWN, 0.25, 1, 5, NULL,
	     OURS "mapping and clearing a 4 KB page, on hardware and in virtual machines"),
	COST("cpu-migrations", MIGRATIONS, UNKNOWN, 2, 5, 30, NULL,
	     OURS "a context switch, and filling the caches anew"),
	COST("context-switches", SWITCHES, UNKNOWN, 1.2, 2.2, 10, NULL,
	     "Eli Bendersky, Measuring context switching and memory overheads for Linux threads; "
	     "the high figure is ours"),
};
const size_t event_cost_count = ARRAY_SIZE(event_costs);

const struct event_cost *event_cost_of(const char *canonical, enum vendor vendor, enum core core)
{
	const struct event_cost *best = NULL;

	for (const struct event_cost *row = event_costs; row < event_costs + event_cost_count;
	     row++)
		if ((!row->vendor || row->vendor == vendor) && (!row->core || row->core == core) &&
		    (!best || row->core || (row->vendor && !best->vendor)) &&
		    strstr(row->names, canonical) && span_is_any(span_of(canonical), row->names))
			best = row;
	return best && best->each.high > 0 ? best : NULL;
}

static const struct meaning *meanings_of_costs[ARRAY_SIZE(event_costs)];

static void find_meanings(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(event_costs); i++) {
		char *name = xstrndup(event_costs[i].names, strcspn(event_costs[i].names, " "));

		meanings_of_costs[i] = meaning_of(name, event_costs[i].vendor);
		free(name);
	}
}

const struct event_cost *event_cost_like(const struct meaning *meaning)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const struct event_cost *best = NULL;

	if (meaning->role != ROLE_CAUSE || !meaning->topic->what)
		return NULL;
	pthread_once(&once, find_meanings);
	for (const struct event_cost *row = event_costs; row < event_costs + event_cost_count;
	     row++) {
		const struct meaning *own = meanings_of_costs[row - event_costs];

		if (own->topic == meaning->topic && own->measure == meaning->measure &&
		    (!best || row->each.usual > best->each.usual))
			best = row;
	}
	return best;
}

/* The slots of a cycle, as in each vendor's top-down formulas. */
struct range core_width(enum vendor vendor, enum core core)
{
	static const unsigned char widths[CORE_COUNT] = {
		[CORE_SANDY_BRIDGE] = 4, [CORE_IVY_BRIDGE] = 4, [CORE_HASWELL] = 4,
		[CORE_BROADWELL] = 4,	 [CORE_SKYLAKE] = 4,	[CORE_ICE_LAKE] = 5,
		[CORE_GOLDEN_COVE] = 6,	 [CORE_LION_COVE] = 8,	[CORE_GRACEMONT] = 5,
		[CORE_CRESTMONT] = 6,	 [CORE_SKYMONT] = 8,	[CORE_ZEN4] = 6,
		[CORE_ZEN5] = 8,	 [CORE_N1] = 4,		[CORE_N2] = 5,
		[CORE_N2_R0P3] = 5,	 [CORE_N3] = 5,		[CORE_V1] = 8,
		[CORE_V2] = 8,		 [CORE_V3] = 10,	[CORE_PERF_SLOTS] = 4,
	};
	static const struct range by_vendor[VENDOR_COUNT] = { [VENDOR_UNKNOWN] = { 4, 5, 8 },
							      [VENDOR_INTEL] = { 4, 5, 6 },
							      [VENDOR_AMD] = { 5, 6, 8 },
							      [VENDOR_ARM] = { 3, 4, 8 } };

	return widths[core] ? (struct range){ widths[core], widths[core], widths[core] }
			    : by_vendor[vendor];
}
