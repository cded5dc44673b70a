#include "counts/event_codes.h"

#include <stdlib.h>

#include "base/span.h"

/* As in Linux's tools/perf/pmu-events, against which tests/machines/mocked_x86.py holds them. */
#define BEFORE_ICE_LAKE                                                                         \
	"cpu_clk_unhalted.one_thread_active=23c cpu_clk_unhalted.ref_xclk=13c "                 \
	"cpu_clk_unhalted.thread_any=20003c idq_uops_not_delivered.core=19c "                   \
	"idq_uops_not_delivered.cycles_0_uops_deliv.core=400019c machine_clears.count=10401c3 " \
	"uops_issued.any=10e uops_retired.retire_slots=2c2 "
#define BEFORE_SKYLAKE                                                                 \
	BEFORE_ICE_LAKE "idq.ms_uops=3079 int_misc.recovery_cycles=100030d "           \
			"int_misc.recovery_cycles_any=120030d resource_stalls.sb=8a2 " \
			"rs_events.empty_cycles=15e "
#define NO_EXECUTION \
	"cycle_activity.cycles_no_execute=40004a3 cycle_activity.stalls_ldm_pending=60006a3 "
#define FEW_EXECUTED                                                                              \
	"uops_executed.cycles_ge_1_uop_exec=10001b1 uops_executed.cycles_ge_2_uops_exec=20001b1 " \
	"uops_executed.cycles_ge_3_uops_exec=30001b1 "
#define STALLS_SINCE_SKYLAKE                                                          \
	"cycle_activity.stalls_mem_any=140014a3 cycle_activity.stalls_total=40004a3 " \
	"exe_activity.1_ports_util=2a6 exe_activity.2_ports_util=4a6 "
#define SMALL_CORE                                                                           \
	"topdown_bad_speculation.machine_clears=373 topdown_bad_speculation.mispredict=473 " \
	"topdown_be_bound.alloc_restrictions=174 topdown_fe_bound.frontend_bandwidth=8d71 "  \
	"topdown_fe_bound.frontend_latency=7271 "
#define ZEN                                                                                \
	"de_no_dispatch_per_slot.backend_stalls=100001ea0 "                                \
	"de_no_dispatch_per_slot.no_ops_from_frontend=1000001a0 "                          \
	"de_no_dispatch_per_slot.smt_contention=1000060a0 de_src_op_disp.all=7aa "         \
	"ex_no_retire.load_not_complete=a2d6 ex_no_retire.not_complete=2d6 ex_ret_ops=c1 " \
	"ex_ret_ucode_ops=1000000c2 "

static const char *const x86_codes[CORE_COUNT] = {
	[CORE_SANDY_BRIDGE] = BEFORE_SKYLAKE
	"cycle_activity.cycles_no_dispatch=40004a3 "
	"cycle_activity.stalls_l1d_pending=60006a3 uops_dispatched.thread=1b1",
	[CORE_IVY_BRIDGE] = BEFORE_SKYLAKE NO_EXECUTION FEW_EXECUTED,
	[CORE_HASWELL] = BEFORE_SKYLAKE NO_EXECUTION "uops_executed.core=2b1",
	[CORE_BROADWELL] = BEFORE_SKYLAKE FEW_EXECUTED
	"cycle_activity.stalls_mem_any=60006a3 cycle_activity.stalls_total=40004a3",
	[CORE_SKYLAKE] = BEFORE_ICE_LAKE STALLS_SINCE_SKYLAKE
	"exe_activity.bound_on_stores=40a6 int_misc.recovery_cycles=10d "
	"int_misc.recovery_cycles_any=20010d uops_retired.macro_fused=4c2",
	[CORE_ICE_LAKE] = STALLS_SINCE_SKYLAKE
	"exe_activity.bound_on_stores=20040a6 idq.mite_uops=479 idq.ms_uops=3079 "
	"idq_uops_not_delivered.cycles_0_uops_deliv.core=500019c int_misc.clears_count=104010d "
	"int_misc.uop_dropping=100d machine_clears.count=10401c3 uops_decoded.dec0=156 "
	"uops_issued.any=10e uops_retired.slots=2c2",
	[CORE_GOLDEN_COVE] = "int_misc.uop_dropping=10ad",
	[CORE_GRACEMONT] = SMALL_CORE
	"topdown_be_bound.all=74 topdown_fe_bound.all=71 topdown_retiring.all=c2",
	[CORE_CRESTMONT] = SMALL_CORE "topdown_bad_speculation.all_p=73 topdown_be_bound.all_p=74 "
				      "topdown_fe_bound.all_p=71 topdown_retiring.all_p=72",
	[CORE_SKYMONT] = SMALL_CORE "topdown_bad_speculation.all_p=73 topdown_be_bound.all_p=2a4 "
				    "topdown_fe_bound.all=600 topdown_retiring.all=700",
	[CORE_ZEN4] = ZEN "resyncs_or_nc_redirects=96",
	[CORE_ZEN5] = ZEN "bp_redirects.resync=19f",
};

/* From Arm's architecture: the same on every core that has the event. */
static const char arm_codes[] =
	"l1i_cache_refill=1 l1i_tlb_refill=2 l1d_cache_refill=3 l1d_cache=4 l1d_tlb_refill=5 "
	"instructions=8 "
	"br_immed_retired=d br_return_retired=e br_mis_pred=10 cycles=11 l1i_cache=14 l2d_cache=16 "
	"l2d_cache_refill=17 inst_spec=1b br_retired=21 br_mis_pred_retired=22 "
	"stalled-cycles-frontend=23 "
	"stalled-cycles-backend=24 l1d_tlb=25 l1i_tlb=26 l2d_tlb_refill=2d l2d_tlb=2f dtlb_walk=34 "
	"itlb_walk=35 "
	"ll_cache_rd=36 ll_cache_miss_rd=37 op_retired=3a op_spec=3b stall_slot_backend=3d "
	"stall_slot_frontend=3e "
	"stall_slot=3f ld_spec=70 st_spec=71 dp_spec=73 ase_spec=74 vfp_spec=75 pc_write_spec=76 "
	"crypto_spec=77 "
	"br_immed_spec=78 br_indirect_spec=7a isb_spec=7c dsb_spec=7d dmb_spec=7e "
	"stall_backend_mem=4005 "
	"sve_inst_spec=8006 fp_hp_spec=8014 fp_sp_spec=8018 fp_dp_spec=801c sve_pred_spec=8074 "
	"sve_pred_empty_spec=8075 sve_pred_full_spec=8076 sve_pred_partial_spec=8077 "
	"fp_scale_ops_spec=80c0 "
	"fp_fixed_ops_spec=80c1 br_ind_retired=811d stall_frontend_membound=8158 "
	"stall_frontend_l1i=8159 "
	"stall_frontend_mem=815b stall_frontend_tlb=815c stall_frontend_cpubound=8160 "
	"stall_frontend_flow=8161 "
	"stall_frontend_flush=8162 stall_backend_membound=8164 stall_backend_l1d=8165 "
	"stall_backend_tlb=8167 "
	"stall_backend_st=8168 stall_backend_cpubound=816a stall_backend_busy=816b "
	"stall_backend_rename=816d";

static int64_t code_in(const char *codes, const char *canonical)
{
	for (struct span rest = span_of(codes ? codes : ""); rest.length;) {
		struct span code = span_word(&rest);

		if (span_is(span_cut(&code, '='), canonical) && code.length)
			return strtoll(code.at, NULL, 16);
	}
	return -1;
}

int64_t x86_event_code(enum core core, const char *canonical)
{
	return code_in(x86_codes[core], canonical);
}

long arm_event_code(const char *canonical)
{
	return (long)code_in(arm_codes, canonical);
}
