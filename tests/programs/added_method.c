/*
 * The table of methods with one more, which has only a name and run(). It blames memory for the
 * share of the samples that the hottest function has.
 */
#include "method/costs.h"
#include "method/hotspots.h"
#include "method/roofline.h"
#include "method/table.h"
#include "method/topdown.h"
#include "method/walltime.h"

static struct breakdown run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct breakdown breakdown = { .of = OF_CYCLES,
				       .standing = STANDING_HINT,
				       .saving = NO_SAVING };

	if (!inputs->calls || inputs->whole)
		return breakdown;

	struct hotspot_request request = { .of = inputs->totals->events.at->event,
					   .activities = ALL_ACTIVITIES,
					   .most = 1 };
	struct hotspots hottest =
		hotspots_of(selection_recording(selection), &request, inputs->arena);

	*APPEND(breakdown.causes) = (struct cause){ .node = "Hottest_Function",
						    .name = "Hottest_Function",
						    .category = CATEGORY_MEMORY,
						    .share = hottest.at->share,
						    .low = NAN,
						    .high = NAN };
	breakdown.found = breakdown.causes.at;
	breakdown.outcome = OUTCOME_BOUND;
	return breakdown;
}

static const struct method added_method = { .name = "added", .run = run };

const struct method *const methods[] = { &walltime_method, &topdown_method, &roofline_method,
					 &costs_method, &added_method };
const size_t method_count = ARRAY_SIZE(methods);
