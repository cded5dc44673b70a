/* A model of this machine, from the built-in workloads or from a command of the user's. */
#ifndef SPIRE_CALIBRATION_H
#define SPIRE_CALIBRATION_H

#include "collect/run_target.h"
#include "spire/model.h"

struct calibration {
	struct specs *specs;
	const char *time, *work; /* NULL for cycles and instructions */
	double seconds; /* that all the built-in workloads would take together */
	void (*progress)(void *context, const char *workload, double share);
	void *context;
	struct warnings warnings; /* the caller frees them */
};

/* Both return NULL on failure. */
struct model *calibration_of_built_ins(struct calibration *calibration, struct error *error);
struct model *calibration_of_command(struct calibration *calibration, struct run_target *watch,
				     struct error *error);

#endif
