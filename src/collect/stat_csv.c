#include "collect/stat_csv.h"

#include <math.h>
#include <unistd.h>

#include "trace/journal.h"

/* perf's two decimals of a clock would disagree with the states of a watched run. */
static void write_row(const struct stat_csv *csv, const struct count *count)
{
	const struct event *event = &csv->recording->events.at[count->event];

	if (isnan(count->value))
		fputs(count->unsupported ? "<not supported>" : "<not counted>", csv->output.file);
	else
		fprintf(csv->output.file, "%.*f",
			!event->unit || event->timer >= TIMER_ELAPSED ? 0
			: csv->recording->watched		      ? 6
								      : 2,
			count->value);
	fprintf(csv->output.file, ",%s,%s,%.0f,%.2f,,\n", event->unit ? event->unit : "",
		event->name, count->seconds * 1e9, 100 * count->running);
}

static void add_to_sum(struct count_sum *sum, const struct count *count)
{
	sum->count.event = count->event;
	sum->count.unsupported = count->unsupported;
	if (isnan(count->value))
		return;
	sum->count.value += count->value;
	sum->count.seconds += count->seconds;
	sum->enabled += count->seconds / count->running;
}

static struct count count_at(const struct batch *batch, size_t column, size_t row)
{
	struct cells cells = cell_store_column(batch->cells, column);

	return (struct count){ .value = cells.value[row],
			       .seconds = cells.seconds[row],
			       .running = cells.running[row],
			       .event = batch->layout->columns.at[column].event,
			       .unsupported = cells.not_supported[row] };
}

static void write_intervals(const struct stat_csv *csv, const struct batch *batch)
{
	for (size_t row = 0; row < batch->rows && csv->intervals; row++) {
		for (size_t column = 0; column < batch->layout->columns.count; column++) {
			struct count count = count_at(batch, column, row);

			fprintf(csv->output.file, "%16.9f,", batch->row[row].end);
			if (batch->row[row].part != NO_PART)
				fprintf(csv->output.file, "%s,",
					csv->recording->parts.at[batch->row[row].part].at);
			write_row(csv, &count);
		}
	}
}

/* Over the totals that were written before, if any. */
static void write_totals(struct stat_csv *csv)
{
	FILE *out = csv->output.file;

	if (csv->output.temporary)
		fseek(out, csv->totals_at, SEEK_SET);
	EACH (sum, csv->sums) {
		struct count count = sum->count;

		count.running = sum->enabled > 0 ? (float)(count.seconds / sum->enabled) : 1;
		count.value = sum->enabled > 0 ? count.value : NAN;
		write_row(csv, &count);
	}
	if (csv->output.temporary && !fflush(out))
		(void)!ftruncate(fileno(out), ftell(out));
}

static void write_batch(struct stat_csv *csv, const struct batch *batch)
{
	if (!scope_is_place(csv->recording->by))
		write_intervals(csv, batch);
	if (!csv->intervals && csv->output.temporary)
		write_totals(csv);
	csv->has_failed = output_publish(&csv->output, &csv->error);
}

/* With both gone, there is nothing left to count for. */
static int status_of(const struct stat_csv *csv, struct error *error)
{
	return csv->has_failed && csv->next_has_failed ? FAIL(error, "%s", csv->next_error.message)
						       : 0;
}

static int take(void *context, const struct batch *batch, struct error *error)
{
	struct stat_csv *csv = context;

	EXTEND(csv->sums, batch->layout->columns.count);
	for (size_t column = 0; column < batch->layout->columns.count; column++) {
		for (size_t row = 0; row < batch->rows; row++) {
			struct count count = count_at(batch, column, row);

			add_to_sum(&csv->sums.at[column], &count);
		}
	}
	if (!csv->has_failed)
		write_batch(csv, batch);
	if (!csv->next_has_failed)
		csv->next_has_failed = csv->next->take(csv->next->context, batch, &csv->next_error);
	return status_of(csv, error);
}

static int take_parts(void *context, const struct batch *batch, struct error *error)
{
	struct stat_csv *csv = context;

	if (!csv->has_failed && scope_is_place(csv->recording->by) && batch->timed)
		write_intervals(csv, batch);
	if (!csv->next_has_failed)
		csv->next_has_failed =
			csv->next->take_parts(csv->next->context, batch, &csv->next_error);
	return status_of(csv, error);
}

int stat_csv_open(struct stat_csv *csv, const char *path, struct error *error)
{
	if (output_open(&csv->output, path, error))
		return -1;

	FILE *out = csv->output.file;

	fprintf(out, SAVED_MARK "recording\t%d\n", SAVED_VERSION);
	if (csv->with_target)
		fprintf(out, SAVED_MARK "target\t%s\n", csv->recording->target);
	if (csv->recording->is_of_machine)
		fputs(SAVED_MARK "machine\twhole\n", out);
	if (csv->recording->watched)
		fprintf(out, SAVED_MARK "watched\t%s\n",
			journal_watched_word(csv->recording->watched));
	csv->totals_at = ftell(out);
	return 0;
}

struct sink stat_csv_sink(struct stat_csv *csv)
{
	return (struct sink){ take, take_parts, csv };
}

static void write_warnings(FILE *out, const struct recording *recording)
{
	EACH (warning, recording->warnings)
		if (limit_of_code(span_of(warning->code)) < LIMIT_COUNT)
			fprintf(out, SAVED_MARK "warning\t%s\t%s\n", warning->code,
				warning->message);
}

static void write_end(FILE *out, const struct ending *ending)
{
	if (!ending->is_of_command)
		fputs(SAVED_MARK "end\twhole", out);
	else if (ending->signal)
		fprintf(out, SAVED_MARK "end\tsignal\t%d", ending->signal);
	else
		fprintf(out, SAVED_MARK "end\tstatus\t%d", ending->status);
	if (ending->stopped_by)
		fprintf(out, "\tstopped_by\t%d", ending->stopped_by);
	fputc('\n', out);
}

void stat_csv_close(struct stat_csv *csv, bool is_whole)
{
	if (!csv->has_failed && is_whole) {
		if (csv->intervals)
			write_warnings(csv->output.file, csv->recording);
		else
			write_totals(csv);
		write_end(csv->output.file, &csv->recording->ending);
		csv->has_failed = output_commit(&csv->output, &csv->error);
	}
	output_abandon(&csv->output);
	free(csv->sums.at);
}
