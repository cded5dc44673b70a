/* Arm's top-down method for Neoverse cores: stage 1, the tree, and the groups of stage 2. */
#include "topdown/tables.h"

#define NODE(name, label, above, expression, units, group, next)                             \
	{                                                                                    \
		.key = (name), .title = (label), .parent = (above), .formula = (expression), \
		.unit = (units), .groups = (group), .follow_ups = (next)                     \
	}
#define ROOT(name, label, expression, next, events, text)                                 \
	{                                                                                 \
		.key = (name), .title = (label), .parent = "", .formula = (expression),   \
		.unit = "percent of slots", .groups = "Topdown_L1", .follow_ups = (next), \
		.sample_events = (events), .description = (text)                          \
	}
#define STALLS(name, label, above, share, group, next) \
	NODE(name, label " Bound", above, share " * 100", "percent of cycles", group, next)
#define MPKI(name, label, event, group) \
	METRIC(name, label " MPKI", event " / inst_retired * 1000", "MPKI", "MPKI " group)
#define RATIO(name, label, expression, per, group) \
	METRIC(name, label " Ratio", expression, "per " per, group)
#define SHARE(name, label, expression, group) \
	METRIC(name, label " Percentage", expression " * 100", "percent of operations", group)
#define MIX(name, label, events) SHARE(name, label, events " / inst_spec", "Operation_Mix")

#define FRONT_GROUPS                                                                              \
	"Branch_Effectiveness ITLB_Effectiveness L1I_Cache_Effectiveness L2_Cache_Effectiveness " \
	"LL_Cache_Effectiveness"
#define BACK_GROUPS                                                          \
	"DTLB_Effectiveness L1D_Cache_Effectiveness L2_Cache_Effectiveness " \
	"LL_Cache_Effectiveness Operation_Mix"
#define OUTER_CACHES "L2_Cache_Effectiveness LL_Cache_Effectiveness"
#define BOTH_TLBS "ITLB_Effectiveness DTLB_Effectiveness"

/* A group's members keep this order. */
static const struct entry stage_two[] = {
	METRIC("frontend_stalled_cycles", "Frontend Stalled Cycles",
	       "stall_frontend / cpu_cycles * 100", "percent of cycles", "Cycle_Accounting"),
	METRIC("backend_stalled_cycles", "Backend Stalled Cycles",
	       "stall_backend / cpu_cycles * 100", "percent of cycles", "Cycle_Accounting"),
	METRIC("ipc", "Instructions Per Cycle", "inst_retired / cpu_cycles", "per cycle",
	       "General"),
	MPKI("branch_mpki", "Branch", "br_mis_pred_retired", "Branch_Effectiveness"),
	RATIO("branch_misprediction_ratio", "Branch Misprediction",
	      "br_mis_pred_retired / br_retired", "branch", "Miss_Ratio Branch_Effectiveness"),
	MPKI("itlb_mpki", "ITLB", "itlb_walk", "ITLB_Effectiveness"),
	RATIO("itlb_walk_ratio", "ITLB Walk", "itlb_walk / l1i_tlb", "TLB access",
	      "Miss_Ratio ITLB_Effectiveness"),
	MPKI("dtlb_mpki", "DTLB", "dtlb_walk", "DTLB_Effectiveness"),
	RATIO("dtlb_walk_ratio", "DTLB Walk", "dtlb_walk / l1d_tlb", "TLB access",
	      "Miss_Ratio DTLB_Effectiveness"),
	MPKI("l1i_tlb_mpki", "L1 Instruction TLB", "l1i_tlb_refill", "ITLB_Effectiveness"),
	RATIO("l1i_tlb_miss_ratio", "L1 Instruction TLB Miss", "l1i_tlb_refill / l1i_tlb",
	      "TLB access", "Miss_Ratio ITLB_Effectiveness"),
	MPKI("l1d_tlb_mpki", "L1 Data TLB", "l1d_tlb_refill", "DTLB_Effectiveness"),
	RATIO("l1d_tlb_miss_ratio", "L1 Data TLB Miss", "l1d_tlb_refill / l1d_tlb", "TLB access",
	      "Miss_Ratio DTLB_Effectiveness"),
	MPKI("l2_tlb_mpki", "L2 Unified TLB", "l2d_tlb_refill", BOTH_TLBS),
	RATIO("l2_tlb_miss_ratio", "L2 Unified TLB Miss", "l2d_tlb_refill / l2d_tlb", "TLB access",
	      "Miss_Ratio " BOTH_TLBS),
	MPKI("l1i_cache_mpki", "L1I Cache", "l1i_cache_refill", "L1I_Cache_Effectiveness"),
	RATIO("l1i_cache_miss_ratio", "L1I Cache Miss", "l1i_cache_refill / l1i_cache",
	      "cache access", "Miss_Ratio L1I_Cache_Effectiveness"),
	MPKI("l1d_cache_mpki", "L1D Cache", "l1d_cache_refill", "L1D_Cache_Effectiveness"),
	RATIO("l1d_cache_miss_ratio", "L1D Cache Miss", "l1d_cache_refill / l1d_cache",
	      "cache access", "Miss_Ratio L1D_Cache_Effectiveness"),
	MPKI("l2_cache_mpki", "L2 Cache", "l2d_cache_refill", "L2_Cache_Effectiveness"),
	RATIO("l2_cache_miss_ratio", "L2 Cache Miss", "l2d_cache_refill / l2d_cache",
	      "cache access", "Miss_Ratio L2_Cache_Effectiveness"),
	MPKI("ll_cache_read_mpki", "LL Cache Read", "ll_cache_miss_rd", "LL_Cache_Effectiveness"),
	RATIO("ll_cache_read_miss_ratio", "LL Cache Read Miss", "ll_cache_miss_rd / ll_cache_rd",
	      "cache access", "Miss_Ratio LL_Cache_Effectiveness"),
	RATIO("ll_cache_read_hit_ratio", "LL Cache Read Hit",
	      "(ll_cache_rd - ll_cache_miss_rd) / ll_cache_rd", "cache access",
	      "LL_Cache_Effectiveness"),
	MIX("load_percentage", "Load Operations", "ld_spec"),
	MIX("store_percentage", "Store Operations", "st_spec"),
	MIX("integer_dp_percentage", "Integer Operations", "dp_spec"),
	MIX("simd_percentage", "Advanced SIMD Operations", "ase_spec"),
	MIX("scalar_fp_percentage", "Floating Point Operations", "vfp_spec"),
	{ .key = "barrier_percentage" }, /* keeps its place, for the cores that have it */
	MIX("branch_percentage", "Branch Operations", "(br_immed_spec + br_indirect_spec)"),
	MIX("crypto_percentage", "Crypto Operations", "crypto_spec"),
	{ 0 },
};

/* N1 has no events that count slots. */
static const struct entry n1[] = {
	{ .key = "frontend_stalled_cycles",
	  .parent = "",
	  .follow_ups = FRONT_GROUPS,
	  .sample_events = "stall_frontend",
	  .description = "Cycles in which the front end had no operation ready." },
	{ .key = "backend_stalled_cycles",
	  .parent = "",
	  .follow_ups = BACK_GROUPS,
	  .sample_events = "stall_backend",
	  .description = "Cycles in which the back end could take no operation." },
	{ 0 },
};

/* With V2's numbers. The front and back end count slots after a flush, which are speculation's. */
static const struct entry slots[] = {
	FORMULA("all_slots", "8 * cpu_cycles"),
	FORMULA("overcount", "0"),
	FORMULA("flushes", "br_mis_pred * 4 / cpu_cycles"),
	FORMULA("front_flushes", "br_mis_pred / cpu_cycles"),
	FORMULA("back_flushes", "br_mis_pred * 3 / cpu_cycles"),
	FORMULA("issued", "1 - (stall_slot - overcount) / all_slots"),
	FORMULA(MISFIT, "max(issued - op_spec / all_slots, op_spec / all_slots - issued) > 0.1"),
	ROOT("frontend_bound", "Frontend Bound",
	     "100 * ((stall_slot_frontend - overcount) / all_slots - front_flushes)", FRONT_GROUPS,
	     "stall_slot_frontend",
	     "Slots that stayed empty because the front end had no operation ready."),
	ROOT("backend_bound", "Backend Bound",
	     "100 * (stall_slot_backend / all_slots - back_flushes)", BACK_GROUPS,
	     "stall_slot_backend",
	     "Slots that stayed empty because the back end could take no more."),
	ROOT("retiring", "Retiring", "100 * (op_retired / op_spec * issued)", "Operation_Mix",
	     "op_retired op_spec", "Slots that did useful work."),
	ROOT("bad_speculation", "Bad Speculation",
	     "100 * ((1 - op_retired / op_spec) * issued + flushes)", "Branch_Effectiveness",
	     "stall_slot br_mis_pred",
	     "Slots spent on work that was thrown away, and on recovering from it."),
	MIX("sve_all_percentage", "SVE Operations (Load/Store Inclusive)", "sve_inst_spec"),
	{ 0 },
};

static const struct entry five_wide[] = { FORMULA("all_slots", "5 * cpu_cycles"), { 0 } };
static const struct entry ten_wide[] = { FORMULA("all_slots", "10 * cpu_cycles"), { 0 } };
/* Up to r0p2, N2 counts one stalled slot too many in every cycle. */
static const struct entry n2_erratum[] = { FORMULA("overcount", "cpu_cycles"), { 0 } };
static const struct entry front_only[] = { FORMULA("front_flushes", "flushes"),
					   FORMULA("back_flushes", "0"),
					   { 0 } };

static const struct entry vectors[] = {
	MIX("barrier_percentage", "Barrier Operations", "(isb_spec + dsb_spec + dmb_spec)"),
	SHARE("sve_predicate_percentage", "SVE Predicate", "sve_pred_spec / inst_spec",
	      "SVE_Effectiveness"),
	SHARE("sve_predicate_full_percentage", "SVE Full Predicate",
	      "sve_pred_full_spec / sve_pred_spec", "SVE_Effectiveness"),
	SHARE("sve_predicate_partial_percentage", "SVE Partial Predicate",
	      "sve_pred_partial_spec / sve_pred_spec", "SVE_Effectiveness"),
	SHARE("sve_predicate_empty_percentage", "SVE Empty Predicate",
	      "sve_pred_empty_spec / sve_pred_spec", "SVE_Effectiveness"),
	METRIC("nonsve_fp_ops_per_cycle", "Non-SVE Floating Point Operations per Cycle",
	       "fp_fixed_ops_spec / cpu_cycles", "operations per cycle", "FP_Arithmetic_Intensity"),
	METRIC("sve_fp_ops_per_cycle", "SVE Floating Point Operations per Cycle",
	       "fp_scale_ops_spec / cpu_cycles", "operations per cycle", "FP_Arithmetic_Intensity"),
	METRIC("fp_ops_per_cycle", "Floating Point Operations per Cycle",
	       "(fp_scale_ops_spec + fp_fixed_ops_spec) / cpu_cycles", "operations per cycle",
	       "FP_Arithmetic_Intensity"),
	SHARE("fp16_percentage", "Half Precision Floating Point", "fp_hp_spec / inst_spec",
	      "FP_Precision_Mix"),
	SHARE("fp32_percentage", "Single Precision Floating Point", "fp_sp_spec / inst_spec",
	      "FP_Precision_Mix"),
	SHARE("fp64_percentage", "Double Precision Floating Point", "fp_dp_spec / inst_spec",
	      "FP_Precision_Mix"),
	{ 0 },
};

#define FRONT "Topdown_Frontend"
#define BACK "Topdown_Backend"

/* Below level 1, each node is a share of its parent's stalled cycles. */
static const struct entry third_generation[] = {
	FORMULA("flushes", "stall_frontend_flush / cpu_cycles"),
	{ .key = "frontend_bound", .follow_ups = "" },
	{ .key = "backend_bound", .follow_ups = "" },
	FORMULA("front_cache", "stall_frontend_l1i + stall_frontend_mem"),
	FORMULA("back_cache", "stall_backend_l1d + stall_backend_mem"),
	STALLS("frontend_core_bound", "Frontend Core", "frontend_bound",
	       "stall_frontend_cpubound / stall_frontend", FRONT, ""),
	STALLS("frontend_mem_bound", "Frontend Memory", "frontend_bound",
	       "stall_frontend_membound / stall_frontend", FRONT, ""),
	STALLS("frontend_core_flush_bound", "Frontend Core Flush", "frontend_core_bound",
	       "stall_frontend_flush / stall_frontend_cpubound", FRONT, "Branch_Effectiveness"),
	STALLS("frontend_core_flow_bound", "Frontend Core Flow", "frontend_core_bound",
	       "stall_frontend_flow / stall_frontend_cpubound", FRONT, "Branch_Effectiveness"),
	STALLS("frontend_mem_cache_bound", "Frontend Mem Cache", "frontend_mem_bound",
	       "front_cache / stall_frontend_membound", FRONT, ""),
	STALLS("frontend_mem_tlb_bound", "Frontend Mem TLB", "frontend_mem_bound",
	       "stall_frontend_tlb / stall_frontend_membound", FRONT, "ITLB_Effectiveness"),
	STALLS("frontend_cache_l1i_bound", "Frontend Cache L1I", "frontend_mem_cache_bound",
	       "stall_frontend_l1i / front_cache", FRONT, "L1I_Cache_Effectiveness"),
	STALLS("frontend_cache_l2i_bound", "Frontend Cache L2I", "frontend_mem_cache_bound",
	       "stall_frontend_mem / front_cache", FRONT, OUTER_CACHES),
	STALLS("backend_core_bound", "Backend Core", "backend_bound",
	       "stall_backend_cpubound / stall_backend", BACK, ""),
	STALLS("backend_mem_bound", "Backend Memory", "backend_bound",
	       "stall_backend_membound / stall_backend", BACK, ""),
	STALLS("backend_core_rename_bound", "Backend Core Rename", "backend_core_bound",
	       "stall_backend_rename / stall_backend_cpubound", BACK, ""),
	METRIC("backend_busy_bound", "Backend Busy Bound",
	       "stall_backend_busy / stall_backend * 100", "percent of cycles", BACK),
	STALLS("backend_mem_cache_bound", "Backend Memory Cache", "backend_mem_bound",
	       "back_cache / stall_backend_membound", BACK, ""),
	STALLS("backend_mem_tlb_bound", "Backend Memory TLB", "backend_mem_bound",
	       "stall_backend_tlb / stall_backend_membound", BACK, "DTLB_Effectiveness"),
	STALLS("backend_mem_store_bound", "Backend Memory Store", "backend_mem_bound",
	       "stall_backend_st / stall_backend_membound", BACK, ""),
	STALLS("backend_cache_l1d_bound", "Backend Cache L1D", "backend_mem_cache_bound",
	       "stall_backend_l1d / back_cache", BACK, "L1D_Cache_Effectiveness"),
	STALLS("backend_cache_l2d_bound", "Backend Cache L2D", "backend_mem_cache_bound",
	       "stall_backend_mem / back_cache", BACK, OUTER_CACHES),
	RATIO("branch_direct_ratio", "Branch Direct", "br_immed_retired / br_retired", "branch",
	      "Branch_Effectiveness"),
	RATIO("branch_indirect_ratio", "Branch Indirect", "br_ind_retired / br_retired", "branch",
	      "Branch_Effectiveness"),
	RATIO("branch_return_ratio", "Branch Return", "br_return_retired / br_retired", "branch",
	      "Branch_Effectiveness"),
	FORMULA("branch_percentage", "pc_write_spec / inst_spec * 100"),
	FORMULA("integer_dp_percentage", "(dp_spec - dsb_spec) / inst_spec * 100"),
	{ 0 },
};

#define SLOT_SIGNS "stall_slot* op_spec op_retired"

const struct core_table arm_cores[CORE_COUNT] = {
	[CORE_N1] = { "l[12][di]_cache* l[12][di]_tlb* *_spec br_mis_pred* ll_cache* ?tlb_walk",
		      { stage_two, n1 } },
	[CORE_N2] = { SLOT_SIGNS, { stage_two, slots, five_wide, n2_erratum } },
	[CORE_N2_R0P3] = { SLOT_SIGNS, { stage_two, slots, five_wide } },
	[CORE_V1] = { SLOT_SIGNS, { stage_two, slots, front_only } },
	[CORE_V2] = { SLOT_SIGNS, { stage_two, slots, vectors } },
	[CORE_N3] = { SLOT_SIGNS,
		      { stage_two, slots, five_wide, front_only, vectors, third_generation } },
	[CORE_V3] = { SLOT_SIGNS,
		      { stage_two, slots, ten_wide, front_only, vectors, third_generation } },
};
