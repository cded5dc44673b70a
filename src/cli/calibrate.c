#include "cli/counting.h"
#include "cli/progress.h"
#include "counts/hints.h"
#include "pmu/plan.h"
#include "spire/calibration.h"
#include "spire/store.h"

#define USUAL_SECONDS 55

static void show_progress(void *context, const char *workload, double share)
{
	if (!((const struct options *)context)->quiet)
		progress_show(workload, share);
}

static struct model *measure_command(struct calibration *calibration, struct run_target *counted,
				     struct error *error)
{
	struct relay relay;

	relay_open(counted->relay = &relay);

	struct model *model = calibration_of_command(calibration, counted, error);

	relay_close(&relay);
	counted->relay = NULL;
	if (counted->ends_loop)
		die_of_signal(SIGINT);
	return model;
}

static struct model *measure(struct options *options, struct specs *specs, struct error *error)
{
	struct calibration calibration = {
		specs,
		options->analysis.read.time,
		options->analysis.read.work,
		options->seconds > 0 ? options->seconds : USUAL_SECONDS,
		show_progress,
		options,
		{ 0 },
	};
	struct run_target counted = counting_target(options);
	struct model *model = counted.launch.command
				      ? measure_command(&calibration, &counted, error)
				      : calibration_of_built_ins(&calibration, error);

	progress_clear();
	cli_warnings(options, "calibrate", &calibration.warnings);
	warnings_free(&calibration.warnings);
	if (model && counted.exit_status) {
		error_format(error,
			     "the command failed with status %d, so its counts were not added\nFix "
			     "it, or end it with  || true  in a shell.",
			     counted.exit_status);
		model_free(model);
		return NULL;
	}
	return model;
}

static int check_store(const struct options *options, struct error *error)
{
	const struct read_options *read = &options->analysis.read;
	char *cpu = host_cpu_id();
	struct model planned = { .time = read->time ? read->time : "cycles",
				 .work = read->work ? read->work : "instructions",
				 .cpu = cpu };
	struct store store;

	if (!cpu)
		return FAIL(error, "cannot tell which CPU this machine has\nUse  spire-perf "
				   "stat -I 100 --save FILE  and  spire-perf train.");
	store_open(&store);

	int status = store_check(&store, &planned, !options->force, error);

	store_close(&store);
	free(cpu);
	return status;
}

static int keep(const struct options *options, struct model *model, struct error *error)
{
	struct store store;

	store_open(&store);

	int status = store_put(&store, model, !options->force, error);
	char *name = store_name_of(model), *path = store_path(&store, name);

	if (!status)
		render_model_line(stdout, path, model);
	if (!status && !model_is_of_ipc(model))
		printf("\nIts throughput is %s for each unit of %s. Where those are software "
		       "events, it can tell how\n"
		       "page faults, system calls and context switches slow one another. It cannot "
		       "tell anything\n"
		       "of caches, branches or IPC: that takes a machine with hardware counters.\n"
		       "A report uses it only if it is named with -m, or by both its Time and its "
		       "Work.\n",
		       model->work, model->time);
	free(path);
	free(name);
	store_close(&store);
	return status;
}

static int run(struct options *options)
{
	struct read_options *read = &options->analysis.read;
	struct specs specs = { 0 };
	struct error error;

	if (!host_has_hardware_counters()) {
		read->time = read->time ? read->time : "task-clock";
		read->work = read->work ? read->work : "page-faults";
		if (!options->quiet)
			fputs("spire-perf: " RECORD_COMMAND
			      "  is the better way here: it needs no model.\n"
			      "No hardware counters can be opened, so this calibrates with "
			      "software events.\n",
			      stderr);
	}

	struct model *model =
		check_store(options, &error) || counting_specs(options, &specs, &error)
			? NULL
			: measure(options, &specs, &error);
	int status = !model || keep(options, model, &error) ? cli_failure(&error) : EXIT_SUCCESS;

	model_free(model);
	specs_free(&specs);
	return status;
}

const struct command calibrate_command = {
	CALIBRATE,
	"calibrate",
	"[OPTION]... [-- COMMAND...]",
	"measure what misses cost on this machine, and store that model",
	"Run the built-in workloads, which takes about a minute, and add them to the stored model "
	"of this CPU. With COMMAND, add that as a workload instead. Reports then find a model of "
	"IPC by themselves. Without hardware counters, spire-perf record is the better way.",
	0,
	.run = run,
};
