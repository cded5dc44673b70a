#include "trace/sampled_time.h"

/* Where the time between the samples cannot be trusted to be off the CPU, it must be little. */
#define LEAST_SEEN 0.75
#define MOST_UNKNOWN 0.25

enum { LEAST_SAMPLES = 30 };

void sampled_time_add(struct sampled_time *time, double seconds, double cpu)
{
	time->span += seconds;
	time->running += fmin(cpu, seconds);
	time->cpu += cpu;
}

struct sampled_time sampled_time_finish(struct sampled_time time, const struct calls *calls,
					struct sampled_clock clock)
{
	double sums[ACTIVITY_COUNT] = { 0 }, all = 0;
	uint64_t samples = 0;

	EACH (weight, calls->weights) {
		if (weight->column != clock.column)
			continue;
		sums[calls->frames.at[weight->frame].activity] += weight->value;
		all += weight->value;
		samples += weight->samples;
	}

	double told = sums[ACTIVITY_SYSTEM_CALL] + sums[ACTIVITY_PAGE_FAULT],
	       kernel = told + sums[ACTIVITY_KERNEL], each = time.cpu / all;
	/* An idle machine has hardly any cycles. An ordinary user's samples leave the kernel out,
	 * which then has what they leave of the CPU time. */
	bool sees_all =
		clock.is_steady && (clock.omits_kernel ? clock.switched_seconds > 0 : kernel > 0);

	time.omits_kernel = clock.omits_kernel;
	time.unseen = clock.omits_kernel && time.span > 0 ? 1 - time.running / time.span : 0;
	if (samples < LEAST_SAMPLES || !(time.running > 0) ||
	    sums[ACTIVITY_UNKNOWN] > MOST_UNKNOWN * all ||
	    (!sees_all && time.running < LEAST_SEEN * time.span))
		return (struct sampled_time){ .omits_kernel = time.omits_kernel,
					      .unseen = time.unseen };
	time.user = time.cpu - each * kernel;
	if (sees_all && clock.omits_kernel)
		time.cpu = fmax(time.cpu, clock.switched_seconds);
	time.system = time.cpu - time.user;
	time.library = each * sums[ACTIVITY_WRAPPER];
	/* Without stacks, few of the kernel's samples tell how it was entered. */
	time.faults =
		calls->has_stacks && told > kernel / 2 ? each * sums[ACTIVITY_PAGE_FAULT] : NAN;
	return time;
}
