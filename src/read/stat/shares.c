#include "read/stat/shares.h"

#include <stdio.h>

static int add(const struct shares *shares, struct interval *interval, const struct row *row,
	       struct error *error)
{
	const struct event *events = interval->source->recording->events.at;
	const char *pmu = shares->headed || shares->stanza >= interval->counts.count
				  ? shares->pmu
				  : events[interval->counts.at[shares->stanza].event].pmu;
	struct row share = *row;

	share.running = shares->running > 0 ? shares->running : 1;
	share.run_ns = shares->running > 0 ? shares->run_ns : NAN;
	share.spread = NAN;
	return interval_add_share(interval, &share, pmu ? pmu : "", error);
}

void shares_follow(struct shares *shares, const struct interval *interval, float running,
		   double run_ns)
{
	shares->stanza = interval->counts.count - 1;
	shares->running = running;
	shares->run_ns = run_ns;
}

/* In the layout for people, the running share stands after an event's last metric. */
static void end_stanza(struct shares *shares, struct interval *interval, float running)
{
	for (size_t i = shares->stanza; i < interval->counts.count; i++)
		interval->counts.at[i].running = MIN(interval->counts.at[i].running, running);
	shares->running = 1;
	if (shares->headed)
		shares->stanza = interval->counts.count;
}

/* Since Linux 6.19, perf stat -d counts some misses, but prints only their rate beside the
 * loads. */
static int add_misses(struct shares *shares, struct interval *interval, const struct row *loads,
		      struct error *error)
{
	const char *at = span_find(loads->event, "-loads");
	struct row row = *loads;

	/* One run's rate of 0.0 tells only that the count is too small for it. */
	if (!at ||
	    !(loads->metric_value > 0 || (loads->metric_value == 0 && interval->slice.timed)))
		return 0;

	struct span after = span_between(at + strlen("-loads"), span_end(loads->event));
	char *name = xasprintf("%.*s-load-misses%.*s", (int)(at - loads->event.at), loads->event.at,
			       (int)after.length, after.at);

	row.event = span_of(name);
	row.value = round(loads->value * loads->metric_value / 100);

	int status = interval_add(interval, &row, error);

	shares->derived = interval->counts.count;
	free(name);
	return status;
}

void shares_before_count(struct shares *shares, struct interval *interval, const struct row *row)
{
	const struct names *spellings = &interval->source->recording->spellings;

	if (shares->derived && shares->derived == interval->counts.count &&
	    span_equal(row->event, spellings->at[LAST(interval->counts).event]))
		interval_drop_last(interval);
	shares->derived = 0;
}

int shares_after_count(struct shares *shares, struct interval *interval, const struct row *row,
		       struct error *error)
{
	shares_follow(shares, interval, row->running, row->run_ns);
	if (row->metric == METRIC_MISS_RATE)
		return add_misses(shares, interval, row, error);
	return row->metric >= METRIC_NODE ? add(shares, interval, row, error) : 0;
}

/* toplev leaves small shares out, so a share that is always there tells what the means are over. */
static int take_whole_row(struct shares *shares, struct interval *interval, const struct row *row,
			  struct error *error)
{
	struct row all = *row;
	char *pmu = xstrndup(row->unit.length ? row->unit.at : "", row->unit.length);
	uint64_t place = hash_bytes(pmu, row->unit.length) ^
			 (row->place.length ? hash_bytes(row->place.at, row->place.length) : 0);
	int status = 0;

	all.metric = METRIC_ALL_SLOTS;
	all.metric_value = 100;
	if (row->printer == PRINTER_TOPLEV && (!interval->counts.count || place != shares->place))
		status = interval_add_share(interval, &all, pmu, error);
	shares->place = place;
	status = status ? status : interval_add_share(interval, row, pmu, error);
	free(pmu);
	return status;
}

/* perf prints a heading only where it differs from the one before, also across intervals. */
int shares_take(struct shares *shares, struct interval *interval, const struct row *row,
		struct error *error)
{
	bool follows_count = interval->counts.count && !LAST(interval->counts).is_share;

	if (row->layout == LAYOUT_SHARES)
		return take_whole_row(shares, interval, row, error);

	if (row->is_heading) {
		shares->headed = true;
		snprintf(shares->pmu, sizeof(shares->pmu), "%.*s", (int)row->unit.length,
			 row->unit.length ? row->unit.at : "");
	}
	if (row->is_heading || !isnan(row->run_ns) ||
	    (shares->headed && follows_count && row->metric >= METRIC_NODE)) {
		shares->stanza = interval->counts.count;
		shares->running = row->running;
		shares->run_ns = row->run_ns;
	}
	if (row->metric >= METRIC_NODE && add(shares, interval, row, error))
		return -1;
	if (row->layout == LAYOUT_HUMAN && row->running < 1)
		end_stanza(shares, interval, row->running);
	return 0;
}
