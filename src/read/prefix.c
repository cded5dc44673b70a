#include "read/prefix.h"

#include <ctype.h>

#include "base/memory.h"

#define MARKS ":|>]+#"

/* First each end of a word, and then each mark within one, as in "[1,0]<stderr>:300". */
bool prefix_guess(struct span line, size_t *state, struct prefix *prefix)
{
	size_t reach = MIN(line.length, MAX_PREFIX_BYTES);

	while (++*state < 2 * reach) {
		size_t at = *state % reach;

		if (!at || is_blank(line.at[at - 1]))
			continue;
		if (*state < reach ? is_blank(line.at[at])
				   : !is_blank(line.at[at]) && line.at[at - 1] &&
					     strchr(MARKS, line.at[at - 1])) {
			prefix->length = at + (*state < reach);
			memcpy(prefix->text, line.at, prefix->length);
			return true;
		}
	}
	return false;
}

/* A byte follows the word. */
static bool ends_prefix(struct span word)
{
	size_t marks = 0, digits = span_digits(word);

	while (marks < word.length && ispunct((unsigned char)word.at[marks]))
		marks++;
	return marks == word.length || span_find(word, "]:") || span_find(word, ">:") ||
	       span_find(word, "|") ||
	       (digits && ((digits == word.length && span_end(word)[0] == '\t') ||
			   span_end(word)[-1] == ']' ||
			   (digits + 1 == word.length && word.at[digits] == ':')));
}

bool prefix_extend(struct span line, struct prefix *prefix)
{
	struct span rest = span_skip(line, prefix->length);

	for (int i = 0; i < 2; i++) {
		struct span word = span_word(&rest);
		size_t length = (size_t)(rest.at - line.at) + 1;

		if (rest.length && length <= MAX_PREFIX_BYTES && ends_prefix(word)) {
			memcpy(prefix->text, line.at, prefix->length = length);
			return true;
		}
	}
	return false;
}

static struct span skip_blanks(struct span text)
{
	while (text.length && is_blank(text.at[0]))
		text = span_skip(text, 1);
	return text;
}

/* After a mark, the blank may have been the line's own; after a letter or digit it must be
 * there. */
static struct span after_last_blank(struct span shape, struct span rest, struct span line)
{
	if (rest.length && is_blank(rest.at[0]))
		return span_skip(rest, rest.at[0] == shape.at[0]);
	return !rest.length || strchr(MARKS, shape.at[-1]) ? rest : line;
}

struct span prefix_strip(const struct prefix *prefix, struct span line)
{
	struct span shape = skip_blanks((struct span){ prefix->text, prefix->length }),
		    rest = skip_blanks(line);

	while (shape.length) {
		/* The blanks after the prefix's own are the line's. */
		if (shape.length == 1 && is_blank(shape.at[0]))
			return after_last_blank(shape, rest, line);
		if (is_blank(shape.at[0]) ||
		    (rest.length && is_blank(rest.at[0]) && is_digit(shape.at[0]))) {
			shape = skip_blanks(shape);
			rest = skip_blanks(rest);
		} else if (span_digits(shape) && span_digits(rest)) {
			shape = span_skip(shape, span_digits(shape));
			rest = span_skip(rest, span_digits(rest));
		} else if (rest.length && rest.at[0] == shape.at[0]) {
			shape = span_skip(shape, 1);
			rest = span_skip(rest, 1);
		} else {
			return line;
		}
	}
	return prefix->length ? rest : line;
}
