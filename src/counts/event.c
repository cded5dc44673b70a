#include "counts/event.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "base/names.h"
#include "base/text.h"
#include "base/utf8.h"
#include "counts/event_lookup.h"

enum { MAX_TERMS = 16, ALIAS_BYTES = 48 };

/* The canonical name, then its aliases. '-', '_' and ' ' are one character here. */
static const char *const generic_events[] = {
	("cycles cpu-cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p "
	 "cpu_clk_unhalted.core cpu_clk_unhalted.core_p ls_not_halted_cyc unhalted_core_cycles "
	 "cycles_not_in_halt pm_run_cyc pm_cyc raw-cpu-cycles core_active_cycle"),
	("instructions inst_retired.any inst_retired.any_p inst_retired ex_ret_instr "
	 "instruction_retired instructions_retired retired_instructions pm_run_inst_cmpl "
	 "pm_inst_cmpl raw-inst-retired inst_all"),
	"branches branch-instructions br_inst_retired.all_branches ex_ret_brn pm_br_cmpl",
	"branch-misses br_misp_retired.all_branches ex_ret_brn_misp pm_br_mpred_cmpl",
	"cache-references longest_lat_cache.reference",
	"cache-misses longest_lat_cache.miss",
	"ref-cycles cpu_clk_unhalted.ref_tsc",
	"bus-cycles",
	"stalled-cycles-frontend idle-cycles-frontend stall_frontend",
	"stalled-cycles-backend idle-cycles-backend stall_backend",
	"task-clock",
	"cpu-clock",
	"duration_time",
	"user_time",
	"system_time",
	"page-faults faults",
	"minor-faults",
	"major-faults",
	"context-switches cs",
	"cpu-migrations migrations",
	"l1-dcache-loads",
	"l1-dcache-load-misses l1-dcache-misses l1d-load-misses l1d-misses",
	"l1-icache-load-misses l1-icache-misses l1i-load-misses l1i-misses",
	/* To perf, L2 is another name for the last level. */
	"llc-loads l2-loads",
	"llc-stores l2-stores",
	"llc-load-misses llc-misses l2-load-misses l2-misses",
	"llc-store-misses l2-store-misses",
	"dtlb-load-misses dtlb-misses",
	"itlb-load-misses itlb-misses",
	"slots topdown.slots topdown.slots_p",
	"topdown-retiring perf_metrics.retiring",
	"topdown-bad-spec perf_metrics.bad_speculation",
	"topdown-fe-bound perf_metrics.frontend_bound",
	"topdown-be-bound perf_metrics.backend_bound",
	"topdown-heavy-ops perf_metrics.heavy_operations",
	"topdown-br-mispredict perf_metrics.branch_mispredicts",
	"topdown-fetch-lat perf_metrics.fetch_latency",
	"topdown-mem-bound perf_metrics.memory_bound",
};

/* The first pattern that matches decides; the PMU of any other name is no core's. */
static const struct {
	const char *pattern;
	bool hybrid;
} core_pmus[] = {
	{ "cpu", false },	 { "armv8_pmuv3", false }, { "armv8_pmuv3_0", false },
	{ "cpum_cf", false },	 { "cpu_*", true },	   { "armv[789]_*", true },
	{ "apple_*_pmu", true },
};

/* How Intel's files and libpfm4 write perf's terms, as in EVENT:c1:e1. */
static const struct {
	char letter;
	const char *term;
} term_letters[] = { { 'c', "cmask" }, { 'e', "edge" }, { 'i', "inv" }, { 'u', "umask" } };

struct parts {
	struct span pmu, body;
	bool hybrid, user, kernel;
	char *terms[MAX_TERMS];
	size_t term_count;
};

static char folded(char c)
{
	return c == '_' || c == ' ' ? '-' : (char)tolower((unsigned char)c);
}

/* Built once, and kept until the process ends. */
static struct {
	struct names folded;
	VECTOR(struct span) canonical; /* numbered alike */
} aliases;

/* Cut to a length that no alias has. */
static struct span fold(struct span name, char text[ALIAS_BYTES])
{
	name.length = MIN(name.length, ALIAS_BYTES);
	for (size_t i = 0; i < name.length; i++)
		text[i] = folded(name.at[i]);
	return (struct span){ text, name.length };
}

static void index_aliases(void)
{
	char text[ALIAS_BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		struct span rest = span_of(generic_events[i]), canonical = span_cut(&rest, ' ');

		for (struct span alias = canonical; alias.length; alias = span_cut(&rest, ' '))
			if (names_add(&aliases.folded, fold(alias, text)) ==
			    aliases.canonical.count)
				*APPEND(aliases.canonical) = canonical;
	}
}

/* The canonical name of the generic event that has this spelling, or one that starts so. */
static struct span find_generic(struct span name, bool whole)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char text[ALIAS_BYTES];
	uint32_t number = NO_NAME;

	pthread_once(&once, index_aliases);
	name = fold(name, text);
	if (whole)
		number = names_find(&aliases.folded, name);
	for (uint32_t i = 0; !whole && i < aliases.folded.count && number == NO_NAME; i++)
		if (aliases.folded.at[i].length > name.length &&
		    !memcmp(aliases.folded.at[i].at, name.at, name.length))
			number = i;
	return number == NO_NAME ? (struct span){ 0 } : aliases.canonical.at[number];
}

static bool take_modifiers(struct parts *parts, struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if (!text.at[i] || !strchr("uUkKhIGHpPSDWebRX", text.at[i]))
			return false;
	parts->user |= span_find(text, "u") || span_find(text, "U");
	parts->kernel |= span_find(text, "k") || span_find(text, "K");
	return true;
}

/* Spells the value in one way, and leaves out what does not change the count. */
static void take_term(struct parts *parts, struct span name, struct span value)
{
	char *text = xstrndup(value.at, value.length), *end;
	unsigned long long number = value.length ? strtoull(text, &end, 0) : 1;

	if (parts->term_count < MAX_TERMS &&
	    !span_is_any(
		    name,
		    "period freq percore call-graph stack-size max-stack inherit no-inherit")) {
		if (value.length && *end)
			parts->terms[parts->term_count++] =
				xasprintf("%.*s=%s", (int)name.length, name.at, text);
		else if (number)
			parts->terms[parts->term_count++] =
				xasprintf("%.*s=%llu", (int)name.length, name.at, number);
	}
	free(text);
}

static bool take_suffix(struct parts *parts, struct span suffix)
{
	if (span_is(suffix, "sup") || span_is(suffix, "user"))
		return take_modifiers(parts, span_of(suffix.length == 3 ? "k" : "u"));
	if (span_is(suffix, "perf_metrics") || span_is(suffix, "percore") ||
	    span_is(suffix, "one_unit"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(term_letters) && suffix.length > 1; i++) {
		if (suffix.at[0] == term_letters[i].letter && is_digit(suffix.at[1])) {
			/* For an ordinary user, perf adds a u to a name with a colon. */
			bool is_user = span_end(suffix)[-1] == 'u';

			parts->user |= is_user;
			take_term(parts, span_of(term_letters[i].term),
				  span_between(suffix.at + 1, span_end(suffix) - is_user));
			return true;
		}
	}
	return take_modifiers(parts, suffix);
}

static void take_suffixes(struct parts *parts)
{
	const char *colon;

	while ((colon = memrchr(parts->body.at, ':', parts->body.length)) &&
	       colon > parts->body.at &&
	       take_suffix(parts, span_between(colon + 1, span_end(parts->body))))
		parts->body = span_between(parts->body.at, colon);
}

static bool is_core_pmu(struct span pmu, bool *hybrid)
{
	char *name = xstrndup(pmu.at, pmu.length);
	size_t i = 0;

	while (i < ARRAY_SIZE(core_pmus) && fnmatch(core_pmus[i].pattern, name, FNM_CASEFOLD))
		i++;
	free(name);
	*hybrid = i < ARRAY_SIZE(core_pmus) && core_pmus[i].hybrid;
	return i < ARRAY_SIZE(core_pmus);
}

/* Takes apart PMU/EVENT,TERM=VALUE/MODIFIERS. */
static void take_core_pmu(struct parts *parts)
{
	struct span rest = parts->body, pmu = span_cut(&rest, '/'), inside = span_cut(&rest, '/');

	if (!inside.length || !take_modifiers(parts, rest) || !is_core_pmu(pmu, &parts->hybrid))
		return;
	parts->pmu = pmu;
	parts->body = inside;
	take_suffixes(parts);
	rest = parts->body;
	parts->body.length = 0;
	while (rest.length) {
		struct span value = span_cut(&rest, ','), name = span_cut(&value, '=');

		if (!value.length && name.at == inside.at)
			parts->body = name;
		else
			take_term(parts, name, value);
	}
}

/* Takes apart EVENT/TERM=VALUE/MODIFIERS, as in cpu-clock/freq=499/. */
static void take_own_terms(struct parts *parts)
{
	struct span rest = parts->body, event = span_cut(&rest, '/'), inside = span_cut(&rest, '/');

	if (!inside.length || !find_generic(event, true).length || !take_modifiers(parts, rest))
		return;
	parts->body = event;
	while (inside.length) {
		struct span value = span_cut(&inside, ',');
		struct span name = span_cut(&value, '=');

		take_term(parts, name, value);
	}
}

/* perf prints a name= term without its PMU, so our lists have it there, as in cpu_atom.NAME. */
static void take_kind_of_core(struct parts *parts)
{
	struct span rest = parts->body, kind = span_cut(&rest, '.');

	if (parts->pmu.length || !rest.length ||
	    !span_is_any(kind, "cpu_core cpu_atom cpu_lowpower"))
		return;
	parts->pmu = kind;
	parts->body = rest;
	parts->hybrid = true;
}

static int compare_terms(const void *a, const void *b)
{
	return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static char *canonical_body(struct span body)
{
	struct span generic = find_generic(body, true);
	char *text = generic.length ? xstrndup(generic.at, generic.length)
				    : xstrndup(body.at, body.length);

	/* A raw code: r00c0 is rc0. */
	if (text[0] == 'r' && !text[1 + strspn(text + 1, "0123456789abcdefABCDEF")])
		while (text[1] == '0' && text[2])
			memmove(text + 1, text + 2, strlen(text + 1));
	return text;
}

static char *take_apart(struct span name, struct parts *parts)
{
	*parts = (struct parts){ .body = span_trim(name) };
	parts->body.length -= parts->body.length > 1 && span_end(parts->body)[-1] == '.';
	take_suffixes(parts);
	take_core_pmu(parts);
	take_own_terms(parts);
	take_kind_of_core(parts);
	qsort(parts->terms, parts->term_count, sizeof(char *), compare_terms);

	char *text = canonical_body(parts->body);

	for (size_t i = 0; i < parts->term_count; i++) {
		text_append(&text, "%s%s", *text ? "," : "", parts->terms[i]);
		free(parts->terms[i]);
	}
	return text_lower(text);
}

static enum privilege privilege_of(const struct parts *parts)
{
	if (parts->user == parts->kernel)
		return PRIVILEGE_ALL;
	return parts->user ? PRIVILEGE_USER : PRIVILEGE_KERNEL;
}

char *event_canonical_at(struct span name, enum privilege *privilege)
{
	struct parts parts;
	char *canonical = take_apart(name, &parts);

	*privilege = privilege_of(&parts);
	return canonical;
}

char *event_canonical(struct span name)
{
	enum privilege unused;

	return event_canonical_at(name, &unused);
}

static bool starts_with_any(struct span name, const char *starts)
{
	for (struct span rest = span_of(starts), start; (start = span_word(&rest)).length;)
		if (name.length >= start.length && (*name.at | 0x20) == *start.at &&
		    !strncasecmp(name.at, start.at, start.length))
			return true;
	return false;
}

/* By the name as it was written: an alias of a generic event tells it too. */
static enum vendor vendor_of(struct span body, struct span pmu)
{
	static const char *const starts[VENDOR_COUNT] = {
		[VENDOR_INTEL] =
			"cpu_core cpu_atom cpu_lowpower topdown cpu_clk_unhalted. inst_retired. "
			"br_misp_ br_inst_ uops_ idq int_misc. "
			"cycle_activity. exe_activity. mem_load_ mem_inst_ longest_lat_cache. "
			"l2_lines_ l2_rqsts. ld_blocks dtlb_load_misses. "
			"itlb_misses. machine_clears. offcore_ ocr. unc_",
		[VENDOR_AMD] = "ls_ ex_ret_ ex_no_retire. de_no_dispatch de_src_op de_dis_ bp_l1_ "
			       "bp_de_ ic_tag_ op_cache_ l2_cache_req_stat. l2_request_g",
		[VENDOR_ARM] = "armv8 armv9 stall_slot stall_backend stall_frontend op_spec "
			       "op_retired inst_spec br_mis_pred br_retired l1d_cache "
			       "l1i_cache l2d_cache l3d_cache ll_cache l1d_tlb l1i_tlb l2d_tlb "
			       "dtlb_walk itlb_walk",
	};

	for (int vendor = VENDOR_UNKNOWN + 1; vendor < VENDOR_COUNT; vendor++)
		if ((pmu.length && starts_with_any(pmu, starts[vendor])) ||
		    starts_with_any(body, starts[vendor]))
			return (enum vendor)vendor;
	return VENDOR_UNKNOWN;
}

enum timer timer_named(const char *canonical)
{
	static const char *const names[TIMER_COUNT] = {
		[TIMER_TASK_CLOCK] = "task-clock", [TIMER_CPU_CLOCK] = "cpu-clock",
		[TIMER_ELAPSED] = "duration_time", [TIMER_USER] = "user_time",
		[TIMER_SYSTEM] = "system_time",
	};

	for (int timer = TIMER_NONE + 1; timer < TIMER_COUNT; timer++)
		if (!strcmp(names[timer], canonical))
			return (enum timer)timer;
	return TIMER_NONE;
}

void event_describe(struct event *event, struct span name, struct arena *arena)
{
	struct parts parts;

	*event = (struct event){ .name = arena_adopt(arena, text_printable(name)) };
	event->key = event->canonical =
		arena_adopt(arena, take_apart(span_of(event->name), &parts));
	event->privilege = privilege_of(&parts);
	if (event->privilege == PRIVILEGE_KERNEL)
		event->key = arena_printf(arena, "%s:k", event->canonical);
	if (parts.hybrid)
		event->pmu = arena_adopt(arena, canonical_body(parts.pmu));
	event->vendor = vendor_of(parts.body, parts.pmu);
	event->meaning = meaning_of(event->canonical, event->vendor);
	event->wall = wall_column_of(event->canonical);
	if (event->wall)
		event->unit = "ns";
	event->timer = timer_named(event->canonical);
}

/* The level asked for is best, then the one that covers most. */
unsigned event_fitness(const struct event *event, enum privilege wanted)
{
	return event->privilege == wanted ? 4 : 3 - event->privilege;
}

bool event_same(const char *a, const char *b)
{
	char *first = event_canonical(span_of(a)), *second = event_canonical(span_of(b));
	bool same = !strcmp(first, second);

	free(first);
	free(second);
	return same;
}

bool event_is_respelt(struct span a, struct span b)
{
	a.length -= a.length && a.at[a.length - 1] == '.';
	b.length -= b.length && b.at[b.length - 1] == '.';
	return a.length && a.length == b.length && !strncasecmp(a.at, b.at, a.length);
}

bool event_is_generic(struct span name)
{
	char *canonical = event_canonical(name);
	bool generic = find_generic(span_of(canonical), true).length;

	free(canonical);
	return generic;
}

bool event_is_generic_start(struct span text)
{
	return !event_is_generic(text) && find_generic(text, false).length;
}

bool event_is_software_clock(const struct event *event)
{
	return event->timer == TIMER_TASK_CLOCK || event->timer == TIMER_CPU_CLOCK;
}

bool event_was_blind(const struct event *event, double total)
{
	return total == 0 && event->privilege == PRIVILEGE_USER &&
	       span_is_any(span_of(event->canonical), "context-switches cpu-migrations");
}

bool event_has_only_samples(const struct event *event)
{
	return event->unit && !strcmp(event->unit, UNIT_SAMPLES);
}

double unit_seconds(const char *unit)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "ns", 1e-9 }, { "us", 1e-6 }, { "msec", 1e-3 }, { "ms", 1e-3 } };

	for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].name, unit))
			return units[i].seconds;
	return NAN;
}

bool pmu_same(const char *a, const char *b)
{
	return a && b ? !strcasecmp(a, b) : a == b;
}
