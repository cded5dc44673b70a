/* The places, units and thresholds are those of Intel's TMA metrics. */
#include "counts/known_nodes.h"

#include <ctype.h>

#include "base/memory.h"

#define SLOTS "percent of slots"
#define CYCLES "percent of cycles"
#define UOPS "percent of operations"

#define NODE(name, parent, unit, threshold, advice)                       \
	{                                                                 \
		name, parent, unit, threshold, advice, NULL, NODES_COMMON \
	}
#define SMALL(name, parent, threshold)                                       \
	{                                                                    \
		name, parent, SLOTS, threshold, NULL, NULL, NODES_SMALL_CORE \
	}
#define ARM(name, title)                                      \
	{                                                     \
		name, NULL, CYCLES, 0, NULL, title, NODES_ARM \
	}

const struct known_node known_nodes[] = {
	/* Levels 1 and 2, with AMD's and Ampere's names. The built-in tables describe them. */
	{ "Frontend_Bound", NULL, SLOTS, 0.15, NULL, NULL, NODES_COMMON },
	{ "Bad_Speculation", NULL, SLOTS, 0.15, NULL, "slots_lost_misspeculation_fraction",
	  NODES_COMMON },
	{ "Backend_Bound", NULL, SLOTS, 0.2, NULL, NULL, NODES_COMMON },
	{ "Retiring", NULL, SLOTS, 0.7, NULL, "retired_fraction", NODES_COMMON },
	{ "SMT_Contention", NULL, SLOTS, 0.2, NULL, NULL, NODES_COMMON },
	{ "Fetch_Latency", "Frontend_Bound", SLOTS, 0.1, NULL,
	  "frontend_bound_latency frontend_bound_by_latency frontend_latency", NODES_COMMON },
	{ "Fetch_Bandwidth", "Frontend_Bound", SLOTS, 0.2, NULL,
	  "frontend_bound_bandwidth frontend_bound_by_bandwidth frontend_bandwidth", NODES_COMMON },
	{ "Branch_Mispredicts", "Bad_Speculation", SLOTS, 0.1, NULL,
	  "bad_speculation_mispredicts bad_speculation_from_mispredicts branch_mispredict",
	  NODES_COMMON },
	{ "Machine_Clears", "Bad_Speculation", SLOTS, 0.1, NULL,
	  "bad_speculation_pipeline_restarts bad_speculation_from_pipeline_restarts",
	  NODES_COMMON },
	{ "Memory_Bound", "Backend_Bound", SLOTS, 0.2, NULL,
	  "backend_bound_memory backend_bound_by_memory", NODES_COMMON },
	{ "Core_Bound", "Backend_Bound", SLOTS, 0.1, NULL, "backend_bound_cpu backend_bound_by_cpu",
	  NODES_COMMON },
	{ "Light_Operations", "Retiring", SLOTS, 0.6, NULL,
	  "retiring_fastpath retiring_from_fastpath", NODES_COMMON },
	{ "Heavy_Operations", "Retiring", SLOTS, 0.1, NULL,
	  "retiring_microcode retiring_from_microcode", NODES_COMMON },

	/* The front end. */
	NODE("ICache_Misses", "Fetch_Latency", CYCLES, 0.05,
	     "Shrink the hot code or keep it together: profile-guided layout, less inlining."),
	NODE("ITLB_Misses", "Fetch_Latency", CYCLES, 0.05,
	     "Put hot code on fewer pages: profile-guided layout, or huge pages for the text."),
	NODE("Branch_Resteers", "Fetch_Latency", CYCLES, 0.05,
	     "Fetching starts anew after branches. Make them fewer or more predictable."),
	NODE("MS_Switches", "Fetch_Latency", CYCLES, 0.05,
	     "Avoid microcoded instructions, such as short string moves, in the hot loop."),
	NODE("LCP", "Fetch_Latency", CYCLES, 0.05,
	     "Avoid 16-bit immediates, whose prefix slows the decoder."),
	NODE("DSB_Switches", "Fetch_Latency", CYCLES, 0.05,
	     "Keep the hot loop small enough for the cache of decoded operations."),
	NODE("Mispredicts_Resteers", "Branch_Resteers", CYCLES, 0.05, NULL),
	NODE("Clears_Resteers", "Branch_Resteers", CYCLES, 0.05, NULL),
	NODE("Unknown_Branches", "Branch_Resteers", CYCLES, 0.05, NULL),
	NODE("Code_L2_Hit", "ICache_Misses", CYCLES, 0.05, NULL),
	NODE("Code_L2_Miss", "ICache_Misses", CYCLES, 0.05, NULL),
	NODE("Code_STLB_Hit", "ITLB_Misses", CYCLES, 0.05, NULL),
	NODE("Code_STLB_Miss", "ITLB_Misses", CYCLES, 0.05, NULL),
	NODE("MITE", "Fetch_Bandwidth", SLOTS, 0.1,
	     "The hot code is decoded again and again. Shrink it, or unroll less."),
	NODE("DSB", "Fetch_Bandwidth", SLOTS, 0.15,
	     "Give the hot path fewer taken branches, and align its loops."),
	NODE("LSD", "Fetch_Bandwidth", SLOTS, 0.15, "Unroll the hot loop a little."),
	NODE("MS", "Fetch_Bandwidth", SLOTS, 0.05, NULL),
	NODE("Decoder0_Alone", "MITE", SLOTS, 0.1, NULL),
	NODE("MITE_4wide", "MITE", CYCLES, 0.05, NULL),
	NODE("Other_Mispredicts", "Branch_Mispredicts", SLOTS, 0.05, NULL),
	NODE("Other_Nukes", "Machine_Clears", SLOTS, 0.05, NULL),

	/* Memory. */
	NODE("L1_Bound", "Memory_Bound", CYCLES, 0.1,
	     "Loads wait without a cache miss: for the TLB, for stores, for locks, or for each "
	     "other."),
	NODE("L2_Bound", "Memory_Bound", CYCLES, 0.05,
	     "Work in blocks that fit the level 1 cache."),
	NODE("L3_Bound", "Memory_Bound", CYCLES, 0.05,
	     "Work in blocks that fit the level 2 cache, and share less between threads."),
	NODE("DRAM_Bound", "Memory_Bound", CYCLES, 0.1,
	     "Shrink the working set or work on it in blocks; prefetch, or replace pointer chasing "
	     "by arrays."),
	NODE("PMM_Bound", "Memory_Bound", CYCLES, 0.1, NULL),
	NODE("Store_Bound", "Memory_Bound", CYCLES, 0.2,
	     "Write less, and in order, and look for false sharing."),
	NODE("DTLB_Load", "L1_Bound", CYCLES, 0.1,
	     "Touch fewer pages at a time: keep related data together, or use huge pages."),
	NODE("Store_Fwd_Blk", "L1_Bound", CYCLES, 0.1,
	     "Load data at the size and address at which it was just stored."),
	NODE("L1_Hit_Latency", "L1_Bound", CYCLES, 0.1,
	     "Shorten the chains of loads that depend on each other."),
	NODE("L1_Latency_Dependency", "L1_Bound", CYCLES, 0.1,
	     "Shorten the chains of loads that depend on each other."),
	NODE("Lock_Latency", "L1_Bound", CYCLES, 0.2,
	     "Take fewer locks, and update shared counters less often."),
	NODE("Split_Loads", "L1_Bound", CYCLES, 0.2,
	     "Align the data, so that no load crosses a cache line."),
	NODE("4K_Aliasing", "L1_Bound", CYCLES, 0.2,
	     "Offset the buffers, so that they are not a multiple of 4 KB apart."),
	NODE("FB_Full", "L1_Bound", CYCLES, 0.3,
	     "Too many misses are in flight. Move less data; prefetching would not help."),
	NODE("Load_STLB_Hit", "DTLB_Load", CYCLES, 0.05, NULL),
	NODE("Load_STLB_Miss", "DTLB_Load", CYCLES, 0.05, NULL),
	NODE("L2_Hit_Latency", "L2_Bound", CYCLES, 0.05, NULL),
	NODE("Contested_Accesses", "L3_Bound", CYCLES, 0.05,
	     "Threads write to the same cache lines. Pad or split that data."),
	NODE("Data_Sharing", "L3_Bound", CYCLES, 0.05,
	     "Keep the data that a thread reads on its own core."),
	NODE("L3_Hit_Latency", "L3_Bound", CYCLES, 0.1,
	     "Work in blocks that fit the level 2 cache, or prefetch."),
	NODE("SQ_Full", "L3_Bound", CYCLES, 0.3, NULL),
	NODE("MEM_Bandwidth", "DRAM_Bound", CYCLES, 0.2,
	     "Move less data: reuse it while it is cached, and use smaller types."),
	NODE("MEM_Latency", "DRAM_Bound", CYCLES, 0.1,
	     "Prefetch, or replace pointer chasing by arrays."),
	NODE("MBA_Stalls", "MEM_Bandwidth", CYCLES, 0.1, NULL),
	NODE("Local_MEM", "MEM_Latency", CYCLES, 0.1, NULL),
	NODE("Remote_MEM", "MEM_Latency", CYCLES, 0.1, NULL),
	NODE("Local_DRAM", "MEM_Latency", CYCLES, 0.1, NULL),
	NODE("Remote_DRAM", "MEM_Latency", CYCLES, 0.1, NULL),
	NODE("Remote_Cache", "MEM_Latency", CYCLES, 0.05, NULL),
	NODE("Store_Latency", "Store_Bound", CYCLES, 0.1, NULL),
	NODE("False_Sharing", "Store_Bound", CYCLES, 0.05,
	     "Threads write to the same cache lines. Pad or split that data."),
	NODE("Split_Stores", "Store_Bound", CYCLES, 0.2, NULL),
	NODE("Streaming_Stores", "Store_Bound", CYCLES, 0.2, NULL),
	NODE("DTLB_Store", "Store_Bound", CYCLES, 0.05, NULL),
	NODE("Store_STLB_Hit", "DTLB_Store", CYCLES, 0.05, NULL),
	NODE("Store_STLB_Miss", "DTLB_Store", CYCLES, 0.05, NULL),

	/* The core. */
	NODE("Divider", "Core_Bound", CYCLES, 0.2,
	     "Multiply by a reciprocal, divide by constants, or move the division out of the "
	     "loop."),
	NODE("Serializing_Operation", "Core_Bound", CYCLES, 0.1,
	     "Spin less, and use fewer fences."),
	NODE("AMX_Busy", "Core_Bound", CYCLES, 0.5, NULL),
	NODE("Ports_Utilization", "Core_Bound", CYCLES, 0.15,
	     "Shorten dependency chains, use several accumulators, or vectorise."),
	NODE("FP_Divider", "Divider", CYCLES, 0.2, NULL),
	NODE("INT_Divider", "Divider", CYCLES, 0.2, NULL),
	NODE("Slow_Pause", "Serializing_Operation", CYCLES, 0.05, NULL),
	NODE("C01_Wait", "Serializing_Operation", CYCLES, 0.05, NULL),
	NODE("C02_Wait", "Serializing_Operation", CYCLES, 0.05, NULL),
	NODE("Memory_Fence", "Serializing_Operation", CYCLES, 0.05, NULL),
	NODE("Ports_Utilized_0", "Ports_Utilization", CYCLES, 0.2, NULL),
	NODE("Ports_Utilized_1", "Ports_Utilization", CYCLES, 0.2, NULL),
	NODE("Ports_Utilized_2", "Ports_Utilization", CYCLES, 0.15, NULL),
	NODE("Ports_Utilized_3m", "Ports_Utilization", CYCLES, 0.4, NULL),
	NODE("Mixing_Vectors", "Ports_Utilized_0", CYCLES, 0.05, NULL),
	NODE("ALU_Op_Utilization", "Ports_Utilized_3m", CYCLES, 0.4, NULL),
	NODE("Load_Op_Utilization", "Ports_Utilized_3m", CYCLES, 0.6, NULL),
	NODE("Store_Op_Utilization", "Ports_Utilized_3m", CYCLES, 0.6, NULL),
	NODE("Port_0", "ALU_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_1", "ALU_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_5", "ALU_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_6", "ALU_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_2", "Load_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_3", "Load_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_4", "Store_Op_Utilization", CYCLES, 0.6, NULL),
	NODE("Port_7", "Store_Op_Utilization", CYCLES, 0.6, NULL),

	/* Retiring. */
	NODE("FP_Arith", "Light_Operations", UOPS, 0.2, NULL),
	NODE("Int_Operations", "Light_Operations", UOPS, 0.1, NULL),
	NODE("Memory_Operations", "Light_Operations", SLOTS, 0.1, NULL),
	NODE("Fused_Instructions", "Light_Operations", SLOTS, 0.1, NULL),
	NODE("Non_Fused_Branches", "Light_Operations", SLOTS, 0.1, NULL),
	NODE("Branch_Instructions", "Light_Operations", SLOTS, 0.1, NULL),
	NODE("Other_Light_Ops", "Light_Operations", SLOTS, 0.3, NULL),
	NODE("X87_Use", "FP_Arith", UOPS, 0.1, NULL),
	NODE("FP_Scalar", "FP_Arith", UOPS, 0.1, "Vectorise the floating-point loops."),
	NODE("FP_Vector", "FP_Arith", UOPS, 0.1, NULL),
	NODE("FP_Vector_128b", "FP_Vector", UOPS, 0.1, NULL),
	NODE("FP_Vector_256b", "FP_Vector", UOPS, 0.1, NULL),
	NODE("FP_Vector_512b", "FP_Vector", UOPS, 0.1, NULL),
	NODE("Int_Vector_128b", "Int_Operations", UOPS, 0.1, NULL),
	NODE("Int_Vector_256b", "Int_Operations", UOPS, 0.1, NULL),
	NODE("Nop_Instructions", "Other_Light_Ops", SLOTS, 0.1, NULL),
	NODE("Shuffles_256b", "Other_Light_Ops", SLOTS, 0.1, NULL),
	NODE("Few_Uops_Instructions", "Heavy_Operations", SLOTS, 0.05, NULL),
	NODE("Microcode_Sequencer", "Heavy_Operations", SLOTS, 0.05,
	     "Avoid denormal numbers and complex instructions in the hot loop."),
	NODE("Assists", "Microcode_Sequencer", SLOTS, 0.1, NULL),
	NODE("CISC", "Microcode_Sequencer", SLOTS, 0.1, NULL),
	NODE("Page_Faults", "Assists", SLOTS, 0.05, NULL),
	NODE("FP_Assists", "Assists", SLOTS, 0.1, NULL),
	NODE("AVX_Assists", "Assists", SLOTS, 0.1, NULL),

	SMALL("IFetch_Latency", "Frontend_Bound", 0.15),
	SMALL("IFetch_Bandwidth", "Frontend_Bound", 0.1),
	SMALL("Branch_Detect", "IFetch_Latency", 0.05),
	SMALL("Branch_Resteer", "IFetch_Latency", 0.05),
	SMALL("Decode", "IFetch_Bandwidth", 0.05),
	SMALL("Predecode", "IFetch_Bandwidth", 0.05),
	SMALL("Other_FB", "IFetch_Bandwidth", 0.05),
	SMALL("Nuke", "Machine_Clears", 0.05),
	SMALL("Fast_Nuke", "Machine_Clears", 0.05),
	SMALL("Allocation_Restriction", "Core_Bound", 0.1),
	SMALL("Resource_Bound", "Backend_Bound", 0.2),
	SMALL("Mem_Scheduler", "Resource_Bound", 0.1),
	SMALL("Non_Mem_Scheduler", "Resource_Bound", 0.1),
	SMALL("Register", "Resource_Bound", 0.1),
	SMALL("Reorder_Buffer", "Resource_Bound", 0.1),
	SMALL("Serialization", "Resource_Bound", 0.1),

	ARM("Frontend_Stalled_Cycles", NULL),
	ARM("Backend_Stalled_Cycles", NULL),
	ARM("Frontend_Core_Bound", NULL),
	ARM("Frontend_Mem_Bound", "frontend_memory_bound"),
	ARM("Frontend_Core_Flush_Bound", NULL),
	ARM("Frontend_Core_Flow_Bound", NULL),
	ARM("Frontend_Mem_Cache_Bound", "frontend_memory_cache_bound"),
	ARM("Frontend_Mem_TLB_Bound", "frontend_memory_tlb_bound"),
	ARM("Frontend_Cache_L1I_Bound", NULL),
	ARM("Frontend_Cache_L2I_Bound", NULL),
	ARM("Backend_Core_Bound", NULL),
	ARM("Backend_Mem_Bound", "backend_memory_bound"),
	ARM("Backend_Core_Rename_Bound", NULL),
	ARM("Backend_Mem_Cache_Bound", "backend_memory_cache_bound"),
	ARM("Backend_Mem_TLB_Bound", "backend_memory_tlb_bound"),
	ARM("Backend_Mem_Store_Bound", "backend_memory_store_bound"),
	ARM("Backend_Cache_L1D_Bound", NULL),
	ARM("Backend_Cache_L2D_Bound", NULL),
};

static bool is_gap(char c)
{
	return c == '_' || c == ' ';
}

static bool is_spelling(struct span text, struct span name)
{
	size_t i = 0;

	while (i < text.length && i < name.length &&
	       (is_gap(text.at[i])
			? is_gap(name.at[i])
			: tolower((unsigned char)text.at[i]) == tolower((unsigned char)name.at[i])))
		i++;
	return i == text.length && i == name.length;
}

const struct known_node *known_node_named(struct span name)
{
	const struct known_node *end = known_nodes + ARRAY_SIZE(known_nodes);

	if (span_starts(name, "tma_"))
		name = span_skip(name, strlen("tma_"));
	for (const struct known_node *node = known_nodes; node < end; node++)
		if (is_spelling(name, span_of(node->name)))
			return node;
	for (const struct known_node *node = known_nodes; node < end; node++)
		for (struct span rest = span_of(node->aliases ? node->aliases : ""); rest.length;)
			if (is_spelling(name, span_word(&rest)))
				return node;
	return NULL;
}

bool known_node_has_children(const struct known_node *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_nodes); i++)
		if (known_nodes[i].parent && !strcmp(known_nodes[i].parent, node->name))
			return true;
	return false;
}
