#include "render/report_tables.h"

#include <limits.h>

#include "base/text.h"
#include "render/answer.h"
#include "render/code_words.h"
#include "render/lane_rows.h"
#include "render/phrases.h"
#include "report/part_walk.h"

#define LEAST_LINE_SHARE 0.01
#define LEAST_STATE_SHARE 0.005

#define COLUMN(key, title, kind)                 \
	{                                        \
		key, title, COLUMN_##kind, false \
	}
#define CHARTED(key, title, kind)               \
	{                                       \
		key, title, COLUMN_##kind, true \
	}
#define ORIGIN                                                                \
	COLUMN("workload", "Workload", ORIGIN), COLUMN("pmu", "PMU", ORIGIN), \
		COLUMN("part", "Part", ORIGIN)

#define LINE_COLUMNS                                                   \
	COLUMN("file", "File", TEXT), COLUMN("line", "Line", ORDINAL), \
		COLUMN("inlined", "Inlined", TEXT)

static const struct table_column summary_columns[] = {
	ORIGIN,
	COLUMN("name", "Throughput of", TEXT),
	COLUMN("throughput", "Throughput", NUMBER),
	COLUMN("intervals", "Intervals", COUNT),
	COLUMN("seconds", "Seconds", NUMBER),
	COLUMN("verdict", "Verdict", TEXT),
	COLUMN("category", "Category", TEXT),
	COLUMN("confidence", "Confidence", TEXT),
	COLUMN("model", "Model", TEXT),
	COLUMN("summary", "Summary", TEXT),
	{ 0 },
};
static const struct table_column ranking_columns[] = {
	ORIGIN,
	COLUMN("metric", "Event", TEXT),
	COLUMN("category", "Category", TEXT),
	CHARTED("ceiling", "Ceiling", NUMBER),
	COLUMN("ceiling_low", "Low", NUMBER),
	COLUMN("ceiling_high", "High", NUMBER),
	COLUMN("per_1000_work", "Per 1,000", NUMBER),
	COLUMN("gain_at_half", "Gain at half", CHANGE),
	COLUMN("estimate", "Estimate", NUMBER),
	COLUMN("left", "Left", NUMBER),
	COLUMN("note", "Note", TEXT),
	{ 0 },
};
static const struct table_column topdown_columns[] = {
	ORIGIN,
	COLUMN("node", "Node", TEXT),
	CHARTED("value", "Value", NUMBER),
	COLUMN("unit", "Unit", TEXT),
	COLUMN("above_threshold", "Over threshold", FLAG),
	COLUMN("bottleneck", "Bottleneck", FLAG),
	{ 0 },
};
static const struct table_column cost_columns[] = {
	ORIGIN,
	COLUMN("name", "Cost of", TEXT),
	COLUMN("category", "Category", TEXT),
	CHARTED("share", "Share", SHARE),
	COLUMN("low", "Low", SHARE),
	COLUMN("high", "High", SHARE),
	COLUMN("mpki", "MPKI", NUMBER),
	COLUMN("miss_rate", "Miss rate", SHARE),
	{ 0 },
};
static const struct table_column walltime_columns[] = {
	ORIGIN,
	COLUMN("node", "State", TEXT),
	COLUMN("seconds", "Seconds", NUMBER),
	CHARTED("share", "Share", SHARE),
	{ 0 },
};
static const struct table_column where_columns[] = {
	ORIGIN,
	COLUMN("function", "Function", TEXT),
	COLUMN("module", "Module", TEXT),
	CHARTED("share", "Share of the cause", SHARE),
	LINE_COLUMNS,
	COLUMN("callers", "Called from", TEXT),
	{ 0 },
};
static const struct table_column hotspot_columns[] = {
	ORIGIN,
	COLUMN("function", "Function", TEXT),
	COLUMN("module", "Module", TEXT),
	CHARTED("share", "Share", SHARE),
	LINE_COLUMNS,
	COLUMN("callers", "Called from", TEXT),
	COLUMN("other_events", "Shares of other events", TEXT),
	{ 0 },
};
static const struct table_column line_columns[] = {
	ORIGIN,
	COLUMN("name", "Line", TEXT),
	CHARTED("share", "Share", SHARE),
	COLUMN("function", "Function", TEXT),
	COLUMN("source", "Source", SOURCE),
	{ 0 },
};
/* The shares are in the order of counts/wall.h. */
static const struct table_column thread_columns[] = {
	ORIGIN,
	COLUMN("name", "Thread", TEXT),
	COLUMN("seconds", "Seconds", NUMBER),
	CHARTED("running", "Running", SHARE),
	COLUMN("runqueue", "Waiting for a CPU", SHARE),
	COLUMN("throttled", "Throttled", SHARE),
	COLUMN("disk", "On disk", SHARE),
	COLUMN("lock", "On a lock", SHARE),
	COLUMN("pipe", "On a pipe", SHARE),
	COLUMN("network", "On the network", SHARE),
	COLUMN("sleep", "Sleeping", SHARE),
	COLUMN("other", "Blocked otherwise", SHARE),
	COLUMN("idle", "Idle", SHARE),
	{ 0 },
};
static const struct table_column part_columns[] = {
	ORIGIN,
	COLUMN("name", "Name", TEXT),
	COLUMN("module", "Module", TEXT),
	CHARTED("share", "Share", SHARE),
	COLUMN("throughput", "Throughput", NUMBER),
	COLUMN("limit", "Limit", TEXT),
	COLUMN("category", "Category", TEXT),
	COLUMN("confidence", "Confidence", TEXT),
	COLUMN("frontend", "Front end", SHARE),
	COLUMN("speculation", "Speculation", SHARE),
	COLUMN("backend", "Back end", SHARE),
	COLUMN("retiring", "Retiring", SHARE),
	COLUMN("critical", "Critical", FLAG),
	COLUMN("inclusive", "Inclusive", SHARE),
	COLUMN("callers", "Called from", TEXT),
	COLUMN("function", "Function", TEXT),
	LINE_COLUMNS,
	COLUMN("source", "Source", SOURCE),
	{ 0 },
};
static const struct table_column event_columns[] = {
	ORIGIN,
	COLUMN("name", "Event", TEXT),
	COLUMN("total", "Total", COUNT),
	COLUMN("unit", "Unit", TEXT),
	COLUMN("running", "Counted for", SHARE),
	COLUMN("not_counted", "Rows not counted", COUNT),
	COLUMN("samples", "Samples", COUNT),
	{ 0 },
};
static const struct table_column warning_columns[] = {
	ORIGIN, COLUMN("code", "Code", TEXT), COLUMN("message", "Message", TEXT), { 0 }
};

struct origin {
	struct report_tables *tables;
	const struct workload *whole, *workload;
	double scale;
};

void report_tables_init(struct report_tables *tables, int level, bool for_people)
{
	*tables = (struct report_tables){
		.at = {
			[TABLE_SUMMARY] = { .key = "summary", .title = "Summary", .columns = summary_columns },
			[TABLE_RANKING] = { .key = "ranking", .title = "Ranking", .columns = ranking_columns },
			[TABLE_TOPDOWN] = { .key = "topdown", .title = "Top-down", .columns = topdown_columns },
			[TABLE_COSTS] = { .key = "costs", .title = "Costs", .columns = cost_columns },
			[TABLE_WALLTIME] = { .key = "walltime", .title = "Elapsed time", .columns = walltime_columns },
			[TABLE_WHERE] = { .key = "where", .title = "Where", .columns = where_columns },
			[TABLE_HOTSPOTS] = { .key = "hotspots", .title = "Hotspots", .columns = hotspot_columns },
			[TABLE_LINES] = { .key = "lines", .title = "Hot lines", .columns = line_columns },
			[TABLE_THREADS] = { .key = "threads", .title = "Threads", .columns = thread_columns },
			[TABLE_PARTS] = { .key = "parts", .title = "Parts", .columns = part_columns },
			[TABLE_PHASES] = { .key = "phases", .title = "Phases", .columns = part_columns },
			[TABLE_EVENTS] = { .key = "events", .title = "Events", .columns = event_columns },
			[TABLE_WARNINGS] = { .key = "warnings", .title = "Warnings", .columns = warning_columns },
		},
		.for_people = for_people,
		.level = level,
	};
}

static struct table *start_row(const struct origin *origin, int which, bool marked,
			       const char *name)
{
	struct table *table = &origin->tables->at[which];

	table_row(table, marked);
	table_text(table, origin->whole->name);
	table_text(table, origin->whole->totals.pmu);
	table_text(table, origin->workload == origin->whole ? NULL : origin->workload->name);
	table_text(table, name);
	return table;
}

static const char *confidence_of(const struct workload *workload)
{
	return workload->verdict.cause ? confidence_name(workload->verdict.confidence) : NULL;
}

static void add_summary(const struct origin *origin)
{
	const struct workload *workload = origin->workload;
	struct answer_text answer = answer_of(workload);
	const char *ratio =
		workload->totals.work
			? arena_printf(&origin->tables->arena, "%s / %s%s%s", workload->totals.work,
				       workload->totals.time,
				       workload->totals.time_unit ? " in " : "",
				       workload->totals.time_unit ? workload->totals.time_unit : "")
			: NULL;
	struct table *table = start_row(origin, TABLE_SUMMARY, false, ratio);

	table_number(table, workload->totals.throughput * origin->scale);
	table_number(table, (double)workload->totals.intervals);
	table_number(table, workload->totals.seconds);
	table_text(table, workload_cause_name(workload));
	table_text(table, category_name(workload_category(workload)));
	table_text(table, confidence_of(workload));
	table_text(table, arena_adopt(&origin->tables->arena, phrase_model(workload)));
	table_text(table, arena_strdup(&origin->tables->arena, answer.summary));
	answer_free(&answer);
}

static void add_ceiling(const struct origin *origin, const struct ceiling *ceiling)
{
	const char *name = ceiling->event->name;
	bool is_verdict = ceiling == ceiling_of_verdict(origin->workload);
	struct table *table = start_row(origin, TABLE_RANKING, is_verdict, name);

	table_text(table, category_name(event_category(ceiling->event)));
	table_number(table, ceiling->value * origin->scale);
	table_number(table, ceiling->low * origin->scale);
	table_number(table, ceiling->high * origin->scale);
	table_number(table, 1000 * ceiling->rate);
	table_number(table, ceiling->halved.of ? ceiling->halved.gain : NAN);
	table_number(table, ceiling->estimate * origin->scale);
	table_number(table, ceiling->left);
	table_text(table,
		   arena_adopt(&origin->tables->arena, phrase_ceiling(origin->workload, ceiling)));
}

static void add_node(const struct origin *origin, uint32_t number)
{
	const struct tree *tree = workload_tree(origin->workload);
	const struct node *node = &tree->definitions->nodes.at[number];

	if (!node_is_listed(tree, number, origin->tables->level))
		return;

	struct table *table =
		start_row(origin, TABLE_TOPDOWN, number == tree->bottleneck, node->path);

	table_number(table, tree_value(tree, number));
	table_text(table, node->unit);
	table_number(table, tree->values[number].above == ANSWER_UNKNOWN
				    ? NAN
				    : (double)(tree->values[number].above == ANSWER_YES));
	table_number(table, node->level ? (double)(number == tree->bottleneck) : NAN);
}

/* line is NULL for the work and for the rest. */
static void add_cost(const struct origin *origin, const char *name, struct range share,
		     const struct cost_row *line)
{
	const struct cause *cause = origin->workload->verdict.cause;
	struct table *table =
		start_row(origin, TABLE_COSTS, line && cause && cause->event == line->event, name);

	table_text(table, line ? category_name(line->category) : NULL);
	table_number(table, share.usual);
	table_number(table, share.low);
	table_number(table, share.high);
	table_number(table, line ? 1000 * line->per_instruction : NAN);
	table_number(table, line ? line->miss_rate : NAN);
}

static void add_cost_table(const struct origin *origin, const struct cost_table *cost_table)
{
	if (!cost_table->count)
		return;
	if (!isnan(cost_table->ipc))
		add_cost(origin, "Useful work", cost_table->work, NULL);
	EACH (line, *cost_table)
		add_cost(origin, line->event->name, line->share, line);
	add_cost(origin, "Unexplained", cost_table->unexplained, NULL);
}

/* Indented by em spaces, which a page does not fold. */
static const char *state_for_people(const struct origin *origin, const char *path)
{
	enum wall_node node = 0;

	while (wall_nodes[node].path != path)
		node++;
	return arena_printf(&origin->tables->arena, "%.*s%s",
			    (wall_nodes[node].level - 1) * (int)strlen("\u2003"), "\u2003\u2003",
			    phrase_state(workload_walltime(origin->workload), node));
}

static void add_walltime(const struct origin *origin)
{
	const struct workload *workload = origin->workload;

	EACH (cause, workload_breakdown(workload, &walltime_method)->causes) {
		bool for_people = origin->tables->for_people;

		if (for_people && cause->share < LEAST_STATE_SHARE && strchr(cause->node, '.'))
			continue;

		struct table *table =
			start_row(origin, TABLE_WALLTIME, cause == workload->verdict.cause,
				  for_people ? state_for_people(origin, cause->node) : cause->node);

		table_number(table, cause->share * workload_walltime(workload)->seconds);
		table_number(table, cause->share);
	}
}

/* People get the file's name, and programs its path. */
static void add_line(const struct origin *origin, struct table *table, const struct hot_line *line)
{
	table_text(table,
		   line->file && origin->tables->for_people ? basename(line->file) : line->file);
	table_number(table, line->file ? (double)line->line : NAN);
	table_text(table, line->inlined);
}

static void add_callers(const struct origin *origin, struct table *table,
			const struct neighbours *callers)
{
	char *text = words_of_neighbours(callers,
					 origin->tables->for_people ? SPOKEN_NAME_WIDTH : INT_MAX);

	table_text(table, text ? arena_adopt(&origin->tables->arena, text) : NULL);
}

static void add_hotspots(const struct origin *origin, int which, const struct hotspots *list)
{
	EACH (hotspot, *list) {
		struct table *table = start_row(origin, which, false, hotspot_name(hotspot));
		char *others = NULL;

		table_text(table, hotspot->module);
		table_number(table, hotspot->share);
		add_line(origin, table, hotspot->lines.at);
		add_callers(origin, table, &hotspot->callers);
		for (size_t i = 0; i < list->events.count; i++)
			text_append(&others, "%s%s %.1f%%", i ? ", " : "", list->events.at[i]->name,
				    100 * hotspot->event_shares[i]);
		if (which == TABLE_HOTSPOTS)
			table_text(table,
				   others ? arena_strdup(&origin->tables->arena, others) : NULL);
		free(others);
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

static void add_hot_lines(const struct origin *origin)
{
	struct arena *arena = &origin->tables->arena;
	VECTOR(struct owned_line) lines = { 0 };

	EACH (hotspot, origin->workload->hotspots)
		for (size_t i = 0; i < hotspot->lines.count; i++)
			if (hotspot->lines.at[i].share >= LEAST_LINE_SHARE)
				*APPEND(lines) =
					(struct owned_line){ hotspot, &hotspot->lines.at[i] };
	SORT(lines, compare_lines);
	EACH (owned, lines) {
		struct table *table = start_row(origin, TABLE_LINES, false,
						arena_adopt(arena, words_of_line(owned->line)));

		table_number(table, owned->line->share);
		table_text(table, owned->line->inlined ? arena_printf(arena, "%s, inlined in %s",
								      owned->line->inlined,
								      owned->hotspot->function)
						       : owned->hotspot->function);
		table_text(table, owned->line->text);
	}
	free(lines.at);
}

static void add_threads(const struct origin *origin)
{
	struct lane_rows rows =
		lane_rows_of(&origin->workload->analysis->recording->lanes, &origin->tables->arena);

	EACH (row, rows) {
		struct table *table = start_row(origin, TABLE_THREADS, false, row->name);

		table_number(table, row->life);
		for (enum wall_column state = WALL_RUNNING; state <= WALL_IDLE; state++)
			table_number(table, row->seconds[state] > 0
						    ? row->seconds[state] / row->life
						    : NAN);
	}
}

static double root_share(const struct tree *tree, enum category category)
{
	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t number = tree->definitions->order.at[i];

		if (tree->definitions->nodes.at[number].level == 1 &&
		    tree->definitions->nodes.at[number].category == category)
			return tree_value(tree, number) / 100;
	}
	return NAN;
}

/* An interval's own text is gone by the next. */
static void add_part(const struct origin *origin, int which, const struct workload *part)
{
	static const enum category roots[] = { CATEGORY_FRONT_END, CATEGORY_SPECULATION,
					       CATEGORY_BACK_END, CATEGORY_RETIRING };
	bool ranked = which == TABLE_PARTS && scope_is_ranked(origin->whole->parts.by);
	struct arena *arena = &origin->tables->arena;
	struct table *table =
		start_row(origin, which, ranked && part->place.critical,
			  origin->tables->for_people || which == TABLE_PHASES
				  ? arena_adopt(arena, phrase_part(origin->whole, part))
				  : arena_strdup(arena, part->name));

	table_text(table, part->place.module);
	table_number(table, part->place.share);
	table_number(table, part->totals.throughput * origin->scale);

	const char *cause = origin->tables->for_people && part->place.kind == BY_PHASE
				    ? phrase_phase_cause(origin->whole, part)
				    : workload_cause_name(part);

	table_text(table, arena_strdup(arena, cause));
	table_text(table, cause ? category_name(workload_category(part)) : NULL);
	table_text(table, cause ? confidence_of(part) : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		table_number(table, root_share(workload_tree(part), roots[i]));
	table_number(table, ranked ? (double)part->place.critical : NAN);

	struct code_place code =
		part->place.code ? *part->place.code : (struct code_place){ .inclusive = NAN };

	table_number(table, code.inclusive);
	add_callers(origin, table, &code.callers);
	table_text(table, code.line.file ? code.function : code.signature);
	add_line(origin, table, &code.line);
	/* A page holds the source of its hot lines alone. */
	table_text(table, origin->tables->for_people ? NULL : code.line.text);
}

static void add_event(const struct origin *origin, const struct event_row *row)
{
	struct table *table = start_row(origin, TABLE_EVENTS, false, row->event->name);

	table_number(table, row->total);
	table_text(table, row->event->unit);
	table_number(table, row->running);
	table_number(table, (double)(row->not_counted + row->not_supported));
	table_number(table,
		     origin->workload->totals.counting == COUNTED ? NAN : (double)row->samples);
}

void report_tables_add(struct report_tables *tables, const struct workload *whole,
		       const struct workload *part)
{
	const struct workload *workload = part ? part : whole;
	struct parts parts = tables->for_people ? workload->parts : workload_asked_parts(workload);
	struct origin origin = { tables, whole, workload,
				 tables->for_people ? workload->totals.throughput_scale : 1 };

	add_summary(&origin);
	EACH (ceiling, workload_ceilings(workload)->by_value)
		add_ceiling(&origin, *ceiling);
	EACH (number, workload_tree(workload)->definitions->order)
		add_node(&origin, *number);
	add_walltime(&origin);
	add_hotspots(&origin, TABLE_WHERE, &workload->where);
	add_hotspots(&origin, TABLE_HOTSPOTS, &workload->hotspots);
	add_hot_lines(&origin);
	if (!part)
		add_threads(&origin);
	add_cost_table(&origin, &workload_costs(workload)->cost_table);
	EACH_PART (each, whole, tables->has_own_part_rows ? (struct parts){ 0 } : parts)
		add_part(&origin, TABLE_PARTS, each);
	EACH (phase, workload->phases)
		add_part(&origin, TABLE_PHASES, phase);
	EACH (row, workload->totals.events)
		add_event(&origin, row);
	EACH (warning, workload->warnings)
		table_text(start_row(&origin, TABLE_WARNINGS, false, warning->code),
			   warning->message);
}

void report_tables_add_part_row(struct report_tables *tables, const struct workload *whole,
				const struct workload *part)
{
	add_part(&(struct origin){ tables, whole, whole, 1 }, TABLE_PARTS, part);
}

void report_tables_free(struct report_tables *tables)
{
	for (size_t i = 0; i < TABLE_COUNT; i++)
		table_free(&tables->at[i]);
	arena_free(&tables->arena);
}
