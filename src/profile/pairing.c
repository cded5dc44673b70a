#include "profile/pairing.h"

#include "profile/given_pairs.h"

#define NO_COLUMN UINT32_MAX

/* Time, Work, the metric, and the weight of those three so far. */
enum { MEAN_ARRAYS = 4 };

struct planned_event {
	uint32_t event, first_column, last_column;
};

/* The best Time and Work of a row; NULL for one that was not counted. */
struct pair {
	const struct event_counts *time, *work;
};

/* Time and Work by row, in the units of a sample. */
struct rates {
	row_mask rows;
	double time[BATCH_ROWS], work[BATCH_ROWS];
};

void pairing_init(struct pairing *pairing, const struct recording *recording,
		  struct base_names wanted, bool samples_only)
{
	*pairing = (struct pairing){ .samples_only = samples_only };
	time_work_init(&pairing->time_work, recording, wanted);
}

void pairing_shed(struct pairing *pairing)
{
	for (size_t pmu = 0; pmu < MAX_PMUS; pmu++) {
		free(pairing->paired[pmu].counts.at);
		free(pairing->paired[pmu].samples.at);
	}
	free(pairing->events.at);
	free(pairing->next_column.at);
	free(pairing->planned.at);
	cell_store_free(&pairing->merged);
	free(pairing->means.at);
	free(pairing->candidates.at);
	*pairing = (struct pairing){ .time_work = pairing->time_work };
}

void pairing_free(struct pairing *pairing)
{
	pairing_shed(pairing);
	time_work_free(&pairing->time_work);
}

static const struct event_use *use_of(const struct pairing *pairing, uint32_t event)
{
	return &pairing->time_work.uses.at[event];
}

/* Time and Work that belong to no kind of core, such as task-clock, serve every PMU. */
static bool serves(const struct event_use *use, uint32_t pmu)
{
	return use->pmu == pmu || (!use->pmu && is_base(use));
}

static void plan_column(struct pairing *pairing, uint32_t column, uint32_t event)
{
	uint32_t *place = &pairing->planned.at[event];

	*APPEND(pairing->next_column) = NO_COLUMN;
	if (!*place) {
		*APPEND(pairing->events) = (struct planned_event){ event, column, column };
		*place = (uint32_t)pairing->events.count;
		return;
	}
	pairing->next_column.at[pairing->events.at[*place - 1].last_column] = column;
	pairing->events.at[*place - 1].last_column = column;
}

static bool has_choice(const struct pairing *pairing, uint32_t pmu)
{
	size_t candidates = 0;
	bool repeats = false;

	EACH (planned, pairing->events) {
		if (!serves(use_of(pairing, planned->event), pmu))
			continue;
		candidates += is_base(use_of(pairing, planned->event));
		repeats |= planned->first_column != planned->last_column;
	}
	return repeats || candidates > 2;
}

static void plan(struct pairing *pairing, const struct batch *batch)
{
	const struct layout *layout = batch->layout;

	EACH (planned, pairing->events)
		pairing->planned.at[planned->event] = 0;
	EXTEND(pairing->planned, pairing->time_work.uses.count);
	pairing->events.count = pairing->next_column.count = 0;
	for (uint32_t column = 0; column < layout->columns.count; column++)
		plan_column(pairing, column, layout->columns.at[column].event);
	for (uint32_t pmu = 0; pmu < MAX_PMUS; pmu++)
		pairing->by_group[pmu] =
			pmu < pairing->time_work.pmus.count && has_choice(pairing, pmu);
	cell_store_reshape(&pairing->merged,
			   layout->is_paired ? GIVEN_MEAN_COLUMNS : pairing->events.count,
			   batch->cells->stride);
	RESERVE(pairing->means, MEAN_ARRAYS * pairing->events.count * batch->cells->stride);
	pairing->serial = layout->serial;
}

static struct event_counts counts_of_column(const struct batch *batch, size_t number)
{
	const struct column *column = &batch->layout->columns.at[number];
	row_mask rows = rows_between(0, batch->rows),
		 ordinary = rows & batch->cells->ordinary[number];
	struct event_counts counts = { column->event,	 column->group,
				       column->is_share, ordinary,
				       ordinary,	 cell_store_column(batch->cells, number),
				       ordinary };

	EACH_ROW (row, rows & ~ordinary) {
		counts.present |= (row_mask) !(counts.cells.value[row] >= LEAST_WRAPPED) << row;
		counts.counted |= (row_mask)!isnan(counts.cells.value[row]) << row;
	}
	counts.counted &= counts.present;
	return counts;
}

static double weight_of(const struct cells *cells, size_t row)
{
	return cells->seconds[row] > 0 ? cells->seconds[row] : fmax(cells->running[row], 1e-6);
}

static void merge_cell(const struct cells *into, const struct cells *from, size_t row,
		       double *weight)
{
	into->not_counted[row] += from->not_counted[row];
	into->not_supported[row] += from->not_supported[row];
	if (*weight == 0) {
		into->value[row] = from->value[row];
		into->seconds[row] = from->seconds[row];
		into->running[row] = from->running[row];
		into->spread[row] = from->spread[row];
		into->samples[row] = from->samples[row];
		*weight = isnan(from->value[row]) ? 0 : weight_of(from, row);
	} else if (!isnan(from->value[row])) {
		*weight += weight_of(from, row);
		into->value[row] +=
			(from->value[row] - into->value[row]) * (weight_of(from, row) / *weight);
		into->running[row] = MAX(into->running[row], from->running[row]);
	}
}

/* Adds the rows in which one of its columns has wrapped to the mask. */
static struct event_counts counts_of_event(const struct pairing *pairing, const struct batch *batch,
					   const struct planned_event *planned, row_mask *wrapped)
{
	struct event_counts counts = counts_of_column(batch, planned->first_column);
	double weights[BATCH_ROWS];

	*wrapped |= ~counts.present;
	if (planned->first_column == planned->last_column)
		return counts;
	counts.ordinary = 0;
	counts.cells = cell_store_column(&pairing->merged, (size_t)(planned - pairing->events.at));
	for (size_t row = 0; row < batch->rows; row++)
		weights[row] = counts.cells.not_counted[row] = counts.cells.not_supported[row] = 0;
	for (uint32_t column = planned->first_column; column != NO_COLUMN;
	     column = pairing->next_column.at[column]) {
		struct event_counts more = counts_of_column(batch, column);

		*wrapped |= ~more.present;
		counts.present |= more.present;
		counts.counted |= more.counted;
		EACH_ROW (row, more.present)
			merge_cell(&counts.cells, &more.cells, row, &weights[row]);
	}
	return counts;
}

static struct pair best_pair(const struct pairing *pairing, size_t row)
{
	struct pair pair = { 0 };

	EACH (counts, pairing->candidates) {
		const struct event_use *use = use_of(pairing, counts->event);

		if (!has_row(counts->counted, row))
			continue;
		if (use->as_time > (pair.time ? use_of(pairing, pair.time->event)->as_time : 0))
			pair.time = counts;
		if (use->as_work > (pair.work ? use_of(pairing, pair.work->event)->as_work : 0))
			pair.work = counts;
	}
	return pair;
}

static double time_of(const struct pairing *pairing, struct pair pair, size_t row)
{
	return pair.time->cells.value[row] * use_of(pairing, pair.time->event)->scale;
}

/* Returns the rows in which a count has wrapped. */
static row_mask gather_counts(struct pairing *pairing, struct paired *paired)
{
	row_mask wrapped = 0;

	pairing->candidates.count = 0;
	EACH (planned, pairing->events) {
		struct event_use *use = &pairing->time_work.uses.at[planned->event];

		if (!serves(use, paired->pmu))
			continue;

		struct event_counts counts =
			counts_of_event(pairing, paired->batch, planned, &wrapped);

		*APPEND(paired->counts) = counts;
		paired->rows |= counts.present;
		if (!is_base(use))
			continue;
		*APPEND(pairing->candidates) = counts;
		use->counted |= counts.counted != 0;
		EACH_ROW (row, counts.present & ~counts.counted)
			use->unsupported |= counts.cells.not_supported[row] > 0;
	}
	return wrapped;
}

static void rate_row(struct pairing *pairing, struct paired *paired, size_t row, enum flaw flaw,
		     bool is_whole)
{
	struct pmu *pmu = &pairing->time_work.pmus.at[paired->pmu];
	struct pair pair = best_pair(pairing, row);
	bool has_time = pair.time && pair.work && pair.time->cells.value[row] > 0;

	if (pair.time && pair.work) {
		time_work_name(&pairing->time_work, paired->pmu, pair.time->event,
			       pair.work->event);
		/* A window may simply have no sample of Time. */
		if (!flaw && (has_time || !recording_is_sampled(pairing->time_work.recording)))
			flaw = outlier_flaw(paired->batch, row, pair.time, pair.work, pmu->is_ipc);
	}
	if (paired->batch->row[row].torn)
		return;
	pmu->dropped[flaw] += is_whole;
	paired->valid |= (row_mask)!flaw << row;
	if (flaw || !has_time)
		return;
	paired->rated |= 1U << row;
	paired->time[row] = time_of(pairing, pair, row);
	paired->work[row] = pair.work->cells.value[row];
	paired->running[row] = pair.time->cells.running[row];
	pmu->slices += is_whole;
}

static bool is_metric(const struct pairing *pairing, const struct column *column, uint32_t pmu)
{
	return use_of(pairing, column->event)->pmu == pmu &&
	       !is_base(use_of(pairing, column->event)) && !column->is_share &&
	       !pairing->time_work.recording->events.at[column->event].wall;
}

/* Those of the given rows in which the counts can be samples. */
static row_mask usable_rows(const struct batch *batch, const struct event_counts *counts,
			    row_mask rows)
{
	rows &= counts->counted;
	EACH_ROW (row, batch->timed ? rows & ~counts->ordinary : 0)
		if (is_sliver(counts->cells.seconds[row], counts->cells.running[row]))
			rows &= ~(1U << row);
	return rows;
}

static void pair_plainly(const struct pairing *pairing, struct paired *paired)
{
	EACH (counts, paired->counts)
		if (is_metric(pairing, &(struct column){ counts->event, 0, counts->is_share },
			      paired->pmu))
			*APPEND(paired->samples) = (struct event_samples){
				counts->event, usable_rows(paired->batch, counts, paired->rated),
				paired->time, paired->work, counts->cells.value
			};
}

/* The group's own Time and Work where it has both, and else those of the whole slice. */
static void rate_group(struct pairing *pairing, const struct paired *paired, size_t first,
		       size_t end, struct rates *rates)
{
	const struct batch *batch = paired->batch;

	pairing->candidates.count = 0;
	for (size_t column = first; column < end; column++) {
		const struct event_use *use =
			use_of(pairing, batch->layout->columns.at[column].event);

		if (is_base(use) && serves(use, paired->pmu))
			*APPEND(pairing->candidates) = counts_of_column(batch, column);
	}
	rates->rows = paired->rated;
	EACH_ROW (row, paired->rated) {
		struct pair own = best_pair(pairing, row);
		bool has_own = own.time && own.work;

		rates->time[row] = has_own ? time_of(pairing, own, row) : paired->time[row];
		rates->work[row] = has_own ? own.work->cells.value[row] : paired->work[row];
		if (has_own && (rates->time[row] == 0 ||
				outlier_flaw(batch, row, own.time, own.work,
					     pairing->time_work.pmus.at[paired->pmu].is_ipc)))
			rates->rows &= ~(1U << row);
	}
}

static double *means_of(const struct pairing *pairing, uint32_t event)
{
	return pairing->means.at +
	       MEAN_ARRAYS * pairing->merged.stride * (pairing->planned.at[event] - 1);
}

/* A metric in several groups gives one sample, the mean of theirs. */
static void add_to_means(const struct pairing *pairing, const struct batch *batch, size_t column,
			 const struct rates *rates)
{
	struct event_counts counts = counts_of_column(batch, column);
	size_t stride = pairing->merged.stride;
	double *time = means_of(pairing, counts.event), *work = time + stride,
	       *metric = work + stride, *weight = metric + stride;

	EACH_ROW (row, usable_rows(batch, &counts, rates->rows)) {
		double own = weight_of(&counts.cells, row), share = own / (weight[row] += own);

		time[row] += (rates->time[row] - time[row]) * share;
		work[row] += (rates->work[row] - work[row]) * share;
		metric[row] += (counts.cells.value[row] - metric[row]) * share;
	}
}

static void pair_by_group(struct pairing *pairing, struct paired *paired)
{
	const struct layout *layout = paired->batch->layout;
	const struct column *columns = layout->columns.at;
	size_t stride = pairing->merged.stride;
	struct rates rates;

	pair_plainly(pairing, paired);
	EACH (samples, paired->samples)
		memset(means_of(pairing, samples->event), 0, MEAN_ARRAYS * stride * sizeof(double));
	for (size_t first = 0, end = 0; first < layout->columns.count; first = end) {
		while (end < layout->columns.count && columns[end].group == columns[first].group)
			end++;
		rate_group(pairing, paired, first, end, &rates);
		for (size_t column = first; column < end; column++)
			if (is_metric(pairing, &columns[column], paired->pmu))
				add_to_means(pairing, paired->batch, column, &rates);
	}
	EACH (samples, paired->samples) {
		const double *means = means_of(pairing, samples->event);

		*samples = (struct event_samples){ samples->event, 0, means, means + stride,
						   means + 2 * stride };
		EACH_ROW (row, paired->rated)
			samples->rows |= (row_mask)(means[3 * stride + row] > 0) << row;
	}
}

static void pair_counts(struct pairing *pairing, struct paired *paired, bool is_whole)
{
	row_mask wrapped = gather_counts(pairing, paired);

	for (size_t row = 0; row < paired->batch->rows && paired->counts.count; row++)
		rate_row(pairing, paired, row, has_row(wrapped, row) ? FLAW_WRAPPED : FLAW_NONE,
			 is_whole);
	if (pairing->by_group[paired->pmu])
		pair_by_group(pairing, paired);
	else
		pair_plainly(pairing, paired);
}

/* The program did not run. The clocks of the whole machine go on all the same. */
static row_mask idle_rows(const struct recording *recording, const struct batch *batch)
{
	const struct layout *layout = batch->layout;
	row_mask idle = layout->is_paired || recording_is_sampled(recording)
				? 0
				: rows_between(0, batch->rows);

	for (size_t column = 0; column < layout->columns.count && idle; column++) {
		const struct event *event = &recording->events.at[layout->columns.at[column].event];
		struct cells cells = cell_store_column(batch->cells, column);

		EACH_ROW (row, event->timer < TIMER_CPU_CLOCK ? idle : 0)
			if (cells.value[row] > 0 ||
			    (isnan(cells.value[row]) && cells.running[row] < 1 && !event->pmu))
				idle &= ~(1U << row);
	}
	return idle;
}

int pairing_pair(struct pairing *pairing, const struct batch *batch, bool of_parts,
		 struct error *error)
{
	const struct layout *layout = batch->layout;
	row_mask idle = idle_rows(pairing->time_work.recording, batch);

	time_work_learn(&pairing->time_work);
	if (layout->is_paired &&
	    time_work_check_given(&pairing->time_work, layout->columns.at[0].event,
				  layout->columns.at[1].event, error))
		return -1;
	if (layout->serial != pairing->serial)
		plan(pairing, batch);
	for (uint32_t pmu = 0; pmu < pairing->time_work.pmus.count; pmu++) {
		struct paired *paired = &pairing->paired[pmu];

		paired->batch = batch;
		paired->pmu = pmu;
		paired->idle = idle;
		paired->rows = paired->valid = paired->rated = 0;
		paired->counts.count = paired->samples.count = 0;
		if (layout->is_paired)
			pair_as_given(&pairing->time_work, paired,
				      pairing->samples_only ? NULL : &pairing->merged);
		else
			pair_counts(pairing, paired, !of_parts);
	}
	return 0;
}
