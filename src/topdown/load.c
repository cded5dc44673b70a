#include "topdown/load.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/utf8.h"
#include "topdown/loading.h"

enum { MAX_FILE_BYTES = 16 << 20 };

/* Jansson keeps no positions, so this looks for where the name stands. 0 if it cannot tell. */
static size_t line_of(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *quoted = xasprintf("\"%s\"", key), *line = NULL;
	size_t room = 0, found = 0;

	for (size_t number = 1; file && !found && getline(&line, &room, file) > 0; number++) {
		const char *at = strstr(line, quoted);

		if (at && (strstr(line, "\"MetricName\"") ||
			   at[strlen(quoted) + strspn(at + strlen(quoted), " ")] == ':'))
			found = number;
	}
	if (file)
		fclose(file);
	free(line);
	free(quoted);
	return found;
}

static int load_any(struct loading *loading, json_t *root)
{
	int status;

	if (json_is_array(root))
		status = load_linux(loading, root);
	else if (json_is_array(json_object_get(root, "Metrics")))
		status = load_intel(loading, root);
	else
		status = load_arm(loading, root);
	if (!status && !loading->definitions->nodes.count && !loading->definitions->lacks_standard)
		return FAIL(loading->error, "it defines no metrics");
	return status ? -1
		      : definitions_compile(loading->definitions, &loading->culprit,
					    loading->error);
}

struct definitions *definitions_of_json(json_t *root, const char *pmu, struct error *error)
{
	struct loading loading = { definitions_new(), NULL, pmu, NULL, error };

	if (!load_any(&loading, root))
		return loading.definitions;
	definitions_free(loading.definitions);
	return NULL;
}

struct definitions *definitions_load(const char *path, const char *pmu, struct error *error)
{
	json_t *root = json_read_file(path, MAX_FILE_BYTES, error);

	if (!root)
		return NULL;

	struct definitions *definitions = definitions_new();
	struct loading loading = { definitions, path, pmu, NULL, error };
	const char *name = path_base(path);

	definitions->cpu = definitions->title = arena_adopt(
		&definitions->arena, text_printable((struct span){ name, strcspn(name, ".") }));

	int status = load_any(&loading, root);

	json_decref(root);
	if (!status)
		return definitions;
	if (loading.culprit)
		error_format(error,
			     "%s:%zu: metric \"%s\": %s\nMend the definition, or take it out of "
			     "the file.",
			     path, MAX(line_of(path, loading.culprit), 1), loading.culprit,
			     error->message);
	else
		error_format(error,
			     "%s: %s\n--metrics takes Intel's *_metrics.json, Arm's telemetry "
			     "specifications and the metric files of Linux's pmu-events.",
			     path, error->message);
	definitions_free(definitions);
	return NULL;
}

static void *load_early(void *context)
{
	struct early_load *load = context;

	load->definitions = definitions_load(load->path, NULL, &(struct error){ 0 });
	return NULL;
}

void early_load_start(struct early_load *load, const char *path)
{
	struct stat file;

	*load = (struct early_load){ .path = path };
	load->is_running = path && !stat(path, &file) && S_ISREG(file.st_mode) &&
			   thread_start(&load->thread, load_early, load);
}

struct definitions *early_load_take(struct early_load *load)
{
	if (!load->is_running)
		return NULL;
	pthread_join(load->thread, NULL);
	load->is_running = false;
	return load->definitions;
}
