#include "read/fields.h"

#include "read/number.h"

static struct span without_spaces(struct span text)
{
	text = span_trim(text);
	for (size_t size; (size = wide_space(text));)
		text = span_trim(span_skip(text, size));
	while (text.length >= 2 && wide_space(span_skip(text, text.length - 2)))
		text = span_trim((struct span){ text.at, text.length - 2 });
	return text;
}

/* Just past the closing quote, or the '>' of "<not counted>": no separator counts before it. */
static const char *protected_end(struct span text)
{
	const char *end = span_end(text);

	if (span_starts(text, "<not ") && span_find(text, ">"))
		return span_find(text, ">") + 1;
	if (!text.length || text.at[0] != '"')
		return text.at;
	for (const char *at = text.at + 1; at < end; at++)
		if (*at == '"' && (++at == end || *at != '"'))
			return at;
	return text.at;
}

struct span field_next(struct span *line, struct span separator)
{
	struct span rest = *line;

	while (rest.length && rest.at[0] == ' ' && separator.at[0] != ' ')
		rest = span_skip(rest, 1);

	struct span open = span_between(protected_end(rest), span_end(rest));
	const char *stop = memmem(open.at, open.length, separator.at, separator.length);
	struct span field = without_spaces(span_between(rest.at, stop ? stop : span_end(rest)));

	*line = stop ? span_between(stop + separator.length, span_end(rest)) : (struct span){ 0 };
	if (field.length >= 2 && field.at[0] == '"' && field.at[field.length - 1] == '"')
		return without_spaces((struct span){ field.at + 1, field.length - 2 });
	return field;
}
