#include "method/stalls/findings.h"

#include <inttypes.h>
#include <math.h>

#include "method/stalls/loops.h"
#include "method/stalls/rules.h"

/* The share of the time from which a kind stands out. Those of the core take a sample's blame more
 * easily. */
#define LEAST_SHARE 0.35
#define LEAST_CORE_SHARE 0.5
/* That of the hottest function is the whole run's too, from this share of the run on. */
#define LEAST_SHARE_OF_WHOLE 0.25
/* An instruction is one of the culprits from this share of their time on. */
#define LEAST_CULPRIT_SHARE 0.1

enum { MOST_LISTED = 40, LISTED_AROUND = 8 };

struct sum {
	double weight;
	const struct hot_routine *routine; /* of the largest culprit */
	const struct pile *pile;
	uint32_t culprits;
};

/* Of one function, or of all with NO_NAME. */
static struct sum sum_kind(const struct hot_code *hot, uint32_t function, enum stall_kind kind,
			   double least)
{
	struct sum sum = { 0 };

	EACH (each, hot->routines) {
		for (size_t i = 0; (function == NO_NAME || function == each->function) &&
				   i < each->routine.code.count;
		     i++) {
			const struct pile *pile = &each->piles[i];

			if (pile->kind != kind)
				continue;
			sum.weight += pile->stalled;
			sum.culprits += pile->stalled >= least;
			if (sum.pile && sum.pile->stalled >= pile->stalled)
				continue;
			sum.routine = each;
			sum.pile = pile;
		}
	}
	return sum;
}

static struct sum largest_sum(const struct hot_code *hot, uint32_t function, double whole)
{
	struct sum best = { 0 };

	for (enum stall_kind kind = STALL_CACHE_MISSES; kind < STALL_KINDS; kind++) {
		struct sum sum = sum_kind(hot, function, kind, 0);
		bool is_of_core = kind >= STALL_DIVISION && kind != STALL_UNTOLD;

		if (sum.weight > best.weight &&
		    sum.weight >= (is_of_core ? LEAST_CORE_SHARE : LEAST_SHARE) * whole)
			best = sum_kind(hot, function, kind, LEAST_CULPRIT_SHARE * sum.weight);
	}
	return best;
}

static struct hot_line line_of(struct code *code, const struct hot_routine *hot, size_t number)
{
	uint64_t offset = binary_offset(hot->routine.binary, hot->routine.code.at[number].address);

	return hot_line_at(code, code_locate_in_file(code, hot->module, offset));
}

static void list_loop(struct finding *finding, struct code *code, struct sum sum, double whole,
		      struct arena *arena)
{
	const struct routine *routine = &sum.routine->routine;
	size_t culprit = (size_t)(sum.pile - sum.routine->piles);
	struct loop loop = loop_around(routine, culprit);
	bool fits = loop.count && loop.count <= MOST_LISTED;
	size_t first = fits ? (size_t)(loop.at - routine->code.at)
			    : culprit - MIN(culprit, LISTED_AROUND),
	       end = fits ? first + loop.count
			  : MIN(culprit + LISTED_AROUND + 1, routine->code.count);

	finding->line = line_of(code, sum.routine, culprit);
	finding->is_store = routine->code.at[culprit].stores && !routine->code.at[culprit].loads;
	finding->loop.at = arena_alloc(arena, end - first, sizeof(*finding->loop.at));
	for (size_t i = first; i < end; i++) {
		const struct pile *pile = &sum.routine->piles[i];
		char *text = routine_text(routine, i);

		finding->loop.at[finding->loop.count++] = (struct listed_instruction){
			arena_printf(arena, "%" PRIx64 ": %s",
				     routine->code.at[i].address - routine->binary->bias, text),
			pile->weight / whole,
			i == culprit || (pile->kind == finding->kind &&
					 pile->stalled >= LEAST_CULPRIT_SHARE * sum.weight),
			line_of(code, sum.routine, i)
		};
		free(text);
	}
}

static void add_finding(struct findings *findings, struct code *code, struct sum sum, double whole,
			struct arena *arena)
{
	*APPEND(*findings) =
		(struct finding){ sum.pile->kind,
				  .share = round(1e4 * fmin(sum.weight / whole, 1)) / 1e4,
				  .culprits = sum.culprits, .bytes = sum.pile->bytes };
	list_loop(&LAST(*findings), code, sum, whole, arena);
}

static struct sum sum_of_function(const struct hot_code *hot, const struct hot_routine *own)
{
	struct function_spots spots = hot->functions.at[own->function];

	for (const struct hot_routine *before = hot->routines.at; before < own; before++)
		if (before->function == own->function)
			return (struct sum){ 0 };
	return spots.count >= LEAST_SPOTS ? largest_sum(hot, own->function, spots.weight)
					  : (struct sum){ 0 };
}

static struct sum sum_of_whole(const struct hot_code *hot)
{
	struct sum all = largest_sum(hot, NO_NAME, 1),
		   hottest = sum_of_function(hot, hot->routines.at);

	return all.pile || hottest.weight < LEAST_SHARE_OF_WHOLE ? all : hottest;
}

struct findings findings_of_spots(struct calls *calls, struct arena *arena)
{
	struct hot_code hot =
		calls->spots.count >= LEAST_SPOTS ? hot_code_of(calls) : (struct hot_code){ 0 };
	struct findings findings = { 0 };

	rules_apply(&hot);

	struct sum whole = hot.routines.count ? sum_of_whole(&hot) : (struct sum){ 0 };

	if (whole.pile) {
		add_finding(&findings, &calls->code, whole, 1, arena);
		findings.at->is_of_whole = true;
	}
	EACH (each, hot.routines) {
		struct sum sum = sum_of_function(&hot, each);

		if (sum.pile)
			add_finding(&findings, &calls->code, sum,
				    hot.functions.at[each->function].weight, arena);
	}
	hot_code_free(&hot);
	return findings;
}
