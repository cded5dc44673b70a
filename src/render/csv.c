/* The report as one tidy table: a row for each figure, and a column each for numbers and for
 * text. */
#include "base/quote.h"
#include "render/render.h"
#include "render/sections.h"
#include "report/part_walk.h"

static void print_text(FILE *out, const char *text, char after, char separator)
{
	text_csv_cell(out, text ? text : "", separator);
	fputc(after, out);
}

static void print_row(FILE *out, const struct table *table, size_t row, char separator)
{
	size_t name = table_name_column(table);

	for (size_t column = name + 1; table->columns[column].key; column++) {
		const struct table_cell *cell = table_cell(table, row, column);

		if (!cell->text && isnan(cell->number))
			continue;
		for (size_t origin = 0; origin < name; origin++)
			print_text(out, table_cell(table, row, origin)->text, separator, separator);
		print_text(out, table->key, separator, separator);
		print_text(out, table_cell(table, row, name)->text, separator, separator);
		print_text(out, table->columns[column].key, separator, separator);
		table_print_csv_number(out, cell->number);
		fputc(separator, out);
		print_text(out, cell->text, '\n', separator);
	}
}

struct csv {
	FILE *out;
	char separator;
};

static void print_sections(const struct sections *sections, void *context)
{
	const struct csv *csv = context;

	EACH (section, *sections)
		for (size_t row = 0; row < section->table.marks.count; row++)
			print_row(csv->out, &section->table, row, csv->separator);
}

int render_csv(FILE *out, const struct report *report, const struct view *view, struct error *error)
{
	struct sections sections = sections_for(FOR_DATA, view);
	struct section_printer printer = { print_sections, &(struct csv){ out, view->separator } };

	(void)error;
	for (const char *c = "workload,pmu,part,table,name,variable,value,text\n"; *c; c++)
		fputc(*c == ',' ? view->separator : *c, out);
	EACH (workload, report->workloads) {
		sections_add(&sections, workload, NULL, &printer);
		EACH_PART (part, workload, workload_asked_parts(workload))
			sections_add(&sections, workload, part, &printer);
	}
	return 0;
}
