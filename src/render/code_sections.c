#include "render/code_sections.h"

#include <limits.h>

#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "render/wait_words.h"

/* The least share of the samples for a line to be listed, and for a terminal to detail a
 * hotspot. */
#define LEAST_LINE_SHARE 0.01
#define LEAST_DETAILED_SHARE 0.1

enum { WHERE_ROWS = 3, HOTSPOT_ROWS = 5, DETAILED_ROWS = 2, MOST_OTHER_EVENTS = 3 };
/* After a colon, as in cycles:uppp. */
enum { MOST_MODIFIERS = 5 };
/* In the columns of a terminal. */
enum { SHARE_WIDTH = 6, MOST_TITLE_WIDTH = 16, ASIDE_MARGIN = 24, LEAST_NAME_WIDTH = 24 };

/* A script is its own module, which people need not read twice. */
static void add_module(struct sections *out, const char *module, const struct hot_line *line)
{
	bool is_repeated =
		out->medium != FOR_DATA && line->file && !strcmp(module, path_base(line->file));

	section_text(out, "module", "Module", is_repeated ? NULL : module);
}

/* People get the file's name, and programs its path. */
void code_add_line(struct sections *out, const struct hot_line *line)
{
	section_text(out, "file", "File",
		     line->file && out->medium != FOR_DATA ? path_base(line->file) : line->file);
	section_number(out, "line", "Line", COLUMN_ORDINAL, line->file ? (double)line->line : NAN);
	section_text(out, "inlined", "Inlined", line->inlined);
}

void code_add_callers(struct sections *out, const struct neighbours *callers)
{
	char *text =
		words_of_neighbours(callers, out->medium == FOR_DATA ? INT_MAX : SPOKEN_NAME_WIDTH);

	section_text(out, "callers", "Called from", arena_adopt(&out->arena, text));
}

void code_add_brief(struct sections *out, const char *title, const char *function,
		    const char *module, bool is_named, const struct hot_line *line)
{
	char *place =
		line->file ? xasprintf("  %s:%u", path_base(line->file), line->line) : xstrdup("");

	if (!is_named)
		text_append(&place, "  no symbols");
	else if (module && !line->file && strcmp(module, UNKNOWN_MODULE) != 0)
		text_append(&place, "  (%s)", module);
	section_brief(out, title, 0, function);
	section_extras(out)->place = arena_adopt(&out->arena, place);
	section_extras(out)->inlined = line->inlined;
}

const char *code_aside(struct sections *out, const char *verb, const struct neighbours *neighbours)
{
	int room = out->width - ASIDE_MARGIN;

	for (struct neighbours shown = *neighbours; shown.count; shown.count--) {
		char *names = arena_adopt(
			&out->arena, words_of_neighbours(&shown, MAX(room / (int)shown.count -
									     (int)strlen(" 100%, "),
								     LEAST_NAME_WIDTH)));

		if (text_width(names) <= room || shown.count == 1)
			return section_words(out, "%s %s", verb, names);
	}
	return NULL;
}

const char *code_weight_words(const struct event *event)
{
	return !event ? "nothing" : event->wall ? "the elapsed time" : event->name;
}

/* A long name loses its modifiers or a tracepoint's subsystem, and then its middle. */
static const char *event_title(struct sections *out, const struct event *event)
{
	struct span name = span_of(event->name), first = span_cut(&name, ':');
	int half = MOST_TITLE_WIDTH / 2;

	if (text_width(event->name) <= MOST_TITLE_WIDTH ||
	    text_width(event->name) != (int)strlen(event->name))
		return event->name;
	name = name.length > MOST_MODIFIERS ? name : first;
	if (name.length <= MOST_TITLE_WIDTH)
		return section_words(out, "%.*s", (int)name.length, name.at);
	return section_words(out, "%.*s…%.*s", half - 1, name.at, half,
			     name.at + name.length - half);
}

static void add_brief_hotspot(struct sections *out, const struct hotspots *list,
			      const struct hotspot *hotspot)
{
	const char **asides = section_extras(out)->asides;

	for (size_t i = 0; i <= MIN(list->events.count, MOST_OTHER_EVENTS); i++) {
		const char *title = i			 ? event_title(out, list->events.at[i - 1])
				    : list->events.count ? (list->of->wall ? "time" : list->name)
							 : "";

		section_brief(
			out, title, MAX(MIN(text_width(title), MOST_TITLE_WIDTH), SHARE_WIDTH),
			section_words(out, "%.1f%%",
				      100 * (i ? hotspot->event_shares[i - 1] : hotspot->share)));
	}
	code_add_brief(out, "", hotspot_name(hotspot), hotspot->module, hotspot->is_named,
		       hotspot_line(hotspot));
	if (!out->verbose &&
	    (hotspot >= list->at + DETAILED_ROWS || hotspot->share < LEAST_DETAILED_SHARE))
		return;
	asides[0] = hotspot_line(hotspot)->text;
	asides[1] = hotspot->why ? hotspot->why->brief : NULL;
	asides[2] = code_aside(out, "calls", &hotspot->callees);
	asides[3] = code_aside(out, "called from", &hotspot->callers);
}

static void add_hotspots(struct sections *out, const struct hotspots *list, const char *share_title)
{
	EACH (hotspot, *list) {
		char *others = NULL;

		if (!section_row(out, false))
			continue;
		if (out->medium == FOR_TERMINAL) {
			add_brief_hotspot(out, list, hotspot);
			continue;
		}
		for (size_t i = 0; i < list->events.count; i++)
			if (hotspot->event_shares[i] > 0 || out->medium == FOR_DATA)
				text_append(&others, "%s%s %.1f%%", others ? ", " : "",
					    list->events.at[i]->name,
					    100 * hotspot->event_shares[i]);
		section_text(out, "function", "Function", hotspot_name(hotspot));
		add_module(out, hotspot->module, hotspot_line(hotspot));
		section_bars(out, "share", share_title, COLUMN_SHARE, hotspot->share);
		code_add_line(out, hotspot_line(hotspot));
		code_add_callers(out, &hotspot->callers);
		section_text(out, "other_events", "Shares of other events",
			     arena_adopt(&out->arena, others));
	}
}

struct owned_line {
	const struct hotspot *hotspot;
	const struct hot_line *line;
};

static int compare_lines(const void *a, const void *b)
{
	const struct hot_line *first = ((const struct owned_line *)a)->line,
			      *second = ((const struct owned_line *)b)->line;

	return first->share != second->share ? COMPARE(second->share, first->share)
					     : COMPARE(first, second);
}

static void add_hot_lines(struct sections *out, const struct hotspots *hotspots)
{
	VECTOR(struct owned_line) lines = { 0 };

	EACH (hotspot, *hotspots)
		EACH (line, hotspot->lines)
			if (line->share >= LEAST_LINE_SHARE)
				*APPEND(lines) = (struct owned_line){ hotspot, line };
	SORT(lines, compare_lines);
	EACH (owned, lines) {
		const struct hot_line *line = owned->line;
		const char *function = owned->hotspot->function;

		if (!section_row(out, false))
			continue;
		section_text(out, "name", "Line", arena_adopt(&out->arena, words_of_line(line)));
		section_bars(out, "share", "Share", COLUMN_SHARE, line->share);
		section_text(out, "function", "Function",
			     line->inlined ? arena_printf(&out->arena, "%s, inlined in %s",
							  line->inlined, function)
					   : function);
		section_cell(out, (struct table_column){ "source", "Source", COLUMN_SOURCE, false },
			     line->text, NAN);
	}
	free(lines.at);
}

/* The cause's own list of functions is left out where the hotspots tell the same. */
static bool where_is_shown(const struct workload *workload)
{
	const struct hotspots *where = &workload->where, *hotspots = &workload->hotspots;

	return where->count &&
	       (workload_walltime(workload)->was_watched || where->of != hotspots->of ||
		!hotspots->count || where->at->number != hotspots->at->number);
}

void code_sections_add(struct sections *out, const struct workload *workload)
{
	const struct hotspots *hotspots = &workload->hotspots;
	const struct recording *recording = workload->analysis->recording;
	const char *of = code_weight_words(hotspots->of);
	/* A terminal has room for one list: the parts that were asked for, or else a watched
	 * cause's. */
	unsigned media =
		workload->parts.were_asked_for ? FOR_MARKDOWN | FOR_PAGE | FOR_DATA : FOR_ALL;
	bool has_where = where_is_shown(workload);

	if (workload_is_of_commands(workload) &&
	    !(workload->where.count && workload->where.at->is_named &&
	      workload->where.at->share > SMALL_SHARE))
		media &= ~(unsigned)FOR_TERMINAL;

	if (workload->where.count &&
	    section_open(out, has_where ? media : FOR_DATA,
			 (struct section){ "where", "Where", "Where in the code",
					   .most_rows = WHERE_ROWS,
					   .note = "Shares of the cause." }))
		add_hotspots(out, &workload->where, "Share of the cause");
	if (!hotspots->count)
		return;
	if (has_where && workload_walltime(workload)->was_watched)
		media &= ~(unsigned)FOR_TERMINAL;
	if (section_open(out, media,
			 (struct section){ "hotspots", "Hotspots", "Hotspots",
					   .most_rows = HOTSPOT_ROWS })) {
		out->current->heading =
			section_words(out, "Hotspots, as shares of %s%s",
				      hotspots->events.count ? "each event"
				      : hotspots->of->wall   ? of
							     : hotspots->name,
				      !recording->calls->has_stacks ? ""
				      : recording->limits[LIMIT_NO_KERNEL_SAMPLES]
					      ? " in user mode (libc time in the caller)"
					      : " (kernel and libc time in the caller)");
		out->current->note =
			section_words(out,
				      "Shares of %s. Where there are stacks, time in the kernel "
				      "and the C library goes to the code that called them.",
				      of);
		add_hotspots(out, hotspots, "Share");
	}
	if (section_open(
		    out, FOR_MARKDOWN | FOR_PAGE | FOR_DATA,
		    (struct section){ "lines", "Hot lines", "Hot lines", .most_rows = HOTSPOT_ROWS,
				      .note = section_words(
					      out,
					      "Shares of %s. A sample falls just behind a slow "
					      "instruction, and so may count for the next line.",
					      of) }))
		add_hot_lines(out, hotspots);
}
