#include "render/text/screen.h"

#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "symbols/demangle.h"

enum { LEAST_NAME_WIDTH = 24 };

size_t screen_rows_wanted(const struct screen *screen, size_t usual)
{
	return screen->view->rows_given ? screen->view->rows
	       : screen->view->verbose	? SIZE_MAX
					: usual;
}

void screen_style(const struct screen *screen, enum style wanted)
{
	fputs(terminal_style(screen->view, wanted), screen->out);
}

void screen_paragraph(const struct screen *screen, char *text)
{
	terminal_paragraph(screen->out, screen->view, STYLE_PLAIN, text);
	free(text);
}

void screen_rest(const struct screen *screen, size_t hidden, const char *how)
{
	if (!hidden)
		return;
	screen_style(screen, STYLE_FAINT);
	fprintf(screen->out, "  and %zu more: see %s\n", hidden, how);
	screen_style(screen, STYLE_PLAIN);
}

/* Returns how many columns it took. */
static int print_fitted(FILE *out, const char *text, int room)
{
	int width = MIN(text_width(text), MAX(room, 0));

	text_column(out, text, width);
	return width;
}

void screen_code(const struct screen *screen, int used, struct code_cell cell)
{
	int room = screen->view->width - used;
	char *rest = cell.line ? xasprintf("  %s", cell.line) : xstrdup("");

	if (!cell.is_named)
		text_append(&rest, "  no symbols");
	else if (cell.module && !cell.line && strcmp(cell.module, UNKNOWN_MODULE) != 0)
		text_append(&rest, "  (%s)", cell.module);

	int name_room = MAX(room - text_width(rest), LEAST_NAME_WIDTH);
	char *name = name_shortened(cell.name, name_room);

	room -= print_fitted(screen->out, name, name_room);

	int inlined_room = room - text_width(rest) - (int)strlen(", inlined ");

	if (cell.inlined && inlined_room >= MIN(text_width(cell.inlined), LEAST_NAME_WIDTH / 2)) {
		char *inlined = name_shortened(cell.inlined, inlined_room);

		text_append(&rest, ", inlined %s", inlined);
		free(inlined);
	}
	screen_style(screen, STYLE_FAINT);
	print_fitted(screen->out, rest, room);
	screen_style(screen, STYLE_PLAIN);
	fputc('\n', screen->out);
	free(name);
	free(rest);
}

void screen_aside(const struct screen *screen, int indent, const char *text)
{
	screen_style(screen, STYLE_FAINT);
	fprintf(screen->out, "%*s", indent, "");
	print_fitted(screen->out, text, screen->view->width - indent);
	screen_style(screen, STYLE_PLAIN);
	fputc('\n', screen->out);
}

void screen_neighbours(const struct screen *screen, int indent, const char *title,
		       const struct neighbours *neighbours)
{
	int room = screen->view->width - indent - text_width(title) - 1;

	for (struct neighbours shown = *neighbours; shown.count; shown.count--) {
		char *names = words_of_neighbours(
			&shown,
			MAX(room / (int)shown.count - (int)strlen(" 100%, "), LEAST_NAME_WIDTH));
		char *text = xasprintf("%s %s", title, names);
		bool fits = text_width(names) <= room || shown.count == 1;

		if (fits)
			screen_aside(screen, indent, text);
		free(names);
		free(text);
		if (fits)
			return;
	}
}
