#include "read/perfdata/chains.h"

#include <linux/perf_event.h>

/* The weight that a recent stack went to. Two different stacks have the same key once in 2^63. */
struct charged {
	uint64_t key;
	uint32_t weight;
};

/* Addresses are quick to go by, but differ with each process and each instruction. */
enum { BY_ADDRESS_BITS = 12, BY_PLACE_BITS = 16 };
enum { IS_UNMAPPED = 1, AT_A_TIME = 32 };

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

static inline uint32_t leaf_of(struct stacks *stacks, struct process *process,
			       const struct bundled *sample)
{
	struct code *code = stacks->sampler->machine.code;
	const struct map *map = process->recent;

	if (sample->in_kernel || sample->pid == KERNEL_PID)
		return stacks_locate_in_kernel(stacks, sample->address);
	if (!map || sample->address - map->start >= map->end - map->start)
		map = process->recent = maps_find(process->maps, sample->address);
	return map ? code_locate_roughly(code, code->modules.at[map->module],
					 sample->address - map->start + map->offset)
		   : UNKNOWN_LOCATION;
}

static inline void prefetch_leaf(const struct stacks *stacks, const struct process *process,
				 const struct bundled *sample)
{
	const struct map *map = process->recent;

	if (map)
		__builtin_prefetch(code_rough_slot(stacks->sampler->machine.code, map->module,
						   sample->address - map->start + map->offset));
}

static inline uint64_t place_of(const struct maps *maps, uint64_t address)
{
	const struct map *map = maps_find(maps, address);

	return map ? hash_mix((uint64_t)(map->module + 1) << PLACE_BITS,
			      address - map->start + map->offset)
		   : IS_UNMAPPED;
}

/* Samples of the same key have the same stack, in whichever process they are. */
static inline uint64_t key_by_places(struct stacks *stacks, struct process *process,
				     const struct bundled *sample)
{
	const uint64_t *word = sample->chain, *end = word + sample->words;
	bool in_kernel = sample->in_kernel,
	     is_usual = sample->words >= 2 && word[1] == sample->address &&
			word[1] < (uint64_t)PERF_CONTEXT_MAX &&
			word[0] == (uint64_t)(in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER),
	     is_first = !is_usual;
	uint32_t kind =
		(uint32_t)(sample->column << 3 | is_usual << 2 | in_kernel << 1 | !sample->address);
	uint64_t key = 0, last = 0;

	/* A chain begins with the sample's own address, unless that is of a precise event. */
	for (word += is_usual ? 2 : 0; word < end; word++) {
		bool is_mark = *word >= (uint64_t)PERF_CONTEXT_MAX;
		uint64_t place = is_mark || in_kernel || sample->pid == KERNEL_PID
					 ? hash_mix(1, *word)
					 : place_of(process->maps, *word - !is_first);

		key = place == IS_UNMAPPED && last == IS_UNMAPPED ? key : hash_mix(key, place);
		in_kernel = is_mark ? *word == (uint64_t)PERF_CONTEXT_KERNEL : in_kernel;
		is_first = is_mark;
		last = place;
	}
	return hash_mix(key ^ process->kernel_version,
			key_of_pair(leaf_of(stacks, process, sample), kind)) |
	       1;
}

/* NO_NAME if the next such stack may go elsewhere, and this one has been charged. */
static uint32_t find_weight(struct stacks *stacks, const struct bundled *sample)
{
	struct calls *calls = stacks->sampler->calls;
	uint64_t cut = calls->cut_stacks;
	struct item item = { .address = sample->address,
			     .value = sample->value,
			     .bytes = (char *)sample->chain,
			     .pid = sample->pid,
			     .tid = sample->tid,
			     .size = sample->words * (uint32_t)sizeof(*sample->chain),
			     .column = sample->column,
			     .in_kernel = sample->in_kernel };

	stacks_take(stacks, &item, false);
	stacks->frame = calls_frame(calls, &stacks->stack);
	if (stacks->cookie || calls->cut_stacks > cut) {
		stacks_charge(stacks, &item, false);
		return NO_NAME;
	}

	const struct weight *weight = calls_weight(calls, stacks->frame, item.column, false);

	return (uint32_t)(weight - calls->weights.at);
}

/* A sample whose addresses are new. */
struct stranger {
	const struct bundled *sample;
	uint64_t by_addresses, by_places;
};

static struct charged *address_slot(const struct stacks *stacks, uint64_t key)
{
	return &stacks->charged[key >> (64 - BY_ADDRESS_BITS)];
}

static struct charged *place_slot(const struct stacks *stacks, uint64_t key)
{
	return &stacks->charged[(1U << BY_ADDRESS_BITS) + (key >> (64 - BY_PLACE_BITS))];
}

/* In several loops, so that the cache misses of one sample need not wait for those of the last. */
static void charge_strangers(struct stacks *stacks, struct process *process, struct stranger *first,
			     const struct stranger *end)
{
	for (struct stranger *each = first; each < end; each++)
		prefetch_leaf(stacks, process, each->sample);
	for (struct stranger *each = first; each < end; each++) {
		each->by_places = key_by_places(stacks, process, each->sample);
		__builtin_prefetch(place_slot(stacks, each->by_places));
	}
	for (const struct stranger *each = first; each < end; each++) {
		struct charged *known = place_slot(stacks, each->by_places);
		uint32_t weight = known->key == each->by_places ? known->weight
								: find_weight(stacks, each->sample);

		if (weight == NO_NAME)
			continue;
		*known = (struct charged){ each->by_places, weight };
		*address_slot(stacks, each->by_addresses) =
			(struct charged){ each->by_addresses, weight };
		weight_add(&stacks->sampler->calls->weights.at[weight], each->sample->value);
	}
}

void chains_charge(struct stacks *stacks, const struct bundled *sample, const struct bundled *end)
{
	if (!stacks->charged)
		stacks->charged = xcalloc((1U << BY_ADDRESS_BITS) + (1U << BY_PLACE_BITS),
					  sizeof(*stacks->charged));
	for (struct process process = process_of(&stacks->sampler->machine, sample->pid);
	     sample < end;) {
		struct stranger strangers[AT_A_TIME], *next = strangers;

		if (sample->pid != process.pid)
			process = process_of(&stacks->sampler->machine, sample->pid);
		for (; sample < end && sample->pid == process.pid && next < strangers + AT_A_TIME;
		     sample = bundled_next(sample)) {
			uint64_t key = hash_mix(sample->hash, process.version) | 1;
			const struct charged *known = address_slot(stacks, key);

			__builtin_prefetch((const char *)sample + 1024);
			if (known->key == key)
				weight_add(&stacks->sampler->calls->weights.at[known->weight],
					   sample->value);
			else
				*next++ = (struct stranger){ sample, key, 0 };
		}
		charge_strangers(stacks, &process, strangers, next);
	}
}
