#include "render/answer.h"

#include "base/text.h"
#include "render/code_words.h"
#include "render/no_verdict.h"
#include "render/phrases.h"
#include "render/wait_words.h"

/* A function with less than this share of the cause is not named as its place. */
#define LEAST_PLACE_SHARE 0.15
/* A range of savings with a greater speedup is given in percent alone. */
#define MOST_ESTIMATED_SPEEDUP 10

/* The sentence of a method that has none of its own. */
static void add_share(char **text, const struct breakdown *breakdown)
{
	static const char *const wholes[] = { [OF_ELAPSED] = "the elapsed time",
					      [OF_CYCLES] = "the cycles",
					      [OF_SLOTS] = "the pipeline slots" };
	const struct cause *cause = breakdown->found;

	text_append(text, "%s", cause->title ? cause->title : cause->name);
	if (!isnan(cause->share))
		text_append(text, " takes %.0f%% of %s", 100 * cause->share, wholes[breakdown->of]);
	text_append(text, ".");
}

static void add_finding(char **text, const struct workload *workload,
			const struct breakdown *breakdown)
{
	struct method_context context = workload_context(workload, breakdown);

	if (breakdown->method->tell_cause)
		breakdown->method->tell_cause(text, &context);
	else
		add_share(text, breakdown);
}

/* Without stacks, the kernel's own functions would say nothing of why it was entered. */
static bool can_say_where(const struct workload *workload)
{
	return workload->where.count && workload->where.at->owner > OWNER_KERNEL &&
	       workload->where.at->share >= fmax(LEAST_PLACE_SHARE, workload->where.unknown_share);
}

/* The functions of a compiler say less than its name, and those of a start nothing. */
static const struct actor *leading_program(const struct workload *workload)
{
	bool has_one_function = can_say_where(workload) && workload->where.at->is_named &&
				workload->where.at->share > 0.5;

	return workload_is_of_commands(workload) &&
			       workload->verdict.breakdown->standing == STANDING_OUTER &&
			       workload_walltime(workload)->found <= NODE_USER && !has_one_function
		       ? workload->programs.at->actor
		       : NULL;
}

static void add_where(char **text, const struct workload *workload, const char *before)
{
	const struct actor *program = leading_program(workload);
	const struct walltime_rows *rows = workload_walltime(workload);

	if ((!program && !can_say_where(workload)) ||
	    (workload->verdict.breakdown->rows == rows && rows->found == NODE_STARTING))
		return;

	double share =
		program ? actor_elapsed(program) / 1e9 / rows->seconds : workload->where.at->share;
	char *place = program ? words_of_program(program) : words_of_hotspot(workload->where.at);

	text_append(text, "%s%s %s", before,
		    share > 0.8	  ? "in"
		    : share > 0.5 ? "mostly in"
				  : "most often in",
		    place);
	free(place);
}

static void add_verdict(char **text, const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	const char *category = phrase_category(verdict->cause->category);
	/* The outer method's words are the start of a sentence, and the place ends it. */
	bool is_outer = verdict->breakdown->standing == STANDING_OUTER;

	if (!is_outer)
		text_append(text, "%s %s: ",
			    verdict->breakdown->is_minor ? "The largest counted loss is in"
			    : verdict->confidence == CONFIDENCE_LOW ? "Perhaps bound by"
								    : "Bound by",
			    category ? category : verdict->cause->name);
	add_finding(text, workload, verdict->breakdown);
	add_where(text, workload, is_outer ? ", " : " That is ");
	text_append(text, "%s", is_outer || can_say_where(workload) ? "." : "");
	words_add_details(text, workload);
	text_append(text, " Confidence: %s.", confidence_name(verdict->confidence));
}

/* Two methods that name different events agree only on the category, and that is said. */
static char *agreement_of(const struct workload *workload)
{
	static const char *const verbs[] = {
		[ANSWER_UNKNOWN] = "adds", [ANSWER_NO] = "disagrees", [ANSWER_YES] = "agrees"
	};
	const struct verdict *verdict = &workload->verdict;
	const struct cause *own = verdict->cause, *other = verdict->second->found;
	const char *title =
		verdict->second->title ? verdict->second->title : verdict->second->method->name;
	char *text = NULL;

	if (verdict->breakdown->standing == STANDING_OUTER)
		text_append(&text, "While it runs: ");
	else if (verdict->agreement == ANSWER_YES && (!own->event || own->event != other->event))
		text_append(&text, "%s also points to %s: ", title,
			    phrase_category(own->category == other->category ? own->category
									     : CATEGORY_BACK_END));
	else
		text_append(&text, "%s %s: ", title, verbs[verdict->agreement]);
	add_finding(&text, workload, verdict->second);
	return text;
}

static const char *time_saved(const struct workload *workload)
{
	if (!workload->verdict.saves_of_counted)
		return "time";
	return workload->totals.privilege == PRIVILEGE_KERNEL ? "sys time" : "user time";
}

static char *worth_of_range(const struct workload *workload)
{
	struct range saving = workload->verdict.saving;
	double most = speedup_by(saving.high);
	char *text = xasprintf("Without them: %.0f to %.0f%% less %s", 100 * saving.low,
			       100 * saving.high, time_saved(workload));

	if (most <= MOST_ESTIMATED_SPEEDUP && !workload->verdict.saves_of_counted)
		text_append(&text, ", or %s to %s times as fast",
			    number_fixed(speedup_by(saving.low), 1).text,
			    number_fixed(most, 1).text);
	text_append(&text, ".");
	return text;
}

static char *worth_of(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	struct method_context context = workload_context(workload, verdict->breakdown);
	double saving = verdict->saving.usual, speedup = speedup_by(saving);

	if (verdict->breakdown->method->tell_worth)
		return verdict->breakdown->method->tell_worth(&context);
	if (isnan(speedup))
		return NULL;
	if (round(100 * verdict->saving.low) < round(100 * verdict->saving.high))
		return worth_of_range(workload);

	char *text = xasprintf("Without %s %.0f%% less %s",
			       verdict->breakdown->saves_at_most ? "that: up to" : "them: about",
			       100 * saving, time_saved(workload));

	text_append(&text, verdict->saves_of_counted ? "." : ", or %s times as fast.",
		    number_fixed(speedup, 1).text);
	return text;
}

/* Only the gravest doubts are told, and always that the verdict is an estimate. */
static char *doubts_of(const struct verdict *verdict)
{
	char *text = NULL;

	for (int doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (verdict->doubts >> doubt & 1 &&
		    (doubt_table[doubt].cap == verdict->confidence || doubt == DOUBT_ESTIMATE))
			text_append(&text, "%s%s", text ? "; " : "", doubt_table[doubt].text);
	return text;
}

struct answer_text answer_of(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	struct answer_text answer = { .summary = phrase_ending(workload) };

	if (answer.summary)
		text_append(&answer.summary, " ");
	words_add_deadlock(&answer.summary, workload);
	if (!verdict->cause) {
		no_verdict_tell(&answer.summary, workload);
		return answer;
	}
	add_verdict(&answer.summary, workload);
	answer.agreement = verdict->second ? agreement_of(workload) : NULL;
	answer.doubts = doubts_of(verdict);
	if (workload->analysis->recording->ties.deadlock.count && !workload->place.kind) {
		answer.advice = "Break the cycle: take locks in one order everywhere, and read a "
				"child's output before waiting for it.";
		return answer;
	}
	/* The reason's own advice comes before more CPUs. */
	answer.worth = workload->why && verdict->breakdown->standing == STANDING_OUTER
			       ? NULL
			       : worth_of(workload);
	if (workload->why)
		answer.evidence = xasprintf(
			"%s This is read from where the samples fell, with medium confidence.",
			workload->why->evidence);
	/* A ceiling that the run refutes is no ground for advice, unless another method names its
	 * event too. */
	if (!(verdict->doubts >> DOUBT_REFUTED & 1) ||
	    (verdict->second && verdict->second->found->event == verdict->cause->event))
		answer.advice = verdict->cause->advice;
	if (workload->why && verdict->breakdown->standing == STANDING_OUTER)
		answer.advice = workload->why->advice;
	return answer;
}

void answer_free(struct answer_text *answer)
{
	free(answer->summary);
	free(answer->evidence);
	free(answer->agreement);
	free(answer->worth);
	free(answer->doubts);
}
