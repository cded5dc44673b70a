#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>
#include <wctype.h>

enum { EXCERPT_BYTES = 100, LIST_NAMES = 6 };

void text_init(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
}

/* The size of the first character, or 0 if it must not reach a terminal. */
static size_t printable_size(struct span text, int *width)
{
	mbstate_t state = { 0 };
	wchar_t wide;

	*width = 1;
	if (text.at[0] >= ' ' && text.at[0] <= '~')
		return 1;

	size_t size = mbrtowc(&wide, text.at, text.length, &state);

	if (size > text.length || !iswprint((wint_t)wide))
		return 0;
	*width = wcwidth(wide);
	return size;
}

char *text_printable(struct span text)
{
	char *copy = xmalloc(4 * text.length + 1), *to = copy;

	while (text.length) {
		int width;
		size_t size = printable_size(text, &width);

		if (size)
			to = mempcpy(to, text.at, size);
		else
			to += sprintf(to, "\\x%02x", (unsigned char)text.at[0]);
		text = span_skip(text, MAX(size, 1));
	}
	*to = '\0';
	return copy;
}

char *text_excerpt(struct span text)
{
	text.length = MIN(text.length, EXCERPT_BYTES);
	return text_printable(text);
}

char *text_lower(char *text)
{
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return text;
}

/* The bytes of the longest start of the text that fits into *width, which becomes its width. */
static size_t fitting(const char *text, int *width)
{
	struct span rest = span_of(text);
	int used = 0;

	while (rest.length) {
		int columns;
		size_t size = printable_size(rest, &columns);

		if (used + columns > *width)
			break;
		used += columns;
		rest = span_skip(rest, MAX(size, 1));
	}
	*width = used;
	return (size_t)(rest.at - text);
}

int text_width(const char *text)
{
	int width = 1 << 30;

	fitting(text, &width);
	return width;
}

void text_column(FILE *out, const char *text, int width)
{
	bool cut = text_width(text) > width;
	int used = width - cut;

	fwrite(text, 1, fitting(text, &used), out);
	fprintf(out, "%s%*s", cut ? "…" : "", MAX(width - used - cut, 0), "");
}

void text_wrap(FILE *out, const char *text, int indent, int width)
{
	while (*text) {
		int room = MAX(width - indent, 1);
		size_t length = fitting(text, &room);

		if (text[length]) {
			const char *blank = memrchr(text, ' ', length + 1);

			length = blank ? (size_t)(blank - text) : strcspn(text, " ");
		}
		fprintf(out, "%*s%.*s\n", indent, "", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

/* Most patterns fail at their first letter or, after a star, at their first two. */
static bool cannot_match(struct span pattern, const char *name)
{
	if (!strchr("*?[", pattern.at[0]))
		return (pattern.at[0] | 0x20) != (name[0] | 0x20);
	if (pattern.at[0] != '*' || pattern.length < 3 || strcspn(pattern.at + 1, "*?[\\") < 2)
		return false;
	for (; *name; name++)
		if ((name[0] | 0x20) == (pattern.at[1] | 0x20) &&
		    (name[1] | 0x20) == (pattern.at[2] | 0x20))
			return false;
	return true;
}

bool text_matches_any(const char *patterns, const char *name)
{
	struct span rest = span_of(patterns);

	for (struct span word = span_word(&rest); word.length; word = span_word(&rest)) {
		char pattern[128];

		if (cannot_match(word, name))
			continue;
		*(char *)mempcpy(pattern, word.at, MIN(word.length, sizeof(pattern) - 1)) = '\0';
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

/* A whole number of tenths, hundredths or units, in decimal. */
static struct numeral numeral_scaled(double whole, int decimals)
{
	struct numeral numeral;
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
	memcpy(numeral.text, first, (size_t)(digits + sizeof(digits) - first));
	return numeral;
}

struct numeral numeral_fixed(double value, int decimals)
{
	double scaled = value * (decimals == 1 ? 10 : 100);
	struct numeral numeral;

	/* Near a tie, the product's own rounding would decide. */
	if (fabs(scaled) < 1e9 && fabs(scaled - round(scaled)) < 0.499)
		return numeral_scaled(round(scaled), decimals);
	snprintf(numeral.text, sizeof(numeral.text), fabs(value) < 1e30 ? "%.*f" : "%.*e", decimals,
		 value);
	return numeral;
}

struct numeral numeral_exact(double value)
{
	struct numeral numeral;

	if (value == floor(value) && fabs(value) < 1e18)
		return numeral_scaled(value, 0);
	for (int digits = 15; digits <= 17; digits++) {
		snprintf(numeral.text, sizeof(numeral.text), "%.*g", digits, value);
		if (strtod(numeral.text, NULL) == value)
			break;
	}
	return numeral;
}

struct numeral numeral_brief(double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	struct numeral numeral = { "-" };
	size_t prefix = 0;

	if (isnan(value))
		return numeral;
	for (; fabs(value) >= (prefix ? 1e3 : 1e4) && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		value /= 1e3;

	double size = fabs(value);

	if ((size > 0 && size < 0.1) || size >= 1e4)
		snprintf(numeral.text, sizeof(numeral.text), "%.2g%s", value, prefixes[prefix]);
	else
		snprintf(numeral.text, sizeof(numeral.text), "%.*f%s", (size < 10) + (size < 100),
			 value, prefixes[prefix]);
	return numeral;
}

void text_csv_cell(FILE *out, const char *text, char separator)
{
	bool quoted = strchr(text, separator) || strpbrk(text, "\"\r\n");

	if (quoted)
		fputc('"', out);
	if (*text && strchr("=+-@", *text))
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quoted)
		fputc('"', out);
}

char *text_shell_word(const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/=+@";

	if (*text && !text[strspn(text, plain)])
		return xstrdup(text);

	char *word = xmalloc(4 * strlen(text) + 3), *to = word;

	*to++ = '\'';
	for (; *text; text++)
		to = *text == '\'' ? stpcpy(to, "'\\''") : mempcpy(to, text, 1);
	memcpy(to, "'", 2);
	return word;
}
