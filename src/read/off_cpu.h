/* The sums of perf record --off-cpu, which tell how long each thread waited in each stack, but not
 * when. */
#ifndef READ_OFF_CPU_H
#define READ_OFF_CPU_H

#include "trace/trace.h"

/* Zeroed, it has none. */
struct off_cpu {
	VECTOR(struct off_cpu_sum) sums; /* of the waits that are not passive */
	VECTOR(struct off_cpu_thread) threads; /* numbered by the index */
	struct keys index;
};

void off_cpu_add(struct off_cpu *off_cpu, const struct sample_id *at, struct thread_state state,
		 double ns);
/* Scales the sums and the CPU time to the elapsed time, and gives them to the last window. */
int off_cpu_finish(const struct off_cpu *off_cpu, struct trace *trace, struct error *error);
void off_cpu_free(struct off_cpu *off_cpu);

#endif
