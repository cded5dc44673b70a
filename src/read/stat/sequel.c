#include "read/stat/sequel.h"

#include <stddef.h>

#include "read/digits.h"

enum { SHORTEST_SEQUEL = 22, LONGEST_STAMP = 24 };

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

/* Returns its length, or 0. */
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

/* The count ends before the sequel's name, whose lengths are set. Returns the next line, or NULL.
 */
static inline __attribute__((always_inline)) const char *
take_numbers(struct span count, const char *end, char separator, struct sequel *sequel)
{
	struct span run = { sequel->name + sequel->name_length + 1, sequel->run_length };
	double numbers[2];

	if (count.length - 1 >= MOST_DIGITS || *span_end(run) != separator ||
	    !two_counts(count, run, numbers))
		return NULL;
	sequel->value = numbers[0];
	sequel->run_ns = numbers[1];

	const char *at = take_share(span_end(run) + 1, sequel->share_length, &sequel->running);

	if (!at || *at != separator)
		return NULL;
	return at[1] == separator && at[2] == '\n' ? at + 3 : skip_metric(at + 1, end, separator);
}

static const char *parse_sequel(const char *at, const char *end, char separator,
				struct sequel *sequel)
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
	*sequel = (struct sequel){ .name = name.at,
				   .name_length = (uint8_t)name.length,
				   .run_length = (uint8_t)run.length,
				   .share_length = (uint8_t)(1 + (share[1] != '.') *
									 (1 + (share[2] != '.'))) };
	return take_numbers(count, end, separator, sequel);
}

/* With the name and the widths of an earlier one, only the end of its count must be sought. */
static inline const char *parse_like(const struct sequel *model, const char *at, const char *end,
				     char separator, struct sequel *sequel)
{
	struct span count = { at, short_cell(at, separator) };

	if (!same_bytes(span_end(count), model->name - 2, model->name_length + 3U))
		return NULL;
	*sequel = *model;
	sequel->name = span_end(count) + 2;
	return take_numbers(count, end, separator, sequel);
}

static inline bool starts_group(const struct sequel *sequel)
{
	return islessgreater(sequel->run_ns, sequel[-1].run_ns);
}

/*
 * Those of one interval, and a time stamp after them. before is the last interval's first, if that
 * is whole, or else NULL. Returns the line after them.
 */
static __attribute__((noinline)) const char *parse_stamped(const char *at, const char *end,
							   struct stamp stamp, char separator,
							   const struct sequel *before,
							   struct sequel **sequels)
{
	struct sequel *sequel = *sequels;
	bool repeats = before;
	const char *after;

	for (; before && before->name && at < end && has_stamp(at, &stamp);
	     at = after, sequel++, before++) {
		after = parse_like(before, at + stamp.length, end, separator, sequel);
		if (!after) {
			after = parse_sequel(at + stamp.length, end, separator, sequel);
			if (!after)
				break;
			repeats &= span_equal(sequel_name(sequel), sequel_name(before));
		}
		repeats &=
			starts_group(sequel) == starts_group(before) && !sequel_is_sliver(sequel);
	}
	repeats = repeats && !before->name;
	for (; at < end && has_stamp(at, &stamp) &&
	       (after = parse_sequel(at + stamp.length, end, separator, sequel));
	     at = after, sequel++)
		repeats = false;
	*sequel = (struct sequel){ .repeated = repeats ? (uint32_t)(sequel - *sequels) : 0 };
	*sequels = sequel;
	return at;
}

uint32_t sequels_parse(struct chunk *chunk, const char *line, const char **next, char separator)
{
	const char *at = *next, *end = chunk->text + chunk->length;
	size_t length = (size_t)((const char *)memchr(line, separator, (size_t)(at - line)) + 1 -
				 line),
	       stamps = 0;

	/* The last line may be cut short, which takes a whole row to tell. */
	if (length > LONGEST_STAMP || chunk->unterminated)
		return 0;
	RESERVE(chunk->items, chunk->items.count + ((size_t)(end - at) / SHORTEST_SEQUEL + 1) * 2 *
							   sizeof(struct sequel));

	struct sequel *first = (void *)(chunk->items.at + chunk->items.count), *sequel = first;

	for (const struct sequel *before = NULL; length; stamps++) {
		struct stamp stamp = stamp_of(line, length);
		const struct sequel *start = sequel;

		at = parse_stamped(at, end, stamp, separator, before, &sequel);
		before = stamps ? start : NULL;
		length = has_stamp(at, &stamp) ? 0 : parse_stamp(at, separator, &sequel->value);
		line = at;
		sequel++;
	}
	for (; sequel > first && !sequel[-1].name; sequel--)
		stamps--;
	chunk->items.count += (size_t)(sequel - first) * sizeof(*sequel);
	chunk->lines += (size_t)(sequel - first) - stamps;
	*next = at;
	return (uint32_t)(sequel - first);
}

struct row sequel_row(const struct sequel *sequel, double time)
{
	struct row row = EMPTY_ROW;

	row.kind = ROW_COUNT;
	row.time = time;
	row.value = sequel->value;
	row.run_ns = sequel->run_ns;
	row.running = sequel->running;
	row.event = sequel_name(sequel);
	return row;
}
