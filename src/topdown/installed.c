#include "topdown/installed.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "counts/known_nodes.h"
#include "topdown/builtin.h"
#include "topdown/load.h"

static json_t *listing;

static void ask_perf(void)
{
	char *arguments[] = { (char[]){ "perf" }, (char[]){ "list" }, (char[]){ "-j" }, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

	bool runs = !posix_spawnp(&child, "perf", &actions, NULL, arguments, environ);
	FILE *output = fdopen(ends[0], "r");

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (output) {
		listing = json_loadf(output, 0, NULL);
		fclose(output);
	}
	if (runs)
		waitpid(child, NULL, 0);
}

static const json_t *perf_listing(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, ask_perf);
	return listing;
}

/* On a hybrid CPU, perf lists the metrics of both kinds of core, and may not say whose each is. */
static bool is_of_small_core(const json_t *metric)
{
	const struct known_node *node =
		known_node_named(span_of(json_member_text(metric, "MetricName", "")));

	return strstr(json_member_text(metric, "MetricExpr", ""), "cpu_atom@") ||
	       (node && node->family == NODES_SMALL_CORE);
}

struct definitions *installed_definitions(const char *pmu)
{
	if (!host_cpu() || core_vendor(host_cpu()->core) != VENDOR_INTEL ||
	    (pmu && !pmu_same(pmu, "cpu_core")))
		return NULL;

	json_t *metrics = json_array();
	struct error ignored;

	for (size_t i = 0; i < json_array_size(perf_listing()); i++) {
		json_t *metric = json_array_get(perf_listing(), i);

		if (span_starts(span_of(json_member_text(metric, "MetricName", "")), "tma_") &&
		    !(host_cpu()->small_core && is_of_small_core(metric)))
			json_array_append(metrics, metric);
	}

	struct definitions *definitions = definitions_of_json(metrics, pmu, &ignored);

	json_decref(metrics);
	if (!definitions || definitions_depth(definitions) <= BUILTIN_LEVELS) {
		definitions_free(definitions);
		return NULL;
	}
	definitions->cpu = arena_adopt(&definitions->arena, cpu_short_name(host_cpu()));
	definitions->title = host_cpu()->title;
	return definitions;
}

void installed_bind_constants(struct binding *binding, const struct constants *given)
{
	char *table = sysfs_path("firmware/acpi/tables/NFIT");

	constants_bind(binding, given, host_cpu());
	EACH (input, binding->definitions->inputs) {
		double *value = &binding->constants[input - binding->definitions->inputs.at];

		if (strcasestr(input->canonical, "has_pmem") && isnan(*value))
			*value = !access(table, F_OK);
	}
	free(table);
}

static const char *encoding_of(const char *name, const char *pmu)
{
	for (size_t i = 0; i < json_array_size(perf_listing()); i++) {
		const json_t *event = json_array_get(perf_listing(), i);

		if (!strcasecmp(json_member_text(event, "EventName", ""), name) &&
		    !strcmp(json_member_text(event, "Unit", "cpu"), pmu))
			return json_member_text(event, "Encoding", NULL);
	}
	return NULL;
}

/* Adds the terms of an encoding, but for its period and those that the name sets anew. */
static void add_terms(char **text, struct span encoding, const char *own)
{
	span_cut(&encoding, '/');
	for (struct span terms = span_cut(&encoding, '/'); terms.length;) {
		struct span term = span_cut(&terms, ','), value = term, key = span_cut(&value, '=');
		char *again = xasprintf(",%.*s=", (int)key.length, key.at);

		if (!span_is(key, "period") && !strstr(own, again))
			text_append(text, "%.*s,", (int)term.length, term.at);
		free(again);
	}
}

char *installed_event(const char *name, const char *pmu)
{
	char *canonical = event_canonical(span_of(name)), *text = NULL;
	const char *own = canonical + strcspn(canonical, ",");
	char *base = xstrndup(canonical, (size_t)(own - canonical));
	const char *encoding = encoding_of(base, pmu ? pmu : "cpu");

	if (encoding && strstr(encoding, "event=")) {
		text_append(&text, "%s/", pmu ? pmu : "cpu");
		add_terms(&text, span_of(encoding), own);
		text_append(&text, "%s%sname=%s%s%s", own + (*own == ','), *own ? "," : "",
			    pmu ? pmu : "", pmu ? "." : "", base);
		/* A name has no commas, so cmask=1 is spelt :c1 in it. */
		for (struct span terms = span_of(own + (*own == ',')); terms.length;) {
			struct span value = span_cut(&terms, ','), key = span_cut(&value, '=');

			text_append(&text, ":%c%.*s", key.at[0],
				    value.length ? (int)value.length : 1,
				    value.length ? value.at : "1");
		}
		text_append(&text, "/");
	}
	free(base);
	free(canonical);
	return text;
}
