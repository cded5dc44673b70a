#include "base/utf8.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "base/memory.h"

enum { EXCERPT_BYTES = 100 };

void text_init(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
}

/* These would reorder the text around them, or break its line. */
static bool steers_layout(wchar_t wide)
{
	return wide == 0x61c || wide == 0x200e || wide == 0x200f ||
	       (wide >= 0x2028 && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069);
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

	if (size > text.length || !iswprint((wint_t)wide) || steers_layout(wide))
		return 0;
	*width = wcwidth(wide);
	return size;
}

char *text_printable(struct span text)
{
	char *copy = xmalloc(4 * text.length + 1), *to = copy;

	/* Most names are plain ASCII to their end. */
	for (; text.length && text.at[0] >= ' ' && text.at[0] <= '~'; text = span_skip(text, 1))
		*to++ = text.at[0];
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
