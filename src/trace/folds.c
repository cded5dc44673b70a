#include "trace/folds.h"

#include <stdio.h>

#include "trace/programs.h"

/* NO_PART if the parts are code. */
static int part_of(struct folds *folds, const struct trace_row *row, uint32_t *part,
		   struct error *error)
{
	uint32_t program = folds_have_programs(folds) ? programs_add_row(folds->windows->recording,
									 folds->machine, row)
						      : NO_PART;

	*part = folds->by == BY_COMMAND ? program : NO_PART;
	if (*part != NO_PART && row->state == WALL_RUNNING && !folds->windows->length)
		part_sums_at(&folds->parts, *part, POLLED_CPU_TIME)->value += row->thread_ns / 1e6;
	if ((folds->by == BY_THREAD || folds->by == BY_PROCESS) && !folds->has_no_threads)
		*part = machine_thread(folds->machine,
				       folds->by == BY_THREAD ? row->tid : row->pid);
	else if (folds->by == BY_CGROUP && machine_thread_of(folds->machine, row->pid)->cgroup)
		*part = machine_thread_of(folds->machine, row->pid)->cgroup - 1;
	else if (scope_is_place(folds->by) && row->cpu < MAX_CPUS)
		return recording_cpu_part(folds->windows->recording, row->cpu, folds->by, part,
					  error);
	return 0;
}

/* Each state is a part of wall.time too. */
void folds_add_to_part(struct folds *folds, uint32_t part, enum wall_column state, double ns)
{
	const uint32_t *columns = folds->windows->wall_columns;

	part_sums_at(&folds->parts, part, columns[state] - 1)->value += ns;
	part_sums_at(&folds->parts, part, columns[WALL_TIME] - 1)->value += ns;
}

static void add_to_frame(struct folds *folds, struct weight like, enum wall_column state, double ns)
{
	const uint32_t *columns = folds->windows->wall_columns;

	if (like.frame == NO_FRAME)
		like.frame = calls_frame(folds->calls, &(struct stack){ 0 });
	calls_weight(folds->calls, like.frame, columns[state] - 1, like.is_of_caller)->value += ns;
	calls_weight(folds->calls, like.frame, columns[WALL_TIME] - 1, like.is_of_caller)->value +=
		ns;
}

/* A thread that waits for work, or for another thread, is idle. */
static void add_to_timeline(struct folds *folds, const struct trace_row *row)
{
	struct thread_timeline *timeline = &folds->windows->recording->timeline;
	struct lane *lane = thread_timeline_lane(timeline, row->tid);

	if (!lane)
		return;

	const char *name = machine_thread_of(folds->machine, row->tid)->name;

	if (*name)
		lane_name(lane, name);
	thread_timeline_add(timeline, lane, row->is_passive ? WALL_IDLE : row->state,
			    (double)row->from / 1e9, (double)row->to / 1e9,
			    MIN(row->thread_ns / (double)(row->to - row->from), 1));
}

static void add_state(struct folds *folds, const struct trace_row *row, uint32_t part)
{
	if (row->thread_ns > 0 && row->to > row->from)
		add_to_timeline(folds, row);
	if (row->tie) {
		struct tie *tie = &folds->windows->recording->ties.at[row->tie - 1];

		tie->elapsed += row->value;
		tie->thread_ns += row->thread_ns;
	}
	if (!(row->value > 0) || !folds->by)
		return;
	if (part != NO_PART)
		folds_add_to_part(folds, part, row->state, row->value);
	if (row->state < WALL_DISK)
		folds->runnable[row->state] += row->value;
	else
		add_to_frame(folds, (struct weight){ .frame = row->frame, .is_of_caller = true },
			     row->state, row->value);
}

static void add_samples(struct folds *folds, const struct trace_row *row, uint32_t part)
{
	if (part != NO_PART) {
		struct part_sum *sum = part_sums_at(&folds->parts, part, row->column);

		sum->value += row->value;
		sum->samples += row->samples;
	}
	if (folds->by && row->frame != NO_FRAME)
		calls_add(folds->calls,
			  calls_weight(folds->calls, row->frame, row->column, row->is_of_caller),
			  row->value, row->samples);
}

/* A sample of a file has perf's own time. */
static void add_to_history(struct folds *folds, struct trace_row row)
{
	uint64_t origin = folds->windows->origin ? folds->windows->origin : row.from;

	if (!row.state && folds->windows->length)
		row.from = row.to = row.from - MIN(origin, row.from);
	history_add(&folds->calls->history, &row, machine_thread_of(folds->machine, row.tid)->name);
}

int folds_add(struct folds *folds, const struct trace_row *row, struct error *error)
{
	uint32_t part;

	if (part_of(folds, row, &part, error))
		return -1;
	if (folds->journal)
		journal_add(folds->journal, row);
	if (folds->calls->history.is_kept)
		add_to_history(folds, *row);
	(row->state ? add_state : add_samples)(folds, row, part);
	return 0;
}

static void share_among_frames(struct folds *folds, uint32_t clock, enum wall_column state)
{
	struct calls *calls = folds->calls;
	double all = 0;

	EACH (weight, calls->weights)
		all += weight->column == clock ? calls_elapsed(calls, weight) : 0;
	for (size_t i = 0, count = calls->weights.count; i < count && all > 0; i++)
		if (calls->weights.at[i].column == clock)
			add_to_frame(folds, calls->weights.at[i], state,
				     folds->runnable[state] *
					     calls_elapsed(calls, &calls->weights.at[i]) / all);
	/* Left out, it would swell the shares of the functions that wait. */
	if (!(all > 0))
		add_to_frame(folds, (struct weight){ .frame = NO_FRAME }, state,
			     folds->runnable[state]);
}

static void share_among_places(struct folds *folds, uint32_t clock, enum wall_column state)
{
	double all = 0;

	EACH (sum, folds->parts)
		all += sum->column == clock ? sum->value : 0;
	for (size_t i = 0, count = folds->parts.count; i < count && all > 0; i++)
		if (folds->parts.at[i].column == clock)
			folds_add_to_part(folds, folds->parts.at[i].part, state,
					  folds->runnable[state] * folds->parts.at[i].value / all);
}

void folds_share_runnable(struct folds *folds, uint32_t clock)
{
	for (enum wall_column state = WALL_RUNNING; state < WALL_DISK; state++) {
		if (!(folds->runnable[state] > 0))
			continue;
		share_among_frames(folds, clock, state);
		/* In perf.data, a CPU keeps the counts that perf report gives it. */
		if (scope_is_place(folds->by) && !folds->windows->length)
			share_among_places(folds, clock, state);
	}
}

/* A thread has the name that it ended with. */
int folds_name_parts(struct folds *folds, struct error *error)
{
	const struct machine *machine = folds->machine;
	struct recording *recording = folds->windows->recording;

	for (size_t i = 0; i < folds->parts.count && !scope_is_place(folds->by); i++) {
		uint32_t *part = &folds->parts.at[i].part;
		const struct thread *thread = folds->by == BY_CGROUP || folds->by == BY_COMMAND
						      ? NULL
						      : &machine->threads.at[*part];
		char name[48];

		if (thread)
			snprintf(name, sizeof(name), (int)thread->tid < -1 ? "%s" : "%s-%d",
				 *thread->name ? thread->name : "unknown", (int)thread->tid);
		if (recording_part(recording,
				   thread ? span_of(name)
				   : folds->by == BY_CGROUP
					   ? machine->cgroups.at[*part]
					   : span_of(recording->programs.at[*part].name),
				   part, error))
			return -1;
	}
	return 0;
}
