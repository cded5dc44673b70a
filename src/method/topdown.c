#include "method/topdown.h"

#include "counts/known_nodes.h"
#include "topdown/check.h"

/* A category of under this share holds nothing back. */
#define LEAST_SHARE 0.1
/* Events that took turns for less than this may have seen different parts of the run. */
#define SHORT_SECONDS 0.5
#define ALL_THE_TIME 0.9

/* A share that toplev hides in an interval or on a CPU is small there, and must not be taken for
 * its mean. */
static double weight_of_all(const struct selection *selection, const struct sums *sums)
{
	double weight = 0;

	EACH (event, sums->events)
		if (selection_recording(selection)->printer == PRINTER_TOPLEV)
			weight = fmax(weight, event->weight);
	return weight;
}

static bool has_hidden_shares(const struct selection *selection)
{
	double all = weight_of_all(selection, selection->sums);

	EACH (event, selection->sums->events)
		if (event->weight > 0 && event->weight < ALL_THE_TIME * all)
			return true;
	return false;
}

/* An event that missed some intervals is scaled up over them, as perf does within one. */
static struct tree_counts counts_of(const struct selection *selection)
{
	const struct sums *sums = selection->core ? selection->core : selection->sums;
	struct operand *events = xcalloc(sums->events.count, sizeof(*events));
	double all = weight_of_all(selection, sums);

	for (size_t i = 0; i < sums->events.count; i++) {
		const struct event_sums *event = &sums->events.at[i];
		double covered = event->missed_time > 0
					 ? 1 - event->missed_time / sums->time
					 : selection_share_read(selection, sums, (uint32_t)i);

		events[i] = (struct operand){ NAN, 1 };
		if (event->valid_rows && selection_recording(selection)->events.at[i].node)
			events[i] = (struct operand){ event->valid / fmax(event->weight, all),
						      (float)(event->running / event->valid_rows) };
		else if (event->valid_rows && covered > 0)
			events[i] = (struct operand){ event->valid / covered,
						      (float)(covered * event->running /
							      event->valid_rows) };
	}
	return (struct tree_counts){ events, sums->events.count, selection->sums->seconds };
}

int formulas_update(struct formulas *formulas, const struct formula_choice *choice,
		    const struct selection *selection, struct error *error)
{
	const struct recording *recording = selection_recording(selection);

	if (formulas->binding && formulas->event_count == recording->events.count)
		return 0;

	struct tree_counts counts = counts_of(selection);

	binding_free(formulas->binding);
	formulas->event_count = recording->events.count;
	formulas->binding = formulas_choose(choice, recording, selection_pmu(selection)->name,
					    &counts, &formulas->warnings, error);
	free(counts.events);
	return formulas->binding ? 0 : -1;
}

void formulas_free(struct formulas *formulas)
{
	binding_free(formulas->binding);
	warnings_free(&formulas->warnings);
}

static double share_of(const struct tree *tree, uint32_t node)
{
	double share = tree_value(tree, node) / 100;

	return isnan(share) || !tree->definitions->nodes.at[node].is_percent
		       ? NAN
		       : fmin(fmax(share, 0), 1);
}

/* Arm's shares are of their parent. Intel's are no larger than that, though one of cycles may seem
 * so. */
static double most_saved(const struct tree *tree, uint32_t node)
{
	const struct definitions *definitions = tree->definitions;
	double share = share_of(tree, node);

	while ((node = definitions->nodes.at[node].parent) != NO_NODE)
		share = definitions->is_arm ? share * share_of(tree, node)
					    : fmin(share, share_of(tree, node));
	return share;
}

/* A category that only follows from the finding is no rival to it. */
static bool has_close_rival(const struct tree *tree)
{
	uint32_t own = tree_root_of(tree, tree->cause),
		 follower = tree_root_of(tree, tree->bottleneck);

	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t number = tree->definitions->order.at[i];
		const struct node *node = &tree->definitions->nodes.at[number];

		if (node->level == 1 && number != own && number != follower &&
		    CLEAR_LEAD * share_of(tree, number) > share_of(tree, own))
			return true;
	}
	return false;
}

static bool is_inconsistent(const struct tree *tree)
{
	struct warnings faults = { 0 };
	size_t count =
		tree_check_values(tree, tree->definitions->nodes.at[tree->cause].level, &faults);

	warnings_free(&faults);
	return count;
}

static doubt_set doubts_of(const struct selection *selection, const struct method_inputs *inputs,
			   const struct tree *tree)
{
	double running = tree->values[tree->cause].running;
	uint32_t time =
		time_work_time_event(&selection->profile->pairing.time_work, selection->pmu);

	return doubt_if(is_inconsistent(tree), DOUBT_INCONSISTENT) |
	       doubt_if(time != NO_EVENT && selection_is_thin(selection, time), DOUBT_FEW_SAMPLES) |
	       doubt_if(share_of(tree, tree_root_of(tree, tree->cause)) < SMALL_SHARE,
			DOUBT_SMALL_SHARE) |
	       doubt_if(has_close_rival(tree), DOUBT_CLOSE_RIVAL) |
	       doubt_if(running < ALL_THE_TIME && running * inputs->totals->seconds < SHORT_SECONDS,
			DOUBT_SHORT_MULTIPLEXED) |
	       doubt_if(inputs->formulas->binding->cpu_is_assumed, DOUBT_CPU_ASSUMED);
}

static const char *advice_of(const struct node *node)
{
	const struct known_node *known = known_node_named(span_of(node->name));

	if (known && known->advice)
		return known->advice;
	return node->category == CATEGORY_RETIRING && (node->level == 1 || !node->description)
		       ? RETIRING_ADVICE
		       : node->description;
}

/* Level 1, and what is known below it. */
static void list_causes(struct breakdown *breakdown, const struct topdown_rows *rows)
{
	const struct tree *tree = &rows->tree;
	size_t found = SIZE_MAX;

	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t number = tree->definitions->order.at[i];
		const struct node *node = &tree->definitions->nodes.at[number];

		if (node->level > 1 && isnan(tree_value(tree, number)))
			continue;
		found = number == rows->found ? breakdown->causes.count : found;
		if (node->level == 1 && !strstr(node->unit, "slots"))
			breakdown->of = OF_CYCLES;
		*APPEND(breakdown->causes) = (struct cause){
			.node = node->path,
			.name = node->name,
			.title = node->title,
			.advice = number == rows->found ? advice_of(node) : NULL,
			.category = node->category,
			.share = rows->miscount ? NAN : share_of(tree, number),
			.low = NAN,
			.high = NAN,
		};
	}
	breakdown->found = found == SIZE_MAX ? NULL : &breakdown->causes.at[found];
}

static struct topdown_rows evaluate(const struct selection *selection,
				    const struct method_inputs *inputs)
{
	const struct recording *recording = selection_recording(selection);
	struct tree_counts counts = counts_of(selection);
	struct topdown_rows rows = { .tree = tree_evaluate(inputs->formulas->binding, &counts,
							   inputs->arena),
				     .is_core_wide = selection->core,
				     .are_least = has_hidden_shares(selection),
				     .found = NO_NODE,
				     .larger = NO_NODE };
	const struct tree *tree = &rows.tree;

	/* Sums of sampled periods are too rough to hold against each other. */
	if (recording->counting != COUNTED_BY_SAMPLING)
		rows.miscount = arena_adopt(
			inputs->arena,
			tree_find_miscount(tree, recording, inputs->totals->pmu, &counts));
	free(counts.events);
	if (!rows.miscount && tree->cause != NO_NODE &&
	    !(share_of(tree, tree_root_of(tree, tree->cause)) < LEAST_SHARE)) {
		rows.found = tree->cause;
		rows.larger = tree->cause == tree->bottleneck ? NO_NODE : tree->bottleneck;
	}
	return rows;
}

struct breakdown topdown_run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct topdown_rows *rows = arena_alloc(inputs->arena, 1, sizeof(*rows));
	struct breakdown breakdown = { .of = OF_SLOTS,
				       .standing = STANDING_MEASURED,
				       .saving = NO_SAVING,
				       .saves_at_most = true,
				       .title = "Top-down",
				       .rows = rows };

	*rows = evaluate(selection, inputs);
	if (tree_is_known(&rows->tree))
		list_causes(&breakdown, rows);
	if (breakdown.found) {
		breakdown.outcome = OUTCOME_BOUND;
		/* The saving is a bound: other stalls overlap with this one, and stay. */
		if (breakdown.found->category != CATEGORY_RETIRING && !rows->are_least)
			breakdown.saving = range_exactly(most_saved(&rows->tree, rows->found));
		breakdown.doubts = doubts_of(selection, inputs, &rows->tree) |
				   doubt_if(rows->are_least, DOUBT_HIDDEN_SHARES);
	}
	if (inputs->options->level)
		rows->tree = tree_down_to(rows->tree, inputs->options->level);
	if (rows->miscount)
		breakdown.outcome = OUTCOME_MISCOUNTED;
	if (rows->miscount || inputs->totals->machine_use == MACHINE_IDLE)
		rows->tree.bottleneck = rows->tree.cause = NO_NODE;
	return breakdown;
}

void topdown_warn(const struct selection *selection, const struct method_inputs *inputs,
		  const struct breakdown *breakdown, struct warnings *warnings)
{
	const struct topdown_rows *rows = breakdown->rows;
	const struct method_options *options = inputs->options;
	int level = options->level ? options->level : 1;

	(void)selection;
	/* Unasked, speak only of the levels that the recording set out to count. */
	while (!options->level &&
	       2 * tree_known(&rows->tree, level + 1) > tree_size_of_level(&rows->tree, level + 1))
		level++;
	warnings_copy(warnings, &inputs->formulas->warnings);
	if (rows->are_least)
		warnings_add(warnings, "topdown-hidden",
			     "toplev hides a share where it is under its threshold, so the means "
			     "are lower bounds. Run it with -v");
	if (tree_is_known(&rows->tree))
		definitions_check_depth(rows->tree.definitions, options->level, warnings);
	if (rows->miscount)
		warnings_add(warnings, "topdown-miscounted",
			     "the top-down events are miscounted, so their shares are wrong: %s. "
			     "Some kernels do that when they multiplex: count fewer events",
			     rows->miscount);
	tree_check_values(&rows->tree, options->level ? options->level : MAX_LEVEL, warnings);
	tree_check_events(&rows->tree, inputs->formulas->binding, level, options->other_metrics,
			  warnings);
}
