/* toplev's text, CSV and Chrome trace, as spire-perf-topdown(7) describes them. */
#include "base/json.h"
#include "base/number_format.h"
#include "base/quote.h"
#include "base/utf8.h"
#include "render/compat/toplev_rows.h"
#include "render/render.h"

enum {
	AREA_WIDTH = 16,
	NAME_WIDTH = 30,
	UNIT_WIDTH = 12,
	VALUE_WIDTH = 19,
	DESCRIPTION_WIDTH = 64
};

#define IDLE_SHARE 0.05

struct printer {
	FILE *out;
	const struct view *view;
	struct extracts extracts;
	/* These only grow, from one extract to the next. */
	int name_width, unit_width;
	bool below_column;
	const char *comma; /* before the next object of JSON */
};

typedef void print_fn(struct printer *printer, const struct extract *extract,
		      const struct toplev_row *rows, size_t count);

static int print_extracts(struct printer *printer, print_fn *print, struct error *error)
{
	struct toplev_plan *plan = NULL;
	const struct workload *planned = NULL;

	for (const struct extract *extract; (extract = extracts_next(&printer->extracts));) {
		size_t count;

		if (extract->whole != planned) {
			toplev_plan_free(plan);
			plan = toplev_plan_new(planned = extract->whole, printer->view, error);
		}
		if (!plan)
			return -1;

		const struct toplev_row *rows = toplev_rows(plan, extract, &count);

		print(printer, extract, rows, count);
	}
	toplev_plan_free(plan);
	return 0;
}

static void print_banner(const struct printer *printer)
{
	const struct extract *first = printer->extracts.at;
	const struct definitions *definitions = workload_tree(first->whole)->definitions;

	fprintf(printer->out, "# %s%s on %s [%s]%s\n",
		definitions->version ? definitions->version : "spire-perf",
		definitions->version ? "-full" : "", definitions->title, definitions->cpu,
		extract_shows_ceilings(first) ? ": SPIRE's ceilings, not top-down shares" : "");
}

static void pad(FILE *out, const char *text, int width)
{
	fputs_unlocked(text, out);
	for (int column = (int)strlen(text); column < width; column++)
		fputc_unlocked(' ', out);
}

static bool has_area(const struct printer *printer, const struct toplev_row *row)
{
	return row->area && !printer->view->no_area;
}

static void measure(struct printer *printer, const struct toplev_row *rows, size_t count)
{
	for (const struct toplev_row *row = rows; row < rows + count; row++) {
		int area = has_area(printer, row) ? MAX(AREA_WIDTH, (int)strlen(row->area)) + 1 : 0;

		printer->name_width = MAX(printer->name_width, area + (int)strlen(row->name) + 1);
		printer->unit_width =
			MAX(printer->unit_width, (int)strlen(row->unit) - (row->unit[0] == '%'));
		printer->below_column |= row->below;
	}
}

/* The first sentence, unless all is asked for. */
static char *description_of(const struct printer *printer, const struct toplev_row *row)
{
	const char *stop = row->description ? strstr(row->description, ". ") : NULL;

	if (!row->description || printer->view->long_description)
		return xstrdup(row->description ? row->description : "");
	return stop ? xasprintf("%.*s...", (int)(stop - row->description), row->description)
		    : xasprintf("%s..", row->description);
}

static void print_description(const struct printer *printer, const struct toplev_row *row)
{
	char *text = description_of(printer, row), *wrapped = NULL;
	size_t size;
	FILE *lines = allocated(open_memstream(&wrapped, &size));

	text_wrap(lines, text, 0, DESCRIPTION_WIDTH);
	fclose(lines);
	for (struct span rest = span_of(wrapped); rest.length;) {
		struct span line = span_cut(&rest, '\n');

		fprintf(printer->out, "\t%.*s\n", (int)line.length, line.at);
	}
	if (row->sample_events && *row->sample_events)
		fprintf(printer->out, "\tSampling events:  %s\n", row->sample_events);
	free(wrapped);
	free(text);
}

static void print_text_row(const struct printer *printer, const struct toplev_row *row)
{
	FILE *out = printer->out;
	int area = has_area(printer, row) ? MAX(AREA_WIDTH, (int)strlen(row->area)) + 1 : 0;
	struct number_text value = number_fixed(row->value, row->level ? 1 : 2);

	if (printer->extracts.labelled)
		pad(out, row->label ? row->label : "", printer->extracts.label_width + 1);
	pad(out, area ? row->area : "", area);
	pad(out, row->name, printer->name_width + 1 - area);
	pad(out, row->unit,
	    printer->unit_width + 3 + VALUE_WIDTH + !row->level - (int)strlen(value.text));
	pad(out, value.text, (int)strlen(value.text) + 1 + (row->level > 0));
	pad(out, row->below ? "<" : "", printer->below_column);
	if (row->running < 1 && !printer->view->no_mux)
		fprintf(out, " [%4.1f%%]", 100 * row->running);
	fputs_unlocked(row->bottleneck ? "<==\n" : "\n", out);
	if (row->description)
		print_description(printer, row);
}

static void print_text(struct printer *printer, const struct extract *extract,
		       const struct toplev_row *rows, size_t count)
{
	char time[32] = "";

	if (printer->extracts.timed)
		snprintf(time, sizeof(time), isnan(extract->time) ? "SUMMARY     " : "%.9f ",
			 extract->time);
	measure(printer, rows, count);
	for (size_t i = 0; i < count; i++) {
		fputs_unlocked(time, printer->out);
		print_text_row(printer, &rows[i]);
	}
}

int render_toplev(FILE *out, const struct report *report, const struct view *view,
		  struct error *error)
{
	struct printer printer = { out,	  view, extracts_of(report, view), NAME_WIDTH, UNIT_WIDTH,
				   false, NULL };

	print_banner(&printer);
	print_endings(out, report);

	int status = print_extracts(&printer, print_text, error);

	extracts_free(&printer.extracts);
	return status;
}

static void print_cell(const struct printer *printer, const char *text)
{
	text_csv_cell(printer->out, text ? text : "", printer->view->separator);
	fputc_unlocked(printer->view->separator, printer->out);
}

/* Not through print_cell(), which would guard a minus sign. */
static void print_number(const struct printer *printer, const char *text)
{
	fputs_unlocked(text, printer->out);
	fputc_unlocked(printer->view->separator, printer->out);
}

static bool is_idle(const struct extract *extract)
{
	double busiest = 0;

	if (extract->workload->place.site.socket < 0 && extract->workload->place.site.cpu < 0)
		return false;
	EACH (part, extract->whole->parts)
		busiest = fmax(busiest, part->place.share);
	return extract->workload->place.share < IDLE_SHARE * busiest;
}

static void print_csv(struct printer *printer, const struct extract *extract,
		      const struct toplev_row *rows, size_t count)
{
	struct number_text time = python_float(extract->time);
	bool idle = is_idle(extract);

	for (const struct toplev_row *row = rows; row < rows + count; row++) {
		char unit[64],
			*description = row->description ? description_of(printer, row) : NULL;

		if (printer->extracts.timed)
			print_number(printer, isnan(extract->time) ? "SUMMARY" : time.text);
		if (printer->extracts.labelled)
			print_cell(printer, row->label);
		print_cell(printer, row->name);
		print_number(printer,
			     number_fixed(row->value, row->level || !row->area ? 1 : 2).text);
		memcpy(mempcpy(unit, row->unit, MIN(strlen(row->unit), sizeof(unit) - 3)),
		       row->below ? " <" : "\0\0", 3);
		print_cell(printer, unit);
		print_cell(printer, description);
		print_cell(printer, row->sample_events);
		print_number(printer, "0.0");
		print_number(printer, row->running < 1
					      ? python_float(round(1e4 * row->running) / 100).text
					      : "100.0");
		print_number(printer, row->bottleneck ? "<==" : "");
		fputs_unlocked(idle ? "Y\n" : "\n", printer->out);
		free(description);
	}
}

int render_toplev_csv(FILE *out, const struct report *report, const struct view *view,
		      struct error *error)
{
	static const char *const columns[] = { "Area",	 "Value",  "Unit",	"Description",
					       "Sample", "Stddev", "Multiplex", "Bottleneck" };
	struct printer printer = { .out = out,
				   .view = view,
				   .extracts = extracts_of(report, view) };

	if (printer.extracts.timed)
		print_cell(&printer, "Timestamp");
	if (printer.extracts.labelled)
		print_cell(&printer, "CPUs");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		print_cell(&printer, columns[i]);
	fputs("Idle\n", out);
	print_endings(out, report);

	int status = print_extracts(&printer, print_csv, error);

	print_banner(&printer);
	extracts_free(&printer.extracts);
	return status;
}

static void print_string(FILE *out, const char *text)
{
	json_t *string = json_string(text);

	json_dumpf(string, out, JSON_ENCODE_ANY);
	json_decref(string);
}

static const char *counter_of(const struct toplev_row *row)
{
	return row->level == 1 ? "Level1" : row->parent ? row->parent : row->name;
}

static void print_counter(struct printer *printer, const struct extract *extract,
			  const struct toplev_row *first, const struct toplev_row *end)
{
	char *name = xasprintf("%s%s%s", first->label ? first->label : "", first->label ? " " : "",
			       counter_of(first));

	fprintf(printer->out, "%s{\"name\": ", printer->comma);
	print_string(printer->out, name);
	fprintf(printer->out, ", \"ph\": \"C\", \"pid\": 0, \"ts\": %s, \"args\": {",
		number_exact(round(1e6 * fmax(extract->time, 0))).text);
	for (const struct toplev_row *row = first; row < end; row++) {
		if (strcmp(counter_of(row), counter_of(first)) != 0)
			continue;
		fputs(row == first ? "" : ", ", printer->out);
		print_string(printer->out, row->name);
		fprintf(printer->out, ": %s",
			python_float(row->parent ? round(100 * row->fraction) / 100 : row->fraction)
				.text);
	}
	fputs("}}", printer->out);
	printer->comma = ",\n";
	free(name);
}

static void print_json(struct printer *printer, const struct extract *extract,
		       const struct toplev_row *rows, size_t count)
{
	for (size_t i = 0; i < count && !extract->is_summary; i++) {
		size_t first = 0;

		while (strcmp(counter_of(&rows[first]), counter_of(&rows[i])) != 0)
			first++;
		if (first == i)
			print_counter(printer, extract, &rows[i], rows + count);
	}
}

int render_toplev_json(FILE *out, const struct report *report, const struct view *view,
		       struct error *error)
{
	struct printer printer = {
		.out = out, .view = view, .extracts = extracts_of(report, view), .comma = ""
	};

	fputs("[\n", out);

	int status = print_extracts(&printer, print_json, error);

	fputs("\n]\n", out);
	extracts_free(&printer.extracts);
	return status;
}
