#include "read/number.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_NUMBER_BYTES = 80, EXACT_DIGITS = 15 };

size_t wide_space(struct span text)
{
	static const char *const spaces[] = { "\u00a0", "\u202f", "\u2009" };

	for (size_t i = 0; i < 3 && text.length && (text.at[0] & 0x80); i++)
		if (span_starts(text, spaces[i]))
			return strlen(spaces[i]);
	return 0;
}

static size_t group_mark(struct span text, char decimal_mark)
{
	if (!text.length || text.at[0] == decimal_mark)
		return 0;
	if (text.at[0] && strchr(".,' \xa0", text.at[0])) /* the last is Latin-1's no-break space */
		return 1;
	if (span_starts(text, "\u2019") || span_starts(text, "\u066c"))
		return text.at[0] == '\xd9' ? 2 : 3;
	return wide_space(text);
}

/* Moves the digits at the front of the text to the end of plain. */
static size_t take_digits(struct span *text, char **plain)
{
	size_t count = span_digits(*text);

	*plain = mempcpy(*plain, text->at, count);
	*text = span_skip(*text, count);
	return count;
}

/* Groups have three digits; in India two, but for the last; in Taiwan four. */
static bool take_groups(struct span *text, char decimal_mark, char **plain)
{
	size_t digits = take_digits(text, plain), mark = group_mark(*text, decimal_mark);

	if (!mark)
		return true;
	if (!digits || digits > 4 || (*plain)[-(ptrdiff_t)digits] == '0')
		return false;
	for (; mark; mark = group_mark(*text, decimal_mark)) {
		*text = span_skip(*text, mark);
		digits = take_digits(text, plain);
		if (digits < 2 || digits > 4)
			return false;
	}
	return digits >= 3;
}

bool number_parse(struct span text, char decimal_mark, double *value)
{
	char plain[MAX_NUMBER_BYTES + 1], *end = plain;

	if (!text.length || text.length > MAX_NUMBER_BYTES ||
	    !take_groups(&text, decimal_mark, &end))
		return false;

	size_t decimals = 0;

	if (text.length && text.at[0] == decimal_mark) {
		text = span_skip(text, 1);
		decimals = take_digits(&text, &end);
	}
	if (end == plain)
		return false;
	if (!text.length && end - plain <= EXACT_DIGITS) {
		/* Both operands are exact, so the quotient is correctly rounded. */
		double number = 0, scale = 1;

		for (const char *digit = plain; digit < end; digit++)
			number = 10 * number + (*digit - '0');
		while (decimals--)
			scale *= 10;
		*value = number / scale;
		return true;
	}
	if (text.length && text.at[0] != 'e' && text.at[0] != 'E')
		return false;
	if (decimals) {
		memmove(end - decimals + 1, end - decimals, decimals);
		*(end++ - decimals) = '.';
	}
	*(char *)mempcpy(end, text.at, text.length) = '\0';
	*value = strtod(plain, &end);
	return !*end && isfinite(*value);
}

char number_decimal_mark(struct span text)
{
	const char *last = span_end(text);
	double value;

	while (last > text.at && is_digit(last[-1]))
		last--;
	if (last == text.at)
		return 0;

	bool point = number_parse(text, '.', &value), comma = number_parse(text, ',', &value);

	if (point != comma)
		return point ? '.' : ',';
	/* Four digits after a single mark are far more often decimals than a Taiwanese group. */
	if (point && span_end(text) - last == 4 && last > text.at &&
	    (last[-1] == '.' || last[-1] == ','))
		return last[-1];
	return 0;
}
