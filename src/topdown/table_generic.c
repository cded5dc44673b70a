#include "topdown/tables.h"

const struct entry slots_tree[] = {
	SLOTS("Frontend_Bound", "",
	      "Slots that stayed empty because the front end had no operation ready. Large or "
	      "scattered code is the usual reason."),
	SLOTS("Bad_Speculation", "",
	      "Slots spent on work that was thrown away, and on recovering from it. Branches that "
	      "depend on irregular data are the usual reason."),
	SLOTS("Backend_Bound", "",
	      "Slots that stayed empty because the back end could take no more. It was waiting for "
	      "memory or for its execution units."),
	SLOTS("Retiring", "",
	      "Slots that did useful work. Where this is high, only fewer or wider instructions "
	      "make the program faster."),
	SLOTS("Fetch_Latency", "Frontend_Bound",
	      "The front end delivered nothing at all. Look for instruction cache and TLB misses, "
	      "and for branches that redirect it."),
	SLOTS("Fetch_Bandwidth", "Frontend_Bound",
	      "The front end delivered less than it could. Look for hot code that does not fit the "
	      "cache of decoded operations."),
	SLOTS("Branch_Mispredicts", "Bad_Speculation",
	      "Work on the wrong side of a branch. Make the branch predictable, or replace it by "
	      "arithmetic."),
	SLOTS("Machine_Clears", "Bad_Speculation",
	      "Work lost when the pipeline restarted for another reason than a branch. Look for "
	      "false sharing and self-modifying code."),
	SLOTS("Memory_Bound", "Backend_Bound",
	      "The back end waited for loads or stores. Improve locality, shrink the data, or "
	      "prefetch."),
	SLOTS("Core_Bound", "Backend_Bound",
	      "The back end waited for its execution units. Look for long dependency chains, "
	      "divisions and one overloaded port."),
	SLOTS("Light_Operations", "Retiring",
	      "Instructions of a single operation. Vector instructions or a better algorithm "
	      "reduce them."),
	SLOTS("Heavy_Operations", "Retiring",
	      "Instructions of several operations, and microcode. Look for denormal numbers, "
	      "gathers and string instructions."),
	{ 0 },
};

#define MPKI(name, label, event) \
	METRIC(name, label " MPKI", event " / instructions * 1000", "MPKI", "MPKI")
#define RATIO(name, label, expression, units) \
	METRIC(name, label " Ratio", expression, units, "Miss_Ratio")

const struct entry generic_metrics[] = {
	METRIC("frontend_stalled_cycles", "Frontend Stalled Cycles",
	       "stalled\\-cycles\\-frontend / cycles * 100", "percent of cycles",
	       "Cycle_Accounting"),
	METRIC("backend_stalled_cycles", "Backend Stalled Cycles",
	       "stalled\\-cycles\\-backend / cycles * 100", "percent of cycles",
	       "Cycle_Accounting"),
	METRIC("ipc", "Instructions Per Cycle", "instructions / cycles", "per cycle", "General"),
	MPKI("branch_mpki", "Branch", "branch\\-misses"),
	MPKI("itlb_mpki", "ITLB", "iTLB\\-load\\-misses"),
	MPKI("dtlb_mpki", "DTLB", "dTLB\\-load\\-misses"),
	MPKI("l1i_cache_mpki", "L1I Cache", "L1\\-icache\\-load\\-misses"),
	MPKI("l1d_cache_mpki", "L1D Cache", "L1\\-dcache\\-load\\-misses"),
	MPKI("ll_cache_read_mpki", "LL Cache Read", "LLC\\-load\\-misses"),
	MPKI("cache_mpki", "Cache", "cache\\-misses"),
	RATIO("branch_misprediction_ratio", "Branch Misprediction", "branch\\-misses / branches",
	      "per branch"),
	RATIO("dtlb_walk_ratio", "DTLB Walk", "dTLB\\-load\\-misses / dTLB\\-loads",
	      "per TLB access"),
	RATIO("l1d_cache_miss_ratio", "L1D Cache Miss",
	      "L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads", "per cache access"),
	RATIO("ll_cache_read_miss_ratio", "LL Cache Read Miss", "LLC\\-load\\-misses / LLC\\-loads",
	      "per cache access"),
	RATIO("cache_miss_ratio", "Cache Miss", "cache\\-misses / cache\\-references",
	      "per cache access"),
	{ 0 },
};
