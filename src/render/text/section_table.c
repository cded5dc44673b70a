/*
 * A row's name is its first cell if that is text, and otherwise its last. Where the name is first,
 * the heading stands over it, and a narrow terminal loses a second column of text before the names
 * are cut short. A bar, a last column of text and the mark follow the figures, unaligned. Where the
 * name is last, it gets the room that is left, and the mark is a star before the row.
 */
#include "render/text/section_table.h"

#include <math.h>

#include "base/text.h"
#include "base/utf8.h"
#include "render/terminal.h"
#include "symbols/demangle.h"

#define MARK "  <=="
/* A smaller share gets no bar. */
#define LEAST_BAR_SHARE 0.005

/* In the columns of a terminal. */
enum { INDENT = 2, BAR_WIDTH = 20, WIDEST_CELL = 28, LEAST_NAME_WIDTH = 8, LEAST_CODE_WIDTH = 24 };

struct arrangement {
	FILE *out;
	const struct view *view;
	const struct section *section;
	size_t count, name,
		tail; /* of the columns; tail is count if there is no last one of text */
	struct slot {
		int start, width; /* the width is -1 for a column that is left out */
	} * slots;
	int end; /* of the aligned columns */
	int cursor;
};

static bool is_left(const struct arrangement *layout, size_t column)
{
	return column_is_text(&layout->section->table.columns[column]);
}

static const char *text_of(const struct arrangement *layout, size_t row, size_t column,
			   struct number_text *room)
{
	const struct table *table = &layout->section->table;
	const struct table_cell *cell = table_cell(table, row, column);

	if (cell->text)
		return cell->text;
	*room = table_number_text(table->columns[column].kind, cell->number);
	return *room->text || !*table->columns[column].title ? room->text : "-";
}

/* A given width is the least for the names, and exact for the other columns. */
static int width_of(const struct arrangement *layout, size_t column)
{
	const struct section *section = layout->section;
	bool is_name = column == layout->name;
	int width = section->widths.at[column];
	struct number_text room;

	if (table_column_is_empty(&section->table, column))
		return -1;
	if ((width && !is_name) || column == layout->tail)
		return width;
	width = is_name ? width : text_width(section->table.columns[column].title);
	for (size_t row = 0; row < section->table.marks.count; row++)
		width = MAX(width, text_width(text_of(layout, row, column, &room)) +
					   (is_name ? INDENT * section->extras.at[row].depth : 0));
	return is_name ? width : MIN(width, WIDEST_CELL);
}

/* Returns by how much the row, with its tail and mark, is too wide. */
static int place_columns(struct arrangement *layout)
{
	layout->end = INDENT;
	for (size_t i = 0; i < layout->count; i++) {
		struct slot *slot = &layout->slots[i];
		bool is_tight =
			layout->section->widths.at[i] && (!layout->name || is_left(layout, i));

		slot->start = layout->end + (i ? 2 - is_tight : 0);
		if (slot->width >= 0 && i != layout->tail)
			layout->end = slot->start + slot->width;
	}

	int tail = layout->tail < layout->count ? layout->slots[layout->tail].width : 0;

	return layout->end + (tail > 0 ? tail + 2 : 0) +
	       (layout->section->hides_marks ? 0 : (int)strlen(MARK)) - layout->view->width;
}

static void fit_columns(struct arrangement *layout)
{
	int *names = &layout->slots[0].width, excess = place_columns(layout);

	if (layout->name || !layout->view->wrap)
		return;
	if (layout->tail > 1 && is_left(layout, 1) && excess > MAX(*names - WIDEST_CELL, 0)) {
		layout->slots[1].width = -1;
		excess = place_columns(layout);
	}
	*names = MAX(*names - MAX(excess, 0), LEAST_NAME_WIDTH);
	place_columns(layout);
}

/* Blanks are written only before more text. A text of over most columns is cut. */
static void put(struct arrangement *layout, int at, const char *text, int most)
{
	int width = MIN(text_width(text), MAX(most, 0));

	if (!width)
		return;
	at = MAX(at, layout->cursor + (layout->cursor > 0));
	fprintf(layout->out, "%*s", at - layout->cursor, "");
	text_column(layout->out, text, width);
	layout->cursor = at + width;
}

static void put_cell(struct arrangement *layout, size_t column, const char *text, int most)
{
	struct slot slot = layout->slots[column];
	int spare = is_left(layout, column) ? 0 : MAX(slot.width - text_width(text), 0);

	put(layout, slot.start + spare, text, most);
}

static void set_style(const struct arrangement *layout, enum style style)
{
	fputs(terminal_style(layout->view, style), layout->out);
}

static void end_line(struct arrangement *layout)
{
	fputs(layout->cursor ? "\n" : "", layout->out);
	layout->cursor = 0;
}

static void print_heading(struct arrangement *layout)
{
	const struct section *section = layout->section;

	fputc('\n', layout->out);
	put(layout, 0, section->heading ? section->heading : section->title, INT32_MAX);
	for (size_t i = !layout->name, titled = 0; i < layout->count; i++) {
		const struct table_column *column = &section->table.columns[i];
		char *title =
			*column->key ? text_lower(xstrdup(column->title)) : xstrdup(column->title);
		struct slot slot = layout->slots[i];

		if (*title && slot.width >= 0) {
			/* A title that runs past the edge loses its last word. */
			if (slot.start + text_width(title) > layout->view->width &&
			    strchr(title, ' '))
				*strrchr(title, ' ') = '\0';
			if (!titled++ && layout->cursor >= slot.start)
				end_line(layout);
			put_cell(layout, i, title,
				 i + 1 < layout->tail ? slot.width
						      : layout->view->width - slot.start);
		}
		free(title);
	}
	end_line(layout);
}

/* The name of a function is shortened so that its place fits, and what is inlined there if it
 * can. */
static void put_code(struct arrangement *layout, const char *function,
		     const struct row_extras *extras)
{
	int start = layout->slots[layout->name].start, room = layout->view->width - start,
	    name_room = MAX(room - text_width(extras->place), LEAST_CODE_WIDTH);
	char *name = name_shortened(function, name_room), *place = xstrdup(extras->place);

	put(layout, start, name, name_room);
	room = layout->view->width - layout->cursor;

	int inlined_room = room - text_width(place) - (int)strlen(", inlined ");

	if (extras->inlined &&
	    inlined_room >= MIN(text_width(extras->inlined), LEAST_CODE_WIDTH / 2)) {
		char *inlined = name_shortened(extras->inlined, inlined_room);

		text_append(&place, ", inlined %s", inlined);
		free(inlined);
	}
	set_style(layout, STYLE_FAINT);
	text_column(layout->out, place, MIN(text_width(place), MAX(room, 0)));
	free(name);
	free(place);
}

static void put_name(struct arrangement *layout, const char *name, const struct row_extras *extras)
{
	struct slot slot = layout->slots[layout->name];
	int indent = INDENT * extras->depth;

	if (extras->place) {
		put_code(layout, name, extras);
		return;
	}
	put(layout, slot.start + indent, name, slot.width - indent);
	for (; layout->section->kind == SECTION_TREE && layout->cursor < slot.start + slot.width;
	     layout->cursor++)
		fputc('.', layout->out);
}

static void put_bar(struct arrangement *layout, double share)
{
	int width = MIN(BAR_WIDTH, layout->view->width - layout->end - 3 - (int)strlen(MARK));

	if (!(share >= LEAST_BAR_SHARE) || layout->name || width < BAR_WIDTH / 4)
		return;
	fputs("  ", layout->out);
	terminal_bar(layout->out, share, width);
	layout->cursor += 2 + (int)ceil(fmin(share, 1) * width);
}

static void print_row(struct arrangement *layout, size_t row)
{
	const struct section *section = layout->section;
	const struct row_extras *extras = &section->extras.at[row];
	bool is_marked = section->table.marks.at[row];
	double bar = NAN;
	struct number_text room;

	set_style(layout, is_marked ? STYLE_ALERT : STYLE_PLAIN);
	put(layout, 0, is_marked && layout->name ? "*" : "", 1);
	for (size_t i = 0; i < layout->tail; i++) {
		const struct table_column *column = &section->table.columns[i];
		const char *text = text_of(layout, row, i, &room);

		if (i == layout->name)
			put_name(layout, text, extras);
		else if (layout->slots[i].width >= 0)
			put_cell(layout, i, text,
				 section->widths.at[i] ? INT32_MAX : layout->slots[i].width);
		if (column->charted && column->kind == COLUMN_SHARE)
			bar = table_cell(&section->table, row, i)->number;
	}
	put_bar(layout, bar);

	const char *tail = layout->tail < layout->count
				   ? table_cell(&section->table, row, layout->tail)->text
				   : NULL;

	if (tail && (!layout->view->wrap || section->kind == SECTION_TREE ||
		     layout->cursor + 2 + text_width(tail) <= layout->view->width))
		put(layout, layout->cursor + 2, tail, INT32_MAX);
	fputs(is_marked && !layout->name && !section->hides_marks ? MARK : "", layout->out);
	set_style(layout, STYLE_PLAIN);
	end_line(layout);
}

static void print_aside(struct arrangement *layout, int indent, const char *text)
{
	set_style(layout, STYLE_FAINT);
	put(layout, indent, text, layout->view->width - indent);
	set_style(layout, STYLE_PLAIN);
	end_line(layout);
}

void section_table_print(FILE *out, const struct view *view, const struct section *section)
{
	size_t count = table_width(&section->table);
	struct arrangement layout = { out, view, section, count,
				      .slots = xcalloc(count, sizeof(struct slot)) };
	char rest[64];

	layout.name = is_left(&layout, 0) ? 0 : count - 1;
	layout.tail = count - (!layout.name && count > 1 && is_left(&layout, count - 1));
	for (size_t i = 0; i < count; i++)
		layout.slots[i].width = width_of(&layout, i);
	fit_columns(&layout);
	print_heading(&layout);
	for (size_t row = 0; row < section->table.marks.count; row++) {
		const char *const *asides = section->extras.at[row].asides;

		print_row(&layout, row);
		for (size_t i = 0; i < ARRAY_SIZE(section->extras.at->asides); i++)
			if (asides[i])
				print_aside(&layout, layout.slots[layout.name].start + INDENT,
					    asides[i]);
	}
	snprintf(rest, sizeof(rest), "and %zu more: see -n 0", section->hidden_rows);
	if (section->hidden_rows)
		print_aside(&layout, INDENT, rest);
	free(layout.slots);
}
