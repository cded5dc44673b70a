#include "compare/places.h"

#include "base/text.h"
#include "compare/functions.h"
#include "trace/calls.h"

#define LEAST_SHARE 0.05

enum { MAX_CHANGED = 10 };

/* One function as each side has it. A side on which it is no hotspot has no lines. */
struct hotspot_pair {
	const struct hotspot *sides[2];
	double wholes[2];
	struct hotspot plain; /* its names alone */
};

static struct hotspot_pair pair_named(const struct report *const sides[2],
				      const struct function_names *names, const char *name)
{
	struct hotspot_pair pair = { 0 };
	const char *unit;

	for (enum side side = BEFORE; side <= AFTER; side++) {
		EACH (workload, sides[side]->workloads) {
			const struct calls *calls = workload->analysis->recording->calls;

			EACH (hotspot, workload->hotspots) {
				if (strcmp(function_names_key(names, workload, hotspot->number),
					   name) != 0)
					continue;
				pair.sides[side] = hotspot;
				pair.wholes[side] =
					amount_of_a_run(workload, workload->hotspots.of, &unit);
			}
			for (uint32_t i = 0;
			     calls && !pair.plain.function && i < calls->code.functions.count;
			     i++) {
				const struct function *function = &calls->code.functions.at[i];

				if (!strcmp(function_names_key(names, workload, i), name))
					pair.plain =
						(struct hotspot){ .function = function->name,
								  .module = function->module,
								  .owner = function->owner,
								  .is_named = function->is_named };
			}
		}
	}
	return pair;
}

static double amount_at(const struct hotspot_pair *pair, enum side side,
			const struct hot_line *line)
{
	for (size_t i = 0; pair->sides[side] && i < pair->sides[side]->lines.count; i++) {
		const struct hot_line *own = &pair->sides[side]->lines.at[i];

		if (own->line == line->line && !strcmp(path_base(own->file), path_base(line->file)))
			return own->share * pair->wholes[side];
	}
	return 0;
}

/* Where an edit has moved all of its lines, that is simply the hottest. */
static struct hotspot with_changed_line(const struct hotspot_pair *pair, enum side larger)
{
	struct hotspot hotspot = pair->sides[larger] ? *pair->sides[larger] : pair->plain;
	double most = -INFINITY;

	for (size_t i = 0; i < hotspot.lines.count; i++) {
		const struct hot_line *line = &pair->sides[larger]->lines.at[i];
		double more = amount_at(pair, larger, line) -
			      amount_at(pair, larger == AFTER ? BEFORE : AFTER, line);

		if (more > most)
			hotspot.lines.at[0] = *line;
		most = fmax(most, more);
	}
	hotspot.lines.count = MIN(hotspot.lines.count, 1);
	return hotspot;
}

/* Samples of the CPU time do not see a change in the time off the CPU, which is a part of it
 * too. */
static double whole_change(const struct places *places, const struct changes *changes)
{
	const struct change *elapsed = changes_first(changes, QUANTITY_ELAPSED);
	double sampled = places->totals[AFTER] - places->totals[BEFORE],
	       other = elapsed ? 1000 * (elapsed->value[AFTER] - elapsed->value[BEFORE]) : 0;

	return !strcmp(places->unit, "ms") && other / sampled > 1 ? other : sampled;
}

struct places places_of(const struct report *const sides[2], const struct changes *changes)
{
	const struct amounts *before = &changes->functions[BEFORE],
			     *after = &changes->functions[AFTER];
	struct places places = {
		.unit = after->unit,
		.totals = { before->whole / before->inputs, after->whole / after->inputs },
		.are_comparable = before->unit && after->unit && !strcmp(before->unit, after->unit)
	};

	if (!places.are_comparable)
		return places;

	double whole = whole_change(&places, changes);
	struct function_names names;

	function_names_init(&names, sides);
	EACH (change, *changes) {
		double share = (change->value[AFTER] - change->value[BEFORE]) / whole;

		if (change->quantity != QUANTITY_FUNCTION || change->significance == WITHIN_NOISE ||
		    !isfinite(share) || share < LEAST_SHARE || places.count == MAX_CHANGED)
			continue;

		struct hotspot_pair pair = pair_named(sides, &names, change->name);

		if (pair.plain.function && pair.plain.owner != OWNER_UNKNOWN)
			*APPEND(places) = (struct place_change){
				with_changed_line(&pair, whole > 0 ? AFTER : BEFORE),
				{ change->value[BEFORE], change->value[AFTER] },
				share
			};
	}
	function_names_free(&names);
	return places;
}
