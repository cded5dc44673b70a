#include "collect/live_stacks.h"

#include <inttypes.h>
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

/* Nothing tells when the maps of a process change that is not the program's. */
#define STRANGER_SECONDS 1.0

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

	walkers_remove(&live->walkers, process);
	if (number == NO_NAME)
		return;
	keys_remove(&live->index, number);
	live->processes.at[number] = live->processes.at[--live->processes.count];
}

static void add_map(struct live_stacks *live, const struct observation *seen)
{
	const struct map *map = live_files_map(&live->trace->machine, *seen);

	if (map)
		walkers_note_map(&live->walkers, seen->id.pid, map);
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
		add_map(live, seen);
		return;
	}
	if (seen->kind == OBSERVED_EXIT) {
		take_exit(live, process, seen);
		return;
	}
	if (seen->kind == OBSERVED_NAME && seen->name.is_exec) {
		process->has_maps = true;
		walkers_remove(&live->walkers, seen->id.pid);
	} else if (seen->kind == OBSERVED_FORK && seen->id.pid != seen->parent.pid) {
		struct live_process child = { true, process->has_maps && process->has_records, 0 };

		live_stacks_add(live, (pid_t)seen->id.pid, true);
		*find_process(live, seen->id.pid) = child;
		walkers_note_fork(&live->walkers, seen->parent.pid, seen->id.pid);
	}
	trace_observe(live->trace, seen, NULL);
}

void live_stacks_doubt(struct live_stacks *live)
{
	EACH (process, live->processes)
		process->has_maps = false;
}

/* start-end permissions offset device inode path */
static void take_map(struct live_stacks *live, struct sample_id id, struct span line)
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
	add_map(live, &seen);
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

	if (process ? process->has_maps && (process->has_records || !leader ||
					    process->faults == leader->own.faults)
		    : live->stranger == id->pid &&
			      proc_now() < live->stranger_read_at + STRANGER_SECONDS)
		return;
	if (!process) {
		if (live->stranger && !find_process(live, live->stranger)) {
			walkers_remove(&live->walkers, live->stranger);
			machine_observe(machine, &(struct observation){ OBSERVED_EXIT,
									.id.tid = live->stranger });
		}
		live->stranger = id->pid;
		live->stranger_read_at = proc_now();
	}

	char *text = proc_text(PROC_PATH("/proc/%u/maps", id->tid));

	if (text && *text)
		machine_observe(machine, &(struct observation){ OBSERVED_NAME,
								{ .tid = id->pid },
								.name.is_exec = true });
	if (text && *text && process) {
		process->has_maps = true;
		process->faults = leader ? leader->own.faults : 0;
	}
	for (struct span rest = span_of(text ? text : ""); rest.length;)
		take_map(live, (struct sample_id){ .pid = id->pid, .tid = id->tid },
			 span_cut(&rest, '\n'));
	free(text);
}

void live_stacks_read(struct live_stacks *live, const struct sample_id *id,
		      struct snapshot snapshot, uint64_t leaf, struct walk *walk)
{
	size_t before = live->stack.count;

	update_maps(live, id);
	snapshot.maps = machine_maps(&live->trace->machine, id->pid);

	bool is_broken = snapshot.known && !unwind(&live->unwinder, &snapshot, &live->stack);

	if (live->stack.count == before && leaf)
		*APPEND(live->stack) = locate_in_process(live->unwinder.code, snapshot.maps, leaf);
	if (walk)
		walkers_merge(&live->walkers, id->pid, walk, &live->stack, before);

	const struct walked_process *walked = walkers_find(&live->walkers, id->pid);

	/* Such a process has its torn stacks counted instead. */
	live->unwinder.broken -= is_broken && walked && walked->failures < MOST_WALKER_FAILURES;
}

static bool is_still_there(struct far_end who, const struct polled_wait *found)
{
	char text[256], end[48];

	snprintf(end, sizeof(end), " 0x%" PRIx64 " 0x%" PRIx64 "\n", found->sp, found->pc);
	return span_find(
		proc_start(TASK_PATH(who.process, who.thread, "syscall"), NULL, text, sizeof(text)),
		end);
}

bool live_stacks_read_wait(struct live_stacks *live, struct far_end who,
			   const struct polled_wait *found, bool needs_all)
{
	const struct architecture *architecture = live_architecture;
	char copy[PROC_MOST_MEMORY];
	struct snapshot snapshot = { .stack = { copy, proc_memory(who.thread, found->sp, copy,
								  sizeof(copy)) } };
	struct sample_id id = { 0, (uint32_t)who.process, (uint32_t)who.thread, NO_CPU };

	snapshot.registers[architecture->pc] = found->pc;
	snapshot.registers[architecture->sp] = found->sp;
	update_maps(live, &id);
	live->walk.snapshot = &snapshot;
	live->walk.futex = found->awaited.kind == AWAITS_FUTEX ? found->awaited.word : 0;
	walkers_walk(&live->walkers, who.process, who.thread, &live->walk);
	live->walk.snapshot = NULL;
	if (is_still_there(who, found))
		snapshot.known = 1ULL << architecture->pc | 1ULL << architecture->sp;
	else if (needs_all)
		return false;
	live->stack.count = 0;
	live_stacks_read(live, &id, snapshot, found->pc, snapshot.known ? &live->walk : NULL);
	live->walk.waits = snapshot.known ? live->walk.waits : WAITS_UNKNOWN;
	return true;
}

uint32_t live_stacks_of_wait(struct live_stacks *live, struct far_end who,
			     const struct polled_wait *found)
{
	return live_architecture && live_stacks_read_wait(live, who, found, true)
		       ? calls_frame(live->trace->calls, &live->stack)
		       : NO_FRAME;
}

void live_stacks_free(struct live_stacks *live)
{
	free(live->processes.at);
	keys_free(&live->index);
	free(live->stack.at);
	free(live->walk.frames.at);
	walkers_free(&live->walkers);
	unwinder_free(&live->unwinder);
}
