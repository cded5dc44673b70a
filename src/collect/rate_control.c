/*
 * A clock that follows a thread sets its timer anew at each context switch, which takes
 * microseconds in a virtual machine, and each page fault passes through its event. So at high rates
 * of those, the event gets a duty cycle: it samples for a stretch and rests for some multiple of
 * that.
 *
 * An ordinary user's clock gives no sample in the kernel, and only the few that fall into the C
 * library's wrappers tell who called it. While the clock misses most of the CPU time, a faster
 * event takes its place, since the period of an event that threads have inherited cannot be
 * changed.
 */
#include "collect/rate_control.h"

#include <math.h>

#include "collect/proc.h"

/* Rates are averaged over about this much time. */
#define RECENT_SECONDS 0.05
#define MOST_REST_RATIO 31
/* In costly rates. A shorter rest would last until the next poll, which is longer than it counts
 * for. */
#define LEAST_COST 2
/* Enabling the event takes a call for each thread on each CPU, and may have this share of the
 * time. */
#define ENABLING_LOAD 0.002

static bool wants_boost(struct rate_control *control, double cpu_seconds)
{
	double ran = fmax(cpu_seconds - control->cpu_seconds, 0),
	       fading = exp(-ran / RECENT_SECONDS);

	control->cpu_seconds = cpu_seconds;
	control->ran = (control->ran + ran) * fading;
	control->sampled *= fading;
	return control->boosted_after > 0 &&
	       control->ran > 2 * fmax(control->sampled, control->boosted_after);
}

static void begin_stretch(struct rate_control *control, double now, double cpu_seconds)
{
	bool is_boosted = wants_boost(control, cpu_seconds);
	double cost = control->rate / control->costly_rate;

	if (!control->is_resting && is_boosted != control->is_boosted)
		ring_enable(control->ring, control->is_boosted, false);
	if (control->is_resting || is_boosted != control->is_boosted)
		ring_enable(control->ring, is_boosted, true);
	control->is_boosted = is_boosted;
	control->is_resting = false;
	control->rest_ratio = cost < LEAST_COST ? 0 : fmin(cost - 1, MOST_REST_RATIO);
	control->length = (proc_now() - now) / ENABLING_LOAD / rate_control_weight(control);
}

void rate_control_pace(struct rate_control *control, double count, double cpu_seconds)
{
	double now = proc_now(), lasted = now - control->since,
	       period = control->counted_at > 0 ? now - control->counted_at : 0;

	control->rate = control->rate * exp(-period / RECENT_SECONDS) +
			(count - control->count) / fmax(RECENT_SECONDS, period);
	/* The samples of a burst cannot stand for what comes after it. */
	if (control->is_resting && control->rate < LEAST_COST * control->costly_rate)
		control->length = 0;
	control->count = count;
	control->counted_at = now;
	/* A rest ends at the poll that is nearest to its time. */
	if (!control->ring || lasted + period / 2 < control->length)
		return;
	control->since = now;
	if (control->is_resting || !(control->rest_ratio > 0)) {
		begin_stretch(control, now, cpu_seconds);
		return;
	}
	ring_enable(control->ring, control->is_boosted, false);
	control->is_resting = true;
	control->length = control->rest_ratio * lasted;
}
