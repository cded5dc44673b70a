/*
 * comm [pid/]tid [[cpu]] seconds: [period] event: [ip symbol+offset (module)]
 * With call chains, a line for each frame follows in place of the last part, the leaf first.
 */
#include <math.h>

#include "read/lines.h"
#include "read/number.h"
#include "read/sampler.h"
#include "read/script.h"

struct sample_line {
	struct span command, event, rest;
	uint32_t pid, tid, cpu;
	uint64_t time;
	double period; /* NaN if there is none */
};

struct reader {
	struct sampler sampler;
	bool pending; /* a sample waits for its frames */
	uint64_t time;
	uint32_t column, part;
	double value;
	VECTOR(uint32_t) chain;
	bool has_frames;
	size_t skipped, first_skipped;
};

static bool parse_time(struct span word, uint64_t *time)
{
	size_t whole = span_digits(word),
	       decimals = whole < word.length ? span_digits(span_skip(word, whole + 1)) : 0;

	if (!whole || whole > 10 || decimals < 3 || decimals > 9 ||
	    word.length != whole + decimals + 2 || word.at[whole] != '.' ||
	    word.at[word.length - 1] != ':')
		return false;
	*time = strtoull(word.at + whole + 1, NULL, 10);
	while (decimals++ < 9)
		*time *= 10;
	*time += strtoull(word.at, NULL, 10) * 1000000000;
	return true;
}

static struct span take_last_word(struct span *text)
{
	*text = span_trim(*text);

	const char *blank = text->length ? memrchr(text->at, ' ', text->length) : NULL;
	struct span word = span_between(blank ? blank + 1 : text->at, span_end(*text));

	text->length -= word.length;
	return word;
}

static void parse_origin(struct span head, struct sample_line *sample)
{
	struct span rest = head, word = take_last_word(&rest);

	sample->cpu = UINT32_MAX;
	if (span_starts(word, "[") && span_digits(span_skip(word, 1))) {
		sample->cpu = (uint32_t)strtoul(word.at + 1, NULL, 10);
		head = rest;
		word = take_last_word(&rest);
	}
	if (span_digits(word) || span_starts(word, "-1")) {
		const char *slash = span_find(word, "/");

		sample->pid = (uint32_t)strtol(word.at, NULL, 10);
		sample->tid = slash ? (uint32_t)strtol(slash + 1, NULL, 10) : sample->pid;
		head = rest;
	}
	sample->command = span_trim(head);
}

static bool parse_sample(struct span line, struct sample_line *sample)
{
	struct span rest = line, word;

	*sample = (struct sample_line){ .period = NAN };
	do
		word = span_word(&rest);
	while (word.length && word.at - line.at < 128 && !parse_time(word, &sample->time));
	if (!word.length || word.at - line.at >= 128)
		return false;
	parse_origin(span_between(line.at, word.at), sample);
	word = span_word(&rest);
	if (span_is_digits(word) && number_parse(word, '.', &sample->period))
		word = span_word(&rest);
	sample->event = (struct span){ word.at, word.length ? word.length - 1 : 0 };
	sample->rest = rest;
	return word.length > 1 && word.at[word.length - 1] == ':';
}

/* Logs have time stamps and colons too. */
bool script_samples_recognises(struct span line)
{
	struct sample_line sample;

	return parse_sample(line, &sample) && sample.command.length &&
	       sample.command.length <= 16 && !is_digit(sample.event.at[0]) &&
	       (event_is_generic(sample.event) || !isnan(sample.period) ||
		(span_find(sample.event, ":") && (sample.tid || sample.cpu != UINT32_MAX)));
}

static bool is_address(struct span word)
{
	return word.length && strspn(word.at, "0123456789abcdef") >= word.length;
}

/* Memory samples have more numbers before the address, and symbols may hold blanks and brackets. */
static uint32_t label_of(struct reader *reader, struct span text)
{
	struct span module = span_of("[unknown]"), function = span_of("");
	const char *open = NULL;

	text = span_trim(text);
	for (const char *at = text.at; at + 2 < span_end(text) && span_end(text)[-1] == ')'; at++)
		if (at[0] == ' ' && at[1] == '(' && (at[2] == '/' || at[2] == '[' || !open))
			open = at;
	if (open) {
		module = span_between(open + 2, span_end(text) - 1);
		text = span_between(text.at, open);
	}
	for (struct span word; (word = span_word(&text)).length;)
		if (is_address(word) && span_trim(text).length)
			function = span_trim(text);
	if (span_find(function, "+0x"))
		function = span_between(function.at, span_find(function, "+0x"));
	if (span_is(function, "[unknown]"))
		function.length = 0;
	return machine_label(&reader->sampler.machine,
			     reader->sampler.by == BY_MODULE ? (struct span){ 0 } : function,
			     module);
}

static bool wants_labels(const struct reader *reader)
{
	return reader->sampler.by == BY_FUNCTION || reader->sampler.by == BY_MODULE;
}

static int end_sample(struct reader *reader, struct error *error)
{
	if (!reader->pending)
		return 0;
	reader->pending = false;
	if (reader->has_frames && reader->sampler.by == BY_FUNCTION &&
	    reader->sampler.source->options->chains)
		sampler_add_chain(&reader->sampler, reader->column, reader->value, reader->chain.at,
				  reader->chain.count);
	return sampler_add(&reader->sampler, reader->time, reader->column, reader->value,
			   reader->chain.count ? reader->chain.at[0] : reader->part, error);
}

static int find_column(struct reader *reader, const struct sample_line *sample, struct error *error)
{
	struct recording *recording = reader->sampler.source->recording;

	reader->column = names_find(&recording->spellings, sample->event);
	if (reader->column != NO_NAME)
		return 0;
	reader->column = (uint32_t)recording->events.count;
	if (sampler_column(&reader->sampler, sample->event, 0, error))
		return -1;

	struct event *event = &LAST(recording->events);

	/* Each line of a tracepoint is one hit. */
	if (isnan(sample->period) && !strchr(event->canonical, ':')) {
		event->unit = UNIT_SAMPLES;
		warn(&recording->warnings, "no-periods",
		     "the text has no periods, so only the numbers of samples are known, and "
		     "events "
		     "cannot be compared. Give spire-perf the perf.data, or use perf script -F "
		     "+period");
	}
	return 0;
}

static int start_sample(struct reader *reader, const struct sample_line *sample,
			struct error *error)
{
	if (find_column(reader, sample, error) ||
	    sampler_place(&reader->sampler, sample->pid, sample->tid, sample->cpu, &reader->part,
			  error))
		return -1;
	machine_name_thread(&reader->sampler.machine, sample->tid, sample->command, false);
	/* What follows a tracepoint's name is its fields. */
	if (wants_labels(reader))
		reader->part = label_of(reader, span_find(sample->rest, "=") &&
								!span_find(sample->rest, "operator")
							? span_of("")
							: sample->rest);
	reader->pending = true;
	reader->time = sample->time;
	reader->value = isnan(sample->period) ? 1 : sample->period;
	reader->chain.count = 0;
	reader->has_frames = false;
	return 0;
}

static int take_line(void *context, struct span line, size_t number, bool unterminated,
		     struct error *error)
{
	struct reader *reader = context;
	struct span rest = line;
	struct sample_line sample;

	(void)unterminated;
	if (parse_sample(line, &sample) && !span_starts(line, "#"))
		return end_sample(reader, error) || start_sample(reader, &sample, error) ? -1 : 0;
	if (reader->pending && line.length && is_blank(line.at[0]) &&
	    is_address(span_word(&rest))) {
		reader->has_frames = true;
		if (wants_labels(reader) &&
		    (!reader->chain.count || reader->sampler.source->options->chains))
			*APPEND(reader->chain) = label_of(reader, line);
	} else if (span_trim(line).length && !span_starts(line, "#") && !reader->skipped++) {
		reader->first_skipped = number;
	}
	return 0;
}

int script_samples_read(struct source *source, struct error *error)
{
	struct reader reader = { 0 };

	sampler_init(&reader.sampler, source);

	int status =
		lines_each(&source->input, source->lines_skipped + 1, take_line, &reader, error) ||
		end_sample(&reader, error) || sampler_finish(&reader.sampler, error);

	source_note_skipped(source, reader.skipped, reader.first_skipped);
	sampler_free(&reader.sampler);
	free(reader.chain.at);
	return status ? -1 : 0;
}
