/* Metric definitions from a vendor's file: Intel's perfmon, Arm's telemetry or Linux's
 * pmu-events. */
#ifndef TOPDOWN_LOAD_H
#define TOPDOWN_LOAD_H

#include "base/json.h"
#include "base/threads.h"
#include "topdown/definitions.h"

/* Those for one kind of core; pmu may be NULL. NULL on failure. */
struct definitions *definitions_load(const char *path, const char *pmu, struct error *error);
/* A file of Intel's takes as long to load as megabytes of counts do to read, so a thread loads it
 * meanwhile. */
struct early_load {
	const char *path;
	struct definitions *definitions; /* for a CPU with one kind of core */
	pthread_t thread;
	bool is_running;
};

/* The path may be NULL. What is no regular file could be read only once, and is left alone. */
void early_load_start(struct early_load *load, const char *path);
/* Waits for it, and hands the definitions over, once. NULL if there are none, as after a failure.
 */
struct definitions *early_load_take(struct early_load *load);
/* The same from memory. The caller names their CPU. */
struct definitions *definitions_of_json(json_t *root, const char *pmu, struct error *error);

#endif
