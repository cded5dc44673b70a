#include "read/read.h"

#include <sys/stat.h>

#include "counts/hints.h"
#include "read/perfdata/perfdata.h"
#include "read/probe.h"

enum { MAGIC_BYTES = 8, LARGE_BYTES = 512 << 10 };

/* Files that are often given by mistake. */
static const struct {
	size_t offset;
	const char *magic, *what, *remedy;
} wrong_formats[] = {
	{ 0, "PK\003\004", "a workbook or a zip archive", "Save the table as CSV." },
	{ 257, "ustar", "a tar archive", "Unpack it, and name the files in it." },
	{ 0, "\377\376", "UTF-16 text", "Save it as UTF-8, or pipe it through iconv -f UTF-16." },
	{ 0, "\376\377", "UTF-16 text", "Save it as UTF-8, or pipe it through iconv -f UTF-16." },
	{ 0, "\177ELF", "a program, not a recording", "Record it first:  " SAFE_PIPE },
	{ 0, "{\"format\":\"spire-perf", "a model, not a recording", "Give a model with --model." },
};

static int check_format(const struct input *input, struct error *error)
{
	struct span head = input_buffered(input);

	for (size_t i = 0; i < ARRAY_SIZE(wrong_formats); i++) {
		size_t offset = wrong_formats[i].offset;

		/* A tar archive pads the name before its magic with NULs, which no text has. */
		if (head.length > offset && (!offset || !head.at[offset - 1]) &&
		    span_starts(span_skip(head, offset), wrong_formats[i].magic))
			return FAIL(error, "%s: this is %s\n%s", input->name, wrong_formats[i].what,
				    wrong_formats[i].remedy);
	}
	return 0;
}

static int read_input(struct source *source, const char *path, struct error *error)
{
	struct input *input = &source->input;

	if (input_open(input, path, &source->options->hooks, error) ||
	    input_fill(input, MAGIC_BYTES, error) || check_format(input, error))
		return -1;

	bool is_perf_data = perfdata_recognises(input_buffered(input));

	/* The call tree grows on a thread of its own. */
	if (input->size > LARGE_BYTES)
		memory_expect_much(is_perf_data);
	if (source->options->fields.count && !is_perf_data)
		return FAIL(error, "%s: --field needs a perf.data file, which this is not",
			    input->name);

	reader_fn *reader = is_perf_data ? perfdata_read : probe_text(source, error);
	int status = reader ? reader(source, error) : -1;

	/* Damage is the better explanation of what a reader could not make sense of. */
	if ((!status || input->regular) && input_verify(input, error))
		return -1;
	if (status && input->packed_end == UNPACK_CUT)
		return FAIL(error, "%s: %s\nCopy or record the file again.", input->name,
			    input_bad_end(input));
	if (status)
		return -1;
	if (input_bad_end(input))
		RECORDING_CUT(source->recording, "cut-short",
			      "%s. What came before was read: copy the file again",
			      input_bad_end(input));
	return 0;
}

int read_recording(const char *path, const struct read_options *options,
		   struct recording *recording, const struct sink *sink, struct error *error)
{
	struct batcher batcher = { .sink = sink, .prompt = options->prompt };
	struct source source = { .options = options, .recording = recording, .batcher = &batcher };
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
	if (!status)
		status = batcher_flush(&batcher, error);
	batcher_free(&batcher);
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
