#include "render/json.h"

#include "method/topdown_words.h"
#include "render/answer.h"
#include "render/json_code.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "report/part_walk.h"

static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

/* Frees the text. */
static json_t *json_own_text(char *text)
{
	json_t *value = json_text(text);

	free(text);
	return value;
}

static json_t *json_count(uint64_t count)
{
	return json_integer((json_int_t)count);
}

static json_t *json_answer(enum answer answer)
{
	return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
}

static json_t *json_metric(const struct ceiling *ceiling)
{
	return json_text(ceiling ? ceiling->event->name : NULL);
}

static json_t *json_of_event(const struct workload *workload, const struct event_row *row)
{
	const struct meaning *meaning = row->event->meaning;
	json_t *object = json_object();

	set(object, "name", json_text(row->event->name));
	set(object, "total", json_figure(event_has_only_samples(row->event) ? NAN : row->total));
	set(object, "unit", json_text(row->event->unit));
	set(object, "not_counted", json_count(row->not_counted));
	set(object, "not_supported", json_count(row->not_supported));
	set(object, "running", json_figure(row->running));
	set(object, "samples",
	    workload->totals.counting != COUNTED ? json_count(row->samples) : json_null());
	set(object, "meaning", json_text(meaning->topic->what));
	set(object, "measure", json_text(measure_name(meaning->measure)));
	set(object, "within",
	    json_text(meaning->topic->within ? meaning->topic->within->what : NULL));
	return object;
}

static json_t *json_of_what_if(const struct what_if *what_if)
{
	if (!what_if->of)
		return json_null();
	return json_pack("{so so so so so}", "metric", json_metric(what_if->of), "factor",
			 json_figure(what_if->factor), "ceiling", json_figure(what_if->ceiling),
			 "next", json_metric(what_if->next), "gain", json_figure(what_if->gain));
}

static json_t *json_of_ceiling(const struct ceiling *ceiling)
{
	json_t *object = json_object();

	set(object, "metric", json_metric(ceiling));
	set(object, "estimate", json_figure(ceiling->estimate));
	set(object, "left", json_figure(ceiling->left));
	set(object, "samples", json_count(ceiling->samples));
	set(object, "category", json_text(category_name(event_category(ceiling->event))));
	set(object, "low", json_figure(ceiling->estimate_low));
	set(object, "high", json_figure(ceiling->estimate_high));
	set(object, "ceiling", json_figure(ceiling->value));
	set(object, "ceiling_low", json_figure(ceiling->low));
	set(object, "ceiling_high", json_figure(ceiling->high));
	set(object, "per_work", json_figure(ceiling->rate));
	set(object, "weight", json_figure(ceiling->weight));
	set(object, "outside", json_figure(ceiling->outside));
	set(object, "role", json_text(role_name(ceiling->role)));
	set(object, "refuted", json_boolean(ceiling->refuted));
	set(object, "finding", json_boolean(ceiling->is_cause));
	set(object, "same_as", json_metric(ceiling->duplicate_of));
	set(object, "what_if", json_of_what_if(&ceiling->halved));
	return object;
}

static json_t *json_of_tree(const struct tree *tree, int level)
{
	json_t *rows = json_array();

	EACH (number, tree->definitions->order) {
		const struct node *node = &tree->definitions->nodes.at[*number];

		if (!node_is_listed(tree, *number, level))
			continue;
		json_array_append_new(
			rows, json_pack("{ss so ss so sb so so}", "node", node->path, "value",
					json_figure(tree_value(tree, *number)), "unit", node->unit,
					"above_threshold", json_answer(tree->values[*number].above),
					"bottleneck", *number == tree->bottleneck, "level",
					json_figure(node->level ? (double)node->level : NAN),
					"category", json_text(category_name(node->category))));
	}
	return rows;
}

static enum answer topdown_agrees(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;

	return verdict->breakdown->standing == STANDING_MEASURED
		       ? verdict->agreement
		       : workload_topdown_agrees(workload, verdict->breakdown->method);
}

/* A thread or a process has the name of its own. */
static json_t *json_of_tie(const struct workload *workload)
{
	const struct breakdown *breakdown = workload->verdict.breakdown;
	const struct tie *on = breakdown->on;

	if (!on || on->of.kind == TIE_HYPERVISOR)
		return json_null();

	const struct actor *peer = tie_peer(on);
	const char *name = *on->of.name			       ? on->of.name
			   : peer && on->of.kind != TIE_SOCKET ? peer->name
							       : NULL;

	return json_pack("{ss so so so so so so so}", "kind", tie_kind_name(on->of.kind), "name",
			 json_text(name), "pid", peer ? json_count(peer->pid) : json_null(),
			 "program", json_text(peer ? peer->program : NULL), "node",
			 json_text(peer && actor_state(peer)
					   ? wall_nodes[wall_node_of(actor_state(peer))].path
					   : NULL),
			 "where", json_of_hotspots(&workload->where_of_peer), "waits",
			 isnan(breakdown->waits) ? json_null()
						 : json_count((uint64_t)llround(breakdown->waits)),
			 "seconds_each", json_figure(breakdown->seconds_each));
}

static json_t *json_of_verdict(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;

	if (!verdict->cause)
		return json_null();

	struct answer_text answer = answer_of(workload);
	json_t *object = json_object(), *codes = json_array();

	for (int doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (verdict->doubts >> doubt & 1)
			json_array_append_new(codes, json_text(doubt_table[doubt].code));
	set(object, "metric", json_text(verdict->cause->name));
	set(object, "category", json_text(category_name(verdict->cause->category)));
	set(object, "confidence", json_text(confidence_name(verdict->confidence)));
	set(object, "method", json_text(verdict->breakdown->method->name));
	set(object, "node", json_text(verdict->cause->node));
	set(object, "speedup", json_figure(speedup_by(verdict->saving.usual)));
	set(object, "speedup_low", json_figure(speedup_by(verdict->saving.low)));
	set(object, "speedup_high", json_figure(speedup_by(verdict->saving.high)));
	set(object, "where", json_of_hotspots(&workload->where));
	set(object, "on", json_of_tie(workload));
	set(object, "why", json_of_explanation(workload->why));
	set(object, "doubts", json_text(answer.doubts));
	set(object, "doubt_codes", codes);
	set(object, "advice", json_text(answer.advice));
	set(object, "topdown_agrees", json_answer(topdown_agrees(workload)));
	answer_free(&answer);
	return object;
}

static json_t *json_of_breakdown(const struct breakdown *breakdown)
{
	static const char *const time_work[] = {
		[OF_ELAPSED] = "elapsed", [OF_CYCLES] = "cycles", [OF_SLOTS] = "slots"
	};
	json_t *nodes = json_array();

	EACH (cause, breakdown->causes)
		json_array_append_new(nodes,
				      json_pack("{ss so so so so}", "node", cause->node, "metric",
						json_text(cause->event ? cause->event->name : NULL),
						"share", json_figure(cause->share), "low",
						json_figure(cause->low), "high",
						json_figure(cause->high)));
	return json_pack("{ss ss so}", "method", breakdown->method->name, "of",
			 time_work[breakdown->of], "nodes", nodes);
}

static json_t *json_of_phase(const struct workload *phase)
{
	return json_pack("{so so so so so}", "start", json_figure(phase->totals.start), "end",
			 json_figure(phase->totals.end), "share", json_figure(phase->place.share),
			 "throughput", json_figure(phase->totals.throughput), "verdict",
			 json_of_verdict(phase));
}

json_t *json_of_warnings(const struct warnings *warnings)
{
	json_t *rows = json_array();

	EACH (warning, *warnings)
		json_array_append_new(rows, json_pack("{ss ss}", "code", warning->code, "message",
						      warning->message));
	return rows;
}

static json_t *json_of_exit(const struct workload *workload)
{
	const struct ending *ending = &workload->analysis->recording->ending;

	if (workload->place.kind || !ending->is_of_command)
		return json_null();
	return json_pack("{so so}", "status",
			 ending->signal ? json_null() : json_integer(ending->status), "signal",
			 ending->signal ? json_integer(ending->signal) : json_null());
}

static void set_totals(json_t *object, const struct workload *workload)
{
	const struct totals *totals = &workload->totals;

	set(object, "name", json_text(workload->name));
	set(object, "command",
	    json_text(workload->place.kind ? NULL : workload->analysis->command));
	set(object, "exit", json_of_exit(workload));
	set(object, "pmu", json_text(totals->pmu));
	set(object, "module", json_text(workload->place.module));
	set(object, "time", json_text(totals->time));
	set(object, "work", json_text(totals->work));
	set(object, "time_unit", json_text(totals->time_unit));
	set(object, "throughput", json_figure(totals->throughput));
	set(object, "intervals", json_count(totals->intervals));
	set(object, "seconds", json_figure(totals->seconds));
	set(object, "start", json_figure(totals->start));
	set(object, "end", json_figure(totals->end));
	set(object, "elapsed", json_figure(totals->times.elapsed));
	set(object, "user", json_figure(totals->times.user));
	set(object, "sys", json_figure(totals->times.system));
	set(object, "cpus_used", json_figure(workload_walltime(workload)->cpus_used));
	set(object, "cpus_available", json_figure(workload_walltime(workload)->cpus_available));
	set(object, "share", json_figure(workload->place.share));
	set(object, "critical", json_boolean(workload->place.critical));
	if (workload->place.kind == BY_COMMAND)
		set(object, "starts",
		    isnan(workload->place.starts) ? json_null()
						  : json_count((uint64_t)workload->place.starts));
	if (workload->place.kind == BY_FUNCTION)
		set(object, "why", json_of_explanation(workload->why));
	if (workload->place.code)
		json_add_code_place(object, workload->place.code);
}

static json_t *json_of_next(const struct workload *workload)
{
	struct next_step next = next_step_of(workload);
	char *text = next.purpose ? xasprintf("%s%s  %s", next.purpose, next_step_joint(&next),
					      next.command)
				  : NULL;

	next_step_free(&next);
	return json_own_text(text);
}

static void set_answer(json_t *object, const struct workload *workload)
{
	const struct estimator *estimator = &workload->analysis->estimator;
	struct answer_text answer = answer_of(workload);
	json_t *breakdowns = json_array();

	EACH (breakdown, workload->breakdowns)
		if (breakdown->causes.count)
			json_array_append_new(breakdowns, json_of_breakdown(breakdown));
	set(object, "model",
	    json_pack("{ss so so so}", "source", model_source_name(estimator->source), "label",
		      json_own_text(phrase_model(workload)), "cpu",
		      json_text(estimator->model->cpu), "error",
		      json_figure(estimator->model->error.ceiling)));
	set(object, "summary", json_text(answer.summary));
	set(object, "verdict", json_of_verdict(workload));
	set(object, "next", json_of_next(workload));
	set(object, "breakdowns", breakdowns);
	answer_free(&answer);
}

static void set_rows(json_t *object, const struct workload *workload, int level)
{
	json_t *events = json_array(), *ranking = json_array(), *what_ifs = json_array(),
	       *phases = json_array();
	const struct tree *tree = workload_tree(workload);

	EACH (row, workload->totals.events)
		json_array_append_new(events, json_of_event(workload, row));
	EACH (ceiling, *workload_ceilings(workload))
		json_array_append_new(ranking, json_of_ceiling(ceiling));
	EACH (what_if, workload_roofline(workload)->what_ifs)
		json_array_append_new(what_ifs, json_of_what_if(what_if));
	EACH (phase, workload->phases)
		json_array_append_new(phases, json_of_phase(phase));
	set(object, "hotspots", json_of_hotspots(&workload->hotspots));
	set(object, "events", events);
	set(object, "ranking", ranking);
	set(object, "what_if", what_ifs);
	set(object, "phases", phases);
	set(object, "cpu", json_text(tree->definitions->tree_size ? tree->definitions->cpu : NULL));
	set(object, "topdown", json_of_tree(tree, level));
	set(object, "warnings", json_of_warnings(&workload->warnings));
}

/* Without the parts: there may be too many to hold as JSON all at once. */
static json_t *json_of_whole(const struct workload *workload, int level)
{
	json_t *object = json_object();

	set_totals(object, workload);
	set_answer(object, workload);
	set_rows(object, workload, level);
	return object;
}

static json_t *json_of_workload(const struct workload *workload, int level)
{
	struct parts parts = workload_asked_parts(workload);
	json_t *object = json_of_whole(workload, level),
	       *rows = parts.by ? json_array() : json_null();

	EACH_PART (part, workload, parts)
		json_array_append_new(rows, json_of_workload(part, level));
	set(object, "parts", rows);
	return object;
}

void json_write(FILE *out, json_t *value, size_t flags)
{
	json_dumpf(value, out, flags);
	fputc('\n', out);
	json_decref(value);
}

json_t *json_of_report(const struct report *report, int level)
{
	json_t *workloads = json_array();

	EACH (workload, report->workloads)
		json_array_append_new(workloads, json_of_workload(workload, level));
	return json_pack("{si so}", "schema", JSON_SCHEMA, "workloads", workloads);
}

/* Part by part, so that the memory needed is that of one. */
static void write_with_parts(FILE *out, const struct workload *workload, int level)
{
	json_t *whole = json_of_whole(workload, level);

	fputc('{', out);
	json_dumpf(whole, out, JSON_EMBED);
	json_decref(whole);
	fputs(", \"parts\": [\n", out);
	EACH_PART (part, workload, workload->parts) {
		fputs(part_walk.taken == 1 ? "" : ",", out);
		json_write(out, json_of_workload(part, level), 0);
	}
	fputs("]}\n", out);
}

int render_json(FILE *out, const struct report *report, const struct view *view,
		struct error *error)
{
	(void)error;
	fprintf(out, "{\"schema\": %d, \"workloads\": [\n", JSON_SCHEMA);
	EACH (workload, report->workloads) {
		fputs(workload == report->workloads.at ? "" : ",", out);
		if (workload->parts.were_asked_for)
			write_with_parts(out, workload, view->level);
		else
			json_write(out, json_of_workload(workload, view->level), JSON_INDENT(1));
	}
	fputs("]}\n", out);
	return 0;
}
