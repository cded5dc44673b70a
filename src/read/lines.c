#include "read/lines.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/threads.h"

enum { BATCH_BYTES = 128 << 10, LEAD = 16, PADDING = 97 };
/* More threads than this would only wait for the one that consumes. */
enum { MOST_THREADS = 8, SLOTS_A_HELPER = 5 };

/* A chunk on its way from the input to consume(). */
struct slot {
	_Alignas(CACHE_LINES) struct chunk chunk;
	VECTOR(char) bytes;
	bool too_long;
	int status;
	struct error error;
	struct tickets parsed; /* one for each chunk that it has held */
};

struct driver {
	struct input *input;
	const struct prefix *prefix;
	const struct line_reader *reader;
	struct error *error;
	pthread_t consumer;
	struct slot *slots; /* a ring */
	size_t slot_count;

	pthread_mutex_t reading; /* guards the input and the next three */
	VECTOR(char) carried; /* the start of a line that the last chunk did not hold whole */
	atomic_size_t chunks_read;
	atomic_bool ended;

	_Alignas(CACHE_LINES) struct tickets consumed; /* one for each chunk */
	size_t next_line;
	int status;
};

struct span line_next(struct span *text)
{
	enum { STEP = 256 };
	size_t length = 0;

	/* By steps, as a text may have only one of the two. */
	for (size_t found = STEP; found == STEP; length += found) {
		struct span step = { text->at + length, MIN(text->length - length, STEP) },
			    start = span_cut(&step, '\n');

		found = span_cut(&start, '\r').length;
	}

	struct span line = { text->at, length };

	*text = span_skip(*text, length);
	*text = span_skip(*text, span_starts(*text, "\r\n") ? 2 : text->length > 0);
	return line;
}

bool line_is_of_wide_table(struct span line)
{
	enum { LONGEST_WITHOUT_LETTER = 256 };

	for (size_t i = 0; i < LONGEST_WITHOUT_LETTER; i++)
		if (i == line.length || isalpha((unsigned char)line.at[i]) || line.at[i] == ' ')
			return false;
	return true;
}

static void unify_line_ends(struct chunk *chunk)
{
	char *end = chunk->text + chunk->length;

	for (char *at = chunk->text; (at = memchr(at, '\r', (size_t)(end - at))); at++)
		*at = at + 1 < end && at[1] == '\n' ? ' ' : '\n';
}

static void strip_prefixes(struct chunk *chunk, const struct prefix *prefix)
{
	char *to = chunk->text;

	for (struct span rest = { chunk->text, chunk->length }; rest.length;) {
		struct span line = prefix_strip(prefix, span_cut(&rest, '\n'));

		memmove(to, line.at, line.length);
		to += line.length;
		*to++ = '\n';
	}
	chunk->length = (size_t)(to - chunk->text);
}

/* Reads until the bytes hold a line end, and says how many of them are whole lines. */
static int read_whole_lines(struct input *input, struct slot *slot, size_t *whole)
{
	for (;;) {
		size_t got;

		RESERVE(slot->bytes, slot->bytes.count + BATCH_BYTES + PADDING);

		char *fresh = slot->bytes.at + slot->bytes.count;

		if (input_read(input, fresh, BATCH_BYTES, &got, &slot->error))
			return -1;
		slot->bytes.count += got;
		*whole = slot->bytes.count - LEAD;
		if (!got)
			return 0;

		const char *end = memrchr(fresh, '\n', got);

		if (end || (end = memrchr(fresh, '\r', got))) {
			*whole = (size_t)(end + 1 - slot->bytes.at) - LEAD;
			return 0;
		}
		slot->too_long = slot->bytes.count > LEAD + MAX_LINE_BYTES;
		if (slot->too_long)
			return -1;
	}
}

static int read_batch(struct driver *driver, struct slot *slot)
{
	struct chunk *chunk = &slot->chunk;

	slot->bytes.count = LEAD + driver->carried.count;
	RESERVE(slot->bytes, slot->bytes.count);
	memset(slot->bytes.at, 0, LEAD);
	memcpy(slot->bytes.at + LEAD, driver->carried.at, driver->carried.count);
	if (read_whole_lines(driver->input, slot, &chunk->length))
		return -1;
	chunk->text = slot->bytes.at + LEAD;
	driver->carried.count = slot->bytes.count - LEAD - chunk->length;
	RESERVE(driver->carried, driver->carried.count);
	memcpy(driver->carried.at, chunk->text + chunk->length, driver->carried.count);
	chunk->unterminated = chunk->length && !strchr("\r\n", chunk->text[chunk->length - 1]);
	memset(chunk->text + chunk->length, 0, PADDING);
	if (chunk->length && (chunk->unterminated || !chunk->text[chunk->length - 1]))
		chunk->text[chunk->length++] = '\n';
	return 0;
}

/* Reads and parses the next chunk, unless there is none or no slot is free. */
static bool prepare_chunk(struct driver *driver)
{
	struct slot *slot = NULL;

	pthread_mutex_lock(&driver->reading);
	if (!driver->ended && driver->chunks_read < driver->consumed.current + driver->slot_count) {
		slot = &driver->slots[driver->chunks_read++ % driver->slot_count];
		slot->status = read_batch(driver, slot);
		if (slot->status || !slot->chunk.length)
			driver->ended = true;
	}
	pthread_mutex_unlock(&driver->reading);
	if (!slot)
		return false;
	slot->chunk.lines = slot->chunk.items.count = 0;
	if (!slot->status) {
		unify_line_ends(&slot->chunk);
		if (driver->prefix->length)
			strip_prefixes(&slot->chunk, driver->prefix);
		driver->reader->parse(driver->reader->context, &slot->chunk);
	}
	ticket_end(&slot->parsed);
	return true;
}

static int consume_chunk(struct driver *driver, struct slot *slot)
{
	slot->chunk.first_line = driver->next_line;
	driver->next_line += slot->chunk.lines;
	if (slot->too_long)
		return FAIL(driver->error,
			    "%s:%zu: the line is longer than the limit of %d MiB\n"
			    "Is this the right file?",
			    driver->input->name, slot->chunk.first_line, MAX_LINE_BYTES >> 20);
	if (slot->status) {
		*driver->error = slot->error;
		return -1;
	}
	return driver->reader->consume(driver->reader->context, &slot->chunk, driver->error);
}

/* It prepares chunks too, rather than wait for one. */
static void consume_chunks(struct driver *driver)
{
	for (bool more = true; more; ticket_end(&driver->consumed)) {
		size_t number = driver->consumed.current, lap = number / driver->slot_count;
		struct slot *slot = &driver->slots[number % driver->slot_count];

		while (slot->parsed.current == lap && prepare_chunk(driver))
			;
		ticket_await(&slot->parsed, lap + 1);
		driver->status = consume_chunk(driver, slot);
		more = !driver->status && slot->chunk.length;
		if (!more)
			driver->ended = true;
	}
}

static void prepare_chunks(struct driver *driver)
{
	struct tickets *consumed = &driver->consumed;

	for (size_t seen = consumed->current; !driver->ended; seen = consumed->current)
		if (!prepare_chunk(driver) && !driver->ended)
			ticket_await(consumed, seen + 1);
}

/* One thread consumes throughout, so that what it builds stays in one core's cache. */
static void work(void *context)
{
	struct driver *driver = context;

	if (pthread_equal(pthread_self(), driver->consumer))
		consume_chunks(driver);
	else
		prepare_chunks(driver);
}

int lines_read(struct source *source, size_t first_line, unsigned jobs,
	       const struct line_reader *reader, struct error *error)
{
	/* A pipe has no size and gets one thread: a second could wait in read() long after an
	 * error. */
	size_t threads = (size_t)MIN(MIN(jobs, MOST_THREADS),
				     source->input.size / (4 * (size_t)BATCH_BYTES) + 1);
	struct slot slots[SLOTS_A_HELPER * (MOST_THREADS - 1) + 1];
	struct driver driver = {
		.input = &source->input,
		.prefix = &source->prefix,
		.reader = reader,
		.error = error,
		.consumer = pthread_self(),
		.slots = slots,
		.slot_count = SLOTS_A_HELPER * (threads - 1) + 1,
		.reading = PTHREAD_MUTEX_INITIALIZER,
		.consumed = TICKETS_INITIALIZER,
		.next_line = first_line,
	};

	for (size_t i = 0; i < driver.slot_count; i++)
		slots[i] = (struct slot){ .parsed = TICKETS_INITIALIZER };
	RESERVE(driver.carried, 1);
	threads_run((unsigned)threads, work, &driver);
	for (size_t i = 0; i < driver.slot_count; i++) {
		free(slots[i].chunk.items.at);
		free(slots[i].bytes.at);
	}
	free(driver.carried.at);
	return driver.status;
}

struct each_line {
	line_fn *take;
	void *context;
};

static void count_lines(const void *context, struct chunk *chunk)
{
	(void)context;
	for (struct span rest = { chunk->text, chunk->length }; rest.length; chunk->lines++)
		span_cut(&rest, '\n');
}

static int take_lines(void *context, const struct chunk *chunk, struct error *error)
{
	const struct each_line *each = context;
	struct span rest = { chunk->text, chunk->length };

	for (size_t number = chunk->first_line; rest.length; number++) {
		struct span line = span_cut(&rest, '\n');

		if (each->take(each->context, line, number, chunk->unterminated && !rest.length,
			       error))
			return -1;
	}
	return 0;
}

int lines_each(struct source *source, size_t first_line, line_fn *take, void *context,
	       struct error *error)
{
	struct each_line each = { take, context };

	return lines_read(source, first_line, 1,
			  &(struct line_reader){ count_lines, take_lines, &each }, error);
}
