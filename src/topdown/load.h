/* Metric definitions from a vendor's file: Intel's perfmon, Arm's telemetry or Linux's
 * pmu-events. */
#ifndef TOPDOWN_LOAD_H
#define TOPDOWN_LOAD_H

#include "base/json.h"
#include "topdown/definitions.h"

/* Those for one kind of core; pmu may be NULL. NULL on failure. */
struct definitions *definitions_load(const char *path, const char *pmu, struct error *error);
/* The same from memory. The caller names their CPU. */
struct definitions *definitions_of_json(json_t *root, const char *pmu, struct error *error);

#endif
