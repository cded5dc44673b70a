#include "spire/model_choice.h"

#include "spire/model_file.h"
#include "spire/store.h"
#include "topdown/builtin.h"

struct search {
	const struct model_request *request;
	struct recording *recording;
	const struct batch *first;
};

/* The big cores of a hybrid CPU are of the kind that other CPUs have alone. */
struct metric *model_metric_for(const struct model *model, const struct event *event)
{
	struct metric *metric = model_find(model, event->key, event->pmu);

	if (metric || (event->pmu && !pmu_same(event->pmu, "cpu_core")))
		return metric;
	return model_find(model, event->key, event->pmu ? NULL : "cpu_core");
}

static bool offers(const struct search *search, const char *name)
{
	const struct layout *layout = search->first->layout;
	char *canonical = event_canonical(span_of(name));
	bool found = false;

	for (size_t i = 0; i < (layout->is_paired ? 2 : layout->columns.count); i++)
		found |=
			!*cell_store_column(search->first->cells, i).not_supported &&
			!strcmp(search->recording->events.at[layout->columns.at[i].event].canonical,
				canonical);
	free(canonical);
	return found;
}

static bool offers_pair(const struct search *search, const char *time, const char *work)
{
	return offers(search, time) && offers(search, work);
}

static bool agrees_with_user(const struct model *model, const struct model_request *request)
{
	return (!request->time || event_same(request->time, model->time)) &&
	       (!request->work || event_same(request->work, model->work));
}

static enum vendor vendor_of(const struct event *event)
{
	for (int core = CORE_NONE + 1; core < CORE_COUNT; core++)
		if (builtin_is_sign((enum core)core, event->canonical))
			return core_vendor((enum core)core);
	return pmu_same(event->pmu, "cpu_core") || pmu_same(event->pmu, "cpu_atom")
		       ? VENDOR_INTEL
		       : VENDOR_UNKNOWN;
}

/* Text names no CPU, but may have another vendor's events. */
static bool could_be_from(const struct recording *recording, const char *cpu_id)
{
	EACH (event, recording->events)
		if (vendor_of(event) && vendor_of(event) != cpu_id_vendor(cpu_id))
			return false;
	return true;
}

static bool stored_model_fits(const struct search *search, const struct model *model)
{
	const struct model_request *request = search->request;
	bool shares_metric = false;

	EACH (event, search->recording->events)
		shares_metric |= model_metric_for(model, event) != NULL;
	/* Few programs have page faults, say, as their purpose: only the user can tell. */
	if (!model_is_of_ipc(model) && !(request->time && request->work))
		return false;
	return shares_metric && agrees_with_user(model, request) &&
	       offers_pair(search, model->time, model->work);
}

static struct model *try_stored(const struct search *search, const struct store *store,
				const char *name)
{
	char *path = store_path(store, name);
	struct error error;
	struct model *model = model_load_fitted(path, search->request->jobs, &error);

	if (!model)
		warnings_add(&search->recording->warnings, "stored-model-unreadable",
			     "%.*s. Remove it with spire-perf models remove",
			     (int)strcspn(error.message, "\n"), error.message);
	free(path);
	if (model && stored_model_fits(search, model))
		return model;
	model_free(model);
	return NULL;
}

static bool is_for_recording(const struct search *search, const char *name, const char *host)
{
	if (search->recording->cpu_id)
		return store_name_is_for(name, search->recording->cpu_id);
	if (!search->request->cpu)
		return host && store_name_is_for(name, host) &&
		       could_be_from(search->recording, host);

	char *id = xstrndup(name, strcspn(name, "+"));
	bool is_for = cpu_with_id(id) == search->request->cpu;

	free(id);
	return is_for;
}

static struct model *search_store(const struct search *search)
{
	struct model *model = NULL;
	struct store store;

	store_open(&store);

	char *host = store.names.count ? host_cpu_id() : NULL;

	EACH (name, store.names)
		if (!model && is_for_recording(search, *name, host))
			model = try_stored(search, &store, *name);
	free(host);
	store_close(&store);
	return model;
}

static int check_given(const struct search *search, struct error *error)
{
	const struct model_request *request = search->request;
	const struct layout *layout = search->first->layout;
	const struct model *model = request->model;
	const char *time = request->time ? request->time : "cycles",
		   *work = request->work ? request->work : "instructions";

	if (layout->is_paired) {
		time = search->recording->events.at[layout->columns.at[0].event].name;
		work = search->recording->events.at[layout->columns.at[1].event].name;
	}
	if (agrees_with_user(model, request) &&
	    (offers_pair(search, model->time, model->work) || !offers_pair(search, time, work)))
		return 0;
	return FAIL(
		error,
		"%s: the model has %s as Time and %s as Work, but %s has %s and %s\n"
		"Record the model's two events as well, or train a model with --time %s --work %s.",
		request->model_name, model->time, model->work, search->recording->name, time, work,
		time, work);
}

int model_choose(const struct model_request *request, struct recording *recording,
		 const struct batch *first, struct model **model, struct error *error)
{
	struct search search = { request, recording, first };

	*model = request->model ? request->model : search_store(&search);
	return request->model ? check_given(&search, error) : 0;
}

bool model_is_foreign(const struct model *model, const struct recording *recording,
		      const struct cpu *named)
{
	if (!model->cpu || !strcmp(model->cpu, "mixed"))
		return false;
	if (recording->cpu_id)
		return strcmp(model->cpu, recording->cpu_id) != 0;
	return named && *named->ids ? cpu_with_id(model->cpu) != named
				    : !could_be_from(recording, model->cpu);
}

const char *model_source_name(enum model_source source)
{
	static const char *const names[] = { "file", "store", "self" };

	return names[source];
}
