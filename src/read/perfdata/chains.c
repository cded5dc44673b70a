#include "read/perfdata/chains.h"

#include <linux/perf_event.h>

/* The weight that a recent stack went to. Two different stacks have the same key once in 2^63. */
struct charged {
	uint64_t key;
	uint32_t weight;
};

/* Addresses are quick to go by, but differ with each process and each instruction. */
enum { BY_ADDRESS_BITS = 12, BY_PLACE_BITS = 16 };
enum { IS_UNMAPPED = 1, USUAL_START = 2, AT_A_TIME = 32 };

/* The process of the samples in hand. */
struct process {
	uint32_t pid;
	const struct maps *maps;
	const struct map *recent; /* or NULL */
	uint64_t kernel_version, version; /* of its maps; the second with the first */
};

static struct process process_of(struct machine *machine, uint32_t pid)
{
	const struct maps *maps = machine_maps(machine, pid);
	uint64_t kernel = maps_version(machine->kernel_maps);

	return (struct process){ pid, maps, NULL, kernel, hash_mix(kernel, maps_version(maps)) };
}

/* A sample that is not known by its addresses. */
struct cache_miss {
	const struct batched_sample *sample;
	uint64_t by_addresses, by_places;
};

static inline const struct map *map_at(const struct process *process, uint64_t address)
{
	const struct map *map = process->recent;

	return map && address - map->start < map->end - map->start
		       ? map
		       : maps_find(process->maps, address);
}

static inline uint32_t leaf_of(struct stacks *stacks, struct process *process,
			       const struct batched_sample *sample)
{
	if (sample->in_kernel || sample->pid == KERNEL_PID)
		return stacks_locate_in_kernel(stacks, sample->address);

	struct code *code = stacks->trace->machine.code;
	const struct map *map = map_at(process, sample->address);

	if (!map)
		return UNKNOWN_LOCATION;
	process->recent = map;
	return code_locate_roughly(code, code->modules.at[map->module],
				   sample->address - map->start + map->offset);
}

static inline uint64_t place_of(const struct process *process, uint64_t address)
{
	const struct map *map = map_at(process, address);

	return map ? hash_mix((uint64_t)(map->module + 1) << PLACE_BITS,
			      address - map->start + map->offset)
		   : IS_UNMAPPED;
}

/* With its context and its own address, as a chain does unless it is of a precise event. */
static inline bool starts_usually(const struct batched_sample *sample)
{
	return sample->words >= USUAL_START && sample->chain[1] == sample->address &&
	       sample->address < (uint64_t)PERF_CONTEXT_MAX &&
	       sample->chain[0] ==
		       (uint64_t)(sample->in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
}

static inline uint64_t key_of_chain(const struct process *process,
				    const struct batched_sample *sample)
{
	bool in_kernel = sample->in_kernel, is_first = !starts_usually(sample);
	uint64_t key = hash_mix(~process->kernel_version, is_first), last = 0;

	for (size_t i = is_first ? 0 : USUAL_START; i < sample->words; i++) {
		uint64_t word = sample->chain[i];
		bool is_mark = word >= (uint64_t)PERF_CONTEXT_MAX;
		uint64_t place = is_mark || in_kernel || sample->pid == KERNEL_PID
					 ? hash_mix(1, word)
					 : place_of(process, word - !is_first);

		key = place == IS_UNMAPPED && last == IS_UNMAPPED ? key : hash_mix(key, place);
		in_kernel = is_mark ? word == (uint64_t)PERF_CONTEXT_KERNEL : in_kernel;
		is_first = is_mark;
		last = place;
	}
	return key;
}

/* Samples of the same key have the same stack, in whichever process they are. */
static inline uint64_t key_by_places(struct stacks *stacks, struct process *process,
				     const struct cache_miss *miss)
{
	const struct batched_sample *sample = miss->sample;
	uint32_t kind = (uint32_t)(sample->column << 2 | sample->in_kernel << 1 | !sample->address);

	return hash_mix(key_of_chain(process, sample),
			key_of_pair(leaf_of(stacks, process, sample), kind)) |
	       1;
}

/* NO_NAME if the next such stack may go elsewhere, and this one has been charged. */
static uint32_t find_weight(struct stacks *stacks, const struct batched_sample *sample)
{
	struct calls *calls = stacks->trace->calls;
	uint64_t cut = calls->cut_stacks;
	struct queued_record item = { .address = sample->address,
				      .value = sample->value,
				      .bytes = (char *)sample->chain,
				      .pid = sample->pid,
				      .tid = sample->tid,
				      .size = sample->words * (uint32_t)sizeof(*sample->chain),
				      .column = sample->column,
				      .in_kernel = sample->in_kernel };

	stacks_take(stacks, &item, false);

	uint32_t frame = stacks_frame(stacks, &item, false);

	if (frame == NO_FRAME)
		return NO_NAME;

	struct weight *weight = calls_weight(calls, frame, item.column, false);

	if (calls->cut_stacks > cut) {
		calls_add(calls, weight, item.value, item.value > 0);
		return NO_NAME;
	}
	return (uint32_t)(weight - calls->weights.at);
}

static struct charged *address_slot(const struct stacks *stacks, uint64_t key)
{
	return &stacks->charged[key >> (64 - BY_ADDRESS_BITS)];
}

static struct charged *place_slot(const struct stacks *stacks, uint64_t key)
{
	return &stacks->charged[(1U << BY_ADDRESS_BITS) + (key >> (64 - BY_PLACE_BITS))];
}

/* In several loops, so that the cache misses of one sample need not wait for those of the last. */
static void charge_misses(struct stacks *stacks, struct process *process, struct cache_miss *first,
			  const struct cache_miss *end)
{
	struct calls *calls = stacks->trace->calls;

	for (struct cache_miss *each = first; each < end; each++) {
		each->by_places = key_by_places(stacks, process, each);
		__builtin_prefetch(place_slot(stacks, each->by_places));
	}
	for (const struct cache_miss *each = first; each < end && calls->weights.count; each++)
		__builtin_prefetch(&calls->weights.at[place_slot(stacks, each->by_places)->weight],
				   1);
	for (const struct cache_miss *each = first; each < end; each++) {
		struct charged *known = place_slot(stacks, each->by_places);
		uint32_t weight = known->key == each->by_places ? known->weight
								: find_weight(stacks, each->sample);

		if (weight == NO_NAME)
			continue;
		*known = (struct charged){ each->by_places, weight };
		*address_slot(stacks, each->by_addresses) =
			(struct charged){ each->by_addresses, weight };
		calls_add(calls, &calls->weights.at[weight], each->sample->value,
			  each->sample->value > 0);
	}
}

void chains_charge(struct stacks *stacks, const struct batched_sample *sample,
		   const struct batched_sample *end)
{
	struct calls *calls = stacks->trace->calls;

	if (!stacks->charged)
		stacks->charged = xcalloc((1U << BY_ADDRESS_BITS) + (1U << BY_PLACE_BITS),
					  sizeof(*stacks->charged));
	for (struct process process = process_of(&stacks->trace->machine, sample->pid);
	     sample < end;) {
		struct cache_miss misses[AT_A_TIME], *next = misses;

		if (sample->pid != process.pid)
			process = process_of(&stacks->trace->machine, sample->pid);
		for (; sample < end && sample->pid == process.pid && next < misses + AT_A_TIME;
		     sample = batched_sample_next(sample)) {
			uint64_t key = hash_mix(sample->hash, process.version) | 1;
			const struct charged *known = address_slot(stacks, key);

			__builtin_prefetch((const char *)sample + 1024);
			if (known->key == key)
				calls_add(calls, &calls->weights.at[known->weight], sample->value,
					  sample->value > 0);
			else
				*next++ = (struct cache_miss){ sample, key, 0 };
		}
		charge_misses(stacks, &process, misses, next);
	}
}
