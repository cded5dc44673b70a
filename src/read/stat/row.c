#include "read/stat/row.h"

#include <ctype.h>

#include "counts/event.h"

enum { LONGEST_GENERIC = 24, TIME_DECIMALS = 9 };

bool row_take_missing(struct span text, struct row *row)
{
	row->value = NAN;
	row->unsupported = span_is(text, "<not supported>");
	return row->unsupported || span_is(text, "<not counted>");
}

bool is_event_name(struct span text)
{
	struct span name = span_word(&text), pmu = span_trim(text);
	bool has_letter = false;

	for (size_t i = 0; i < name.length; i++)
		has_letter |= isalpha((unsigned char)name.at[i]) || (name.at[i] & 0x80);
	if (!has_letter || name.at[0] == '<' || name.at[0] == '#' || name.at[0] == '(')
		return false;
	/* 1.5E+08 has a letter too. */
	if (is_digit(name.at[0]) && (span_find(name, "+") || is_digit(name.at[name.length - 1])))
		return false;
	return !pmu.length || (pmu.at[0] == '[' && pmu.at[pmu.length - 1] == ']');
}

/* "instructionsstep 7" is what other output makes of a name. */
bool is_loose_event_name(struct span text)
{
	struct span rest = text, first = span_word(&rest);

	if (is_event_name(text))
		return true;
	for (size_t length = strlen("cycles"); length <= MIN(first.length, LONGEST_GENERIC);
	     length++)
		if (event_is_generic((struct span){ first.at, length }))
			return false;
	return is_event_name(first) && isalpha((unsigned char)first.at[0]);
}

struct span row_take_milliseconds(struct span text, struct row *row)
{
	size_t suffix = strlen("(ms)");

	if (text.length <= suffix || !span_is(span_skip(text, text.length - suffix), "(ms)"))
		return text;
	row->unit = span_of("msec");
	return (struct span){ text.at, text.length - suffix };
}

bool is_time_stamp(struct span text)
{
	size_t whole = span_digits(text);

	return whole && text.length == whole + 1 + TIME_DECIMALS && text.at[whole] == '.' &&
	       span_is_digits(span_skip(text, whole + 1));
}

bool is_cpu_place(struct span text)
{
	return span_starts(text, "CPU") && span_is_digits(span_skip(text, 3));
}

bool is_summed_place(struct span text)
{
	if (text.length < 2 || (text.at[0] != 'S' && text.at[0] != 'N') || !is_digit(text.at[1]))
		return false;
	while (text.length) {
		struct span level = span_cut(&text, '-');
		size_t letters = 0;

		while (letters < level.length && isupper((unsigned char)level.at[letters]))
			letters++;
		if (!letters || !span_is_digits(span_skip(level, letters)))
			return false;
	}
	return true;
}

bool is_thread_place(struct span text)
{
	const char *dash = text.length ? memrchr(text.at, '-', text.length) : NULL;

	return dash && dash > text.at && span_is_digits(span_between(dash + 1, span_end(text)));
}
