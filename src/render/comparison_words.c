#include "render/comparison_words.h"

#include "base/number_format.h"
#include "base/text.h"
#include "render/code_words.h"

#define LEAST_EXPLAINED_CHANGE 0.02
/* Of the whole change. */
#define LEAST_REASON 0.15

enum { MAX_PLACES_TOLD = 3 };

static const char *name_of(const struct change *change)
{
	return change->quantity == QUANTITY_ELAPSED ? "the elapsed time" : change->name;
}

/* More work is no loss by itself. */
enum effect effect_of(const struct change *change)
{
	bool more_is_better =
		change->quantity == QUANTITY_THROUGHPUT || change->quantity == QUANTITY_CEILING ||
		(change->quantity == QUANTITY_TOPDOWN && !strncmp(change->name, "Retiring", 8));

	if (!change_direction(change) || change->quantity == QUANTITY_WORK)
		return EFFECT_NONE;
	return (change->ratio > 0) == more_is_better ? EFFECT_BETTER : EFFECT_WORSE;
}

const char *effect_name(enum effect effect)
{
	return effect == EFFECT_BETTER ? "better" : effect == EFFECT_WORSE ? "worse" : NULL;
}

char *words_of_range(const struct change *change)
{
	if (!isfinite(change->low) || (change->low == -1 && !isfinite(change->high)))
		return NULL;
	if (!isfinite(change->high))
		return xasprintf("%+.1f%% or more", 100 * change->low);
	return xasprintf("%+.1f to %+.1f%%", 100 * change->low, 100 * change->high);
}

char *words_of_change(const struct change *change)
{
	char *range = words_of_range(change),
	     *text = isinf(change->ratio) ? xstrdup("up from 0")
					  : xasprintf("%+.1f%%", 100 * change->ratio);

	if (range)
		text_append(&text, " (%s)", range);
	free(range);
	return text;
}

static void add_movement(char **text, const struct change *change)
{
	char *range = words_of_range(change);

	if (isinf(change->ratio))
		text_append(text, "%s rose from 0", name_of(change));
	else
		text_append(text, "%s %s by %.1f%%", name_of(change),
			    change->ratio >= 0 ? "rose" : "fell", 100 * fabs(change->ratio));
	if (range)
		text_append(text, " (%s)", range);
	free(range);
}

/* The recording whose lack of an end could be all of the change, or NULL. */
static const struct recording *misleading(const struct comparison *comparison)
{
	return comparison->headline
		       ? comparison->partial[comparison->headline->ratio > 0 ? BEFORE : AFTER]
		       : NULL;
}

enum effect effect_of_headline(const struct comparison *comparison)
{
	return comparison->headline && !misleading(comparison) ? effect_of(comparison->headline)
							       : EFFECT_NONE;
}

static void add_ending(char **text, const char *before, const struct recording *recording,
		       const char *after)
{
	char *words = ending_words(&recording->ending);

	text_append(text, "%s%s%s %s%s", before,
		    ending_is_bad_exit(&recording->ending) ? "the run of " : "", recording->name,
		    words, after);
	free(words);
}

static void add_verdict(char **text, const struct comparison *comparison)
{
	static const char *const openings[][2] = { { "Perhaps faster", "Perhaps slower" },
						   { "No clear change", "No clear change" },
						   { "Faster", "Slower" } };
	static const char *const endings[] = { "; with one run a side, the noise is unknown",
					       ", which is within noise",
					       ", which is beyond noise" };
	const struct change *change = comparison->headline, *dissent = comparison->dissent;
	bool open = change->significance == NOISE_UNKNOWN &&
		    ((change->ratio <= 0 && change->high >= 0) ||
		     (dissent && !change_direction(change)));

	text_append(text, "%s: ",
		    open ? "No clear change" : openings[change->significance][change->ratio > 0]);
	add_movement(text, change);
	if (dissent) {
		text_append(text, "%s, while ",
			    change->significance ? endings[change->significance] : "");
		add_movement(text, dissent);
	}
	text_append(text, "%s.",
		    endings[dissent && change->significance ? dissent->significance
							    : change->significance]);
}

char *words_of_headline(const struct comparison *comparison)
{
	const struct change *change = comparison->headline;
	char *text = NULL;

	if (comparison->sides[AFTER]->was_interrupted)
		text_append(&text, "Interrupted after %.0f round%s. ",
			    comparison->changes.runs[AFTER],
			    plural((size_t)comparison->changes.runs[AFTER]));
	if (misleading(comparison)) {
		add_ending(&text, "No verdict: ", misleading(comparison),
			   ", so it may hold only a part of the work. Record it again.");
		return text;
	}
	if (!change)
		text_append(&text, "The two sides have no measure of time in common, so only their "
				   "events are compared.");
	else if (change->ratio == 0 && isnan(change->low))
		text_append(&text, "No change in %s.", name_of(change));
	else
		add_verdict(&text, comparison);
	for (enum side side = BEFORE; side <= AFTER; side++)
		if (comparison->partial[side])
			add_ending(&text, " But ", comparison->partial[side], ".");
	return text;
}

char *words_of_runs(const struct comparison *comparison, enum side side)
{
	double runs = comparison->changes.runs[side];

	return xasprintf("%.0f %srun%s", runs,
			 comparison->changes.has_unknown_runs[side] ? "or more " : "",
			 plural((size_t)runs));
}

/* change is the one that would be explained, as a share. */
static bool wants_explaining(const struct comparison *comparison, double change)
{
	const struct change *headline = comparison->headline;

	return headline && !misleading(comparison) &&
	       (headline->significance == REAL || headline->significance == NOISE_UNKNOWN) &&
	       fabs(change) >= LEAST_EXPLAINED_CHANGE && (change > 0) == (headline->ratio > 0);
}

struct table table_of_places(const struct places *places)
{
	static const struct table_column columns[] = {
		{ "function", "Function", COLUMN_TEXT, false },
		{ "file", "File", COLUMN_TEXT, false },
		{ "line", "Line", COLUMN_ORDINAL, false },
		{ "before", "Before", COLUMN_NUMBER, false },
		{ "after", "After", COLUMN_NUMBER, false },
		{ "unit", "Unit", COLUMN_TEXT, false },
		{ "share", "Share of the change", COLUMN_SHARE, true },
		{ 0 },
	};
	struct table table = { .key = "where", .title = "Where", .columns = columns };

	EACH (place, *places) {
		const struct hot_line *line = place->hotspot.lines.at;

		table_row(&table, false);
		table_text(&table, hotspot_name(&place->hotspot));
		table_text(&table, line->file ? path_base(line->file) : NULL);
		table_number(&table, line->file ? (double)line->line : NAN);
		table_number(&table, place->amounts[BEFORE]);
		table_number(&table, place->amounts[AFTER]);
		table_text(&table, places->unit);
		table_number(&table, place->share);
	}
	return table;
}

char *words_of_places(const struct comparison *comparison)
{
	const struct places *places = &comparison->places;
	char *text = NULL;

	if (!wants_explaining(comparison, places->totals[AFTER] / places->totals[BEFORE] - 1))
		return NULL;
	EACH (place, *places) {
		if (place->share < LEAST_REASON || place == places->at + MAX_PLACES_TOLD)
			break;

		char *name = words_of_hotspot(&place->hotspot);

		text_append(&text, "%s %s, from %s to %s %s, ", text ? ";" : "Where:", name,
			    number_brief(place->amounts[BEFORE]).text,
			    number_brief(place->amounts[AFTER]).text, places->unit);
		text_append(&text, place->share > 1 ? "all of the change" : "%.0f%% of the change",
			    100 * place->share);
		free(name);
	}
	if (text)
		text_append(&text, ".");
	return text;
}

static char *words_of_costs(const struct reasons *reasons)
{
	static const char *const ways[2][2] = { { "fewer", "more" }, { "less time", "more time" } };
	char *text = NULL;
	double left = 1;

	EACH (reason, *reasons) {
		double share = fmin(reason->change / reasons->change, left);

		if (share < LEAST_REASON)
			break;
		text_append(&text, "%s %s %s, about %.0f%%",
			    text				       ? ";"
			    : reason->state || reason->cycles_each > 0 ? "Why:"
								       : "Why, at typical costs:",
			    ways[reason->state != NULL][reasons->change > 0],
			    reason->state ? reason->state : reason->metric, 100 * share);
		text_append(&text, "%s", reason == reasons->at ? " of the change" : "");
		if (reason->cycles_each > 0)
			text_append(&text, " if each cost %.0f cycles", reason->cycles_each);
		left -= share;
	}
	if (text)
		text_append(&text, ".");
	return text;
}

char *words_of_reasons(const struct comparison *comparison)
{
	const struct reasons *reasons = &comparison->reasons;
	const struct change *moved = reasons->moved;
	bool is_wanted = reasons->count && wants_explaining(comparison, reasons->change);
	char *text = is_wanted ? words_of_costs(reasons) : NULL;

	if (moved)
		text_append(&text, "%sIn top-down, %s moved most, from %.1f%% to %.1f%%.",
			    text ? " " : "", moved->name, moved->value[BEFORE],
			    moved->value[AFTER]);
	if (text || !is_wanted)
		return text;
	return xstrdup(reasons->are_states
			       ? "No one state accounts for that."
			       : "At typical costs, no counted event accounts for that.");
}

/* To two digits, as it is no more than a guess. */
static double roughly(double runs)
{
	double step = runs < 100 ? 1 : pow(10, floor(log10(runs)) - 1);

	return ceil(runs / step) * step;
}

static void add_remedy(char **text, const struct gate *gate)
{
	if (gate->change->sides[BEFORE].has_unknown_runs ||
	    gate->change->sides[AFTER].has_unknown_runs)
		text_append(text, " The CSV and JSON of perf stat -r do not say how many runs they "
				  "are of, so "
				  "the range is that of two. Its plain text does.");
	else if (isnan(gate->runs_needed) &&
		 gate->change->sides[BEFORE].slack + gate->change->sides[AFTER].slack > 0)
		text_append(text, " The recordings give it only roughly: record with  -e "
				  "duration_time  too.");
	else if (isnan(gate->runs_needed))
		text_append(text, " Its count is missing from some intervals: record again, with "
				  "fewer events.");
	else if (gate->runs_needed > 1e4)
		text_append(text, " Even 10,000 runs a side may not settle it: use a quieter "
				  "machine, or a higher limit.");
	else
		text_append(text, " About %.0f runs a side would settle it.",
			    roughly(gate->runs_needed));
}

char *words_of_gate(const struct comparison *comparison)
{
	const struct gate *gate = &comparison->gate;

	if (!gate->outcome)
		return NULL;

	char *text = xstrdup(gate->outcome == GATE_PASSED   ? "Gate passed: "
			     : gate->outcome == GATE_FAILED ? "Gate FAILED: "
							    : "Gate INCONCLUSIVE: ");
	const struct recording *partial = comparison->partial[comparison->partial[AFTER] != NULL];

	if (gate->outcome == GATE_INCONCLUSIVE && partial) {
		add_ending(&text, "", partial, ", and such a run passes no gate.");
		return text;
	}
	if (gate->outcome == GATE_INCONCLUSIVE && comparison->sides[AFTER]->was_interrupted) {
		text_append(&text, "the runs were interrupted.");
		return text;
	}
	add_movement(&text, gate->change);
	text_append(&text,
		    gate->outcome == GATE_PASSED && effect_of(gate->change) == EFFECT_BETTER
			    ? "; %g%% worse is allowed."
		    : gate->outcome == GATE_PASSED ? ", within the %g%% allowed."
		    : gate->outcome == GATE_FAILED
			    ? ", more than the %g%% allowed."
			    : ", which may or may not be more than the %g%% allowed.",
		    100 * gate->limit);
	if (gate->outcome == GATE_INCONCLUSIVE)
		add_remedy(&text, gate);
	return text;
}
