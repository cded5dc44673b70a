#include "render/live_lines.h"

#include "render/json.h"
#include "render/phrases.h"

#define NO_CAUSE "no clear cause"

enum { LINE_WIDTH = 80, TIME_WIDTH = 7, RATE_WIDTH = 5, SHARE_WIDTH = 4, LONGEST_CAUSE = 56 };

enum figure { FIGURE_RATIO, FIGURE_SHARE, FIGURE_COUNT };

static const struct rate_column {
	const char *key; /* NULL where JSON has the figure in its breakdowns alone */
	const char *heading;
	enum figure figure;
} columns[RATE_COUNT] = {
	[RATE_CPUS] = { "cpus_used", "CPUs", FIGURE_RATIO },
	[RATE_RUNNING] = { "running", "run", FIGURE_SHARE },
	[RATE_WAITING] = { "waiting_for_cpu", "wait", FIGURE_SHARE },
	[RATE_BLOCKED] = { "blocked", "blkd", FIGURE_SHARE },
	[RATE_STOPPED] = { NULL, "stop", FIGURE_SHARE },
	[RATE_UNOBSERVED] = { NULL, "unob", FIGURE_SHARE },
	[RATE_IPC] = { "ipc", "IPC", FIGURE_RATIO },
	[RATE_MPKI] = { "mpki", "MPKI", FIGURE_RATIO },
	[RATE_FAULTS] = { "faults_per_second", "flt/s", FIGURE_COUNT },
	[RATE_SWITCHES] = { "switches_per_second", "csw/s", FIGURE_COUNT },
};

/* NULL for no cause; else the caller frees it. */
static char *phrase_cause(const struct brief_cause *cause)
{
	const char *bound = cause->events ? cause->events : phrase_category(cause->category);

	if (cause->state)
		return xstrdup(cause->state);
	return bound ? xasprintf("%s %s", cause->is_doubtful ? "perhaps" : "bound by", bound)
		     : NULL;
}

static int width_of(enum figure figure)
{
	return figure == FIGURE_SHARE ? SHARE_WIDTH : RATE_WIDTH;
}

static int print_figure(FILE *out, enum figure figure, double value)
{
	int width = width_of(figure);

	if (!isfinite(value))
		return fprintf(out, " %*s", width, "-");
	if (figure == FIGURE_SHARE)
		return fprintf(out, " %*.0f%%", width - 1, 100 * value);
	if (value >= 1e4)
		return fprintf(out, " %*s", width, number_brief(value).text);
	return fprintf(out, " %*.*f", width,
		       figure == FIGURE_COUNT ? 0 : (value < 10) + (value < 100), value);
}

/* Returns whether there are new ones. */
static bool add_columns(struct live_table *table, const struct reading *reading)
{
	bool grew = false;

	for (int rate = 0; rate < RATE_COUNT; rate++) {
		grew |= !table->shows[rate] && isfinite(reading->rates[rate]);
		table->shows[rate] |= isfinite(reading->rates[rate]) != 0;
	}
	return grew;
}

static void print_header(FILE *out, struct live_table *table)
{
	fprintf(out, "%*s", TIME_WIDTH, "time");
	for (int rate = 0; rate < RATE_COUNT; rate++)
		if (table->shows[rate])
			fprintf(out, " %*s", width_of(columns[rate].figure), columns[rate].heading);
	fputs("  cause\n", out);
	table->has_header = true;
}

static void print_second(FILE *out, const struct live_table *table, const struct reading *second,
			 const char *cause)
{
	int used = fprintf(out, "%*.1f", TIME_WIDTH, second->end);

	for (int rate = 0; rate < RATE_COUNT; rate++)
		if (table->shows[rate])
			used += print_figure(out, columns[rate].figure, second->rates[rate]);
	fprintf(out, "  %.*s\n", MAX(LINE_WIDTH - used - 2, 0), cause);
}

void render_live_text(FILE *out, struct live_table *table, const struct live_news *news)
{
	char *phrase = phrase_cause(&news->cause);
	const char *cause = phrase ? phrase : NO_CAUSE;

	if (news->second && (add_columns(table, news->second) || !table->has_header))
		print_header(out, table);
	if (news->change)
		fprintf(out, "at %.1f s: now %.*s\n", news->change->at, LONGEST_CAUSE, cause);
	if (news->second)
		print_second(out, table, news->second, cause);
	free(phrase);
}

static json_t *json_of_cause(const struct brief_cause *cause)
{
	char *phrase = phrase_cause(cause);
	json_t *value = json_text(phrase);

	free(phrase);
	return value;
}

static json_t *json_of_change(const struct live_news *news)
{
	if (!news->change)
		return json_null();
	return json_pack("{so so so}", "at", json_figure(news->change->at), "from",
			 json_of_cause(&news->change->from), "to", json_of_cause(&news->cause));
}

static json_t *json_of_rates(const struct reading *reading)
{
	json_t *rates = json_object();

	for (int rate = 0; rate < RATE_COUNT; rate++)
		if (columns[rate].key)
			json_object_set_new(rates, columns[rate].key,
					    json_figure(reading->rates[rate]));
	return rates;
}

void render_live_json(FILE *out, const struct live_news *news, int level)
{
	if (!news->report)
		return;

	json_t *line = json_of_report(news->report, level);

	json_object_set_new(line, "rates", json_of_rates(news->interval));
	json_object_set_new(line, "cause", json_of_cause(&news->cause));
	json_object_set_new(line, "change", json_of_change(news));
	json_write(out, line, JSON_COMPACT);
}
