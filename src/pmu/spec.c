#include "pmu/spec.h"

#include <stdio.h>

#include "counts/event.h"
#include "counts/generic.h"
#include "counts/recording.h"
#include "pmu/pmu.h"
#include "pmu/vendor.h"

#define MODIFIERS "ukhIGHpPSDWebX"

/* One event of the text. */
struct written {
	struct span pmu, body, modifiers, group_modifiers;
};

/* The next item of a list; commas between slashes or braces do not end it. */
static struct span take_item(struct span *list)
{
	bool slashed = false, braced = false;
	size_t length = 0;

	for (; length < list->length && (list->at[length] != ',' || slashed || braced); length++) {
		slashed ^= list->at[length] == '/';
		braced = list->at[length] == '{' || (braced && list->at[length] != '}');
	}

	struct span item = { list->at, length };

	*list = span_skip(*list, MIN(length + 1, list->length));
	return span_trim(item);
}

static bool are_modifiers(struct span text)
{
	return strspn(text.at, MODIFIERS) >= text.length;
}

static struct written take_apart(struct span text)
{
	struct written event = { .body = text, .modifiers = { text.at, 0 } };

	if (span_find(text, "/")) {
		event.pmu = span_cut(&text, '/');
		event.body = span_cut(&text, '/');
		event.modifiers = span_skip(text, span_starts(text, ":"));
	}

	const char *colon = memrchr(event.body.at, ':', event.body.length);

	if (colon && are_modifiers(span_between(colon + 1, span_end(event.body)))) {
		event.modifiers = span_between(colon + 1, span_end(event.body));
		event.body = span_between(event.body.at, colon);
	}
	return event;
}

static bool has(const struct written *event, const char *letter)
{
	return span_find(event->modifiers, letter) || span_find(event->group_modifiers, letter);
}

static void apply_modifiers(const struct written *event, struct perf_event_attr *attr)
{
	if (has(event, "u") || has(event, "k") || has(event, "h")) {
		attr->exclude_user = !has(event, "u");
		attr->exclude_kernel = !has(event, "k");
		attr->exclude_hv = !has(event, "h");
	}
	attr->exclude_host = has(event, "G") && !has(event, "H");
	attr->exclude_guest = has(event, "H") && !has(event, "G");
	attr->exclude_idle = has(event, "I");
	attr->pinned = has(event, "D");
	attr->exclusive = has(event, "e");
}

static bool encode_by_name(struct span name, const char *pmu, struct perf_event_attr *attr)
{
	char *text = xstrndup(name.at, name.length), *canonical = event_canonical(name),
	     *end = text;
	uint64_t config;
	bool known = generic_event_code(canonical, &attr->type, &config);

	attr->config = config;
	if (!known && text[0] == 'r') {
		attr->type = PERF_TYPE_RAW;
		attr->config = strtoull(text + 1, &end, 16);
		known = end > text + 1 && !*end;
	}
	known = known || vendor_encode(text, pmu, attr);
	free(canonical);
	free(text);
	return known;
}

static void describe_pmu_event(struct specs *specs, struct spec *spec, const char *pmu,
			       struct span name)
{
	char *scale = pmu_file(pmu, "events/%.*s.scale", (int)name.length, name.at);

	spec->scale = scale ? strtod(scale, NULL) : 1;
	spec->unit = arena_adopt(&specs->arena,
				 pmu_file(pmu, "events/%.*s.unit", (int)name.length, name.at));
	spec->cpus = arena_adopt(&specs->arena, pmu_file(pmu, "cpumask"));
	spec->is_uncore = spec->cpus;
	if (!spec->cpus)
		spec->cpus = arena_adopt(&specs->arena, pmu_file(pmu, "cpus"));
	free(scale);
}

static int encode_on_pmu(struct specs *specs, struct spec *spec, const char *pmu, struct span terms,
			 struct error *error)
{
	char *type_text = pmu_file(pmu, "type");
	struct span rest = terms, first = span_cut(&rest, ',');
	char *listed = pmu_file(pmu, "events/%.*s", (int)first.length, first.at),
	     *format = pmu_file(pmu, "format/%.*s", (int)first.length, first.at);
	__u32 type = type_text ? (__u32)strtoul(type_text, NULL, 10) : 0;
	bool exists = type_text, by_name = !listed && !format && !span_find(first, "=") &&
					   encode_by_name(first, pmu, &spec->attr);

	free(type_text);
	free(listed);
	free(format);
	if (!exists)
		return FAIL(error, "this machine has no PMU \"%s\"", pmu);
	describe_pmu_event(specs, spec, pmu, first);
	spec->has_slots = pmu_has_event(pmu, span_of("slots"));
	/* A generic event says in its upper half which kind of core it is for. */
	if (by_name && spec->attr.type != PERF_TYPE_RAW) {
		spec->attr.config |= type == PERF_TYPE_RAW && !spec->cpus ? 0 : (__u64)type << 32;
	} else {
		spec->attr.type = type;
		spec->attr.config = by_name ? spec->attr.config : 0;
	}
	return pmu_apply_terms(pmu, by_name ? rest : terms, &spec->attr, error);
}

/* A name that only sysfs knows, such as slots or tsc. */
static char *pmu_with_event(struct span name)
{
	struct pmu_names pmus = pmu_list();
	char *found = NULL;

	EACH (pmu, pmus.list)
		found = !found && pmu_has_event(*pmu, name) ? xstrdup(*pmu) : found;
	pmu_names_free(&pmus);
	return found;
}

static int encode(struct specs *specs, struct spec *spec, const struct written *event,
		  struct error *error)
{
	struct span name = event->body;

	if (!are_modifiers(event->modifiers) || !are_modifiers(event->group_modifiers))
		return FAIL(error, "unknown modifier; there are " MODIFIERS);
	if (!event->pmu.length && span_find(name, ":")) {
		struct span system = span_cut(&name, ':');

		spec->attr.type = PERF_TYPE_TRACEPOINT;
		return tracepoint_id(system, name, &spec->attr.config, error);
	}

	/* As in r8162/name=flushes/, an event may stand in the place of the PMU. */
	if (event->pmu.length && span_starts(name, "name=") && !span_find(name, ",") &&
	    encode_by_name(event->pmu, NULL, &spec->attr))
		return 0;

	char *pmu = event->pmu.length ? xstrndup(event->pmu.at, event->pmu.length)
		    : event_is_generic(name) && encode_by_name(name, NULL, &spec->attr)
			    ? NULL
			    : pmu_with_event(name);
	int status = pmu ? encode_on_pmu(specs, spec, pmu, name, error)
		     : encode_by_name(name, NULL, &spec->attr)
			     ? 0
			     : FAIL(error, "no such event on this machine");

	free(pmu);
	return status;
}

static const char *printed_name(struct specs *specs, const struct written *event)
{
	struct span letters = event->modifiers.length || span_find(event->group_modifiers, "S")
				      ? event->modifiers
				      : event->group_modifiers;

	for (struct span terms = event->body; event->pmu.length && terms.length;) {
		struct span term = span_cut(&terms, ',');

		if (span_starts(term, "name="))
			return arena_strndup(&specs->arena, term.at + strlen("name="),
					     term.length - strlen("name="));
	}
	return arena_printf(&specs->arena, "%.*s%s%.*s%s%.*s", (int)event->pmu.length,
			    event->pmu.length ? event->pmu.at : "", event->pmu.length ? "/" : "",
			    (int)event->body.length, event->body.at,
			    event->pmu.length ? "/"
			    : letters.length  ? ":"
					      : "",
			    (int)letters.length, letters.at);
}

static enum timer own_timer(const struct written *event)
{
	char *canonical = event_canonical(event->body);
	enum timer timer = event->pmu.length ? TIMER_NONE : timer_named(canonical);

	free(canonical);
	return timer >= TIMER_ELAPSED ? timer : TIMER_NONE;
}

static int add_event(struct specs *specs, const struct written *event, uint32_t group,
		     struct error *error)
{
	struct spec spec = { .name = printed_name(specs, event),
			     .scale = 1,
			     .attr.size = sizeof(spec.attr),
			     .group = group };

	if (specs->list.count == MAX_EVENTS)
		return FAIL(error, "more than %d events, which is the limit", MAX_EVENTS);
	spec.timer = own_timer(event);
	if (spec.timer) {
		spec.unit = "ns";
		*APPEND(specs->list) = spec;
		return 0;
	}
	if (encode(specs, &spec, event, error))
		return FAIL(error, "event \"%s\": %s%s", spec.name, error->message,
			    strchr(error->message, '\n')
				    ? ""
				    : "\nspire-perf events  prints a list that works here, and  "
				      "perf list  all that exist.");
	apply_modifiers(event, &spec.attr);
	if (spec.attr.type == PERF_TYPE_SOFTWARE && spec.attr.config <= PERF_COUNT_SW_TASK_CLOCK) {
		spec.unit = "msec";
		spec.scale = 1e-6;
	}
	*APPEND(specs->list) = spec;
	return 0;
}

static bool is_of_kind(const struct written *event, const char *kind)
{
	struct perf_event_attr attr = { 0 };

	return !event->pmu.length &&
	       (pmu_has_event(kind, event->body) ||
		(encode_by_name(event->body, kind, &attr) && attr.type != PERF_TYPE_SOFTWARE));
}

static bool is_of_no_kind(const struct written *event, const struct pmu_names *kinds)
{
	EACH (kind, kinds->list)
		if (is_of_kind(event, *kind))
			return false;
	return true;
}

/* With a kind, adds the members that name no PMU and that it has; without, all the others. */
static int add_members(struct specs *specs, struct span members, struct span modifiers,
		       const char *kind, const struct pmu_names *kinds, struct error *error)
{
	uint32_t group = specs->groups++;

	while (members.length) {
		struct written event = take_apart(take_item(&members));

		event.group_modifiers = modifiers;
		if (!(kind ? is_of_kind(&event, kind) : is_of_no_kind(&event, kinds)))
			continue;
		if (kind)
			event.pmu = span_of(kind);
		if (add_event(specs, &event, group, error))
			return -1;
	}
	return 0;
}

static int add_item(struct specs *specs, struct span members, const struct pmu_names *kinds,
		    struct error *error)
{
	struct span modifiers = { members.at, 0 };

	if (span_starts(members, "{")) {
		if (!span_find(members, "}"))
			return FAIL(error, "events \"%.*s\": a group has no closing }",
				    (int)members.length, members.at);
		modifiers = span_skip(members, 1);
		members = span_cut(&modifiers, '}');
		modifiers = span_skip(modifiers, span_starts(modifiers, ":"));
	}
	EACH (kind, kinds->list)
		if (add_members(specs, members, modifiers, *kind, kinds, error))
			return -1;
	return add_members(specs, members, modifiers, NULL, kinds, error);
}

int specs_parse(struct specs *specs, const char *text, struct error *error)
{
	struct pmu_names kinds = pmu_kinds();
	int status = 0;

	for (struct span list = span_of(text); list.length && !status;)
		status = add_item(specs, take_item(&list), &kinds, error);
	pmu_names_free(&kinds);
	return status;
}

size_t specs_group_end(const struct specs *specs, size_t first)
{
	size_t end = first;

	while (end < specs->list.count && specs->list.at[end].group == specs->list.at[first].group)
		end++;
	return end;
}

bool spec_is_plain_software(const struct spec *spec)
{
	return spec->attr.type == PERF_TYPE_SOFTWARE && !spec->timer && !spec->is_unsupported &&
	       !spec->attr.pinned && !spec->attr.exclusive;
}

bool specs_have(const struct specs *specs, const char *name)
{
	EACH (spec, specs->list)
		if (event_same(spec->name, name))
			return true;
	return false;
}

void specs_free(struct specs *specs)
{
	free(specs->list.at);
	arena_free(&specs->arena);
}
