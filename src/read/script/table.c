/* CPU THREAD VAL ENA RUN TIME EVENT, where VAL, ENA and RUN are running totals and TIME is in
 * ns. */
#include "read/counter_deltas.h"
#include "read/lines.h"
#include "read/script/script.h"

enum { CPU, THREAD, VALUE, ENABLED, RUNNING, TIME, NUMBERS };

struct reader {
	struct counter_deltas deltas;
	uint64_t time;
	VECTOR(struct seen {
		uint64_t round;
		uint32_t cpu, thread, repeats;
	}) seen; /* by event */
	struct names columns;
	size_t skipped, first_skipped;
};

static bool parse_row(struct span line, uint64_t numbers[NUMBERS], struct span *event)
{
	for (int i = 0; i < NUMBERS; i++) {
		struct span word = span_word(&line);

		if (i <= THREAD && span_is(word, "-1"))
			numbers[i] = UINT32_MAX;
		else if (span_is_digits(word) && line.length)
			numbers[i] = strtoull(word.at, NULL, 10);
		else
			return false;
	}
	*event = span_word(&line);
	return event->length && !is_digit(event->at[0]) && !span_trim(line).length;
}

static bool is_header(struct span line)
{
	for (struct span words = span_of("CPU THREAD VAL ENA RUN TIME EVENT"); words.length;)
		if (!span_equal(span_word(&line), span_word(&words)))
			return false;
	return true;
}

enum match script_table_recognises(struct span line)
{
	uint64_t numbers[NUMBERS];
	struct span event;

	return is_header(line) || (parse_row(line, numbers, &event) && event_is_generic(event))
		       ? MATCH_SURELY
		       : MATCH_NO;
}

/* An event that is in several groups recurs within a round, each time from its first CPU and
 * thread. */
static uint32_t column_of(struct reader *reader, uint32_t event, const uint64_t numbers[NUMBERS])
{
	EXTEND(reader->seen, event + 1);

	struct seen *seen = &reader->seen.at[event];
	uint64_t round = reader->deltas.slice.interval + 1;

	if (seen->round != round)
		*seen = (struct seen){ round, (uint32_t)numbers[CPU], (uint32_t)numbers[THREAD],
				       0 };
	else if (seen->cpu == numbers[CPU] && seen->thread == numbers[THREAD])
		seen->repeats++;

	uint32_t key[] = { event, seen->repeats };

	return names_add(&reader->columns, KEY(key));
}

static int take_line(void *context, struct span line, size_t number, bool unterminated,
		     struct error *error)
{
	struct reader *reader = context;
	struct recording *recording = reader->deltas.recording;
	uint64_t numbers[NUMBERS];
	struct span name;
	uint32_t event;

	if (!parse_row(line, numbers, &name) ||
	    (unterminated && reader->deltas.slice.interval &&
	     names_find(&recording->spellings, name) == NO_NAME)) {
		if (span_trim(line).length && !is_header(line) && !reader->skipped++)
			reader->first_skipped = number;
		return 0;
	}
	if (numbers[TIME] != reader->time &&
	    counter_deltas_end(&reader->deltas, (double)reader->time / 1e9, true, error))
		return -1;
	reader->time = numbers[TIME];
	if (recording_event(recording, name, &event, error))
		return -1;
	if (event_is_software_clock(&recording->events.at[event]))
		recording->events.at[event].unit = "ns";
	return counter_deltas_add(
		&reader->deltas,
		(struct counter_key){ column_of(reader, event, numbers), (uint32_t)numbers[CPU],
				      (uint32_t)numbers[THREAD] },
		event, (struct reading){ numbers[VALUE], numbers[ENABLED], numbers[RUNNING] },
		error);
}

int script_table_read(struct source *source, struct error *error)
{
	struct reader reader = { .deltas = { .recording = source->recording,
					     .batcher = source->batcher,
					     .by = source->options->by } };
	int status = lines_each(source, source->lines_skipped + 1, take_line, &reader, error) ||
		     counter_deltas_end(&reader.deltas, (double)reader.time / 1e9,
					reader.deltas.slice.interval > 0, error);

	source_note_skipped(source, reader.skipped, reader.first_skipped);
	counter_deltas_free(&reader.deltas);
	names_free(&reader.columns);
	free(reader.seen.at);
	return status ? -1 : 0;
}
