#include "analysis/live.h"

#include "base/input.h"

#define REDRAW_SECONDS 0.25

enum { REFIT_INTERVALS = 64 };

static int add_latest(struct live *live, struct report *report, struct error *error)
{
	struct study *study = live->study;
	bool refit = live->intervals < REFIT_INTERVALS || live->intervals % REFIT_INTERVALS == 0;

	if (refit && study_conclude(study, error))
		return -1;
	/* On a hybrid CPU, lane 0 has only what belongs to no kind of core. */
	for (uint32_t lane = study->lanes.count > 1 && !study->lanes.at[0].latest.rated_intervals;
	     lane < study->lanes.count; lane++)
		if (study->lanes.at[lane].latest.intervals &&
		    report_add_tally(report, study, lane, &study->lanes.at[lane].latest, error))
			return -1;
	return 0;
}

int live_take(void *context, const struct slice *slice, struct error *error)
{
	struct live *live = context;
	struct report report = { .options = live->study->options };
	struct error ignored;
	int status = study_take(live->study, slice, error);

	if (status || slice->more_follow || slice->detail)
		return status;
	live->intervals++;
	if (!live->whole_run) {
		status = add_latest(live, &report, error) ||
			 live->show(live->context, &report, error);
	} else if (monotonic_seconds() >= live->next_time) {
		/* What keeps a report from being made now may pass; if not, the last one says so.
		 */
		status = !report_add_study(&report, live->study, &ignored) &&
			 live->show(live->context, &report, error);
		live->next_time = monotonic_seconds() + REDRAW_SECONDS;
	}
	report_free(&report);
	EACH (lane, live->study->lanes)
		tally_free(&lane->latest);
	return status ? -1 : 0;
}
