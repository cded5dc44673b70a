/* Text for people: names made safe to show, lists, numbers and CSV cells. All of it is UTF-8. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdio.h>

#include "base/memory.h"
#include "base/span.h"

/* Call once, before the rest: makes the C library take text as UTF-8, whatever the locale. */
void text_init(void);

/*
 * A copy with control characters and invalid bytes spelt as \xNN. Names go through this once,
 * where they enter, so that an output has only its own quoting to think of.
 */
char *text_printable(struct span text);
/* The same, cut to a length that suits a message. */
char *text_excerpt(struct span text);
/* Changes the text in place, and returns it. */
char *text_lower(char *text);
/* Columns on a terminal. */
int text_width(const char *text);
/* Pads or cuts the text to that many columns. */
void text_column(FILE *out, const char *text, int width);
/* Breaks a paragraph at blanks, and indents each line. */
void text_wrap(FILE *out, const char *text, int indent, int width);

/* Whether the name matches one of the globs, which have blanks between them. Case is ignored. */
bool text_matches_any(const char *patterns, const char *name);
/* The first line of a file, such as one of sysfs, for the caller to free; NULL if there is none. */
char *text_first_line(const char *path);

/* Adds to a string on the heap, or starts one where *text is NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* "a, b, c and 7 more". The list owns .text, which is NULL while it is empty. */
struct text_list {
	char *text;
	size_t count;
};

void text_list_add(struct text_list *list, const char *name);
const char *text_list_end(struct text_list *list);

/* Returned by value, so that one printf() can take several. */
struct numeral {
	char text[40];
};

/* The fewest digits that read back as the same value. */
struct numeral numeral_exact(double value);
/* As "%.1f" or "%.2f" would, but several times as fast. */
struct numeral numeral_fixed(double value, int decimals);
/* Three significant digits or two decimals, with k, M or G for large values; "-" for NaN. */
struct numeral numeral_brief(double value);

static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/* Quotes where needed, and puts ' before what a spreadsheet would take for a formula. */
void text_csv_cell(FILE *out, const char *text, char separator);
/* The text as one word of a shell command. */
char *text_shell_word(const char *text);

#endif
