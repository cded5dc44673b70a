#include "stacks/runtimes/table.h"

#include "base/memory.h"

/* A runtime comes after the C library that it builds on. */
static const struct runtime *const runtimes[] = { &pthread_runtime,	&musl_runtime,
						  &static_musl_runtime, &rust_runtime,
						  &python_runtime,	&java_runtime,
						  &node_runtime,	&go_runtime };

unsigned runtimes_of_file(struct span path, bool is_static_without_glibc)
{
	struct mapped_file file = { path, path, is_static_without_glibc };
	unsigned set = 0;

	for (struct span rest = path; rest.length;)
		file.name = span_cut(&rest, '/');
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (runtimes[i]->detect && runtimes[i]->detect(&file))
			set |= 1U << i;
	return set;
}

struct wait runtimes_classify_futex(unsigned set, const struct futex_wait *futex)
{
	struct wait wait = passive_wait(futex->is_timed);

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (runtimes[i]->classify_futex && (!runtimes[i]->detect || set & 1U << i))
			runtimes[i]->classify_futex(futex, &wait);
	wait.is_unsure = wait.may_be_condition || wait.may_be_lock;
	return wait;
}

bool runtimes_lock_with_conditions(unsigned set)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		if (set & 1U << i && runtimes[i]->locks_with_conditions)
			return true;
	return false;
}

static bool has_any_part(const char *function, const char *parts)
{
	struct span rest = span_of(parts ? parts : "");

	for (struct span part; (part = span_word(&rest)).length;)
		if (memmem(function, strlen(function), part.at, part.length))
			return true;
	return false;
}

enum function_waits runtimes_function_waits(const char *function)
{
	enum function_waits waits = WAITS_UNKNOWN;

	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++) {
		if (has_any_part(function, runtimes[i]->lock_functions))
			return WAITS_FOR_LOCK;
		if (has_any_part(function, runtimes[i]->passive_functions))
			waits = WAITS_PASSIVELY;
	}
	return waits;
}

const struct runtime *runtimes_walker_of(const struct module *module)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes) && module->binary; i++)
		if (runtimes[i]->walker && runtimes[i]->walker->is_in(module))
			return runtimes[i];
	return NULL;
}

const struct runtime *runtimes_service_of(const char *function, enum service *service)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++)
		for (*service = 0; *service < SERVICE_COUNT; ++*service)
			if (has_any_part(function, runtimes[i]->services[*service].functions))
				return runtimes[i];
	return NULL;
}
