#include "trace/machine.h"

#include <stdio.h>

uint32_t machine_thread(struct machine *machine, uint32_t tid)
{
	if (machine->threads.count && machine->threads.at[machine->recent_thread].tid == tid)
		return machine->recent_thread;

	uint32_t number = machine->recent_thread = keys_add(&machine->thread_index, tid);

	if (number == machine->threads.count)
		*APPEND(machine->threads) =
			tid ? (struct thread){ .tid = tid } : (struct thread){ .name = "swapper" };
	return number;
}

static void set_maps(struct thread *thread, struct maps *maps)
{
	maps_release(thread->maps);
	thread->maps = maps;
}

static void set_name(struct thread *thread, struct span name)
{
	name.length = MIN(name.length, sizeof(thread->name) - 1);
	if (!span_is(name, thread->name)) {
		thread->is_saved = false;
		thread->elapsed = thread->thread_ns = thread->cpu_ns = 0;
	}
	*(char *)mempcpy(thread->name, name.at, name.length) = '\0';
}

static void take_fork(struct machine *machine, const struct observation *fork)
{
	struct thread parent = *machine_thread_of(machine, fork->parent.tid);

	if (*parent.name)
		set_name(machine_thread_of(machine, fork->id.tid), span_of(parent.name));
	if (fork->id.pid == fork->parent.pid || !fork->parent.gives_maps)
		return;
	parent = *machine_thread_of(machine, fork->parent.pid);
	maps_share(parent.maps);
	set_maps(machine_thread_of(machine, fork->id.pid), parent.maps);
	machine_thread_of(machine, fork->id.pid)->cgroup = parent.cgroup;
}

static bool is_other_inode(const struct file_identity *first, const struct file_identity *second)
{
	return first->inode != second->inode ||
	       (first->generation && second->generation && first->generation != second->generation);
}

/* Build IDs that come apart from the maps are given by path, to the first file of that path. */
static void take_map(struct machine *machine, const struct observation *seen)
{
	uint32_t pid = seen->id.pid;
	const struct build_id *id = &seen->map.id;
	const struct file_identity *file = &seen->map.file;
	struct map map = seen->map.range;
	struct module *module = module_of_map(
		machine->code, pid, &map, seen->map.path,
		seen->map.build.length ? seen->map.build
				       : (struct span){ (const char *)id->bytes, id->size });
	uint64_t inode[] = { file->device, file->inode, file->generation };

	if (!module->build_id.size && module->identity.inode &&
	    is_other_inode(&module->identity, file))
		module = module_of_map(machine->code, pid, &map, seen->map.path, KEY(inode));
	if (!module->identity.inode && module->kind == MODULE_FILE)
		module->identity = *file;
	if (id->size)
		module->build_id = *id;
	if (pid == KERNEL_PID)
		module->owner = OWNER_KERNEL;
	maps_insert(pid == KERNEL_PID ? &machine->kernel_maps
				      : &machine_thread_of(machine, pid)->maps,
		    map);
}

static void forget(struct machine *machine, uint32_t tid)
{
	uint32_t number = machine_thread(machine, tid);

	maps_release(machine->threads.at[number].maps);
	keys_remove(&machine->thread_index, number);
	machine->threads.at[number] = machine->threads.at[--machine->threads.count];
	machine->recent_thread = 0;
}

void machine_observe(struct machine *machine, const struct observation *seen)
{
	if (seen->kind == OBSERVED_FORK) {
		take_fork(machine, seen);
	} else if (seen->kind == OBSERVED_MAP) {
		take_map(machine, seen);
	} else if (seen->kind == OBSERVED_EXIT) {
		forget(machine, seen->id.tid);
	} else if (seen->kind == OBSERVED_CGROUP) {
		struct thread *process = machine_thread_of(machine, seen->id.pid);

		process->cgroup = 1 + names_add(&machine->cgroups, seen->cgroup);
		process->is_saved = false;
	} else {
		struct thread *thread = machine_thread_of(machine, seen->id.tid);

		if (seen->name.text.at)
			set_name(thread, seen->name.text);
		if (seen->name.is_exec)
			set_maps(thread, NULL);
	}
}

void machine_set_build_id(struct machine *machine, struct span path, const struct build_id *id)
{
	code_module(machine->code, path, span_of(""))->build_id = *id;
}

const struct maps *machine_maps(struct machine *machine, uint32_t pid)
{
	return pid == KERNEL_PID ? machine->kernel_maps : machine_thread_of(machine, pid)->maps;
}

void machine_free(struct machine *machine)
{
	EACH (thread, machine->threads)
		maps_release(thread->maps);
	maps_release(machine->kernel_maps);
	free(machine->threads.at);
	keys_free(&machine->thread_index);
	names_free(&machine->cgroups);
}
