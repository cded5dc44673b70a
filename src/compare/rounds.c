#include "compare/rounds.h"

#include <stdio.h>
#include <unistd.h>

#include "base/command_line.h"
#include "base/spool.h"

/* Even a slow command runs this often, so that its noise is known. */
enum { FEWEST_RUNS = 3, QUOTED_BYTES = 600 };

#define ONE_INTERVAL_MS 1e9

struct side_run {
	const struct rounds_plan *plan;
	enum side side;
	enum scope by;
	FILE *messages;
};

static int command_failed(const struct side_run *run, int status, struct error *error)
{
	int fd = fileno(run->messages);
	char tail[QUOTED_BYTES];
	off_t size = lseek(fd, 0, SEEK_END), from = MAX(size - QUOTED_BYTES, 0);
	ssize_t got = pread(fd, tail, sizeof(tail), from);
	struct span rest = { tail, (size_t)MAX(got, 0) };

	error_format(error, "the command %s failed with status %d, so nothing was compared:  %s",
		     run->side == BEFORE ? "before" : "after", status,
		     run->plan->commands[run->side]);
	if (from)
		span_cut(&rest, '\n');
	while (rest.length) {
		struct span line = span_cut(&rest, '\n');

		error_format(error, "%s\n| %.*s", error->message, (int)line.length, line.at);
	}
	return FAIL(error, "%s\nIf that status is expected, end the command with  || true",
		    error->message);
}

static int produce(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error)
{
	const struct side_run *run = context;
	char *words[] = { "/bin/sh", "-c", (char *)run->plan->commands[run->side], NULL };
	enum scope by = run->by;
	struct run_target counted = { .launch = { .command = words, .error_file = run->messages },
				      .relay = run->plan->relay,
				      .interval_ms = ONE_INTERVAL_MS,
				      .with_states = run->plan->with_states || by >= BY_THREAD,
				      .with_stacks = scope_is_code(by) };

	recording->by = by >= BY_THREAD ? by : BY_NOTHING;
	rewind(run->messages);
	(void)!ftruncate(fileno(run->messages), 0);
	if (run_target_count(&counted, run->plan->specs, recording, sink, error))
		return -1;
	return counted.exit_status ? command_failed(run, counted.exit_status, error) : 0;
}

static bool is_interrupted(const struct rounds_plan *plan)
{
	relay_finish(plan->relay, -1);
	return plan->relay->stop;
}

static int run_round(const struct rounds_plan *plan, struct report sides[2], FILE *messages,
		     struct error *error)
{
	int status = 0;

	for (enum side side = BEFORE; side <= AFTER && !status && !is_interrupted(plan); side++) {
		const struct analysis_options *options = sides[side].options;
		char *shown = options->hides_arguments ? command_line_public(plan->commands[side])
						       : xstrdup(plan->commands[side]),
		     *name = xasprintf("\"%s\"", shown);

		status = report_add_source(
			&sides[side], name,
			&(struct producer){
				produce,
				&(struct side_run){ plan, side, options->read.by, messages } },
			error);
		free(name);
		free(shown);
	}
	return is_interrupted(plan)
		       ? FAIL(error, "interrupted before each command had a run that counts")
		       : status;
}

/* It fills the caches, and shows at once whether the gate's event can be counted. */
static int warm_up(const struct rounds_plan *plan, const struct analysis_options *options,
		   FILE *messages, struct error *error)
{
	struct report sides[] = { { .options = options }, { .options = options } };
	struct comparison comparison = { 0 };

	plan->progress(plan->context, 0, 0, NULL);

	int status = run_round(plan, sides, messages, error) ||
		     compare_reports(&comparison, &sides[BEFORE], &sides[AFTER], plan->gate, error);

	comparison_free(&comparison);
	report_free(&sides[BEFORE]);
	report_free(&sides[AFTER]);
	return status ? -1 : 0;
}

static int run_rounds(const struct rounds_plan *plan, struct report sides[2], FILE *messages,
		      enum rounds_end *end, struct error *error)
{
	double start = monotonic_seconds();

	sides[BEFORE].ran_in_turn = sides[AFTER].ran_in_turn = true;
	plan->progress(plan->context, 1, 0, NULL);
	for (size_t runs = 1;; runs++) {
		struct comparison comparison = { 0 };
		int status = run_round(plan, sides, messages, error) ||
			     compare_reports(&comparison, &sides[BEFORE], &sides[AFTER], plan->gate,
					     error);

		if (status && plan->relay->stop && runs > 1) {
			for (enum side side = BEFORE; side <= AFTER; side++) {
				report_truncate(&sides[side], runs - 1);
				sides[side].was_interrupted = true;
			}
			*end = ROUNDS_INTERRUPTED;
			return 0;
		}

		double time_used = (monotonic_seconds() - start) / plan->max_seconds,
		       runs_used = (double)runs / (double)plan->max_runs;
		bool settled =
			!status && runs >= ROUNDS_LEAST_RUNS && comparison_is_settled(&comparison);
		bool over = status || settled || runs_used >= 1 ||
			    (time_used >= 1 && runs >= FEWEST_RUNS);

		if (!over)
			plan->progress(plan->context, runs + 1, fmax(time_used, runs_used),
				       comparison.headline);
		comparison_free(&comparison);
		*end = settled		? ROUNDS_SETTLED
		       : runs_used >= 1 ? ROUNDS_OUT_OF_RUNS
					: ROUNDS_OUT_OF_TIME;
		if (over)
			return status ? -1 : 0;
	}
}

int rounds_run(const struct rounds_plan *plan, struct report sides[2], enum rounds_end *end,
	       struct error *error)
{
	FILE *messages = scratch_file(error);

	if (!messages)
		return -1;

	int status = warm_up(plan, sides[BEFORE].options, messages, error) ||
		     run_rounds(plan, sides, messages, end, error);

	fclose(messages);
	return status ? -1 : 0;
}
