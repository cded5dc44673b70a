#include "profile/given_pairs.h"

static void add_mean_count(struct paired *paired, uint32_t event, const double *values,
			   struct cells cells)
{
	struct event_counts counts = { event, 0, false, paired->rated, paired->rated, cells, 0 };

	EACH_ROW (row, paired->rated)
		cells_set(&counts.cells, row,
			  &(struct count){ .value = values[row],
					   .seconds = NAN,
					   .running = 1,
					   .spread = NAN });
	*APPEND(paired->counts) = counts;
}

/* Each metric has a Time and Work of its own, and the row has their means. */
static void rate_rows(const struct pmu *pmu, struct paired *paired, const struct cell_store *means)
{
	size_t first = (size_t)2 * paired->pmu;
	double metrics[BATCH_ROWS] = { 0 };

	memset(paired->time, 0, sizeof(paired->time));
	memset(paired->work, 0, sizeof(paired->work));
	EACH (samples, paired->samples) {
		EACH_ROW (row, samples->rows) {
			paired->time[row] += samples->time[row];
			paired->work[row] += samples->work[row];
			metrics[row]++;
		}
	}
	EACH_ROW (row, paired->rows) {
		paired->time[row] /= metrics[row];
		paired->work[row] /= metrics[row];
		paired->running[row] = 1;
	}
	paired->rated = paired->rows;
	add_mean_count(paired, pmu->time, paired->time, cell_store_column(means, first));
	add_mean_count(paired, pmu->work, paired->work, cell_store_column(means, first + 1));
}

/* Those with all three cells. Mostly all are, which one sum tells, in a form that is vectorized. */
static row_mask whole_rows(const struct event_samples *samples, size_t count)
{
	double sums[2] = { 0 };
	row_mask rows = 0;

	for (size_t row = 0; count == BATCH_ROWS && row < BATCH_ROWS; row += 2)
		for (size_t lane = 0; lane < 2; lane++)
			sums[lane] += samples->time[row + lane] + samples->work[row + lane] +
				      samples->metric[row + lane];
	if (count == BATCH_ROWS && !isnan(sums[0] + sums[1]))
		return rows_between(0, count);
	for (size_t row = 0; row < count; row++)
		rows |= (row_mask)!isnan(samples->time[row] + samples->work[row] +
					 samples->metric[row])
			<< row;
	return rows;
}

void pair_as_given(struct time_work *time_work, struct paired *paired,
		   const struct cell_store *means)
{
	const struct batch *batch = paired->batch;
	const struct column *columns = batch->layout->columns.at;
	struct pmu *pmu = &time_work->pmus.at[paired->pmu];

	for (size_t first = 0; first + 2 < batch->layout->columns.count; first += 3) {
		struct cells cells = cell_store_column(batch->cells, first + 2);
		struct event_samples samples = { columns[first + 2].event, 0,
						 cell_store_column(batch->cells, first).value,
						 cell_store_column(batch->cells, first + 1).value,
						 cells.value };

		if (time_work->uses.at[samples.event].pmu != paired->pmu)
			continue;
		samples.rows = whole_rows(&samples, batch->rows);
		if (!samples.rows)
			continue;
		time_work_name(time_work, paired->pmu, columns[first].event,
			       columns[first + 1].event);
		*APPEND(paired->samples) = samples;
		paired->rows |= samples.rows;
		if (samples.event != pmu->time && samples.event != pmu->work)
			*APPEND(paired->counts) =
				(struct event_counts){ samples.event, 0,     false, samples.rows,
						       samples.rows,  cells, 0 };
	}
	paired->valid = paired->rows;
	pmu->slices += (unsigned)__builtin_popcount(paired->rows);
	if (paired->rows && means)
		rate_rows(pmu, paired, means);
}
