#include "analysis/calibration.h"

#include "collect/sweep.h"
#include "spire/train.h"

struct run {
	struct calibration *calibration;
	struct sweep sweep;
	struct watch *watch; /* in place of the sweep */
	size_t done, planned;
};

static int produce(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error)
{
	const struct run *run = context;

	if (run->watch)
		return watch_run(run->watch, run->calibration->specs, recording, sink, error);
	return sweep_run(&run->sweep, run->calibration->specs, recording, sink, error);
}

static struct model *train_on(struct run *run, const char *name, struct error *error)
{
	struct calibration *calibration = run->calibration;
	struct model *model =
		train_source(name, &(struct producer){ produce, run }, calibration->time,
			     calibration->work, &calibration->warnings, error);

	if (model)
		model->origin = "calibrated";
	return model;
}

static void pass_on_progress(void *context, double share)
{
	const struct run *run = context;

	run->calibration->progress(run->calibration->context, run->sweep.pressure->name,
				   ((double)run->done + share) / (double)run->planned);
}

struct model *calibration_of_built_ins(struct calibration *calibration, struct error *error)
{
	/* Only the kernel's events can show what the others do. */
	bool software = calibration->work && !event_same(calibration->work, "instructions");
	struct run run = { calibration,
			   { NULL, calibration->seconds / (double)pressure_count, software,
			     pass_on_progress, &run },
			   NULL,
			   0,
			   0 };
	struct model *sum = model_new();

	for (size_t i = 0; i < pressure_count; i++)
		run.planned += !software || pressures[i].in_kernel;
	for (size_t i = 0; i < pressure_count && sum; i++) {
		if (software && !pressures[i].in_kernel)
			continue;
		run.sweep.pressure = &pressures[i];

		struct model *model = train_on(&run, pressures[i].name, error);

		if (!model || model_merge(sum, model, error)) {
			model_free(sum);
			sum = NULL;
		}
		model_free(model);
		run.done++;
	}
	return sum;
}

struct model *calibration_of_command(struct calibration *calibration, struct watch *watch,
				     struct error *error)
{
	return train_on(&(struct run){ .calibration = calibration, .watch = watch },
			watch->command[0], error);
}
