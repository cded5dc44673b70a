#include "method/stalls/hot_code.h"

#include <math.h>

#define LEAST_DECODED_SHARE 0.02

/* A routine with fewer spots is not decoded, and of a longer one only so many bytes. */
enum { LEAST_DECODED_SPOTS = 16, MOST_ROUTINE_BYTES = 1 << 16 };
/* It takes in the loop of a spot at the end of a routine whose size is unknown. */
enum { BYTES_BEYOND = 512 };

/* The spots of one routine. */
struct group {
	struct module *module;
	uint64_t start, end;
	VECTOR(const struct spot *) spots;
};

struct groups {
	struct group *at;
	size_t count, room;
	struct keys index; /* by start */
};

/* What an interpreter or a compiler runs is not what its user wrote. */
static struct module *module_of(struct code *code, const struct spot *spot)
{
	struct module *module = spot->module == NO_NAME ? NULL : code->modules.at[spot->module];

	return module && module->kind == MODULE_FILE && module->binary && !module->is_interpreter &&
			       !module->is_walked
		       ? module
		       : NULL;
}

static void add_to_group(struct groups *groups, struct code *code, struct module *module,
			 const struct spot *spot)
{
	const struct symbol *symbol = module_symbol(module, &code->binaries, spot->offset);
	uint64_t address = binary_address(module->binary, spot->offset),
		 start = symbol ? symbol->start : binary_indexed_start(module->binary, address);

	if (!start || address - start >= MOST_ROUTINE_BYTES)
		return;

	uint32_t number = keys_add(&groups->index, start);

	EXTEND(*groups, (size_t)number + 1);

	struct group *group = &groups->at[number];

	group->module = module;
	group->start = start;
	group->end = symbol && symbol->size ? start + MIN(symbol->size, MOST_ROUTINE_BYTES)
					    : MAX(group->end, address + BYTES_BEYOND);
	*APPEND(group->spots) = spot;
}

static int compare_groups(const void *a, const void *b)
{
	const struct group *first = a, *second = b;

	return first->spots.count != second->spots.count
		       ? COMPARE(second->spots.count, first->spots.count)
		       : COMPARE(first->start, second->start);
}

static bool compares_memory(const struct instruction *code, size_t branch)
{
	return branch != SIZE_MAX && branch && code[branch].flow == FLOW_BRANCH &&
	       code[branch - 1].trait == TRAIT_COMPARES && code[branch - 1].loads;
}

/*
 * A CPU takes an interrupt once the instruction that holds it up has retired. A comparison and its
 * branch may retire as one. Whether the head of a loop was reached from above is unknown. Returns
 * SIZE_MAX for none.
 */
static size_t culprit_of(const struct hot_routine *hot, size_t sampled)
{
	const struct instruction *code = hot->routine.code.at;
	const struct pile *pile = &hot->piles[sampled];

	if (sampled && compares_memory(code, sampled - 1))
		return sampled - 2;
	if (compares_memory(code, pile->jumper))
		return pile->jumper - 1;
	if (pile->is_loop_head && code[pile->jumper].flow == FLOW_BRANCH)
		return SIZE_MAX;
	return sampled && code[sampled - 1].flow == FLOW_ON ? sampled - 1 : SIZE_MAX;
}

static void link_jumps(struct hot_routine *hot)
{
	const struct instruction *code = hot->routine.code.at;

	for (size_t i = 0; i < hot->routine.code.count; i++)
		hot->piles[i] = (struct pile){ .jumper = SIZE_MAX, .bytes = NAN };
	for (size_t i = 0; i < hot->routine.code.count; i++) {
		size_t target =
			code[i].target ? routine_find(&hot->routine, code[i].target) : SIZE_MAX;

		if (target == SIZE_MAX)
			continue;
		hot->piles[target].jumper = i;
		hot->piles[target].is_loop_head |= target <= i;
	}
}

/* A spot between two instructions shows that this is not the code that ran. */
static bool is_as_it_ran(const struct routine *routine, const struct group *group)
{
	EACH (spot, group->spots)
		if (routine_find(routine, binary_address(group->module->binary, (*spot)->offset)) ==
		    SIZE_MAX)
			return false;
	return !module_is_overwritten(group->module);
}

static uint32_t function_of(struct code *code, struct module *module, const struct spot *spot)
{
	return code_function_number(code, code_locate_roughly(code, module, spot->offset));
}

static void add_routine(struct hot_code *all, struct code *code, const struct group *group)
{
	struct hot_routine hot = { routine_decode(group->module->binary, group->start, group->end),
				   group->module,
				   function_of(code, group->module, *group->spots.at), NULL };

	if (!is_as_it_ran(&hot.routine, group)) {
		free(hot.routine.code.at);
		return;
	}
	hot.piles = xcalloc(hot.routine.code.count, sizeof(*hot.piles));
	link_jumps(&hot);
	EACH (spot, group->spots) {
		size_t sampled = routine_find(&hot.routine, binary_address(group->module->binary,
									   (*spot)->offset)),
		       culprit = culprit_of(&hot, sampled);

		*APPEND(hot.piles[sampled].on) = *spot;
		if (culprit == SIZE_MAX)
			continue;
		*APPEND(hot.piles[culprit].behind) = *spot;
		hot.piles[culprit].weight += (*spot)->weight / all->all;
	}
	*APPEND(all->routines) = hot;
}

static void count_spots(struct hot_code *hot, struct code *code, const struct group *group)
{
	uint32_t function = function_of(code, group->module, *group->spots.at);

	EXTEND(hot->functions, (size_t)function + 1);
	hot->functions.at[function].count += group->spots.count;
	EACH (spot, group->spots)
		hot->functions.at[function].weight += (*spot)->weight / hot->all;
}

struct hot_code hot_code_of(struct calls *calls)
{
	struct hot_code hot = { 0 };
	struct groups groups = { 0 };

	EACH (spot, calls->spots) {
		struct module *module = module_of(&calls->code, spot);

		hot.all += spot->weight;
		if (module)
			add_to_group(&groups, &calls->code, module, spot);
	}
	SORT(groups, compare_groups);
	EACH (group, groups) {
		count_spots(&hot, &calls->code, group);
		if ((double)group->spots.count >=
		    fmax(LEAST_DECODED_SPOTS, LEAST_DECODED_SHARE * (double)calls->spots.count))
			add_routine(&hot, &calls->code, group);
		free(group->spots.at);
	}
	free(groups.at);
	keys_free(&groups.index);
	return hot;
}

void hot_code_free(struct hot_code *hot)
{
	EACH (each, hot->routines) {
		for (size_t i = 0; i < each->routine.code.count; i++) {
			free(each->piles[i].on.at);
			free(each->piles[i].behind.at);
		}
		free(each->piles);
		free(each->routine.code.at);
	}
	free(hot->routines.at);
	free(hot->functions.at);
}
