/* The header of a file, and the sections that it points to. A pipe has these as records instead. */
#include <errno.h>
#include <unistd.h>

#include "base/spool.h"
#include "read/perfdata/state.h"

enum {
	PIPE_HEADER_BYTES = 16,
	OLD_HEADER_BYTES = 72,
	FILE_HEADER_BYTES = 104,
	SECTION_BYTES = 16,
	LEAST_ATTR_BYTES = 64,
	FEATURE_BITS = 256,
	FEATURE_HOST = 3
};

struct section {
	uint64_t offset, size;
};

static struct section take_section(struct cursor *cursor)
{
	struct section section = { cursor_u64(cursor), 0 };

	section.size = cursor_u64(cursor);
	return section;
}

static bool is_in_file(const struct perfdata *perfdata, struct section section)
{
	uint64_t file_size = perfdata->source->input.size;

	return section.offset <= file_size && section.size <= file_size - section.offset;
}

/* The caller frees *bytes. */
static int load(struct perfdata *perfdata, struct section section, const char *what, char **bytes,
		struct cursor *cursor, struct error *error)
{
	perfdata->offset = section.offset;
	*bytes = NULL;
	if (!is_in_file(perfdata, section) || section.size > MAX_SECTION_BYTES)
		return perfdata_damaged(perfdata, what, error);
	*bytes = xmalloc((size_t)section.size);
	*cursor = (struct cursor){ *bytes, (size_t)section.size, perfdata->swapped, false };
	if (pread(perfdata->source->input.fd, *bytes, cursor->left, (off_t)section.offset) !=
	    (ssize_t)cursor->left)
		return FAIL(error, "%s: cannot read: %s", perfdata->file, strerror(errno));
	return 0;
}

static int add_attr(struct perfdata *perfdata, struct cursor entry, uint64_t *id_bytes,
		    struct error *error)
{
	struct cursor attr = cursor_take(&entry, entry.left - SECTION_BYTES), ids = { 0 };
	struct section section = take_section(&entry);
	char *bytes;
	int status =
		load(perfdata, section, "an event's ids lie outside the file", &bytes, &ids, error);

	*id_bytes += section.size;
	if (!status && *id_bytes > perfdata->source->input.size)
		status = perfdata_damaged(perfdata, "the events' ids overlap", error);
	if (!status && !attrs_add(&perfdata->attrs, attr, ids))
		status = perfdata_damaged(perfdata, "more than 4096 events, which is the limit",
					  error);
	free(bytes);
	return status;
}

static int read_attrs(struct perfdata *perfdata, struct section section, uint64_t entry_size,
		      struct error *error)
{
	struct cursor entries = { 0 };
	uint64_t id_bytes = 0;
	char *bytes;

	if (entry_size < LEAST_ATTR_BYTES + SECTION_BYTES || section.size < entry_size)
		return perfdata_damaged(perfdata, "the header describes no event", error);

	int status = load(perfdata, section, "the table of events lies outside the file", &bytes,
			  &entries, error);

	while (!status && entries.left >= entry_size)
		status = add_attr(perfdata, cursor_take(&entries, entry_size), &id_bytes, error);
	free(bytes);
	return status;
}

/* A 32-bit big-endian writer stores the bits in narrower words; every perf sets that of the
 * host. */
static void read_feature_bits(struct cursor bits, uint64_t words[FEATURE_BITS / 64])
{
	for (int i = 0; i < FEATURE_BITS / 64; i++)
		words[i] = cursor_u64(&bits);
	if (!(words[0] >> FEATURE_HOST & 1) && words[0] >> (32 + FEATURE_HOST) & 1)
		for (int i = 0; i < FEATURE_BITS / 64; i++)
			words[i] = words[i] >> 32 | words[i] << 32;
}

/* *whole turns false if the file ends before the section does. */
static int read_feature(struct perfdata *perfdata, uint64_t number, struct section entry,
			bool *whole, struct error *error)
{
	struct cursor cursor = { 0 };
	char *bytes = NULL;

	*whole = is_in_file(perfdata, entry);

	int status = *whole ? load(perfdata, entry, "", &bytes, &cursor, error) : 0;
	struct section section = status || !*whole ? entry : take_section(&cursor);

	free(bytes);
	*whole = *whole && is_in_file(perfdata, section);
	if (status || !*whole || !feature_is_used(number))
		return status;
	status = load(perfdata, section,
		      "a section of the header is larger than the limit of 64 MiB", &bytes, &cursor,
		      error);
	if (!status)
		feature_take(perfdata, number, cursor);
	free(bytes);
	return status;
}

static int read_features(struct perfdata *perfdata, struct cursor bits, uint64_t offset,
			 struct error *error)
{
	uint64_t words[FEATURE_BITS / 64];
	bool whole = true;

	read_feature_bits(bits, words);
	for (uint64_t number = 0; number < FEATURE_BITS && whole; number++) {
		if (!(words[number / 64] >> number % 64 & 1))
			continue;
		if (read_feature(perfdata, number, (struct section){ offset, SECTION_BYTES },
				 &whole, error))
			return -1;
		offset += SECTION_BYTES;
	}
	perfdata->is_unfinished |= !whole;
	if (!whole)
		warnings_add(&perfdata->source->recording->warnings, "cut-short",
			     "the file ends within what follows the samples, so the names of "
			     "events, the CPU or build ids may be missing");
	return 0;
}

/* Names and build ids come after the data, so a file that arrives through a pipe is stored
 * first. */
static int make_seekable(struct input *input, struct error *error)
{
	FILE *copy = scratch_copy(input, error);

	if (!copy)
		return -1;
	input_restart_from(input, fileno(copy));
	fclose(copy);
	return 0;
}

static int read_file_header(struct perfdata *perfdata, struct cursor header, uint64_t *offset,
			    uint64_t *size, struct error *error)
{
	struct input *input = &perfdata->source->input;
	uint64_t attr_size = cursor_u64(&header);
	struct section attrs = take_section(&header), data = take_section(&header);

	take_section(&header);
	if (((!input->regular || input->unpack) && make_seekable(input, error)) ||
	    read_attrs(perfdata, attrs, attr_size, error))
		return -1;
	perfdata->offset = 40;
	if (data.offset < OLD_HEADER_BYTES || data.offset > input->size)
		return perfdata_damaged(perfdata, "the data would begin outside the file", error);
	*offset = data.offset;
	if (data.size && is_in_file(perfdata, data)) {
		*size = data.size;
		return read_features(perfdata, header, data.offset + data.size, error);
	}
	perfdata->is_unfinished = true;
	RECORDING_CUT(perfdata->source->recording, data.size ? "cut-short" : "unfinished",
		      "%s; all that is whole in it was read",
		      data.size ? "the file is shorter than its header says"
				: "perf did not finish this file, perhaps because it was killed");
	return 0;
}

int header_read(struct perfdata *perfdata, uint64_t *offset, uint64_t *size, struct error *error)
{
	struct input *input = &perfdata->source->input;
	char bytes[FILE_HEADER_BYTES];

	if (input_fill(input, PIPE_HEADER_BYTES, error))
		return -1;

	struct cursor header = { input_buffered(input).at, input_buffered(input).length, false,
				 false };

	if (span_starts(input_buffered(input), "PERFFILE"))
		return FAIL(error,
			    "%s: this is the first version of perf.data, from before Linux "
			    "3.4\nGive its  perf script  text instead.",
			    perfdata->file);
	perfdata->swapped = header.swapped = cursor_u64(&header) != 0x32454c4946524550ULL;

	uint64_t header_size = cursor_u64(&header);

	*offset = PIPE_HEADER_BYTES;
	*size = UINT64_MAX;
	perfdata->offset = 8;
	if (header_size == PIPE_HEADER_BYTES)
		return 0;
	if (input_fill(input, FILE_HEADER_BYTES, error))
		return -1;
	if (header_size < OLD_HEADER_BYTES || input_buffered(input).length < FILE_HEADER_BYTES)
		return perfdata_damaged(perfdata, "the header is too short", error);
	memcpy(bytes, input_buffered(input).at, sizeof(bytes));
	header = (struct cursor){ bytes, (size_t)MIN(header_size, sizeof(bytes)), perfdata->swapped,
				  false };
	cursor_take(&header, PIPE_HEADER_BYTES);
	return read_file_header(perfdata, header, offset, size, error);
}
