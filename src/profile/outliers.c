#include "profile/outliers.h"

#include "base/text.h"

/* The widest cores issue 10 operations a cycle, and some of those are fused pairs. */
#define MAX_IPC 12
/* The kernel rotates events every 1 to 4 ms; fewer than a few turns say little of an interval. */
#define FEW_TURNS_SECONDS 0.01

enum flaw outlier_flaw(const struct batch *batch, size_t row, const struct event_counts *time,
		       const struct event_counts *work, bool is_ipc)
{
	double ticks = time->cells.value[row], done = work->cells.value[row];

	if (done > 0 && (ticks == 0 || (is_ipc && done > MAX_IPC * ticks)))
		return FLAW_TOO_FAST;
	if (!batch->timed)
		return FLAW_NONE;
	if (is_sliver(time->cells.seconds[row], time->cells.running[row]) ||
	    is_sliver(work->cells.seconds[row], work->cells.running[row]))
		return FLAW_SLIVER;
	/* Start-up and exit change pace abruptly, and multiplexed counts saw different parts. */
	if (batch->row[row].edge && time->group != work->group &&
	    MIN(time->cells.running[row], work->cells.running[row]) < 0.95f &&
	    MIN(time->cells.seconds[row], work->cells.seconds[row]) < FEW_TURNS_SECONDS)
		return FLAW_BAD_EDGE;
	return FLAW_NONE;
}

void outliers_warn(const uint64_t dropped[FLAW_COUNT], struct warnings *warnings)
{
	static const struct {
		const char *code, *why;
	} flaws[FLAW_COUNT] = {
		[FLAW_WRAPPED] = { "wrapped-count",
				   "a count near 2^64, from a counter that wrapped" },
		[FLAW_TOO_FAST] = { "impossible-throughput",
				    "a throughput that no core reaches, from bad scaling" },
		[FLAW_SLIVER] = { "sliver", "a count that was scaled up from under a millisecond" },
		[FLAW_BAD_EDGE] = { "badly-scaled-edge", "too little running time, at the start or "
							 "end of a run, to scale from" },
	};

	for (int flaw = FLAW_NONE + 1; flaw < FLAW_COUNT; flaw++)
		if (dropped[flaw])
			warnings_add(warnings, flaws[flaw].code, "dropped %llu interval%s with %s",
				     (unsigned long long)dropped[flaw], plural(dropped[flaw]),
				     flaws[flaw].why);
}
