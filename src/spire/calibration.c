#include "spire/calibration.h"

#include "calibrate/microbench_run.h"
#include "spire/train.h"

struct run {
	struct calibration *calibration;
	struct microbench_run built_in;
	struct run_target *watch; /* in place of the built_in */
	size_t done, planned;
};

static int produce(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error)
{
	const struct run *run = context;

	if (run->watch)
		return run_target_count(run->watch, run->calibration->specs, recording, sink,
					error);
	return microbench_run(&run->built_in, run->calibration->specs, recording, sink, error);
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

	run->calibration->progress(run->calibration->context, run->built_in.microbench->name,
				   ((double)run->done + share) / (double)run->planned);
}

struct model *calibration_of_built_ins(struct calibration *calibration, struct error *error)
{
	/* Only the kernel's events can show what the others do. */
	bool software = calibration->work && !event_same(calibration->work, "instructions");
	struct run run = { calibration,
			   { NULL, calibration->seconds / (double)microbench_count, software,
			     pass_on_progress, &run },
			   NULL,
			   0,
			   0 };
	struct model *sum = model_new();

	for (size_t i = 0; i < microbench_count; i++)
		run.planned += !software || microbenches[i].in_kernel;
	for (size_t i = 0; i < microbench_count && sum; i++) {
		if (software && !microbenches[i].in_kernel)
			continue;
		run.built_in.microbench = &microbenches[i];

		struct model *model = train_on(&run, microbenches[i].name, error);

		if (!model || model_merge(sum, model, error)) {
			model_free(sum);
			sum = NULL;
		}
		model_free(model);
		run.done++;
	}
	return sum;
}

struct model *calibration_of_command(struct calibration *calibration, struct run_target *watch,
				     struct error *error)
{
	return train_on(&(struct run){ .calibration = calibration, .watch = watch },
			watch->launch.command[0], error);
}
