#include "collect/walkers.h"

#include <elf.h>
#include <stdlib.h>

#include "collect/task_look.h"
#include "stacks/runtimes/table.h"

/* A runtime that has only just been loaded does not know its version yet. */
#define RETRY_SECONDS 0.05

static void set_process(struct walkers *walkers, uint32_t id, struct walked_process process)
{
	walkers_remove(walkers, id);
	keys_add(&walkers->index, id);
	*APPEND(walkers->processes) = process;
}

/* The ends of a map may lie in the pages of other segments. */
void walkers_note_map(struct walkers *walkers, uint32_t process, const struct map *map)
{
	const struct module *module = walkers->machine->code->modules.at[map->module];
	const struct walked_process *known = walkers_find(walkers, process);
	const struct runtime *runtime =
		known || !module->binary || module->binary->machine != EM_X86_64
			? NULL
			: runtimes_walker_of(module);
	uint64_t half = (map->end - map->start) / 2;

	if (runtime)
		set_process(walkers, process,
			    (struct walked_process){
				    runtime, module, map->start + half,
				    map->start + half -
					    (binary_address(module->binary, map->offset + half) -
					     module->binary->bias),
				    .state = NULL });
}

void walkers_note_fork(struct walkers *walkers, uint32_t parent, uint32_t child)
{
	const struct walked_process *known = walkers_find(walkers, parent);

	if (known)
		set_process(walkers, child,
			    (struct walked_process){ known->runtime, known->module, known->address,
						     known->bias, .state = NULL });
}

void walkers_remove(struct walkers *walkers, uint32_t process)
{
	uint32_t number = keys_find(&walkers->index, process);

	if (number == NO_NAME)
		return;

	struct walked_process *gone = &walkers->processes.at[number];

	if (gone->state)
		gone->runtime->walker->close(gone->state);
	keys_remove(&walkers->index, number);
	*gone = walkers->processes.at[--walkers->processes.count];
}

/* An exec takes its map away. */
struct walked_process *walkers_find(struct walkers *walkers, uint32_t process)
{
	uint32_t number = keys_find(&walkers->index, process);
	struct walked_process *found = number == NO_NAME ? NULL : &walkers->processes.at[number];
	const struct map *map =
		found ? maps_find(machine_maps(walkers->machine, process), found->address) : NULL;

	return map && map->module == found->module->number ? found : NULL;
}

static struct elf_extent find(const struct remote *remote, const char *name)
{
	struct elf_extent found = elf_find(remote->module->binary, name);

	found.address += found.address ? remote->bias : 0;
	return found;
}

/* NULL unless its walker is open. */
static struct walked_process *prepare(struct walkers *walkers, const struct task *task)
{
	struct walked_process *process = walkers_find(walkers, (uint32_t)task->process);
	struct code *code = walkers->machine->code;

	if (!process || module_is_overwritten(code->modules.at[process->module->number]) ||
	    (!process->state &&
	     (process->failures == MOST_WALKER_FAILURES || proc_now() < process->next_try)))
		return NULL;

	struct remote *remote = walkers->remote =
		walkers->remote ? walkers->remote : xmalloc(sizeof(*remote));

	process->user = process->state ? process->user : task_user_of(task->thread);
	remote->read = proc_memory;
	remote->find = find;
	remote->thread = task->thread;
	remote->user = process->user;
	remote->root = process->module->root;
	remote->code = code;
	remote->maps = machine_maps(walkers->machine, (uint32_t)task->process);
	remote->module = process->module;
	remote->bias = process->bias;
	remote->go = process->module->go;
	remote->go.text += process->bias - process->module->binary->bias;
	remote_forget(remote);
	if (process->state || (process->state = process->runtime->walker->open(remote)))
		return process;
	process->next_try = proc_now() + RETRY_SECONDS;
	if (++process->failures == MOST_WALKER_FAILURES && tasks_find(walkers->tasks, task->thread))
		walkers->unknown = process->runtime;
	return NULL;
}

void walkers_walk(struct walkers *walkers, pid_t owner, pid_t thread, struct walk *walk)
{
	struct task stranger = { .process = owner, .thread = thread },
		    *task = tasks_find(walkers->tasks, thread);

	task = task ? task : &stranger;

	struct walked_process *process = prepare(walkers, task);

	*walk = (struct walk){ .snapshot = walk->snapshot,
			       .futex = walk->futex,
			       .frames = { walk->frames.at, 0, walk->frames.room } };
	if (!process)
		return;
	walk->own_id = task_own_id(task);
	walk->is_first = task_is_leader(task);
	walk->name = task->name;
	process->runtime->walker->walk(process->state, walkers->remote, walk);
	walkers->walks += walk->frames.count > 0;
	walkers->torn += walk->frames.count && !walk->is_whole;
}

void walkers_merge(struct walkers *walkers, uint32_t process, struct walk *walk,
		   struct stack *stack, size_t first)
{
	const struct walked_process *walked = walkers_find(walkers, process);
	struct code *code = walkers->machine->code;

	if (!walked || !walk->frames.count)
		return;
	for (size_t i = first; i < stack->count; i++)
		code->modules.at[code->locations.at[stack->at[i]].module]->is_walked = true;
	stack->count = first + walked->runtime->walker->native_depth(code, stack->at + first,
								     stack->count - first, walk);
	EACH (location, walk->frames)
		*APPEND(*stack) = *location;
}

void walkers_find_parked(struct walkers *walkers, const struct task *task, struct parked_list *list)
{
	struct walked_process *process = prepare(walkers, task);

	if (process)
		process->runtime->walker->find_parked(process->state, walkers->remote, list);
}

void walkers_free(struct walkers *walkers)
{
	while (walkers->index.count)
		walkers_remove(walkers, (uint32_t)walkers->index.at[0]);
	keys_free(&walkers->index);
	free(walkers->processes.at);
	free(walkers->remote);
}
