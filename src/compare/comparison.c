#include "compare/comparison.h"

#include "base/text.h"

#define DIFFERENT_WORK 0.05
/* Without repeats, a rise in the elapsed time of less than this may well be noise. */
#define USUAL_NOISE 0.1
/* Who looks after every run, and stops at the first clear sight, needs a wider range than 95%. */
#define WIDER_RANGE 1.5
#define NO_CHANGE 0.01
/* Two changes whose ranges are this far apart tell different stories. */
#define DISAGREEMENT 0.05

static const struct change *choose_headline(const struct comparison *comparison)
{
	const struct change *choices[] = { comparison->gate.change,
					   changes_first(&comparison->changes, QUANTITY_TIME),
					   changes_first(&comparison->changes, QUANTITY_ELAPSED) };

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (choices[i])
			return choices[i];
	EACH (change, comparison->changes)
		if (change->quantity == QUANTITY_TOTAL && change->key && timer_named(change->key) &&
		    !isnan(change->ratio))
			return change;
	return NULL;
}

static bool lies_below(const struct change *a, const struct change *b)
{
	return fmax(a->high, a->ratio) + DISAGREEMENT < fmin(b->low, b->ratio);
}

/* Users wait for the elapsed time. Where it is exactly the same, it is that of a fixed window. */
static void lead_with_elapsed(struct comparison *comparison)
{
	const struct change *elapsed = changes_first(&comparison->changes, QUANTITY_ELAPSED),
			    *other = comparison->headline;

	if (!elapsed || elapsed == other || elapsed->ratio == 0)
		return;
	if (change_direction(elapsed) * change_direction(other) < 0 || lies_below(elapsed, other) ||
	    lies_below(other, elapsed)) {
		comparison->headline = elapsed;
		comparison->dissent = other;
	}
}

static void check_changes(struct comparison *comparison)
{
	const struct change *work = changes_first(&comparison->changes, QUANTITY_WORK),
			    *elapsed = changes_first(&comparison->changes, QUANTITY_ELAPSED);
	const struct gate *gate = &comparison->gate;

	if (work && fabs(work->ratio) > DIFFERENT_WORK && work->significance != WITHIN_NOISE)
		warnings_add(
			&comparison->warnings, "different-work",
			"the two sides did different amounts of work, %+.1f%% in %s: judge by the "
			"time, and not by IPC",
			100 * work->ratio, work->name);
	if (!gate->outcome || gate->outcome == GATE_FAILED || !elapsed || elapsed == gate->change ||
	    elapsed->low <= 0)
		return;
	if (elapsed->ratio > (elapsed->significance == REAL ? 0 : fmax(gate->limit, USUAL_NOISE)))
		warnings_add(
			&comparison->warnings, "elapsed-rose",
			"the elapsed time rose by %.1f%%%s, which a gate on %s does not see. Use "
			"--gate elapsed",
			100 * elapsed->ratio, elapsed->significance == REAL ? ", beyond noise" : "",
			gate->change->name);
}

struct shared_warning {
	const struct warning *first;
	struct names files;
	bool varies;
};

/* Messages that differ only in their numbers are one warning. */
static char *kind_of(const struct warning *warning)
{
	char *kind = xstrdup(warning->message), *to = kind;

	for (const char *from = kind; *from; from++)
		if (!is_digit(*from) && *from != 's')
			*to++ = *from;
	*to = '\0';
	return kind;
}

static void add_shared(struct comparison *comparison, struct shared_warning *shared)
{
	struct text_list files = { 0 };

	EACH (file, shared->files)
		text_list_add(&files, file->at);
	warnings_add(&comparison->warnings, shared->first->code, "%s: %s%s", text_list_end(&files),
		     shared->first->message,
		     shared->varies ? " (the numbers are the first file's)" : "");
	free(files.text);
	names_free(&shared->files);
}

static void gather_warnings(struct comparison *comparison)
{
	VECTOR(struct shared_warning) all = { 0 };
	struct names kinds = { 0 };

	for (int side = BEFORE; side <= AFTER; side++) {
		EACH (workload, comparison->sides[side]->workloads) {
			EACH (warning, workload->warnings) {
				char *kind = kind_of(warning);
				uint32_t number = names_add(&kinds, span_of(kind));

				EXTEND(all, (size_t)number + 1);
				if (!all.at[number].first)
					all.at[number].first = warning;
				all.at[number].varies |= strcmp(all.at[number].first->message,
								warning->message) != 0;
				names_add(&all.at[number].files,
					  span_of(workload->analysis->recording->name));
				free(kind);
			}
		}
	}
	/* A comparison needs no throughput, and no events to rank. */
	EACH (shared, all)
		if (span_is_any(span_of(shared->first->code), "no-time-or-work no-metrics") &&
		    !comparison->sides[BEFORE]->options->read.time)
			names_free(&shared->files);
		else
			add_shared(comparison, shared);
	free(all.at);
	names_free(&kinds);
}

/* What is missing from a run looks like time that was saved. */
static void check_endings(struct comparison *comparison)
{
	struct gate *gate = &comparison->gate;

	for (enum side side = BEFORE; side <= AFTER; side++)
		EACH (input, comparison->sides[side]->inputs)
			if (ending_is_bad(&(*input)->recording.ending))
				comparison->partial[side] = &(*input)->recording;
	if (gate->outcome &&
	    (comparison->partial[BEFORE] ||
	     (gate->outcome != GATE_FAILED &&
	      (comparison->partial[AFTER] || comparison->sides[AFTER]->was_interrupted)))) {
		gate->outcome = GATE_INCONCLUSIVE;
		gate->runs_needed = NAN;
	}
}

int compare_reports(struct comparison *comparison, const struct report *before,
		    const struct report *after, struct gate_request gate, struct error *error)
{
	*comparison = (struct comparison){ .sides = { before, after } };
	gather_warnings(comparison);
	changes_find(&comparison->changes, comparison->sides, &comparison->warnings);
	if (gate_judge(&comparison->gate, gate, &comparison->changes, comparison->sides, error))
		return -1;
	check_endings(comparison);
	comparison->headline = choose_headline(comparison);
	lead_with_elapsed(comparison);
	comparison->reasons = reasons_of(before, after, &comparison->changes);
	comparison->places = places_of(comparison->sides, &comparison->changes);
	check_changes(comparison);
	return 0;
}

bool comparison_is_settled(const struct comparison *comparison)
{
	const struct change *change =
		comparison->gate.change ? comparison->gate.change : comparison->headline;

	if (!change || change->significance == NOISE_UNKNOWN)
		return false;
	if (isnan(change->low))
		return change->significance == REAL;

	double low = change->ratio - WIDER_RANGE * (change->ratio - change->low),
	       high = change->ratio + WIDER_RANGE * (change->high - change->ratio);

	if (comparison->gate.outcome)
		return low > comparison->gate.limit || high <= comparison->gate.limit;
	return low > 0 || high < 0 || (low > -NO_CHANGE && high < NO_CHANGE);
}

void comparison_free(struct comparison *comparison)
{
	changes_free(&comparison->changes);
	free(comparison->reasons.at);
	free(comparison->places.at);
	warnings_free(&comparison->warnings);
}
