#include "profile/runs.h"

/* A slice weighs as much as the time for which its events were enabled. */
struct run_sum {
	double value, variance, metric, work;
	double counted, missed, running; /* weights */
	double least_rate, most_rate;
	uint64_t batch; /* the last that had a column of it */
	uint32_t pmu;
	bool seen, has_count, is_repeated;
};

/* 0 for a row in which nothing ran on this kind of core. */
static void weigh_rows(const struct recording *recording, const struct paired *paired,
		       double *weights)
{
	row_mask ran = paired->pmu ? 0 : paired->rows & ~paired->idle;

	EACH (counts, paired->counts) {
		const struct cells *cells = &counts->cells;

		EACH_ROW (row, recording->events.at[counts->event].timer < TIMER_ELAPSED
				       ? counts->counted
				       : 0) {
			ran |= (row_mask)(cells->value[row] > 0) << row;
			if (cells->running[row] > 0)
				weights[row] = fmax(weights[row],
						    cells->seconds[row] / cells->running[row]);
		}
	}
	for (size_t row = 0; row < paired->batch->rows; row++) {
		double length = paired->batch->row[row].end - paired->batch->row[row].start;

		if (!has_row(ran, row))
			weights[row] = 0;
		else if (weights[row] == 0)
			weights[row] = length > 0 ? length : 1;
	}
}

static void add_count(struct run_sum *sum, const struct cells *cells, size_t row,
		      const struct event *event, double weight)
{
	double value = cells->value[row] * (event->pmu ? cells->running[row] : 1);

	if (weight > 0) {
		sum->least_rate =
			sum->counted > 0 ? fmin(sum->least_rate, value / weight) : value / weight;
		sum->most_rate = fmax(sum->most_rate, value / weight);
	}
	sum->has_count = true;
	sum->value += value;
	sum->counted += weight;
	sum->running += weight * cells->running[row];
	sum->is_repeated |= !isnan(cells->spread[row]);
	if (cells->spread[row] > 0)
		sum->variance += pow(cells->spread[row] * value, 2);
}

static void add_counts(struct run_sum *sum, const struct paired *paired,
		       const struct event_counts *counts, const struct event *event,
		       const double *weights)
{
	EACH_ROW (row, paired->rows) {
		if (has_row(counts->counted, row) && !paired->batch->row[row].torn)
			add_count(sum, &counts->cells, row, event, weights[row]);
		else if (paired->batch->timed && !counts->cells.not_supported[row] &&
			 event->timer < TIMER_ELAPSED)
			sum->missed += weights[row];
	}
}

static void add_paired(struct runs *runs, const struct recording *recording,
		       const struct paired *paired)
{
	double weights[BATCH_ROWS] = { 0 }, all_weights = 0;

	weigh_rows(recording, paired, weights);
	EACH_ROW (row, paired->rows)
		all_weights += weights[row];
	EACH (counts, paired->counts) {
		const struct event *event = &recording->events.at[counts->event];
		struct run_sum *sum = &runs->sums.at[counts->event];

		/* A clock that serves every PMU as Time counts once. */
		if (sum->batch == runs->batches)
			continue;
		sum->seen = !counts->is_share;
		sum->pmu = paired->pmu;
		sum->batch = runs->batches;
		add_counts(sum, paired, counts, event, weights);
	}
	/* Every interval has the same rows, but not every CPU, nor every group read. */
	EACH (sum, runs->sums)
		if (paired->batch->timed && !recording_is_sampled(recording) && !runs->in_scopes &&
		    sum->seen && sum->pmu == paired->pmu && sum->batch != runs->batches)
			sum->missed += all_weights;
	EACH (samples, paired->samples) {
		EACH_ROW (row, samples->rows) {
			runs->sums.at[samples->event].metric += samples->metric[row];
			runs->sums.at[samples->event].work += samples->work[row];
		}
	}
}

/* Only the rows of perf's own clocks, which is all that a report needs. */
static void add_timers(struct runs *runs, const struct recording *recording,
		       const struct paired *paired)
{
	EACH (counts, paired->counts) {
		const struct event *event = &recording->events.at[counts->event];

		EACH_ROW (row, event->timer >= TIMER_ELAPSED ? counts->counted : 0)
			add_count(&runs->sums.at[counts->event], &counts->cells, row, event, 0);
	}
}

static void follow_run(struct runs *runs, const struct recording *recording,
		       const struct batch *batch)
{
	if (runs->open && batch->run != runs->number)
		runs_end(runs, recording);
	if (!runs->open) {
		runs->footer = EMPTY_FOOTER;
		runs->seconds = 0;
		runs->open = true;
		runs->number = batch->run;
	}
	for (const struct batch_row *row = batch->row; row < batch->row + batch->rows; row++) {
		if (row->interval >= runs->next_interval)
			runs->seconds += row->end - row->start;
		runs->next_interval = row->interval + 1;
		runs->in_scopes |= row->more_follow;
	}
	if (batch->footer)
		runs->footer = *batch->footer;
	runs->batches++;
}

void runs_add(struct runs *runs, const struct pairing *pairing)
{
	const struct recording *recording = pairing->time_work.recording;

	follow_run(runs, recording, pairing->paired[0].batch);
	EXTEND(runs->sums, recording->events.count);
	if (!runs->keep)
		add_timers(runs, recording, &pairing->paired[0]);
	for (size_t pmu = 0; pmu < pairing->time_work.pmus.count && runs->keep; pmu++)
		add_paired(runs, recording, &pairing->paired[pmu]);
}

static struct run_total total_of(const struct run_sum *sum)
{
	double missed = sum->counted > 0 ? sum->missed : 0;

	if (!sum->has_count || !sum->seen)
		return (struct run_total){ .value = NAN, .low = NAN, .high = NAN };
	return (struct run_total){
		.value = sum->value + (missed > 0 ? missed * sum->value / sum->counted : 0),
		.low = sum->value + missed * sum->least_rate,
		.high = sum->value + missed * sum->most_rate,
		.running = sum->counted > 0 ? sum->running / sum->counted : 1,
		.variance = sum->variance,
		.metric = sum->metric,
		.work = sum->work,
		.is_repeated = sum->is_repeated,
	};
}

/* The footer is best, unless it was worked out from a rounded figure. */
static struct footer times_of(const struct runs *runs, const struct recording *recording)
{
	struct footer times = runs->footer;
	bool has_elapsed = !isnan(times.elapsed) && times.slack == 0;

	for (size_t i = 0; i < runs->sums.count; i++) {
		const struct run_sum *sum = &runs->sums.at[i];
		const struct event *event = &recording->events.at[i];
		double seconds =
			sum->has_count ? sum->value * unit_seconds(event->unit ? event->unit : "ns")
				       : NAN;

		if (event->timer == TIMER_USER && isnan(times.user))
			times.user = seconds;
		else if (event->timer == TIMER_SYSTEM && isnan(times.system))
			times.system = seconds;
		else if (event->timer == TIMER_ELAPSED && !has_elapsed && seconds > 0 &&
			 isnan(runs->seconds))
			times = (struct footer){
				seconds,
				times.user,
				times.system,
				sum->is_repeated ? sqrt(sum->variance) / sum->value : NAN,
				0,
				times.repeats
			};
	}
	if (!has_elapsed && !isnan(runs->seconds))
		times = (struct footer){ runs->seconds, times.user, times.system,
					 NAN,		0,	    times.repeats };
	return times;
}

static void add_times(struct footer *into, const struct footer *from)
{
	double elapsed = into->elapsed + from->elapsed;

	into->spread = hypot(into->spread * into->elapsed, from->spread * from->elapsed) / elapsed;
	into->slack = fmax(into->slack, from->slack);
	into->repeats = MIN(into->repeats, from->repeats);
	into->elapsed = elapsed;
	into->user += from->user;
	into->system += from->system;
}

void runs_end(struct runs *runs, const struct recording *recording)
{
	if (!runs->open)
		return;

	struct run run = { .times = times_of(runs, recording) };

	if (runs->count++)
		add_times(&runs->times, &run.times);
	else
		runs->times = run.times;
	if (runs->keep) {
		EACH (sum, runs->sums)
			*APPEND(run.totals) = total_of(sum);
		*APPEND(runs->ended) = run;
	}
	runs->sums.count = 0;
	runs->open = runs->in_scopes = false;
}

void run_add(struct run *into, const struct run *from)
{
	add_times(&into->times, &from->times);
	into->totals.count = MIN(into->totals.count, from->totals.count);
	for (size_t i = 0; i < into->totals.count; i++) {
		struct run_total *sum = &into->totals.at[i];
		const struct run_total *more = &from->totals.at[i];

		*sum = (struct run_total){
			sum->value + more->value,	sum->low + more->low,
			sum->high + more->high,		(sum->running + more->running) / 2,
			sum->variance + more->variance, sum->metric + more->metric,
			sum->work + more->work,		sum->is_repeated && more->is_repeated
		};
	}
}

void runs_free(struct runs *runs)
{
	EACH (run, runs->ended)
		free(run->totals.at);
	free(runs->ended.at);
	free(runs->sums.at);
}
