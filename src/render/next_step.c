#include "render/next_step.h"

#include "base/command_line.h"
#include "base/quote.h"
#include "base/text.h"
#include "counts/event_table.h"
#include "counts/known_nodes.h"

#define LEAST_OWN_SHARE 0.5

/* One event for each usual cause of which none was counted. NULL if there is no such cause. */
static char *uncounted_events(const struct workload *workload)
{
	enum vendor vendor = workload->analysis->recording->vendor;
	char *list = NULL;

	for (const struct topic *const *topic = usual_topics; *topic; topic++) {
		const char *event = topic_event(*topic, vendor);
		char *canonical = event ? event_canonical(span_of(event)) : NULL;
		bool counted = !event;

		EACH (row, workload->totals.events)
			counted = counted || row->event->meaning->topic == *topic ||
				  !strcmp(row->event->canonical, canonical);
		if (!counted)
			text_append(&list, "%s%s", list ? "," : "", event);
		free(canonical);
	}
	return list;
}

/* Our own target, as it may be shown. */
static char *own_target(const struct analysis *analysis)
{
	const char *target = analysis->recording->target, *dashes = strstr(target, "-- ");

	if (!dashes || !analysis->options->hides_arguments)
		return xstrdup(target);

	char *command = command_line_public(dashes + strlen("-- ")),
	     *text = xasprintf("%.*s-- %s", (int)(dashes - target), target,
			       strcmp(command, "sleep ...") ? command : "sleep 10");

	free(command);
	return text;
}

/* What perf is to count: our own target, or else the title's, word by word. */
static char *target_of(const struct workload *workload)
{
	const char *title = workload->analysis->command ? workload->analysis->shown_command
							: "COMMAND",
		   *option = title_option(title), *numbers = title + strcspn(title, "0123456789");
	struct span rest = span_of(title);

	if (workload->analysis->recording->target)
		return own_target(workload->analysis);
	if (option)
		return xasprintf("%s%s%.*s -- sleep 10", option, *numbers ? " " : "",
				 (int)strspn(numbers, "0123456789,-"), numbers);

	char *text = xstrdup("--");

	for (struct span word, last = { 0 }; (word = span_word(&rest)).length; last = word) {
		/* The title has lost its quotes, but a shell's script is one word. */
		if (span_is(word, "-c") && last.length >= 2 &&
		    !memcmp(span_end(last) - 2, "sh", 2)) {
			text_append(&text, " -c");
			word = span_trim(rest);
			rest.length = 0;
		}

		char *plain = xstrndup(word.at, word.length), *quoted = text_shell_word(plain);

		text_append(&text, " %s", quoted);
		free(quoted);
		free(plain);
	}
	return text;
}

/* events may be NULL. */
static char *perf_command(const struct workload *workload, const char *purpose, const char *start,
			  const char *events)
{
	const char *own = workload->analysis->recording->target;
	char *target = target_of(workload), *word = events ? text_shell_word(events) : NULL;
	char *text = xasprintf("%s%s:  perf %s%s%s %s", purpose,
			       own ? "" : ", on the machine that it ran on", start,
			       word ? " -e " : "", word ? word : "", target);

	free(target);
	free(word);
	return text;
}

static char *record_it(const struct workload *workload, const char *purpose)
{
	char *target = target_of(workload);
	char *text = xasprintf("%s:  spire-perf record %s", purpose, target);

	free(target);
	return text;
}

static char *find_where(const struct workload *workload)
{
	const struct totals *totals = &workload->totals;
	const struct event *event = workload->verdict.cause->event;

	if (workload->analysis->recording->limits[LIMIT_NO_SAMPLES])
		return record_it(workload, "with sampling allowed, find the hotspots");
	if (workload->hotspots.count &&
	    workload->hotspots.own_share < LEAST_OWN_SHARE * (1 - workload->hotspots.idle_share))
		return record_it(workload, "find which of its own functions that is called from");
	if (totals->sampled)
		return xasprintf("list every hotspot with  spire-perf --by %s",
				 workload->hotspots.count && workload->hotspots.at->lines.count
					 ? "line"
					 : "function");
	if (!event && workload->verdict.breakdown->method == &walltime_method)
		return record_it(workload, "find the hotspots");
	if (!event && workload_category(workload) == CATEGORY_RETIRING)
		return perf_command(workload, "find where the instructions are", "record -g",
				    "instructions");
	if (!event || !event->meaning->topic->what)
		return perf_command(workload, "find the hotspots", "record -g", NULL);
	return perf_command(workload, "find where", "record -g", event->name);
}

static char *count_more(const struct workload *workload, bool with_topdown)
{
	char *events = uncounted_events(workload);

	if (!events || with_topdown) {
		free(events);
		return perf_command(workload, "measure the top-down split", "stat -M TopdownL1",
				    NULL);
	}

	char *all = xasprintf("cycles,instructions,%s", events),
	     *text = perf_command(workload, "count the other usual causes", "stat", all);

	free(all);
	free(events);
	return text;
}

static bool has_known_child(const struct tree *tree, uint32_t parent)
{
	EACH (node, tree->definitions->nodes)
		if (node->parent == parent &&
		    !isnan(tree_value(tree, (uint32_t)(node - tree->definitions->nodes.at))))
			return true;
	return false;
}

/* perf's groups for all levels down to the children of the node. */
static char *groups_down_to(const struct tree *tree, uint32_t number)
{
	const struct node *node = &tree->definitions->nodes.at[number];
	char *text = node->parent == NO_NODE ? xstrdup("stat -M TopdownL1")
					     : groups_down_to(tree, node->parent),
	     *name = text_lower(xstrdup(node->name));

	text_append(&text, ",tma_%s_group", name);
	free(name);
	return text;
}

static bool is_amds(const struct workload *workload)
{
	return workload->analysis->recording->vendor == VENDOR_AMD ||
	       definitions_find(workload_tree(workload)->definitions, "SMT_Contention") != NO_NODE;
}

static bool is_intels(const struct workload *workload)
{
	const struct tree *tree = workload_tree(workload);

	return !tree->definitions->is_arm && !is_amds(workload) &&
	       (!tree->is_printed || tree->printer == PRINTER_PERF_TMA ||
		tree->printer == PRINTER_TOPLEV);
}

/* The command for the level under the verdict's node. NULL if that is known, or there is none. */
static char *drill_down(const struct workload *workload)
{
	const struct tree *tree = workload_tree(workload);
	uint32_t found = workload_topdown(workload)->found;
	const struct node *node = &tree->definitions->nodes.at[found];
	const struct known_node *known = known_node_named(span_of(node->name));

	if (!known || !known_node_has_children(known) || has_known_child(tree, found) ||
	    !(is_intels(workload) || (is_amds(workload) && node->level == 1)))
		return NULL;

	char *purpose = xasprintf("split %s up", node->title), *target = target_of(workload),
	     *groups = groups_down_to(tree, found), *text;

	if (workload->analysis->recording->target)
		text = xasprintf("%s:  spire-perf stat --level %d %s", purpose, node->level + 1,
				 target);
	else if (tree->printer == PRINTER_TOPLEV)
		text = xasprintf("%s:  toplev -l%d %s", purpose, node->level + 1, target);
	else
		text = perf_command(workload, purpose,
				    is_amds(workload) ? "stat -M PipelineL1,PipelineL2" : groups,
				    NULL);
	free(purpose);
	free(target);
	free(groups);
	return text;
}

static bool lacks_usual_causes(const struct workload *workload)
{
	char *events = uncounted_events(workload);
	bool lacks = events;

	free(events);
	return lacks;
}

static char *after_topdown(const struct workload *workload)
{
	enum category category = workload_category(workload);

	if (category == CATEGORY_RETIRING || workload->totals.sampled)
		return find_where(workload);

	char *deeper = drill_down(workload);

	if (deeper)
		return deeper;
	return category == CATEGORY_BACK_END && lacks_usual_causes(workload)
		       ? count_more(workload, false)
		       : find_where(workload);
}

static bool lacks_pmu(const struct totals *totals)
{
	EACH (row, totals->events)
		if (row->not_supported && !strcmp(row->event->canonical, "cycles"))
			return true;
	return false;
}

static char *check_a_fix(void)
{
	return xstrdup("check a fix with  spire-perf diff --run 'OLD COMMAND' 'NEW COMMAND'");
}

/* So recording it again would find no more of where its time goes. */
static bool was_recorded_whole(const struct workload *workload)
{
	return workload->verdict.cause && workload->verdict.breakdown->method == &walltime_method &&
	       workload_walltime(workload)->was_watched && workload->analysis->recording->calls &&
	       !workload->analysis->recording->limits[LIMIT_NO_SAMPLES];
}

char *next_step(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	const struct totals *totals = &workload->totals;

	if (workload->place.kind || verdict->outcome == OUTCOME_IDLE ||
	    verdict->outcome == OUTCOME_NO_WORK || verdict->outcome == OUTCOME_IDLE_MACHINE ||
	    verdict->outcome == OUTCOME_HARDLY_USED)
		return NULL;
	if (workload->where.count && workload_walltime(workload)->was_watched)
		return check_a_fix();

	enum wall_node node = verdict->breakdown->method == &walltime_method
				      ? workload_walltime(workload)->found
				      : NODE_RUNNING;

	if (node == NODE_SYSTEM_CALLS &&
	    workload->analysis->recording->limits[LIMIT_NO_KERNEL_SAMPLES])
		return record_it(workload, "as root, find which function makes the calls");
	if (node >= NODE_BLOCKED && workload->analysis->recording->limits[LIMIT_WAITS_UNSEEN])
		return record_it(workload,
				 "as root, find what it waits for, and in which function");
	if (was_recorded_whole(workload))
		return workload->parts.were_asked_for
			       ? check_a_fix()
			       : xstrdup("list every function with  --by function");
	if (node >= NODE_BLOCKED)
		return record_it(workload, "find what it waits for, and in which function");
	if (verdict->cause && verdict->breakdown->method == &topdown_method)
		return after_topdown(workload);
	if (verdict->cause && verdict->cause->category == CATEGORY_BACK_END)
		return count_more(workload, false);
	if (verdict->cause)
		return find_where(workload);
	if (verdict->outcome == OUTCOME_WAITING)
		return perf_command(workload, "find where it waits", "record -g",
				    "context-switches");
	if (totals->sampled && !totals->is_ipc)
		return NULL;
	if (lacks_pmu(totals) || totals->time_unit)
		return perf_command(workload, "find the hotspots", "record -g", NULL);
	return count_more(workload, verdict->outcome == OUTCOME_MISCOUNTED);
}

char *next_step_for_people(const struct workload *workload)
{
	return workload_asked_parts(workload).by >= BY_FUNCTION ? NULL : next_step(workload);
}
