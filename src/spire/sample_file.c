#include "spire/sample_file.h"

#include <stdio.h>

#include "base/number_format.h"
#include "base/quote.h"
#include "profile/pairing.h"

struct record {
	double values[3];
	uint32_t column;
	uint32_t ends_row;
};

struct conversion {
	struct sample_file *file;
	struct recording recording;
	struct pairing pairing;
	VECTOR(uint32_t) columns; /* by event: its column + 1, or 0 */
	bool any;
};

static int find_column(struct conversion *conversion, const struct pmu *pmu, uint32_t metric,
		       struct error *error)
{
	struct sample_file *file = conversion->file;
	const struct event *events = conversion->recording.events.at;
	const char *time = events[pmu->time].name, *work = events[pmu->work].name;

	if (file->columns.count && (!event_same(time, file->columns.at->time) ||
				    !event_same(work, file->columns.at->work)))
		return FAIL(error,
			    "%s: its Time and Work are %s and %s, but the others' are %s and %s\n"
			    "Convert it by itself.",
			    conversion->recording.name, time, work, file->columns.at->time,
			    file->columns.at->work);

	char *name = xasprintf("%s/%s", pmu->name ? pmu->name : "", events[metric].key);
	uint32_t column = names_add(&file->index, span_of(name));

	free(name);
	if (column == file->columns.count)
		*APPEND(file->columns) =
			(struct sample_column){ arena_strdup(&file->arena, time),
						arena_strdup(&file->arena, work),
						arena_strdup(&file->arena, events[metric].name) };
	conversion->columns.at[metric] = column + 1;
	return 0;
}

static int add_row(struct conversion *conversion, const struct paired *paired, size_t row,
		   struct error *error)
{
	const struct event_samples *last = NULL;

	EACH (samples, paired->samples)
		last = has_row(samples->rows, row) ? samples : last;
	EACH (samples, paired->samples) {
		const uint32_t *column = &conversion->columns.at[samples->event];

		if (!has_row(samples->rows, row))
			continue;
		if (!*column &&
		    find_column(conversion, &conversion->pairing.time_work.pmus.at[paired->pmu],
				samples->event, error))
			return -1;

		struct record record = { { samples->time[row], samples->work[row],
					   samples->metric[row] },
					 *column - 1,
					 samples == last };

		if (spool_write(&conversion->file->spool, &record, sizeof(record), error))
			return -1;
		conversion->any = true;
	}
	return 0;
}

static int take(void *context, const struct batch *batch, struct error *error)
{
	struct conversion *conversion = context;

	if (pairing_pair(&conversion->pairing, batch, false, error))
		return -1;
	EXTEND(conversion->columns, conversion->recording.events.count);
	for (size_t row = 0; row < batch->rows; row++)
		for (size_t pmu = 0; pmu < conversion->pairing.time_work.pmus.count; pmu++)
			if (add_row(conversion, &conversion->pairing.paired[pmu], row, error))
				return -1;
	return 0;
}

int sample_file_add(struct sample_file *file, const char *path, const struct read_options *options,
		    struct warnings *warnings, struct error *error)
{
	struct conversion conversion = { .file = file };

	recording_init(&conversion.recording, path);
	pairing_init(&conversion.pairing, &conversion.recording,
		     (struct base_names){ options->time, options->work, NULL }, true);

	int status = read_recording(path, options, &conversion.recording,
				    &(struct sink){ take, NULL, &conversion }, error);

	if (!status && !conversion.any)
		status = time_work_refuse(&conversion.pairing.time_work, error);
	warnings_copy(warnings, &conversion.recording.warnings);
	time_work_warn(&conversion.pairing.time_work, warnings);
	pairing_free(&conversion.pairing);
	recording_free(&conversion.recording);
	free(conversion.columns.at);
	return status;
}

struct row_writer {
	FILE *out;
	double *cells; /* NaN where there is no sample */
	size_t count;
};

static void write_record(void *context, const void *bytes)
{
	struct row_writer *writer = context;
	const struct record *record = bytes;

	memcpy(&writer->cells[3 * (size_t)record->column], record->values, sizeof(record->values));
	for (size_t i = 0; record->ends_row && i < writer->count; i++) {
		if (!isnan(writer->cells[i]))
			fputs_unlocked(number_exact(writer->cells[i]).text, writer->out);
		fputc_unlocked(i + 1 < writer->count ? ',' : '\n', writer->out);
		writer->cells[i] = NAN;
	}
}

int sample_file_write(struct sample_file *file, FILE *out, struct error *error)
{
	struct row_writer writer = { out, xcalloc(file->columns.count, 3 * sizeof(double)),
				     3 * file->columns.count };

	for (size_t i = 0; i < writer.count; i++) {
		const struct sample_column *column = &file->columns.at[i / 3];
		const char *names[] = { column->time, column->work, column->metric };

		text_csv_cell(out, names[i % 3], ',');
		fputc(i + 1 < writer.count ? ',' : '\n', out);
		writer.cells[i] = NAN;
	}

	int status =
		spool_replay(&file->spool, sizeof(struct record), write_record, &writer, error);

	free(writer.cells);
	return status;
}

void sample_file_free(struct sample_file *file)
{
	names_free(&file->index);
	free(file->columns.at);
	spool_free(&file->spool);
	arena_free(&file->arena);
}
