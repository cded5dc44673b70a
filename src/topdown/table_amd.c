/* AMD's pipeline utilisation, as fractions of dispatch slots, under the names of Intel's nodes. */
#include "topdown/tables.h"

static const struct entry zen4[] = {
	FORMULA("all_slots", "6 * ls_not_halted_cyc"),
	FORMULA("starved", "6 * de_no_dispatch_per_slot.no_ops_from_frontend:c6"),
	FORMULA("restarts", "resyncs_or_nc_redirects"),
	FORMULA("Frontend_Bound",
		"d_ratio(de_no_dispatch_per_slot.no_ops_from_frontend, all_slots)"),
	FORMULA("Bad_Speculation", "d_ratio(de_src_op_disp.all - ex_ret_ops, all_slots)"),
	FORMULA("Backend_Bound", "d_ratio(de_no_dispatch_per_slot.backend_stalls, all_slots)"),
	FORMULA("Retiring", "d_ratio(ex_ret_ops, all_slots)"),
	SLOTS("SMT_Contention", "",
	      "Slots that went to the other thread of the core. Run fewer threads, or keep busy "
	      "ones on separate cores."),
	FORMULA("SMT_Contention", "d_ratio(de_no_dispatch_per_slot.smt_contention, all_slots)"),
	FORMULA("Fetch_Latency", "d_ratio(starved, all_slots)"),
	FORMULA("Fetch_Bandwidth", "Frontend_Bound - Fetch_Latency"),
	FORMULA("Branch_Mispredicts",
		"d_ratio(Bad_Speculation * ex_ret_brn_misp, ex_ret_brn_misp + restarts)"),
	FORMULA("Machine_Clears", "Bad_Speculation - Branch_Mispredicts"),
	FORMULA("Memory_Bound", "Backend_Bound * d_ratio(ex_no_retire.load_not_complete, "
				"ex_no_retire.not_complete)"),
	FORMULA("Core_Bound", "Backend_Bound - Memory_Bound"),
	FORMULA("Heavy_Operations", "Retiring * d_ratio(ex_ret_ucode_ops, ex_ret_ops)"),
	FORMULA("Light_Operations", "Retiring - Heavy_Operations"),
	{ 0 },
};

static const struct entry zen5[] = {
	FORMULA("all_slots", "8 * ls_not_halted_cyc"),
	FORMULA("starved", "8 * de_no_dispatch_per_slot.no_ops_from_frontend:c8"),
	FORMULA("restarts", "bp_redirects.resync"),
	{ 0 },
};

const struct core_table amd_cores[CORE_COUNT] = {
	[CORE_ZEN4] = { "de_no_dispatch_per_slot.*", { slots_tree, zen4 } },
	[CORE_ZEN5] = { "de_no_dispatch_per_slot.*", { slots_tree, zen4, zen5 } },
};
