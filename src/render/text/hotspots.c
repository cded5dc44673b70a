#include "render/text/hotspots.h"

#include "base/utf8.h"
#include "render/code_words.h"
#include "render/phrases.h"

#define LEAST_DETAILED_SHARE 0.1

enum { WHERE_ROWS = 3, HOTSPOT_ROWS = 5, DETAILED_ROWS = 2 };
enum { MAX_COLUMNS = 4, SHARE_WIDTH = 6, MAX_TITLE_WIDTH = 16 };

static size_t column_count(const struct hotspots *list)
{
	return MIN(list->events.count + 1, MAX_COLUMNS);
}

static const char *title_of(const struct hotspots *list, size_t column)
{
	return column ? list->events.at[column - 1]->name : list->name;
}

static int width_of(const struct hotspots *list, size_t column)
{
	return list->events.count
		       ? MAX(MIN(text_width(title_of(list, column)), MAX_TITLE_WIDTH), SHARE_WIDTH)
		       : SHARE_WIDTH;
}

static void print_titles(const struct text_output *text_out, const struct hotspots *list)
{
	for (size_t column = 0; column < column_count(list); column++) {
		const char *title = title_of(list, column);
		int room = MIN(text_width(title), width_of(list, column));

		fprintf(text_out->out, "%*s", 2 + width_of(list, column) - room, "");
		text_column(text_out->out, title, room);
	}
	fputc('\n', text_out->out);
}

static void print_details(const struct text_output *text_out, const struct hotspot *hotspot,
			  int indent)
{
	const struct hot_line *line = hotspot->lines.at;

	if (line->text)
		text_output_aside(text_out, indent, line->text);
	text_output_neighbours(text_out, indent, "calls", &hotspot->callees);
	text_output_neighbours(text_out, indent, "called from", &hotspot->callers);
}

static void print_row(const struct text_output *text_out, const struct hotspots *list,
		      const struct hotspot *hotspot)
{
	char *line = words_of_line(hotspot->lines.at);
	int used = 0;

	for (size_t column = 0; column < column_count(list); column++)
		used += fprintf(
			text_out->out, "  %*.1f%%", width_of(list, column) - 1,
			100 * (column ? hotspot->event_shares[column - 1] : hotspot->share));
	used += fprintf(text_out->out, "  ");
	text_output_code(text_out, used,
			 (struct code_cell){ .name = hotspot_name(hotspot),
					     .line = line,
					     .inlined = hotspot->lines.at->inlined,
					     .module = hotspot->module,
					     .is_named = hotspot->is_named });
	if (text_out->view->verbose ||
	    (hotspot < list->at + DETAILED_ROWS && hotspot->share >= LEAST_DETAILED_SHARE))
		print_details(text_out, hotspot, used + 2);
	free(line);
}

static void print_list(const struct text_output *text_out, const struct hotspots *list,
		       size_t usual)
{
	size_t wanted = MIN(text_output_rows_wanted(text_out, usual), list->count);

	if (list->events.count)
		print_titles(text_out, list);
	for (size_t i = 0; i < wanted; i++)
		print_row(text_out, list, &list->at[i]);
}

void print_hotspots(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	const struct hotspots *hotspots = &workload->hotspots;
	const struct recording *recording = workload->analysis->recording;

	if (where_is_shown(workload)) {
		fputs("\nWhere that arises\n", text_out->out);
		print_list(text_out, &workload->where, WHERE_ROWS);
		if (workload_walltime(workload)->was_watched && !text_out->view->verbose)
			return;
	}
	if (!hotspots->count)
		return;
	fprintf(text_out->out, "\nHotspots, as shares of %s%s\n",
		hotspots->events.count ? "each event" : hotspots->name,
		!recording->calls->has_stacks ? ""
		: recording->limits[LIMIT_NO_KERNEL_SAMPLES]
			? " in user mode (libc time in the caller)"
			: " (kernel and libc time in the caller)");
	print_list(text_out, hotspots, HOTSPOT_ROWS);
}
