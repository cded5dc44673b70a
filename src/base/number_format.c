#include "base/number_format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* A whole number of tenths, hundredths or units, in decimal. */
static struct number_text number_scaled(double whole, int decimals)
{
	struct number_text shown;
	char digits[24], *first = digits + sizeof(digits);

	*--first = '\0';
	for (unsigned long long rest = (unsigned long long)fabs(whole); rest || decimals >= 0;
	     rest /= 10) {
		*--first = (char)('0' + rest % 10);
		if (!--decimals)
			*--first = '.';
	}
	if (signbit(whole))
		*--first = '-';
	memcpy(shown.text, first, (size_t)(digits + sizeof(digits) - first));
	return shown;
}

struct number_text number_fixed(double value, int decimals)
{
	double scaled = value * (decimals == 1 ? 10 : 100);
	struct number_text shown;

	/* Near a tie, the product's own rounding would decide. */
	if (fabs(scaled) < 1e9 && fabs(scaled - round(scaled)) < 0.499)
		return number_scaled(round(scaled), decimals);
	snprintf(shown.text, sizeof(shown.text), fabs(value) < 1e30 ? "%.*f" : "%.*e", decimals,
		 value);
	return shown;
}

struct number_text number_exact(double value)
{
	struct number_text shown;

	if (value == floor(value) && fabs(value) < 1e18)
		return number_scaled(value, 0);
	for (int digits = 15; digits <= 17; digits++) {
		snprintf(shown.text, sizeof(shown.text), "%.*g", digits, value);
		if (strtod(shown.text, NULL) == value)
			break;
	}
	return shown;
}

struct number_text number_brief(double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	struct number_text shown = { "-" };
	size_t prefix = 0;

	if (isnan(value))
		return shown;
	for (; fabs(value) >= (prefix ? 1e3 : 1e4) && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		value /= 1e3;

	double size = fabs(value);

	if ((size > 0 && size < 0.1) || size >= 1e4)
		snprintf(shown.text, sizeof(shown.text), "%.2g%s", value, prefixes[prefix]);
	else
		snprintf(shown.text, sizeof(shown.text), "%.*f%s", (size < 9.995) + (size < 99.95),
			 value, prefixes[prefix]);
	return shown;
}

struct number_text number_grouped(double count)
{
	struct number_text digits = number_exact(round(count)), grouped;
	char *to = grouped.text;

	for (size_t left = strlen(digits.text), i = 0; left; left--) {
		*to++ = digits.text[i++];
		if (left % 3 == 1 && left > 1)
			*to++ = ',';
	}
	*to = '\0';
	return grouped;
}
