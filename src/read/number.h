/* Numbers as perf, spreadsheets and people write them, in any locale. */
#ifndef READ_NUMBER_H
#define READ_NUMBER_H

#include <endian.h>
#include <stdint.h>

#include "base/span.h"

/*
 * Reads all of the text as a finite number that is not negative. The decimal mark is '.' or ',';
 * the other one, apostrophes and spaces may group the digits.
 */
bool number_parse(struct span text, char decimal_mark, double *value);

/* The decimal mark that a number proves: 0 for 1234 and for 1,234, which could have either. */
char number_decimal_mark(struct span text);

/* The size of the no-break or thin space at the start of the text, or 0. */
size_t wide_space(struct span text);

#define EACH_BYTE(byte) (0x0101010101010101ULL * (unsigned char)(byte))

/* Eight bytes, the first lowest. */
static inline uint64_t word_at(const char *text)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	return le64toh(word);
}

/* These two take a word whose bytes have had '0' taken off. This is 0 if all were digits. */
static inline uint64_t non_digits(uint64_t word)
{
	return ((word + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80);
}

static inline uint64_t digits_value(uint64_t word)
{
	word = (word * 2561 >> 8) & 0x00ff00ff00ff00ffULL;
	word = (word * 6553601 >> 16) & 0x0000ffff0000ffffULL;
	return word * 42949672960001ULL >> 32;
}

/* The value of the digits that start these 8 bytes, and their count. */
static inline uint64_t eight_digits(const char *text, unsigned *count)
{
	uint64_t word = word_at(text) ^ EACH_BYTE('0'), others = non_digits(word);

	*count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
	return *count ? digits_value(word << (64 - 8 * *count)) : 0;
}

/*
 * Reads up to 16 digits, a word at a time, and returns what follows them. 16 bytes must be
 * readable, as they are anywhere in a batch of read/lines.h.
 */
static inline const char *scan_digits(const char *text, int64_t *value)
{
	static const uint32_t scale[] = { 1,	  10,	   100,	     1000,     10000,
					  100000, 1000000, 10000000, 100000000 };
	unsigned first, second = 0;
	uint64_t number = eight_digits(text, &first);

	if (first == 8) {
		uint64_t low = eight_digits(text + 8, &second);

		number = number * scale[second] + low;
	}
	*value = (int64_t)number;
	return text + first + second;
}

/* Digits, with perhaps a point and more of them: 15 in all at most, so the result is exact. */
static inline __attribute__((always_inline)) const char *
scan_decimal(const char *text, double *value, size_t *decimals)
{
	static const double scale[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	int64_t whole, fraction;
	const char *point = scan_digits(text, &whole);

	*value = (double)whole;
	*decimals = 0;
	if (point == text || *point != '.')
		return point == text ? NULL : point;

	const char *end = scan_digits(point + 1, &fraction);

	*decimals = (size_t)(end - point - 1);
	if (*decimals > 9 || end - text > 16)
		return NULL;
	*value = (*value * scale[*decimals] + (double)fraction) / scale[*decimals];
	return end;
}

/* For a number without groups of digits, whose decimal mark is a point or a comma. */
static inline bool number_parse_either(struct span text, double *value)
{
	return number_parse(text, span_find(text, ",") ? ',' : '.', value);
}

#endif
