#include "collect/live_stacks.h"

#include <stdlib.h>
#include <sys/sysmacros.h>

#include "collect/live_files.h"
#include "collect/proc.h"

#if defined(__x86_64__)
const struct architecture *const live_architecture = &x86_64_architecture;
#elif defined(__aarch64__)
const struct architecture *const live_architecture = &aarch64_architecture;
#else
const struct architecture *const live_architecture = NULL;
#endif

struct live_process {
	bool has_records; /* the kernel tells of its new maps */
	bool has_maps; /* those that it had before are known */
	double faults; /* its page faults when they were last read from /proc */
};

static struct live_process *find_process(const struct live_stacks *live, uint32_t process)
{
	uint32_t number = keys_find(&live->index, process);

	return number == NO_NAME ? NULL : &live->processes.at[number];
}

bool live_stacks_have(const struct live_stacks *live, uint32_t process)
{
	return find_process(live, process);
}

void live_stacks_add(struct live_stacks *live, pid_t process, bool has_records)
{
	if (keys_add(&live->index, (uint32_t)process) == live->processes.count)
		*APPEND(live->processes) = (struct live_process){ .has_records = has_records };
}

void live_stacks_remove(struct live_stacks *live, uint32_t process)
{
	uint32_t number = keys_find(&live->index, process);

	if (number == NO_NAME)
		return;
	keys_remove(&live->index, number);
	live->processes.at[number] = live->processes.at[--live->processes.count];
}

/* What the polls know is forgotten when they find it gone. A setuid program ends its records
 * too. */
static void take_exit(struct live_stacks *live, struct live_process *process,
		      const struct observation *seen)
{
	process->has_records &= seen->id.tid != seen->id.pid;
	if (tasks_find(live->tasks, (pid_t)seen->id.tid))
		return;
	live_stacks_remove(live, seen->id.tid);
	trace_observe(live->trace, seen, NULL);
}

void live_stacks_take(struct live_stacks *live, const struct observation *seen)
{
	struct live_process *process =
		find_process(live, seen->kind == OBSERVED_FORK ? seen->parent.pid : seen->id.pid);

	if (!process)
		return;
	if (seen->kind == OBSERVED_MAP) {
		live_files_map(&live->trace->machine, *seen);
		return;
	}
	if (seen->kind == OBSERVED_EXIT) {
		take_exit(live, process, seen);
		return;
	}
	if (seen->kind == OBSERVED_NAME && seen->name.is_exec) {
		process->has_maps = true;
	} else if (seen->kind == OBSERVED_FORK && seen->id.pid != seen->parent.pid) {
		struct live_process child = { true, process->has_maps && process->has_records, 0 };

		live_stacks_add(live, (pid_t)seen->id.pid, true);
		*find_process(live, seen->id.pid) = child;
	}
	trace_observe(live->trace, seen, NULL);
}

void live_stacks_doubt(struct live_stacks *live)
{
	EACH (process, live->processes)
		process->has_maps = false;
}

/* start-end permissions offset device inode path */
static void take_map(struct machine *machine, struct sample_id id, struct span line)
{
	struct span range = span_word(&line), permissions = span_word(&line),
		    offset = span_word(&line), device = span_word(&line), inode = span_word(&line);
	struct observation seen = { OBSERVED_MAP, id, .map.path = span_trim(line) };
	char *end;

	if (!inode.length || permissions.length < 3 || permissions.at[2] != 'x')
		return;
	seen.map.range.start = strtoull(range.at, &end, 16);
	seen.map.range.end = strtoull(end + 1, NULL, 16);
	seen.map.range.offset = strtoull(offset.at, NULL, 16);

	unsigned major = (unsigned)strtoul(device.at, &end, 16);

	seen.map.file.device = makedev(major, (unsigned)strtoul(end + 1, NULL, 16));
	seen.map.file.inode = strtoull(inode.at, NULL, 10);
	live_files_map(machine, seen);
}

/*
 * New code cannot run without a page fault, so maps that no records keep up hold until the next
 * one. They are read through the thread, as the process's first one may have ended.
 */
static void update_maps(struct live_stacks *live, const struct sample_id *id)
{
	struct live_process *process = find_process(live, id->pid);
	const struct task *leader = tasks_find(live->tasks, (pid_t)id->pid);
	struct machine *machine = &live->trace->machine;

	if (!process || (process->has_maps && (process->has_records || !leader ||
					       process->faults == leader->own.faults)))
		return;

	char *text = proc_text(PROC_PATH("/proc/%u/maps", id->tid));

	if (text && *text) {
		machine_observe(machine, &(struct observation){ OBSERVED_NAME,
								{ .tid = id->pid },
								.name.is_exec = true });
		process->has_maps = true;
		process->faults = leader ? leader->own.faults : 0;
	}
	for (struct span rest = span_of(text ? text : ""); rest.length;)
		take_map(machine, (struct sample_id){ .pid = id->pid, .tid = id->tid },
			 span_cut(&rest, '\n'));
	free(text);
}

void live_stacks_read(struct live_stacks *live, const struct sample_id *id,
		      struct snapshot snapshot, uint64_t leaf)
{
	size_t before = live->stack.count;

	update_maps(live, id);
	snapshot.maps = machine_maps(&live->trace->machine, id->pid);
	if (snapshot.known)
		unwind(&live->unwinder, &snapshot, &live->stack);
	if (live->stack.count == before && leaf)
		*APPEND(live->stack) = locate_in_process(live->unwinder.code, snapshot.maps, leaf);
}

void live_stacks_free(struct live_stacks *live)
{
	free(live->processes.at);
	keys_free(&live->index);
	free(live->stack.at);
	unwinder_free(&live->unwinder);
}
