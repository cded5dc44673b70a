#include "base/output.h"
#include "base/quote.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/counting.h"
#include "cli/live_output.h"
#include "collect/stat_csv.h"
#include "method/table.h"

struct job {
	const struct options *options;
	const char *target;
	struct specs specs;
	struct run_target counted;
	struct stat_csv saved;
};

static int count_and_save(struct job *job, struct recording *recording, const struct sink *sink,
			  struct error *error)
{
	const struct options *options = job->options;
	struct stat_csv *csv = &job->saved;

	*csv = (struct stat_csv){ .recording = recording,
				  .next = sink,
				  .intervals = options->interval_ms > 0 ||
					       recording->by == BY_CPU || job->counted.with_stacks,
				  .with_target = options->show_arguments };
	if (stat_csv_open(csv, options->save, error))
		return -1;

	job->counted.saved = csv->intervals ? &csv->output : NULL;

	struct sink writer = stat_csv_sink(csv);
	int status = run_target_count(&job->counted, &job->specs, recording, &writer, error);

	for (size_t i = 0; i < method_count && !status && recording->calls && csv->output.file; i++)
		if (methods[i]->save)
			methods[i]->save(csv->output.file, recording->calls);
	stat_csv_close(csv, !status);
	return csv->next_has_failed ? FAIL(error, "%s", csv->next_error.message) : status;
}

static int produce(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error)
{
	struct job *job = context;
	struct relay relay;

	recording->by = job->options->analysis.read.by;
	recording->target = job->target;
	job->counted.keeps_history = job->options->analysis.read.keeps_history;
	recording->watched = run_target_polls(&job->counted) ? scope_watched(&job->options->scope)
							     : WATCHED_NOTHING;
	recording->is_of_machine = job->options->scope.all_cpus && !recording->watched;
	relay_open(job->counted.relay = &relay);

	int status = job->options->save
			     ? count_and_save(job, recording, sink, error)
			     : run_target_count(&job->counted, &job->specs, recording, sink, error);

	relay_close(&relay);
	job->counted.relay = NULL;
	return status;
}

/* A run cannot be had again, so where its report cannot be written, it is shown. */
static int deliver(const struct options *options, const struct report *report, struct error *error)
{
	struct error ignored;

	if (!live_output_deliver(options, report, error))
		return 0;
	if (options->output)
		render_text(stderr, report, &options->view, &ignored);
	return -1;
}

static char *target_of(const struct options *options)
{
	const struct run_scope *scope = &options->scope;
	char *text = xstrdup(scope->all_cpus ? "-a " : "");

	EACH (process, scope->processes)
		text_append(&text, "%s%d%s", process == scope->processes.at ? "-p " : "", *process,
			    process == &LAST(scope->processes) ? " " : ",");
	if (scope->cgroup) {
		char *word = text_shell_word(scope->cgroup);

		text_append(&text, "-G %s ", word);
		free(word);
	}
	text_append(&text, "--");
	EACH (argument, options->arguments) {
		char *shown = text_printable(span_of(*argument)), *word = text_shell_word(shown);

		text_append(&text, " %s", word);
		free(word);
		free(shown);
	}
	text_append(&text, "%s", options->arguments.count ? "" : " sleep 10");
	return text;
}

static int run(struct options *options)
{
	struct job job = { .options = options, .counted = counting_target(options) };
	struct report report = { .options = &options->analysis };
	struct error error;

	job.counted.with_stacks = options->with_stacks = options->command == &record_command;
	job.counted.with_states = job.counted.with_stacks || !options->events.count ||
				  counting_refusal(options->scope.all_cpus);
	if (!!options->scope.processes.count + !!options->scope.cgroup + options->scope.all_cpus >
	    1)
		return cli_usage(options->command, "-p, -G and -a exclude each other");
	if (!options->arguments.count && scope_watched(&options->scope) == WATCHED_COMMAND)
		return cli_usage(options->command,
				 "nothing to count: give a command, -p PID, -G CGROUP or -a");
	job.target = arena_adopt(&options->arena, target_of(options));

	const char *title = arena_adopt(&options->arena, scope_title(&options->scope)),
		   *name = title ? title : options->arguments.at[0];
	int status = cli_check_output(options, &error) || cli_load_model(options, &error) ||
		     counting_specs(options, &job.specs, &error) ||
		     live_output_add(options, &report, name, &(struct producer){ produce, &job },
				     &error) ||
		     deliver(options, &report, &error);

	if (status)
		cli_failure(&error);
	if (job.saved.has_failed)
		status = cli_failure(&job.saved.error);
	report_free(&report);
	specs_free(&job.specs);
	if (job.counted.ends_loop)
		die_of_signal(SIGINT);
	return status && !job.counted.could_not_run ? EXIT_STAT_FAILED : job.counted.exit_status;
}

const struct command stat_command = {
	STAT,
	"stat",
	"[OPTION]... [-p PID,... | -G CGROUP | -a] [-- COMMAND...]",
	"count and report, without the perf binary",
	"Count COMMAND and all that it starts, and report. What COMMAND prints goes to standard "
	"error, unless the report goes to a file. With -p, -G or -a, count until COMMAND or the "
	"process ends, or until Ctrl-C. The exit status is COMMAND's, or 125 if counting failed.",
	0,
	.run = run,
	.idle = "no-samples no-runtime-flags no-source",
	.page = "spire-perf-record",
};

const struct command record_command = {
	STAT,
	"record",
	"[OPTION]... [-p PID,... | -G CGROUP | -a] [-- COMMAND...]",
	"run a command, and say where its time goes, and in which function",
	"Run COMMAND and watch all that it starts. Report whether it runs, waits for a CPU or is "
	"blocked, in which of its functions, and what a fix is worth. It needs neither hardware "
	"counters nor root. What COMMAND prints goes to standard error, unless the report goes to "
	"a file. With -p, -G or -a, it watches until COMMAND or the process ends, or until Ctrl-C.",
	0,
	.run = run,
	.rare = "model time work what-if plot cpu smt metrics constant level",
	.page = "spire-perf-record",
};
