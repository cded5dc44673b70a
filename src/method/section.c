#include "method/section.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MARKDOWN_ROWS = 10 };

static size_t row_limit(const struct sections *out, size_t usual)
{
	if (!usual || out->medium & (FOR_PAGE | FOR_DATA))
		return SIZE_MAX;
	if (out->rows_asked)
		return out->rows_asked;
	return out->medium == FOR_MARKDOWN ? MARKDOWN_ROWS : out->verbose ? SIZE_MAX : usual;
}

struct section *section_open(struct sections *out, unsigned media, struct section wanted)
{
	if (!(media & (out->medium | (out->verbose ? FOR_VERBOSE : 0))))
		return NULL;
	EACH (section, *out)
		if (out->medium == FOR_DATA && !strcmp(section->key, wanted.key))
			return out->current = section;
	wanted.table = (struct table){ .key = wanted.key, .title = wanted.sheet };
	wanted.most_rows = row_limit(out, wanted.most_rows);
	*APPEND(*out) = wanted;
	return out->current = &LAST(*out);
}

const char *section_words(struct sections *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	char *text = out->medium == FOR_DATA ? NULL : xvasprintf(format, args);

	va_end(args);
	return arena_adopt(&out->arena, text);
}

void section_remark(struct sections *out, char *text)
{
	*APPEND(out->current->remarks) = arena_adopt(&out->arena, text);
}

bool section_row(struct sections *out, bool marked)
{
	static const struct table_column origins[] = { { "workload", "Workload", COLUMN_ORIGIN, 0 },
						       { "pmu", "PMU", COLUMN_ORIGIN, 0 },
						       { "part", "Part", COLUMN_ORIGIN, 0 } };
	struct section *section = out->current;

	if (section->table.marks.count >= section->most_rows && !marked) {
		section->hidden_rows++;
		return false;
	}
	*APPEND(section->table.marks) = marked;
	if (out->medium == FOR_TERMINAL)
		*APPEND(section->extras) = (struct row_extras){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(origins) && out->medium == FOR_DATA; i++)
		section_cell(out, origins[i], out->origin[i], NAN);
	return true;
}

void section_cell(struct sections *out, struct table_column column, const char *text, double number)
{
	struct section *section = out->current;

	*APPEND(section->table.cells) =
		(struct table_cell){ text, isfinite(number) ? number : NAN };
	if (section->table.marks.count > 1)
		return;
	RESERVE(section->columns, section->columns.count + 2);
	section->columns.at[section->columns.count++] = column;
	section->columns.at[section->columns.count].key = NULL;
	section->table.columns = section->columns.at;
	if (out->medium == FOR_TERMINAL)
		*APPEND(section->widths) = 0;
}

void section_text(struct sections *out, const char *key, const char *title, const char *text)
{
	section_cell(out, (struct table_column){ key, title, COLUMN_TEXT, false }, text, NAN);
}

void section_number(struct sections *out, const char *key, const char *title, enum column_kind kind,
		    double number)
{
	section_cell(out, (struct table_column){ key, title, kind, false }, NULL, number);
}

void section_bars(struct sections *out, const char *key, const char *title, enum column_kind kind,
		  double number)
{
	section_cell(out, (struct table_column){ key, title, kind, true }, NULL, number);
}

void section_brief(struct sections *out, const char *title, int width, const char *text)
{
	section_cell(out,
		     (struct table_column){ "", title, width > 0 ? COLUMN_NUMBER : COLUMN_TEXT, 0 },
		     arena_strdup(&out->arena, text), NAN);
	if (out->current->table.marks.count == 1)
		LAST(out->current->widths) = abs(width);
}

struct row_extras *section_extras(struct sections *out)
{
	return &LAST(out->current->extras);
}

void sections_free(struct sections *out)
{
	EACH (section, *out) {
		free(section->table.cells.at);
		free(section->table.marks.at);
		free(section->columns.at);
		free(section->widths.at);
		free(section->extras.at);
		free(section->remarks.at);
	}
	free(out->at);
	out->at = out->current = NULL;
	out->count = out->room = 0;
	out->what_if = NULL;
	arena_free(&out->arena);
}
