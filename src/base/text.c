#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

enum { LIST_NAMES = 6 };

char *text_lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

/* In a UTF-8 locale, fnmatch() takes long even to find that the first letters differ. */
static bool starts_otherwise(const char *pattern, const char *name)
{
	for (; isalnum((unsigned char)*pattern) || (*pattern && strchr("_.-", *pattern)); pattern++)
		if (tolower(*pattern) != tolower((unsigned char)*name++))
			return true;
	return false;
}

char *text_capital(char *text)
{
	*text = (char)toupper((unsigned char)*text);
	return text;
}

bool text_matches_any(const char *patterns, const char *name)
{
	for (const char *word = patterns, *end; *word; word = end + (*end == ' ')) {
		char pattern[128];

		end = strchrnul(word, ' ');
		if (end == word || starts_otherwise(word, name))
			continue;
		*(char *)mempcpy(pattern, word, MIN((size_t)(end - word), sizeof(pattern) - 1)) =
			'\0';
		if (!fnmatch(pattern, name, FNM_CASEFOLD))
			return true;
	}
	return false;
}

char *text_first_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char line[4096];
	bool got = file && fgets(line, sizeof(line), file);

	if (file)
		fclose(file);
	return got ? xstrndup(line, strcspn(line, "\n")) : NULL;
}

void text_append(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *tail = xvasprintf(format, args);
	va_end(args);

	size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;

	*text = xreallocarray(*text, length + added, 1);
	memcpy(*text + length, tail, added);
	free(tail);
}

void text_list_add(struct text_list *list, const char *name)
{
	if (list->count++ < LIST_NAMES)
		text_append(&list->text, "%s%s", list->text ? ", " : "", name);
}

const char *text_list_end(struct text_list *list)
{
	if (list->count > LIST_NAMES)
		text_append(&list->text, " and %zu more", list->count - LIST_NAMES);
	return list->text ? list->text : "none";
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
