#include "pmu/pmu.h"

#include <dirent.h>
#include <stdio.h>

#include "base/text.h"
#include "counts/cpu.h"

#ifdef HAVE_TRACEFS
#include <tracefs.h>
#endif

static char *devices(void)
{
	return sysfs_path("bus/event_source/devices");
}

struct pmu_names pmu_list(void)
{
	struct pmu_names names = { 0 };
	struct dirent **entries = NULL;
	char *path = devices();
	int count = scandir(path, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			*APPEND(names.list) = xstrdup(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(path);
	return names;
}

/* Only a PMU of cores has a file "cpus", and x86's only on a hybrid CPU. */
static struct pmu_names core_pmus(void)
{
	struct pmu_names pmus = pmu_list();
	size_t kept = 0;

	for (size_t i = 0; i < pmus.list.count; i++) {
		char *name = pmus.list.at[i], *where = pmu_file(name, "cpus");

		if (!strcmp(name, "cpu_core")) {
			memmove(pmus.list.at + 1, pmus.list.at, kept++ * sizeof(name));
			pmus.list.at[0] = name;
		} else if ((where && *where) || !strcmp(name, "cpu")) {
			pmus.list.at[kept++] = name;
		} else {
			free(name);
		}
		free(where);
	}
	pmus.list.count = kept;
	return pmus;
}

struct pmu_names pmu_kinds(void)
{
	struct pmu_names pmus = core_pmus();

	if (pmus.list.count != 1 || !strcmp(pmus.list.at[0], "cpu_core"))
		return pmus;
	pmu_names_free(&pmus);
	return (struct pmu_names){ 0 };
}

char *pmu_of_cores(void)
{
	struct pmu_names pmus = core_pmus();
	char *first = pmus.list.count ? xstrdup(pmus.list.at[0]) : NULL;

	pmu_names_free(&pmus);
	return first;
}

bool pmu_has_event(const char *pmu, struct span name)
{
	char *terms = pmu ? pmu_file(pmu, "events/%.*s", (int)name.length, name.at) : NULL;
	bool has = terms;

	free(terms);
	return has;
}

void pmu_names_free(struct pmu_names *names)
{
	EACH (name, names->list)
		free(*name);
	free(names->list.at);
}

char *pmu_file(const char *pmu, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *file = xvasprintf(format, args), *path = devices();
	va_end(args);
	text_append(&path, "/%s/%s", pmu, file);

	char *line = text_first_line(path);

	free(path);
	free(file);
	return line;
}

static __u64 *config_named(struct perf_event_attr *attr, struct span name)
{
	if (span_is(name, "config"))
		return &attr->config;
	if (span_is(name, "config1"))
		return &attr->config1;
	return span_is(name, "config2") ? &attr->config2 : NULL;
}

/* A format such as config:0-7,32-35 says where the value's bits go, the lowest first. */
static bool place_bits(struct span format, __u64 value, struct perf_event_attr *attr)
{
	__u64 *config = config_named(attr, span_cut(&format, ':'));

	while (config && format.length) {
		char *dash;
		unsigned long first = strtoul(span_cut(&format, ',').at, &dash, 10),
			      last = *dash == '-' ? strtoul(dash + 1, NULL, 10) : first;

		for (unsigned long bit = first; bit <= MIN(last, 63); bit++, value >>= 1)
			*config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return config && !value;
}

static int apply_term(const char *pmu, struct span name, struct span text,
		      struct perf_event_attr *attr, struct error *error)
{
	char *end = NULL;
	__u64 value = text.length ? strtoull(text.at, &end, 0) : 1;

	if (text.length && end != span_end(text))
		return FAIL(error, "the value of %.*s is not a number", (int)name.length, name.at);
	if (config_named(attr, name)) {
		*config_named(attr, name) = value;
		return 0;
	}

	char *format = pmu_file(pmu, "format/%.*s", (int)name.length, name.at);
	int status = 0;

	if (!format)
		status = FAIL(error, "%s has no event or term \"%.*s\"", pmu, (int)name.length,
			      name.at);
	else if (!place_bits(span_of(format), value, attr))
		status = FAIL(error, "the value of %.*s does not fit into %s", (int)name.length,
			      name.at, format);
	free(format);
	return status;
}

static int apply_terms(const char *pmu, struct span terms, bool may_be_events,
		       struct perf_event_attr *attr, struct error *error)
{
	int status = 0;

	while (terms.length && !status) {
		struct span value = span_cut(&terms, ','), name = span_cut(&value, '=');
		char *event = may_be_events && !value.length
				      ? pmu_file(pmu, "events/%.*s", (int)name.length, name.at)
				      : NULL;

		if (event)
			status = apply_terms(pmu, span_of(event), false, attr, error);
		else if (!span_is_any(name, "name period percore"))
			status = apply_term(pmu, name, value, attr, error);
		free(event);
	}
	return status;
}

int pmu_apply_terms(const char *pmu, struct span terms, struct perf_event_attr *attr,
		    struct error *error)
{
	return apply_terms(pmu, terms, true, attr, error);
}

#ifdef HAVE_TRACEFS

/* For root, libtracefs mounts tracefs if nobody has, as perf does. */
int tracepoint_id(struct span system, struct span name, __u64 *id, struct error *error)
{
	char *file = xasprintf("events/%.*s/%.*s/id", (int)system.length, system.at,
			       (int)name.length, name.at);
	long long number = 0;
	int status = tracefs_instance_file_read_number(NULL, file, &number);

	free(file);
	*id = (__u64)number;
	if (!status)
		return 0;
	return tracefs_dir_exists(NULL, "events")
		       ? FAIL(error, "no such tracepoint, or no right to read it")
		       : FAIL(error,
			      "cannot read tracefs\nTracepoints need root, or  mount -t tracefs "
			      "-o mode=755 nodev /sys/kernel/tracing");
}

#else

int tracepoint_id(struct span system, struct span name, __u64 *id, struct error *error)
{
	(void)system, (void)name;
	*id = 0;
	return FAIL(error, "this build has no libtracefs, so it cannot count tracepoints\nInstall "
			   "libtracefs-dev and build spire-perf again.");
}

#endif
