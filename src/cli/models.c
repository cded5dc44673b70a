#include "render/models.h"
#include "cli/cli.h"
#include "spire/model_file.h"
#include "spire/store.h"

static bool is_stored(const struct store *store, const char *name)
{
	EACH (stored, store->names)
		if (!strcmp(*stored, name))
			return true;
	return false;
}

static struct model *load(const struct store *store, const char *name, struct error *error)
{
	char *path = is_stored(store, name) ? store_path(store, name) : xstrdup(name);
	struct model *model = model_load_fitted(path, 1, error);

	free(path);
	return model;
}

/* One that is damaged does not hide the others. */
static int list(const struct options *options, const struct store *store, const char *unused,
		struct error *error)
{
	VECTOR(struct named_model) models = { 0 };

	(void)unused;
	EACH (name, store->names) {
		struct model *model = load(store, *name, error);

		if (model)
			*APPEND(models) = (struct named_model){ *name, model };
		else
			cli_failure(error);
	}
	render_model_list(stdout, models.at, models.count, options->format->render == render_json);
	if (!store->names.count)
		fputs("spire-perf: no models are stored yet; make one with  spire-perf calibrate\n",
		      stderr);
	EACH (named, models)
		model_free(named->model);
	free(models.at);
	return 0;
}

static int show(const struct options *options, const struct store *store, const char *name,
		struct error *error)
{
	struct model *model = load(store, name, error);
	int status = model ? metrics_fit(model->metrics.at, model->metrics.count,
					 model_is_of_ipc(model), 1, error)
			   : -1;

	if (!status)
		render_model(stdout, &(struct named_model){ name, model },
			     options->format->render == render_json);
	model_free(model);
	return status;
}

static int import(const struct options *options, const struct store *store, const char *path,
		  struct error *error)
{
	struct model *model = model_load(path, error);

	if (!model)
		return -1;
	if (!model->cpu) {
		model->cpu = arena_adopt(&model->arena, host_cpu_id());
		fputs("spire-perf: the model names no CPU, so it is taken to be of this "
		      "machine's\n",
		      stderr);
	}

	int status = model->cpu && strcmp(model->cpu, "mixed") != 0
			     ? store_put(store, model, !options->force, error)
			     : FAIL(error,
				    "%s: it is not of one CPU that can be named, so it cannot be "
				    "stored\nGive it with --model.",
				    path);

	if (!status) {
		char *name = store_name_of(model);

		render_model_line(stdout, name, model);
		free(name);
	}
	model_free(model);
	return status;
}

static int remove_one(const struct options *options, const struct store *store, const char *name,
		      struct error *error)
{
	(void)options;
	return is_stored(store, name)
		       ? store_remove(store, name, error)
		       : FAIL(error,
			      "%s: no model of that name is stored\nspire-perf models  lists them.",
			      name);
}

static const struct action {
	const char *name;
	bool takes_names;
	int (*run)(const struct options *options, const struct store *store, const char *name,
		   struct error *error);
} actions[] = { { "list", false, list },
		{ "show", true, show },
		{ "import", true, import },
		{ "remove", true, remove_one } };

static int run(struct options *options)
{
	const struct action *action = actions;
	size_t count = options->arguments.count;
	struct store store;
	struct error error;
	int status = 0;

	while (count && action < actions + ARRAY_SIZE(actions) &&
	       strcmp(action->name, options->arguments.at[0]) != 0)
		action++;
	if (action == actions + ARRAY_SIZE(actions) || action->takes_names != (count > 1))
		return cli_usage(options->command, "expected: spire-perf models %s",
				 options->command->arguments);
	store_open(&store);
	for (size_t i = 1; i < MAX(count, 2) && !status; i++)
		status = action->run(options, &store,
				     action->takes_names ? options->arguments.at[i] : NULL, &error);
	store_close(&store);
	return status ? cli_failure(&error) : EXIT_SUCCESS;
}

const struct command models_command = {
	MODELS,
	"models",
	"[list | show NAME | import FILE | remove NAME]",
	"list, show, import and remove stored models",
	"Manage the models in $XDG_DATA_HOME/spire-perf. show also takes a file. import merges the "
	"file with the stored model of its CPU, or with --force replaces that.",
	0,
	.run = run,
};
