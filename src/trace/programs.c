#include "trace/programs.h"

#include "trace/calls.h"

static void add_row(struct actor *actor, const struct trace_row *row)
{
	actor->pid = actor->pid ? actor->pid : row->pid;
	if (row->state) {
		actor->elapsed[row->state] += row->value;
		actor->thread_ns[row->is_passive ? WALL_IDLE : row->state] += row->thread_ns;
	} else if (row->column == POLLED_CLOCK && row->frame != NO_FRAME) {
		actor_add_frame(actor, row->frame, row->value);
	}
}

uint32_t programs_add_row(struct recording *recording, struct machine *machine,
			  const struct trace_row *row)
{
	struct thread *process = machine_thread_of(machine, row->pid);
	struct actor *program = program_named(recording, span_of(process->name));

	add_row(program, row);
	if (process->cgroup && recording->watched == WATCHED_MACHINE) {
		uint32_t number =
			actors_add(&recording->cgroups, machine->cgroups.at[process->cgroup - 1],
				   span_of(""), 0);

		add_row(&recording->cgroups.at[number], row);
	}
	if (row->state && row->state != WALL_IDLE && !row->is_passive) {
		process->elapsed += row->value;
		process->thread_ns += row->thread_ns;
	}
	process->cpu_ns += row->state == WALL_RUNNING ? row->thread_ns : 0;
	program->most_cpu_ns = MAX(program->most_cpu_ns, process->cpu_ns);
	if (process->elapsed > program->longest.elapsed)
		program->longest =
			(struct longest_process){ row->pid, process->elapsed, process->thread_ns };
	return (uint32_t)(program - recording->programs.at);
}

static void count_start(struct recording *recording, struct thread *process)
{
	if (process->is_uncounted)
		program_named(recording, span_of(process->name))->starts++;
	process->is_uncounted = false;
}

/* A child counts for the program that it executes, and for its parent's if it executes none. */
void programs_observe(struct recording *recording, struct machine *machine,
		      const struct observation *seen)
{
	if (seen->id.pid != seen->id.tid)
		return;

	struct thread *process = machine_thread_of(machine, seen->id.pid);

	if (seen->kind == OBSERVED_NAME && seen->name.is_exec && seen->name.text.at) {
		program_named(recording, seen->name.text)->starts++;
		process->is_uncounted = false;
	} else if (seen->kind == OBSERVED_FORK || seen->kind == OBSERVED_EXIT) {
		count_start(recording, process);
		process->is_uncounted = seen->kind == OBSERVED_FORK;
	}
}

void programs_finish(struct recording *recording, struct machine *machine)
{
	EACH (process, machine->threads)
		count_start(recording, process);
}
