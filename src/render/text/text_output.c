#include "render/text/text_output.h"

#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "symbols/demangle.h"

enum { LEAST_NAME_WIDTH = 24 };

size_t text_output_rows_wanted(const struct text_output *text_out, size_t usual)
{
	return text_out->view->rows_given ? text_out->view->rows
	       : text_out->view->verbose  ? SIZE_MAX
					  : usual;
}

void text_output_style(const struct text_output *text_out, enum style wanted)
{
	fputs(terminal_style(text_out->view, wanted), text_out->out);
}

void text_output_paragraph(const struct text_output *text_out, char *text)
{
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, text);
	free(text);
}

void text_output_rest(const struct text_output *text_out, size_t hidden, const char *how)
{
	if (!hidden)
		return;
	text_output_style(text_out, STYLE_FAINT);
	fprintf(text_out->out, "  and %zu more: see %s\n", hidden, how);
	text_output_style(text_out, STYLE_PLAIN);
}

/* Returns how many columns it took. */
static int print_fitted(FILE *out, const char *text, int room)
{
	int width = MIN(text_width(text), MAX(room, 0));

	text_column(out, text, width);
	return width;
}

void text_output_code(const struct text_output *text_out, int used, struct code_cell cell)
{
	int room = text_out->view->width - used;
	char *rest = cell.line ? xasprintf("  %s", cell.line) : xstrdup("");

	if (!cell.is_named)
		text_append(&rest, "  no symbols");
	else if (cell.module && !cell.line && strcmp(cell.module, UNKNOWN_MODULE) != 0)
		text_append(&rest, "  (%s)", cell.module);

	int name_room = MAX(room - text_width(rest), LEAST_NAME_WIDTH);
	char *name = name_shortened(cell.name, name_room);

	room -= print_fitted(text_out->out, name, name_room);

	int inlined_room = room - text_width(rest) - (int)strlen(", inlined ");

	if (cell.inlined && inlined_room >= MIN(text_width(cell.inlined), LEAST_NAME_WIDTH / 2)) {
		char *inlined = name_shortened(cell.inlined, inlined_room);

		text_append(&rest, ", inlined %s", inlined);
		free(inlined);
	}
	text_output_style(text_out, STYLE_FAINT);
	print_fitted(text_out->out, rest, room);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
	free(name);
	free(rest);
}

void text_output_aside(const struct text_output *text_out, int indent, const char *text)
{
	text_output_style(text_out, STYLE_FAINT);
	fprintf(text_out->out, "%*s", indent, "");
	print_fitted(text_out->out, text, text_out->view->width - indent);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
}

void text_output_neighbours(const struct text_output *text_out, int indent, const char *title,
			    const struct neighbours *neighbours)
{
	int room = text_out->view->width - indent - text_width(title) - 1;

	for (struct neighbours shown = *neighbours; shown.count; shown.count--) {
		char *names = words_of_neighbours(
			&shown,
			MAX(room / (int)shown.count - (int)strlen(" 100%, "), LEAST_NAME_WIDTH));
		char *text = xasprintf("%s %s", title, names);
		bool fits = text_width(names) <= room || shown.count == 1;

		if (fits)
			text_output_aside(text_out, indent, text);
		free(names);
		free(text);
		if (fits)
			return;
	}
}
