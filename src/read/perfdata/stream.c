#include "read/perfdata/stream.h"

#include <ctype.h>

#include "read/perfdata/unzstd.h"

enum {
	MAX_RECORD_BYTES = 1 << 16,
	UNPACKED_BYTES = 4 * MAX_RECORD_BYTES,
	BYTES_AT_A_TIME = MAX_RECORD_BYTES
};

/* Takes the whole records at the front of the bytes, and leaves the start of one that is cut. */
static int take_unpacked(struct stream *stream, struct perfdata *perfdata, struct error *error)
{
	struct cursor bytes = { stream->unpacked.at, stream->unpacked.count, perfdata->swapped,
				false };

	for (;;) {
		if (plain_samples_take(perfdata, &bytes, error))
			return -1;
		if (bytes.left < RECORD_HEADER_BYTES)
			break;

		struct cursor rest = bytes;
		size_t size;
		struct record record = record_split(&rest, &size);

		if (size < RECORD_HEADER_BYTES)
			return perfdata_damaged(
				perfdata, "a compressed record is smaller than its own header",
				error);
		if (rest.overrun)
			break;
		if (record_take(perfdata, &record, error))
			return -1;
		bytes = rest;
	}
	memmove(stream->unpacked.at, bytes.at, bytes.left);
	stream->unpacked.count = bytes.left;
	return 0;
}

/* All of a file's compressed records are one zstd stream, which is never closed. */
static int take_compressed(struct stream *stream, struct perfdata *perfdata, struct record *record,
			   struct error *error)
{
	struct cursor packed = record->type == RECORD_COMPRESSED
				       ? record->body
				       : cursor_take(&record->body, cursor_u64(&record->body));

	if (packed.overrun)
		return perfdata_damaged(perfdata, "compressed data is longer than its record",
					error);
	if (!stream->unzstd)
		stream->unzstd = unzstd_new(error);
	if (!stream->unzstd)
		return FAIL(error, "%s: %s", perfdata->file, error->message);
	RESERVE(stream->unpacked, UNPACKED_BYTES);
	unzstd_feed(stream->unzstd, packed.at, packed.left);
	for (size_t got = 1; got;) {
		if (unzstd_read(stream->unzstd, stream->unpacked.at + stream->unpacked.count,
				UNPACKED_BYTES - stream->unpacked.count, &got, error))
			return FAIL(error, "%s: offset %llu: %s", perfdata->file,
				    (unsigned long long)perfdata->offset, error->message);
		stream->unpacked.count += got;
		if (take_unpacked(stream, perfdata, error))
			return -1;
	}
	return 0;
}

/* These two are followed by bytes that their size does not count. */
static int take_payload(struct stream *stream, struct perfdata *perfdata, struct record *record,
			struct error *error)
{
	struct input *input = stream->input;
	uint64_t size = record->type == RECORD_AUXTRACE ? cursor_u64(&record->body)
							: cursor_u32(&record->body);

	if (size > stream->end - input->offset ||
	    (record->type == RECORD_TRACING_DATA && size > MAX_SECTION_BYTES))
		return perfdata_damaged(perfdata, "a record's payload is longer than the data",
					error);
	if (record->type == RECORD_TRACING_DATA) {
		if (input_fill(input, (size_t)size, error))
			return -1;
		tracing_keep(&perfdata->tracing,
			     (struct cursor){ input_buffered(input).at,
					      (size_t)MIN(size, input_buffered(input).length),
					      false, false });
	}
	return input_skip(input, size, error);
}

static bool is_text(struct span bytes)
{
	for (size_t i = 0; i < MIN(bytes.length, RECORD_HEADER_BYTES); i++)
		if (!isprint((unsigned char)bytes.at[i]) && bytes.at[i] != '\n')
			return false;
	return true;
}

/* Where the header gives no size, the data ends with the last record that is whole. */
static int stop_at(struct stream *stream, struct perfdata *perfdata, size_t size,
		   struct error *error)
{
	struct span rest = input_buffered(stream->input);
	struct warnings *warnings = &perfdata->source->recording->warnings;

	if (queue_wait(perfdata->order.queue, error))
		return -1;

	bool unfinished = perfdata->is_unfinished;

	stream->done = true;
	if (stream->end != UINT64_MAX ||
	    (rest.length >= RECORD_HEADER_BYTES && size < RECORD_HEADER_BYTES && !unfinished))
		return perfdata_damaged(perfdata,
					size < RECORD_HEADER_BYTES
						? "a record is smaller than its own header"
						: "a record reaches past the end of the data",
					error);
	if (is_text(rest))
		warnings_add(warnings, "text-in-data",
			     "text stands at offset %llu, where a record should, and the rest was "
			     "left out. Keep perf's messages and the workload's output out of the "
			     "pipe: no 2>&1",
			     (unsigned long long)perfdata->offset);
	else if (!unfinished)
		RECORDING_CUT(perfdata->source->recording, "cut-short",
			      "the last record, at offset %llu, is cut short and was left out",
			      (unsigned long long)perfdata->offset);
	perfdata->is_unfinished |= !is_text(rest);
	return 0;
}

static struct cursor buffered(const struct stream *stream, const struct perfdata *perfdata)
{
	struct span bytes = input_buffered(stream->input);

	return (struct cursor){ bytes.at,
				(size_t)MIN(bytes.length, stream->end - stream->input->offset),
				perfdata->swapped, false };
}

static int take_next(struct stream *stream, struct perfdata *perfdata, struct error *error)
{
	struct input *input = stream->input;
	struct cursor bytes = buffered(stream, perfdata);
	size_t size = bytes.left;

	if (plain_samples_take(perfdata, &bytes, error))
		return -1;
	input_consume(input, size - bytes.left);

	struct record record = record_split(&bytes, &size);

	perfdata->offset = input->offset;
	if (bytes.overrun) {
		size_t wanted = MAX(size, RECORD_HEADER_BYTES), had = input_buffered(input).length;

		stream->done = input->offset == stream->end || (!had && input->ended);
		if (stream->done)
			return 0;
		return had < wanted && !input->ended ? input_fill(input, wanted, error)
						     : stop_at(stream, perfdata, size, error);
	}
	if (record.type > UINT16_MAX && is_text(input_buffered(input)) && stream->end == UINT64_MAX)
		return stop_at(stream, perfdata, size, error);
	input_consume(input, size);
	if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
		return take_compressed(stream, perfdata, &record, error);
	if (record.type == RECORD_TRACING_DATA || record.type == RECORD_AUXTRACE)
		return take_payload(stream, perfdata, &record, error);
	return record_take(perfdata, &record, error);
}

int stream_advance(struct stream *stream, struct perfdata *perfdata, struct error *error)
{
	perfdata->file = stream->input->name;
	for (uint64_t start = stream->input->offset;
	     stream->input->offset - start < BYTES_AT_A_TIME && !stream->done;)
		if (take_next(stream, perfdata, error))
			return -1;
	stream->newest =
		perfdata->order.open.last ? perfdata->order.open.last : perfdata->order.latest;
	return 0;
}

void stream_free(struct stream *stream)
{
	unzstd_free(stream->unzstd);
	free(stream->unpacked.at);
}
