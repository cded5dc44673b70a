/* Building and matching strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"

/* Both change the text in place, and return it. The second changes only its first letter. */
char *text_lower(char *text);
char *text_capital(char *text);
/* Whether the name matches one of the globs, which have blanks between them. Case is ignored. */
bool text_matches_any(const char *patterns, const char *name);
/* The first line of a file, such as one of sysfs, for the caller to free; NULL if there is none. */
char *text_first_line(const char *path);

/* What follows the last slash. POSIX's basename() may write to its argument. */
const char *path_base(const char *path);

/* Adds to a string on the heap, or starts one where *text is NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* "a, b, c and 7 more". The list owns .text, which is NULL while it is empty. */
struct text_list {
	char *text;
	size_t count;
};

void text_list_add(struct text_list *list, const char *name);
const char *text_list_end(struct text_list *list);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
