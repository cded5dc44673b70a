#include "method/what_if.h"

static const struct ceiling *original_of(const struct ceiling *ceiling)
{
	return ceiling->duplicate_of ? ceiling->duplicate_of : ceiling;
}

/* The lowest ceiling of any cause, with one of them scaled; *other is the lowest of the rest. */
static double lowest_with(const struct ceilings *ceilings, const struct ceiling *changed,
			  double factor, const struct ceiling **other)
{
	double lowest = ceiling_at(changed, changed->rate * factor);

	*other = NULL;
	EACH (each, ceilings->by_value) {
		const struct ceiling *ceiling = *each;

		if (original_of(ceiling) == original_of(changed))
			lowest = fmin(lowest, ceiling_at(ceiling, ceiling->rate * factor));
		else if (ceiling->is_cause && !*other)
			*other = ceiling;
	}
	return *other ? fmin(lowest, (*other)->value) : lowest;
}

static double lowest_in_block(const struct selection *selection, const struct sums *block,
			      const struct ceilings *ceilings, const struct ceiling *changed,
			      double factor)
{
	double lowest = INFINITY;

	EACH (ceiling, *ceilings) {
		const struct event_sums *sums =
			sums_event(block, selection_event_number(selection, ceiling->event));
		bool is_changed = original_of(ceiling) == original_of(changed);

		if (is_changed || ceiling->is_cause)
			lowest = fmin(lowest, ceiling_at(ceiling,
							 (sums->work > 0 ? sums->metric / sums->work
									 : ceiling->rate) *
								 (is_changed ? factor : 1)));
	}
	return lowest;
}

/* An event may be the limit of one phase and not of the mean, so each block of time gains on its
 * own. */
static double gain_of_blocks(const struct selection *selection, const struct ceilings *ceilings,
			     const struct ceiling *changed, double factor)
{
	double before = 0, after = 0;

	for (size_t i = 0; i < selection->blocks.count; i++) {
		const struct sums *block = &selection->blocks.at[i];

		if (!(block->time > 0))
			continue;
		before += block->time;
		after += block->time * lowest_in_block(selection, block, ceilings, changed, 1) /
			 lowest_in_block(selection, block, ceilings, changed, factor);
	}
	return before / after - 1;
}

struct what_if what_if(const struct selection *selection, const struct ceilings *ceilings,
		       const struct ceiling *changed, double factor)
{
	struct what_if result = { changed, NULL, factor, NAN, NAN };

	if (changed->refuted)
		return result;

	double before = lowest_with(ceilings, changed, 1, &result.next);

	result.ceiling = ceiling_at(changed, changed->rate * factor);
	result.gain = lowest_with(ceilings, changed, factor, &result.next) / before - 1;

	double by_blocks = selection->blocks.count > 1
				   ? gain_of_blocks(selection, ceilings, changed, factor)
				   : NAN;

	result.gain = isfinite(by_blocks) ? by_blocks : result.gain;
	return result;
}
