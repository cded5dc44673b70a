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

/* The value of the digits that start these 8 bytes, and their count. */
static inline uint64_t eight_digits(const char *text, unsigned *count)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	word = le64toh(word) ^ 0x3030303030303030ULL;

	uint64_t others = ((word + 0x7676767676767676ULL) | word) & 0x8080808080808080ULL;

	*count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
	if (!*count)
		return 0;
	word <<= 64 - 8 * *count;
	word = (word * 2561 >> 8) & 0x00ff00ff00ff00ffULL;
	word = (word * 6553601 >> 16) & 0x0000ffff0000ffffULL;
	return word * 42949672960001ULL >> 32;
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

#endif
