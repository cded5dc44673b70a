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

/* The pointer holds until the next call. */
static struct thread *thread_of(struct machine *machine, uint32_t tid)
{
	uint32_t number = machine_thread(machine, tid);

	return &machine->threads.at[number];
}

static void set_maps(struct thread *thread, struct maps *maps)
{
	maps_release(thread->maps);
	thread->maps = maps;
}

void machine_name_thread(struct machine *machine, uint32_t tid, struct span name, bool is_exec)
{
	struct thread *thread = thread_of(machine, tid);

	*(char *)mempcpy(thread->name, name.at, MIN(name.length, sizeof(thread->name) - 1)) = '\0';
	if (is_exec)
		set_maps(thread, NULL);
}

void machine_fork(struct machine *machine, uint32_t parent_pid, uint32_t parent_tid, uint32_t pid,
		  uint32_t tid, bool copies_maps)
{
	struct thread parent = *thread_of(machine, parent_tid);

	if (*parent.name)
		machine_name_thread(machine, tid, span_of(parent.name), false);
	if (pid == parent_pid || !copies_maps)
		return;

	struct maps *maps = maps_share(thread_of(machine, parent_pid)->maps);

	set_maps(thread_of(machine, pid), maps);
}

void machine_set_build_id(struct machine *machine, struct span path, const struct build_id *id)
{
	code_module(machine->code, path, span_of(""))->build_id = *id;
}

static bool is_other_inode(const struct file_identity *first, const struct file_identity *second)
{
	return first->inode != second->inode ||
	       (first->generation && second->generation && first->generation != second->generation);
}

/* Build IDs that come apart from the maps are given by path, to the first file of that path. */
struct module *machine_map(struct machine *machine, uint32_t pid, struct map map, struct span path,
			   const struct build_id *id, const struct file_identity *identity)
{
	struct module *module = module_of_map(machine->code, pid, &map, path,
					      (struct span){ (const char *)id->bytes, id->size });
	uint64_t inode[] = { identity->device, identity->inode, identity->generation };

	if (!module->build_id.size && module->identity.inode &&
	    is_other_inode(&module->identity, identity))
		module = module_of_map(machine->code, pid, &map, path, KEY(inode));
	if (!module->identity.inode && module->kind == MODULE_FILE)
		module->identity = *identity;
	if (id->size)
		module->build_id = *id;
	if (pid == KERNEL_PID)
		module->owner = OWNER_KERNEL;
	maps_insert(pid == KERNEL_PID ? &machine->kernel_maps : &thread_of(machine, pid)->maps,
		    map);
	return module;
}

const struct maps *machine_maps(struct machine *machine, uint32_t pid)
{
	return pid == KERNEL_PID ? machine->kernel_maps : thread_of(machine, pid)->maps;
}

void machine_free(struct machine *machine)
{
	EACH (thread, machine->threads)
		maps_release(thread->maps);
	maps_release(machine->kernel_maps);
	free(machine->threads.at);
	keys_free(&machine->thread_index);
}
