#include "read/stat/fast_row.h"

#include <stddef.h>

#include "read/digits.h"

enum { SHORTEST_FAST_ROW = 22, LONGEST_STAMP = 24 };

/* The start of a line, up to and with its first separator. Three words cover it. */
struct stamp {
	size_t length;
	uint64_t words[3];
};

static inline struct stamp stamp_of(const char *line, size_t length)
{
	return (struct stamp){ length,
			       { word_at(line), word_at(line + length / 2 - 4),
				 word_at(line + length - 8) } };
}

static inline bool has_stamp(const char *line, const struct stamp *stamp)
{
	struct stamp own = stamp_of(line, stamp->length);

	return !((own.words[0] ^ stamp->words[0]) | (own.words[1] ^ stamp->words[1]) |
		 (own.words[2] ^ stamp->words[2]));
}

/* Returns the length of the line's time stamp, or 0. */
static size_t parse_stamp(const char *line, char separator, double *time)
{
	const char *at = line;
	size_t decimals;

	while (*at == ' ')
		at++;
	at = scan_decimal(at, time, &decimals);
	return at && decimals == 9 && *at == separator && at - line < LONGEST_STAMP
		       ? (size_t)(at + 1 - line)
		       : 0;
}

/* Reads from 0.00 to 100.00, and returns what follows; or NULL. */
static inline const char *take_share(const char *text, size_t length, float *running)
{
	const char *point = text + length;
	/* Three digits, the point as a zero, and two decimals. */
	uint64_t word = (word_at(point - 5) ^ (EACH_BYTE('0') ^ (uint64_t)('.' ^ '0') << 40)) &
			word_at(last_bytes_mask(length + 3) + 8);
	uint32_t hundredths = (uint32_t)digits_value(word >> 48 << 48 | word << 24 >> 16);

	*running = (float)(hundredths * 1e-4);
	return non_digits(word) || *point != '.' || hundredths > 10000 ? NULL : point + 3;
}

/* The start of the next line, unless this one ends in a top-down share. */
static __attribute__((noinline)) const char *skip_metric(const char *at, const char *end,
							 char separator)
{
	struct span unit = span_between(at, memchr(at, '\n', (size_t)(end - at)));

	span_cut(&unit, separator);
	return span_starts(unit, "%") || span_starts(unit, "percent") ? NULL : span_end(unit) + 1;
}

/* The count ends before the fast row's name, whose lengths are set. Returns the next line, or
 * NULL. */
static inline __attribute__((always_inline)) const char *
take_numbers(struct span count, const char *end, char separator, struct fast_row *fast_row)
{
	struct span run = { fast_row->name + fast_row->name_length + 1, fast_row->run_length };
	double numbers[2];

	if (count.length - 1 >= MOST_DIGITS || *span_end(run) != separator ||
	    !two_counts(count, run, numbers))
		return NULL;
	fast_row->value = numbers[0];
	fast_row->run_ns = numbers[1];

	const char *at = take_share(span_end(run) + 1, fast_row->share_length, &fast_row->running);

	if (!at || *at != separator)
		return NULL;
	return at[1] == separator && at[2] == '\n' ? at + 3 : skip_metric(at + 1, end, separator);
}

static const char *parse_fast_row(const char *at, const char *end, char separator,
				  struct fast_row *fast_row)
{
	uint64_t first = find_stops(at, separator), second = first & (first - 1),
		 third = second & (second - 1), fourth = third & (third - 1);

	if (!fourth)
		return NULL;

	struct span count = { at, (unsigned)__builtin_ctzll(first) },
		    name = span_between(span_end(count) + 2, at + (unsigned)__builtin_ctzll(third)),
		    run = span_between(span_end(name) + 1, at + (unsigned)__builtin_ctzll(fourth));
	const char *share = span_end(run) + 1;

	if (run.length - 1 >= MOST_DIGITS || name.at[-2] != separator || name.at[-1] != separator ||
	    (unsigned char)((*name.at | 0x20) - 'a') >= 26 || run.at[-1] != separator)
		return NULL;
	*fast_row = (struct fast_row){
		.name = name.at,
		.name_length = (uint8_t)name.length,
		.run_length = (uint8_t)run.length,
		.share_length = (uint8_t)(1 + (share[1] != '.') * (1 + (share[2] != '.')))
	};
	return take_numbers(count, end, separator, fast_row);
}

/* In a row with the name and the widths of the model, only the end of the count is sought. */
static inline const char *parse_like(const struct fast_row *model, const char *at, const char *end,
				     char separator, struct fast_row *fast_row)
{
	struct span count = { at, short_cell(at, separator) };

	if (!same_bytes(span_end(count), model->name - 2, model->name_length + 3U))
		return NULL;
	*fast_row = *model;
	fast_row->name = span_end(count) + 2;
	return take_numbers(count, end, separator, fast_row);
}

static inline bool starts_group(const struct fast_row *fast_row)
{
	return islessgreater(fast_row->run_ns, fast_row[-1].run_ns);
}

/*
 * Parses the rows of one interval, and starts a time stamp after them. before is the first row of
 * the last interval, if that is whole, or else NULL. Returns the line after the rows.
 */
static __attribute__((noinline)) const char *parse_stamped(const char *at, const char *end,
							   struct stamp stamp, char separator,
							   const struct fast_row *before,
							   struct fast_row **fast_rows)
{
	struct fast_row *fast_row = *fast_rows;
	bool repeats = before;
	const char *after;

	for (; before && before->name && at < end && has_stamp(at, &stamp);
	     at = after, fast_row++, before++) {
		after = parse_like(before, at + stamp.length, end, separator, fast_row);
		if (!after) {
			after = parse_fast_row(at + stamp.length, end, separator, fast_row);
			if (!after)
				break;
			repeats &= span_equal(fast_row_name(fast_row), fast_row_name(before));
		}
		repeats &= starts_group(fast_row) == starts_group(before) &&
			   !fast_row_is_sliver(fast_row);
	}
	repeats = repeats && !before->name;
	for (; at < end && has_stamp(at, &stamp) &&
	       (after = parse_fast_row(at + stamp.length, end, separator, fast_row));
	     at = after, fast_row++)
		repeats = false;
	*fast_row =
		(struct fast_row){ .repeated = repeats ? (uint32_t)(fast_row - *fast_rows) : 0 };
	*fast_rows = fast_row;
	return at;
}

uint32_t fast_rows_parse(struct chunk *chunk, const char *line, const char **next, char separator)
{
	const char *at = *next, *end = chunk->text + chunk->length;
	size_t length = (size_t)((const char *)memchr(line, separator, (size_t)(at - line)) + 1 -
				 line),
	       stamps = 0;

	/* The last line may be cut short, which takes a whole row to tell. */
	if (length > LONGEST_STAMP || chunk->unterminated)
		return 0;
	RESERVE(chunk->items, chunk->items.count + ((size_t)(end - at) / SHORTEST_FAST_ROW + 1) *
							   2 * sizeof(struct fast_row));

	struct fast_row *first = (void *)(chunk->items.at + chunk->items.count), *fast_row = first;

	for (const struct fast_row *before = NULL; length; stamps++) {
		struct stamp stamp = stamp_of(line, length);
		const struct fast_row *start = fast_row;

		at = parse_stamped(at, end, stamp, separator, before, &fast_row);
		before = stamps ? start : NULL;
		length = has_stamp(at, &stamp) ? 0 : parse_stamp(at, separator, &fast_row->value);
		line = at;
		fast_row++;
	}
	for (; fast_row > first && !fast_row[-1].name; fast_row--)
		stamps--;
	chunk->items.count += (size_t)(fast_row - first) * sizeof(*fast_row);
	chunk->lines += (size_t)(fast_row - first) - stamps;
	*next = at;
	return (uint32_t)(fast_row - first);
}

struct row fast_row_expanded(const struct fast_row *fast_row, double time)
{
	struct row row = EMPTY_ROW;

	row.kind = ROW_COUNT;
	row.time = time;
	row.value = fast_row->value;
	row.run_ns = fast_row->run_ns;
	row.running = fast_row->running;
	row.event = fast_row_name(fast_row);
	return row;
}
