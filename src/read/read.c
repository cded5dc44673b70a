#include "read/read.h"

#include <sys/stat.h>

#include "base/text.h"
#include "counts/hints.h"
#include "read/lines.h"
#include "read/perfdata/perfdata.h"
#include "read/script.h"
#include "read/stat/stat.h"
#include "read/table.h"

/* Text is searched this far for a row of perf's before it may be taken for a table. */
enum { PROBE_BYTES = 256 << 10, QUOTED_LINES = 8, MAGIC_BYTES = 8 };

typedef int reader_fn(struct source *source, struct error *error);

static const struct {
	bool (*recognises)(struct span line);
	reader_fn *read;
} line_formats[] = {
	{ script_table_recognises, script_table_read },
	{ script_samples_recognises, script_samples_read },
	{ stat_recognises, stat_read },
};

/* Files that are often given by mistake. */
static const struct {
	const char *magic, *what, *remedy;
} strangers[] = {
	{ "\xfd"
	  "7zXZ",
	  "compressed with xz", "Pipe it through xzcat." },
	{ "\x1f\x8b", "compressed with gzip", "Pipe it through zcat." },
	{ "BZh9", "compressed with bzip2", "Pipe it through bzcat." },
	{ "PK\x03\x04", "a workbook or a zip archive", "Save the table as CSV." },
	{ "\xff\xfe", "UTF-16 text", "Save it as UTF-8, or pipe it through iconv -f UTF-16." },
	{ "\xfe\xff", "UTF-16 text", "Save it as UTF-8, or pipe it through iconv -f UTF-16." },
	{ "\x7f"
	  "ELF",
	  "a program, not a recording", "Record it first:  " SAFE_PIPE },
	{ "{\"format\":\"spire-perf", "a model, not a recording", "Give a model with --model." },
};

/* The first lines of a text that turns out to be no recording: most often perf's complaint. */
struct quotation {
	char *text;
	int lines;
};

static void quote(struct quotation *quotation, struct span line)
{
	if (quotation->lines == QUOTED_LINES || !span_trim(line).length)
		return;

	char *shown = text_excerpt(line);

	text_append(&quotation->text, "\n| %s", shown);
	quotation->lines++;
	free(shown);
}

static int refuse_text(const struct source *source, const struct quotation *quotation,
		       struct error *error)
{
	if (!quotation->text)
		return FAIL(error,
			    "%s: the input is empty\n"
			    "perf stat writes to standard error, which a plain | or > does not "
			    "carry. This works:\n"
			    "  " SAFE_PIPE,
			    source->input.name);
	return FAIL(error,
		    "%s:1: no counts in this text, which begins:%s\n"
		    "If that is perf's message, mend the perf command. If it is the workload's "
		    "output, perf's\n"
		    "went to standard error; this carries it:\n  " SAFE_PIPE,
		    source->input.name, quotation->text);
}

static reader_fn *format_of_line(struct span line)
{
	for (size_t i = 0; i < ARRAY_SIZE(line_formats); i++)
		if (line_formats[i].recognises(line))
			return line_formats[i].read;
	return NULL;
}

struct probe {
	size_t bytes, lines; /* looked at so far, and still buffered */
	struct quotation quotation;
};

/* Looks at the whole lines that have arrived since the last call. */
static reader_fn *probe_lines(const struct input *input, struct probe *probe)
{
	struct span rest = span_skip(input_buffered(input), probe->bytes);

	while (rest.length) {
		struct span line = line_next(&rest);

		if (span_end(line) == span_end(rest) && !input->ended)
			break;

		reader_fn *reader = format_of_line(line);

		if (reader)
			return reader;
		quote(&probe->quotation, line);
		probe->bytes = (size_t)(rest.at - input_buffered(input).at);
		probe->lines++;
	}
	return NULL;
}

/* Waits for no more input than it takes to tell, since perf may still be running. */
static int find_text_reader(struct source *source, struct probe *probe, reader_fn **reader,
			    struct error *error)
{
	struct input *input = &source->input;

	while (!(*reader = probe_lines(input, probe))) {
		size_t partial = input_buffered(input).length - probe->bytes;

		if (input->ended ||
		    (probe->bytes >= PROBE_BYTES && probe->lines >= TABLE_PROBE_LINES) ||
		    probe->bytes >= 4 * (size_t)MAX_LINE_BYTES) {
			if (table_recognises(source)) {
				*reader = table_read;
				return 0;
			}
			if (input->ended)
				return refuse_text(source, &probe->quotation, error);
			input_consume(input, probe->bytes);
			source->lines_skipped += probe->lines;
			probe->bytes = probe->lines = 0;
		}
		if (partial > MAX_LINE_BYTES)
			return FAIL(error,
				    "%s:%zu: the line is longer than the limit of %d MiB\nIs this "
				    "the right file?",
				    input->name, source->lines_skipped + probe->lines + 1,
				    MAX_LINE_BYTES >> 20);
		if (input_fill(input, probe->bytes + partial + 1, error))
			return -1;
	}
	return 0;
}

static int read_text(struct source *source, struct error *error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct probe probe = { 0 };
	reader_fn *reader;

	if (span_starts(input_buffered(&source->input), byte_order_mark))
		input_consume(&source->input, strlen(byte_order_mark));

	int status = find_text_reader(source, &probe, &reader, error);

	free(probe.quotation.text);
	return status ? -1 : reader(source, error);
}

void source_note_skipped(const struct source *source, size_t count, size_t first_line)
{
	count += source->lines_skipped;
	if (count)
		warn(&source->recording->warnings, "skipped-lines",
		     "skipped %zu line%s of other text, the first at line %zu", count,
		     plural(count), source->lines_skipped ? 1 : first_line);
}

static int read_input(struct source *source, const char *path, struct error *error)
{
	struct input *input = &source->input;

	if (input_open(input, path, &source->options->hooks, error) ||
	    input_fill(input, MAGIC_BYTES, error))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(strangers); i++)
		if (span_starts(input_buffered(input), strangers[i].magic))
			return FAIL(error, "%s: this is %s\n%s", input->name, strangers[i].what,
				    strangers[i].remedy);

	bool is_perf_data = perfdata_recognises(input_buffered(input));

	if (source->options->fields.count && !is_perf_data)
		return FAIL(error, "%s: --field needs a perf.data file, which this is not",
			    input->name);
	if ((is_perf_data ? perfdata_read : read_text)(source, error))
		return -1;
	if (input->cut_short)
		warn(&source->recording->warnings, "cut-short",
		     "the compressed data ends early; what came before was read");
	return 0;
}

int read_recording(const char *path, const struct read_options *options,
		   struct recording *recording, const struct sink *sink, struct error *error)
{
	struct source source = { .options = options, .recording = recording, .sink = sink };
	struct stat file;

	if (!stat(path, &file) && S_ISDIR(file.st_mode))
		source.directory = path;
	recording->by = options->by;

	char *first = xasprintf("%s%s", path, source.directory ? "/data" : "");
	int status = read_input(&source, first, error);

	if (status && source.directory && source.input.fd < 0)
		error_format(error,
			     "%s: a directory, but not one that perf record wrote\nName the files "
			     "in it.",
			     recording->name);
	input_close(&source.input);
	free(first);
	return status;
}

int read_produce(void *context, struct recording *recording, const struct sink *sink,
		 struct error *error)
{
	const struct file_to_read *file = context;

	return read_recording(file->path, file->options, recording, sink, error);
}
