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

static void print_titles(const struct screen *screen, const struct hotspots *list)
{
	for (size_t column = 0; column < column_count(list); column++) {
		const char *title = title_of(list, column);
		int room = MIN(text_width(title), width_of(list, column));

		fprintf(screen->out, "%*s", 2 + width_of(list, column) - room, "");
		text_column(screen->out, title, room);
	}
	fputc('\n', screen->out);
}

static void print_details(const struct screen *screen, const struct hotspot *hotspot, int indent)
{
	const struct hot_line *line = hotspot->lines.at;

	if (line->text)
		screen_aside(screen, indent, line->text);
	screen_neighbours(screen, indent, "calls", &hotspot->callees);
	screen_neighbours(screen, indent, "called from", &hotspot->callers);
}

static void print_row(const struct screen *screen, const struct hotspots *list,
		      const struct hotspot *hotspot)
{
	char *line = words_of_line(hotspot->lines.at);
	int used = 0;

	for (size_t column = 0; column < column_count(list); column++)
		used += fprintf(
			screen->out, "  %*.1f%%", width_of(list, column) - 1,
			100 * (column ? hotspot->event_shares[column - 1] : hotspot->share));
	used += fprintf(screen->out, "  ");
	screen_code(screen, used,
		    (struct code_cell){ .name = hotspot_name(hotspot),
					.line = line,
					.inlined = hotspot->lines.at->inlined,
					.module = hotspot->module,
					.is_named = hotspot->is_named });
	if (screen->view->verbose ||
	    (hotspot < list->at + DETAILED_ROWS && hotspot->share >= LEAST_DETAILED_SHARE))
		print_details(screen, hotspot, used + 2);
	free(line);
}

static void print_list(const struct screen *screen, const struct hotspots *list, size_t usual)
{
	size_t wanted = MIN(screen_rows_wanted(screen, usual), list->count);

	if (list->events.count)
		print_titles(screen, list);
	for (size_t i = 0; i < wanted; i++)
		print_row(screen, list, &list->at[i]);
}

void print_hotspots(const struct screen *screen)
{
	const struct workload *workload = screen->workload;
	const struct hotspots *hotspots = &workload->hotspots;
	const struct recording *recording = workload->analysis->recording;

	if (where_is_shown(workload)) {
		fputs("\nWhere that arises\n", screen->out);
		print_list(screen, &workload->where, WHERE_ROWS);
		if (workload_walltime(workload)->was_watched && !screen->view->verbose)
			return;
	}
	if (!hotspots->count)
		return;
	fprintf(screen->out, "\nHotspots, as shares of %s%s\n",
		hotspots->events.count ? "each event" : hotspots->name,
		!recording->calls->has_stacks ? ""
		: warnings_have(&recording->warnings, "no-kernel-samples")
			? " in user mode (libc time in the caller)"
			: " (kernel and libc time in the caller)");
	print_list(screen, hotspots, HOTSPOT_ROWS);
}
