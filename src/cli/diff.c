#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/counting.h"
#include "cli/progress.h"
#include "compare/rounds.h"
#include "render/comparison.h"
#include "render/comparison_words.h"

/* Few enough that no CPU multiplexes them. */
#define HARDWARE_EVENTS "cycles instructions branch-misses cache-misses"
#define SOFTWARE_EVENTS "task-clock page-faults context-switches"

static struct gate_request gate_of(const struct options *options)
{
	return (struct gate_request){ options->gate,
				      options->gated ? options->slower_percent / 100 : NAN };
}

static int deliver(const struct options *options, const struct comparison *comparison,
		   struct error *error)
{
	bool is_on_screen =
		options->format->render == render_text && !options->output && isatty(STDOUT_FILENO);
	struct output output;

	if (cli_open_output(options, &output, error) ||
	    output_finish(&output,
			  render_comparison(output.file, comparison, options->format,
					    &options->view, error),
			  error)) {
		/* The runs cannot be had again. */
		if (options->run && options->output)
			render_comparison(stderr, comparison, &formats[0], &options->view,
					  &(struct error){ "" });
		return -1;
	}
	cli_warnings(options, "diff", &comparison->warnings);
	if (comparison->gate.outcome >= GATE_FAILED && !is_on_screen) {
		char *words = words_of_gate(comparison);

		fprintf(stderr, "spire-perf: %s\n", words);
		free(words);
	}
	return 0;
}

static int compare(const struct options *options, const struct report *sides)
{
	struct comparison comparison;
	struct error error;
	int status = EXIT_SUCCESS;

	if (compare_reports(&comparison, &sides[BEFORE], &sides[AFTER], gate_of(options), &error) ||
	    deliver(options, &comparison, &error))
		status = cli_failure(&error);
	else if (comparison.gate.outcome == GATE_FAILED ||
		 (comparison.gate.outcome == GATE_INCONCLUSIVE && options->fail_if_inconclusive))
		status = EXIT_GATE;
	comparison_free(&comparison);
	return status;
}

static void show_progress(void *context, size_t round, double share, const struct change *so_far)
{
	char *text = round ? xasprintf("run %zu", round) : xstrdup("warming up");

	if (so_far) {
		char *change = words_of_change(so_far);

		text_append(&text, ", so far %s", change);
		free(change);
	}
	if (!((const struct options *)context)->quiet)
		progress_tell(text, share);
	free(text);
}

/* The times need no counter, so something can be measured even where perf_event_open is
 * forbidden. */
static int choose_events(const struct options *options, struct specs *specs, struct error *error)
{
	const char *also[] = { options->analysis.read.time, options->analysis.read.work,
			       options->gate && !span_is_any(span_of(options->gate),
							     "elapsed user sys")
				       ? options->gate
				       : NULL,
			       OWN_TIMERS };

	if (options->events.count ? counting_specs(options, specs, error)
				  : (events_can_open("cycles,instructions") &&
				     counting_add_missing(specs, HARDWARE_EVENTS, error)) ||
					    counting_add_missing(specs, SOFTWARE_EVENTS, error))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(also); i++)
		if (also[i] && counting_add_missing(specs, also[i], error))
			return -1;
	return 0;
}

static int run_commands(const struct options *options, struct report *sides, struct relay *relay,
			struct error *error)
{
	struct specs specs = { 0 };
	struct rounds_plan plan = {
		.commands = { options->arguments.at[BEFORE], options->arguments.at[AFTER] },
		.specs = &specs,
		.relay = relay,
		.with_states = !options->events.count,
		.gate = gate_of(options),
		.max_runs = options->max_runs ? options->max_runs : ROUNDS_USUAL_RUNS,
		.max_seconds = options->seconds > 0 ? options->seconds
			       : options->max_runs  ? INFINITY
						    : (double)ROUNDS_USUAL_SECONDS,
		.progress = show_progress,
		.context = (void *)options,
	};
	enum rounds_end end = ROUNDS_SETTLED;

	relay_open(relay);

	int status = choose_events(options, &specs, error) || rounds_run(&plan, sides, &end, error);

	relay_close(relay);
	progress_clear();
	if (!status && !options->quiet && end == ROUNDS_OUT_OF_RUNS)
		fprintf(stderr,
			"spire-perf: stopped at the limit of %zu runs a side; --max-runs sets it\n",
			plan.max_runs);
	if (!status && !options->quiet && end == ROUNDS_OUT_OF_TIME)
		fprintf(stderr,
			"spire-perf: stopped at the limit of %g seconds; --seconds sets it\n",
			plan.max_seconds);
	specs_free(&specs);
	return status ? -1 : 0;
}

static int read_files(const struct options *options, struct report *sides, struct error *error)
{
	size_t before = options->has_vs ? options->before_vs : 1;

	for (size_t i = 0; i < options->arguments.count; i++)
		if (report_add_file(&sides[i >= before], options->arguments.at[i], error))
			return -1;
	return 0;
}

/* NULL if there is none. */
static const char *usage_fault(const struct options *options)
{
	size_t count = options->arguments.count;

	if (options->run && (count != 2 || (options->has_vs && options->before_vs != 1)))
		return "--run takes two commands, each in quotes";
	if (options->has_vs ? !options->before_vs || options->before_vs == count : count != 2)
		return "give two files, or those before, --vs, and those after";
	if (!options->run && (options->events.count || options->max_runs || options->seconds > 0))
		return "-e, --max-runs and --seconds need --run";
	if (options->gate && !options->gated)
		return "--gate needs --fail-if-slower";
	if (options->fail_if_inconclusive && !options->gated)
		return "--fail-if-inconclusive needs --fail-if-slower";
	return options->format->family == FAMILY_OWN
		       ? NULL
		       : "diff writes text, json, csv, html, xlsx or markdown";
}

static int run(struct options *options)
{
	struct report sides[] = { { .options = &options->analysis },
				  { .options = &options->analysis } };
	struct relay relay = { .stop = 0 };
	struct error error;

	if (usage_fault(options))
		return cli_usage(options->command, "%s", usage_fault(options));
	options->analysis.keep_runs = true;

	int status = cli_check_output(options, &error) || cli_load_model(options, &error) ||
				     (options->run ? run_commands(options, sides, &relay, &error)
						   : read_files(options, sides, &error))
			     ? cli_failure(&error)
			     : compare(options, sides);

	report_free(&sides[BEFORE]);
	report_free(&sides[AFTER]);
	if (relay.stop)
		die_of_signal(relay.stop);
	return status;
}

const struct command diff_command = {
	DIFF,
	"diff",
	"[OPTION]... BEFORE... [--vs] AFTER...",
	"say what changed between recordings, or between two commands",
	"Compare cycles, IPC, elapsed time, each event, top-down shares and functions. With "
	"several runs a side, or perf stat -r, each change gets a 95% range. With --run, BEFORE "
	"and AFTER are shell commands, which run in turn until the outcome is clear.",
	2,
	.run = run,
	.page = "spire-perf-diff",
};
