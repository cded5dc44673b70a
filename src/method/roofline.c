/* The limits here are round numbers, and none was fitted to data. spire-perf(7) lists them. */
#include "method/roofline.h"

#include "counts/event_lookup.h"
#include "method/what_if.h"
#include "profile/quality.h"

#define STEADY_SPREAD 0.05
#define FAR_ABOVE 1.5
#define NEAR 1.25
#define TIE 1.03
#define STRONG_CORRELATION 0.9
#define PARTLY 0.2
#define MOSTLY 0.5
#define LITTLE_BETTER 0.75
#define WIDE_RANGE 4

enum { FEW_INTERVALS = 5 };

const struct ceiling *ceiling_named(const struct ceilings *ceilings, const char *event)
{
	EACH (ceiling, *ceilings)
		if (event_same(ceiling->event->name, event))
			return ceiling;
	return NULL;
}

static void pick_contenders(struct roofline_rows *rows)
{
	EACH (each, rows->ceilings.by_value) {
		enum category category = event_category((*each)->event);

		if (!(*each)->is_cause)
			continue;
		if (!rows->nearest)
			rows->nearest = *each;
		else if (!rows->rival &&
			 (!category ||
			  !categories_agree(category, event_category(rows->nearest->event))))
			rows->rival = *each;
	}
}

/* OUTCOME_BOUND where there is variance enough to learn from. */
static enum outcome judge_self_fit(const struct selection *selection, const struct breakdown *whole)
{
	const struct sums *sums = selection->sums;

	if (whole)
		return whole->outcome == OUTCOME_STEADY || whole->outcome == OUTCOME_TOO_FEW
			       ? whole->outcome
			       : OUTCOME_BOUND;
	if (selection_pmu(selection)->slices < FEW_INTERVALS)
		return OUTCOME_TOO_FEW;
	if (selection->blocks.count && sums->squares * sums->time / (sums->work * sums->work) - 1 <
					       STEADY_SPREAD * STEADY_SPREAD)
		return OUTCOME_STEADY;
	return OUTCOME_BOUND;
}

static enum outcome decide(const struct selection *selection, const struct method_inputs *inputs,
			   const struct roofline_rows *rows)
{
	const struct pmu *pmu = selection_pmu(selection);
	const struct ceiling *best = rows->nearest, *lowest = rows->ceilings.lowest;

	if (!rows->ceilings.count)
		return OUTCOME_NO_COUNTS;
	if (selection_is_thin(selection, pmu->time) || selection_is_thin(selection, pmu->work))
		return OUTCOME_TOO_FEW;
	if (estimator_is_self_fit(rows->estimator) &&
	    judge_self_fit(selection, inputs->whole) != OUTCOME_BOUND)
		return judge_self_fit(selection, inputs->whole);
	if (!best) {
		bool near_best = lowest && lowest->role == ROLE_CAUSE &&
				 rows->ceilings.usual_best < NEAR * lowest->throughput;

		return near_best && !rests_on_variance(selection, rows->estimator)
			       ? OUTCOME_UNHINDERED
			       : OUTCOME_UNEXPLAINED;
	}
	if (best->value > FAR_ABOVE * best->throughput)
		return OUTCOME_UNEXPLAINED;
	return rows->rival && rows->rival->value < TIE * best->value ? OUTCOME_TIE : OUTCOME_BOUND;
}

static bool lacks_a_cause(const struct selection *selection, const struct estimator *estimator)
{
	for (uint32_t i = 0; i < selection->sums->events.count; i++)
		if (selection->sums->events.at[i].metric > 0 && !estimator->metrics.at[i] &&
		    selection_recording(selection)->events.at[i].meaning->role == ROLE_CAUSE)
			return true;
	return false;
}

/* Only a model that knows all the counted events can say that none of them is the cause. */
static enum outcome qualified(enum outcome outcome, const struct selection *selection,
			      const struct estimator *estimator)
{
	if (outcome != OUTCOME_UNEXPLAINED && outcome != OUTCOME_UNHINDERED &&
	    outcome != OUTCOME_TIE)
		return outcome;
	if (estimator_is_self_fit(estimator))
		return OUTCOME_UNCORRELATED;
	return outcome != OUTCOME_TIE && lacks_a_cause(selection, estimator) ? OUTCOME_MODEL_LACKS
									     : outcome;
}

static bool is_foreign(const struct selection *selection, const struct estimator *estimator)
{
	return model_is_foreign(estimator->model, selection_recording(selection),
				estimator->request.cpu);
}

static doubt_set doubts_of_model(const struct selection *selection,
				 const struct roofline_rows *rows)
{
	const struct ceiling *found = rows->found;
	const struct model_error *error = &rows->estimator->model->error;
	/* Stall cycles are a part of all cycles, and so go with them whatever the cause. */
	bool is_strong = found->correlation > STRONG_CORRELATION && !selection->whole &&
			 found->event->meaning->measure < MEASURE_CYCLES &&
			 meaning_is_known(found->event->meaning);

	if (estimator_is_self_fit(rows->estimator))
		return doubt_if(true, is_strong ? DOUBT_SELF_FIT : DOUBT_WEAK_SELF_FIT);
	return doubt_if(found->refuted, DOUBT_REFUTED) |
	       doubt_if(found->is_too_rare, DOUBT_TOO_RARE) |
	       doubt_if(found->high >= WIDE_RANGE * found->low, DOUBT_WIDE_RANGE) |
	       doubt_if(found->outside > PARTLY,
			found->outside > MOSTLY ? DOUBT_MOSTLY_OUTSIDE : DOUBT_PARTLY_OUTSIDE) |
	       doubt_if(is_foreign(selection, rows->estimator), DOUBT_OTHER_CPU) |
	       doubt_if(isnan(error->ceiling), DOUBT_ERROR_UNKNOWN) |
	       doubt_if(error->ceiling > LITTLE_BETTER * error->baseline,
			error->ceiling > error->baseline ? DOUBT_NO_BETTER_THAN_MEAN
							 : DOUBT_LITTLE_BETTER_THAN_MEAN);
}

static doubt_set doubts_of_run(const struct selection *selection, const struct roofline_rows *rows)
{
	const struct ceiling *found = rows->found, *rival = rows->rival;
	uint32_t event = selection_event_number(selection, found->event);
	const struct event_sums *sums = sums_event(selection->sums, event);

	return doubt_if(found->value > NEAR * found->throughput, DOUBT_CEILING_FAR_ABOVE) |
	       doubt_if(found->weight < SMALL_SHARE, DOUBT_SMALL_SHARE) |
	       doubt_if(rival && rival->value < found->value * fmax(CLEAR_LEAD, exp(found->noise)),
			DOUBT_CLOSE_RIVAL) |
	       doubt_if(found->samples < FEW_INTERVALS &&
				!recording_is_sampled(selection_recording(selection)),
			DOUBT_FEW_INTERVALS) |
	       doubt_if(selection_is_thin(selection, event), DOUBT_FEW_SAMPLES) |
	       doubt_if(!found->event->pmu && sums->running < HEAVY_MULTIPLEXING * sums->valid_rows,
			DOUBT_MULTIPLEXED) |
	       doubt_if(!meaning_is_known(found->event->meaning), DOUBT_UNKNOWN_EVENT);
}

static void ask_what_ifs(const struct selection *selection, const struct method_inputs *inputs,
			 struct roofline_rows *rows)
{
	EACH (ceiling, rows->ceilings)
		if (ceiling->is_cause && !ceiling->refuted && rows->found && !rows->found->refuted)
			ceiling->halved = what_if(selection, &rows->ceilings, ceiling, 0.5);
	rows->what_ifs.at = arena_alloc(inputs->arena, inputs->options->scenarios.count,
					sizeof(*rows->what_ifs.at));
	EACH (scenario, inputs->options->scenarios) {
		const struct ceiling *ceiling = ceiling_named(&rows->ceilings, scenario->event);

		if (ceiling)
			rows->what_ifs.at[rows->what_ifs.count++] =
				what_if(selection, &rows->ceilings, ceiling, scenario->factor);
	}
}

static void list_causes(struct breakdown *breakdown, const struct roofline_rows *rows)
{
	size_t found = SIZE_MAX;

	EACH (each, rows->ceilings.by_value) {
		const struct ceiling *ceiling = *each;
		const struct topic *topic = ceiling->event->meaning->topic;
		bool is_known =
			ceiling->is_cause || ceiling->duplicate_of || ceiling->cost_is_known;

		if (ceiling->role != ROLE_CAUSE)
			continue;
		found = ceiling == rows->found ? breakdown->causes.count : found;
		*APPEND(breakdown->causes) = (struct cause){
			.node = ceiling->event->name,
			.name = ceiling->event->name,
			.title = topic->what,
			.advice = topic->advice,
			.event = ceiling->event,
			.category = topic->category,
			.share = is_known ? fmin(fmax(ceiling->weight, 0), 1) : NAN,
			.low = NAN,
			.high = NAN,
		};
	}
	breakdown->found = found == SIZE_MAX ? NULL : &breakdown->causes.at[found];
}

static bool is_unranked(const struct selection *selection, const struct estimator *estimator,
			uint32_t event)
{
	return selection->sums->events.at[event].samples && !estimator->metrics.at[event] &&
	       !selection_recording(selection)->events.at[event].timer;
}

struct breakdown roofline_run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct roofline_rows *rows = arena_alloc(inputs->arena, 1, sizeof(*rows));
	struct breakdown breakdown = {
		.of = isnan(unit_seconds(inputs->totals->time_unit)) ? OF_CYCLES : OF_ELAPSED,
		.standing = estimator_is_self_fit(inputs->estimator) ? STANDING_HINT
								     : STANDING_MODELLED,
		.title =
			estimator_is_self_fit(inputs->estimator) ? "A fit to the run" : "The model",
		.rows = rows,
	};

	*rows = (struct roofline_rows){ .estimator = inputs->estimator,
					.ceilings = ceilings_of(selection, inputs) };
	for (uint32_t i = 0; !inputs->whole && breakdown.standing == STANDING_MODELLED &&
			     i < selection->sums->events.count;
	     i++)
		rows->has_unranked_events |= is_unranked(selection, rows->estimator, i);
	pick_contenders(rows);
	breakdown.outcome = qualified(decide(selection, inputs, rows), selection, rows->estimator);
	if (breakdown.outcome == OUTCOME_BOUND && rows->nearest) {
		rows->found = rows->nearest;
		breakdown.saving = range_exactly(
			1 - 1 / (1 + what_if(selection, &rows->ceilings, rows->found, 0).gain));
		breakdown.doubts =
			doubts_of_model(selection, rows) | doubts_of_run(selection, rows);
	}
	ask_what_ifs(selection, inputs, rows);
	list_causes(&breakdown, rows);
	return breakdown;
}

static bool privileges_differ(const struct event *event, const char *name)
{
	enum privilege privilege;

	free(event_canonical_at(span_of(name), &privilege));
	return privilege != event->privilege;
}

static void check_model(const struct selection *selection, const struct roofline_rows *rows,
			struct warnings *warnings)
{
	const struct estimator *estimator = rows->estimator;
	const struct event *events = selection_recording(selection)->events.at;
	uint32_t work = selection_pmu(selection)->work;
	struct text_list lacking = { 0 }, other_level = { 0 }, other_core = { 0 };

	for (uint32_t i = 0; i < selection->sums->events.count; i++)
		if (is_unranked(selection, estimator, i))
			text_list_add(&lacking, events[i].name);
	if (work != NO_EVENT && privileges_differ(&events[work], estimator->model->work))
		text_list_add(&other_level, events[work].name);
	EACH (ceiling, rows->ceilings) {
		if (privileges_differ(ceiling->event, ceiling->metric->name))
			text_list_add(&other_level, ceiling->event->name);
		if (!pmu_same(ceiling->event->pmu, ceiling->metric->pmu))
			text_list_add(&other_core, ceiling->event->name);
	}
	warn_of_list(warnings, "not-in-model", &lacking, "not in the model, so not ranked: ", "");
	warn_of_list(warnings, "privilege-differs", &other_level,
		     "counted with another :u or :k than in the model: ", "");
	warn_of_list(warnings, "core-kind-assumed", &other_core,
		     "cpu_core and a CPU with one kind of core are taken to be alike for: ", "");
	if (is_foreign(selection, estimator))
		warnings_add(warnings, "model-other-cpu",
			     "the model is of another CPU, %s. Run spire-perf calibrate on the "
			     "machine that recorded this",
			     estimator->model->cpu);
}

void roofline_warn(const struct selection *selection, const struct method_inputs *inputs,
		   const struct breakdown *breakdown, struct warnings *warnings)
{
	const struct roofline_rows *rows = breakdown->rows;

	EACH (scenario, inputs->options->scenarios)
		if (!ceiling_named(&rows->ceilings, scenario->event))
			warnings_add(warnings, "what-if-unknown-event",
				     "--what-if %s: no such event has a roofline here; -v -n 0 "
				     "lists those that do",
				     scenario->event);
	if (!estimator_is_self_fit(rows->estimator))
		check_model(selection, rows, warnings);
}
