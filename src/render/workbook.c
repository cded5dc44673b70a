#include "render/workbook.h"

#include "render/render.h"
#include "render/sections.h"

#ifdef HAVE_XLSX
#include <xlsxwriter.h>

#include "base/library.h"
#include "base/number_format.h"
#include "base/spool.h"
#include "base/utf8.h"

/* clang-format off */
#define FUNCTIONS(F) \
	F(chart_add_series) \
	F(chart_axis_set_reverse) \
	F(chart_legend_set_position) \
	F(chart_series_set_categories) \
	F(chart_series_set_fill) \
	F(chart_series_set_values) \
	F(chart_title_set_name) \
	F(format_set_bg_color) \
	F(format_set_bold) \
	F(format_set_bottom) \
	F(format_set_num_format) \
	F(lxw_strerror) \
	F(workbook_add_chart) \
	F(workbook_add_format) \
	F(workbook_add_worksheet) \
	F(workbook_close) \
	F(workbook_new_opt) \
	F(worksheet_autofilter) \
	F(worksheet_freeze_panes) \
	F(worksheet_insert_chart_opt) \
	F(worksheet_set_column) \
	F(worksheet_write_blank) \
	F(worksheet_write_boolean) \
	F(worksheet_write_number) \
	F(worksheet_write_string)
/* clang-format on */

static struct {
	FUNCTIONS(LIBRARY_POINTER)
} library;

enum {
	CHART_BARS = 15,
	WIDEST_COLUMN = 70,
	LONGEST_TEXT = 4000,
	MARKED_COLOUR = 0xFDE3CF,
	BAR_COLOUR = 0x0072B2
};

struct book {
	lxw_workbook *workbook;
	lxw_format *heading, *formats[COLUMN_FLAG + 1][2]; /* by kind, then marked or not */
};

static void add_formats(struct book *book)
{
	static const char *const patterns[COLUMN_FLAG + 1] = {
		[COLUMN_NUMBER] = "[<0.001]General;#,##0.000",
		[COLUMN_COUNT] = "#,##0",
		[COLUMN_ORDINAL] = "0",
		[COLUMN_SHARE] = "0.0%",
		[COLUMN_CHANGE] = "+0.0%;-0.0%;0.0%",
	};

	book->heading = allocated(library.workbook_add_format(book->workbook));
	library.format_set_bold(book->heading);
	library.format_set_bottom(book->heading, LXW_BORDER_THIN);
	for (size_t kind = 0; kind < ARRAY_SIZE(patterns); kind++) {
		for (int marked = 0; marked < 2; marked++) {
			lxw_format *format = book->formats[kind][marked] =
				allocated(library.workbook_add_format(book->workbook));

			if (patterns[kind])
				library.format_set_num_format(format, patterns[kind]);
			if (marked)
				library.format_set_bg_color(format, MARKED_COLOUR);
		}
	}
}

/* A spreadsheet reads _x0041_ as an A, unless the first underscore is spelt in that way itself. */
static char *for_sheet(const char *whole)
{
	char *text = text_printable((struct span){ whole, strnlen(whole, LONGEST_TEXT) }),
	     *escaped = xmalloc(strlen(text) * strlen("_x005F_") + 1), *to = escaped;

	for (const char *at = text; *at; at++) {
		bool looks_escaped = at[0] == '_' && (at[1] == 'x' || at[1] == 'X') &&
				     strspn(at + 2, "0123456789abcdefABCDEF") == 4 && at[6] == '_';

		to = looks_escaped ? stpcpy(to, "_x005F_") : mempcpy(to, at, 1);
	}
	*to = '\0';
	free(text);
	return escaped;
}

/* Text is written as a string, which no spreadsheet takes for a formula. Returns its width. */
static int write_cell(lxw_worksheet *sheet, lxw_row_t row, lxw_col_t column,
		      const struct table_cell *cell, enum column_kind kind, lxw_format *format)
{
	if (cell->text) {
		char *text = for_sheet(cell->text);

		library.worksheet_write_string(sheet, row, column, text, format);
		free(text);
	} else if (isnan(cell->number)) {
		library.worksheet_write_blank(sheet, row, column, format);
	} else if (kind == COLUMN_FLAG) {
		library.worksheet_write_boolean(sheet, row, column, cell->number != 0, format);
	} else {
		library.worksheet_write_number(sheet, row, column, cell->number, format);
	}
	return text_width(cell->text
				  ? cell->text
				  : table_number_text(kind == COLUMN_NUMBER ? COLUMN_COUNT : kind,
						      cell->number)
					    .text) +
	       (kind == COLUMN_NUMBER ? 4 : 0);
}

static void add_chart(const struct book *book, lxw_worksheet *sheet, const struct table *table,
		      lxw_col_t names, lxw_col_t values, lxw_col_t beside, const char *title)
{
	lxw_chart *chart = allocated(library.workbook_add_chart(book->workbook, LXW_CHART_BAR));
	lxw_chart_series *series = allocated(library.chart_add_series(chart, NULL, NULL));
	lxw_row_t last = (lxw_row_t)MIN(table->marks.count, CHART_BARS);

	library.chart_series_set_categories(series, table->title, 1, names, last, names);
	library.chart_series_set_values(series, table->title, 1, values, last, values);
	library.chart_series_set_fill(series, &(lxw_chart_fill){ .color = BAR_COLOUR });
	library.chart_title_set_name(chart, title);
	library.chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
	library.chart_axis_set_reverse(chart->y_axis);
	library.worksheet_insert_chart_opt(sheet, 1, beside, chart,
					   &(lxw_chart_options){ .x_scale = 1.4, .y_scale = 1.3 });
}

static void add_sheet(const struct book *book, const struct table *table)
{
	lxw_worksheet *sheet =
		allocated(library.workbook_add_worksheet(book->workbook, table->title));
	lxw_row_t rows = (lxw_row_t)table->marks.count;
	lxw_col_t used = 0, names = 0, values = 0;
	const char *charted = NULL;

	for (size_t i = 0; table->columns[i].key; i++) {
		const struct table_column *column = &table->columns[i];
		int width = text_width(column->title) + 2; /* for the filter's button */

		if (table_column_is_empty(table, i))
			continue;
		library.worksheet_write_string(sheet, 0, used, column->title, book->heading);
		for (lxw_row_t row = 0; row < rows; row++) {
			int own = write_cell(sheet, row + 1, used, table_cell(table, row, i),
					     column->kind,
					     book->formats[column->kind][table->marks.at[row]]);

			width = MAX(width, own);
		}
		library.worksheet_set_column(sheet, used, used, MIN(width, WIDEST_COLUMN) + 2,
					     NULL);
		names = i == table_name_column(table) ? used : names;
		values = column->charted ? used : values;
		charted = column->charted ? column->title : charted;
		used++;
	}
	library.worksheet_freeze_panes(sheet, 1, 0);
	library.worksheet_autofilter(sheet, 0, 0, rows, used - 1);
	if (charted)
		add_chart(book, sheet, table, names, values, used + 1, charted);
}

static int write_book(const char *path, const struct table *tables, size_t count,
		      struct error *error)
{
	struct book book = { .workbook = allocated(library.workbook_new_opt(
				     path,
				     &(lxw_workbook_options){ .tmpdir = getenv("TMPDIR") })) };

	add_formats(&book);
	for (size_t i = 0; i < count; i++)
		if (tables[i].marks.count)
			add_sheet(&book, &tables[i]);

	lxw_error status = library.workbook_close(book.workbook);

	return status ? FAIL(error,
			     "cannot make the workbook: %s\nSet TMPDIR to a directory with free "
			     "space.",
			     library.lxw_strerror(status))
		      : 0;
}

int workbook_write(FILE *out, const struct table *tables, size_t count, struct error *error)
{
	if (workbook_check(error))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (tables[i].marks.count >= LXW_ROW_MAX)
			return FAIL(error,
				    "%s has more rows than a sheet can hold\nUse --format csv.",
				    tables[i].title);

	FILE *scratch = scratch_file(error);
	char path[32], bytes[BUFSIZ];

	if (!scratch)
		return -1;
	/* The library writes only to a file that it opens itself. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(scratch));

	int status = write_book(path, tables, count, error);

	for (size_t got; !status && (got = fread(bytes, 1, sizeof(bytes), scratch));)
		fwrite(bytes, 1, got, out);
	fclose(scratch);
	return status;
}

int workbook_check(struct error *error)
{
	if (library_load(XLSX_SONAME, FUNCTIONS(LIBRARY_NAME), &library))
		return 0;
	return FAIL(error,
		    XLSX_SONAME " is not installed\nInstall libxlsxwriter, or use --format csv.");
}

#else

int workbook_write(FILE *out, const struct table *tables, size_t count, struct error *error)
{
	(void)out, (void)tables, (void)count;
	return workbook_check(error);
}

int workbook_check(struct error *error)
{
	return FAIL(error, "this build has no libxlsxwriter\nInstall libxlsxwriter-dev and build "
			   "spire-perf again, or use --format csv.");
}

#endif

int render_xlsx(FILE *out, const struct report *report, const struct view *view,
		struct error *error)
{
	struct sections sections = sections_for(FOR_DATA, view);
	VECTOR(struct table) tables = { 0 };

	EACH (workload, report->workloads)
		sections_add(&sections, workload, NULL, NULL);
	EACH (section, sections)
		*APPEND(tables) = section->table;

	int status = workbook_write(out, tables.at, tables.count, error);

	free(tables.at);
	sections_free(&sections);
	return status;
}
