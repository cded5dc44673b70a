#include "read/perfdata/stacks.h"

#include <linux/perf_event.h>

/* Newer than the headers that we may be built with. */
enum { BRANCH_HAS_INDEX = 1 << 17, BRANCH_HAS_COUNTERS = 1 << 19 };
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* A few stacks are always caught in an exec, or in the middle of a return. */
#define USUALLY_BROKEN 0.01

enum { BRANCH_BYTES = 24, FIELD_COUNT = 4 };

/* What follows the fields in an item's bytes, if it has more than a chain. */
struct packed {
	uint64_t register_mask;
	uint32_t sizes[FIELD_COUNT];
	bool is_copied;
};

/* The location of a recent address in the kernel. */
struct located {
	uint64_t address, maps;
	uint32_t location;
};

enum { LOCATED_BITS = 12, REGS_ABI_SIMD = 1 << 2 };

/* The samples that a thread had in the kernel, which wait for its stack as it returns from
 * there. */
struct deferral {
	uint64_t cookie;
	VECTOR(struct weight) weights;
};

static void parse_branches(struct stack_fields *fields, const struct attr *attr,
			   struct cursor *body)
{
	uint64_t count = cursor_u64(body);

	cursor_take(body, attr->branch_type & BRANCH_HAS_INDEX ? sizeof(uint64_t) : 0);

	struct cursor branches = cursor_take_array(body, count, BRANCH_BYTES);

	cursor_take_array(body, attr->branch_type & BRANCH_HAS_COUNTERS ? count : 0,
			  sizeof(uint64_t));
	if (attr->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		fields->branches = branches;
}

/* Vector and predicate registers each have a count and a width in words. All four come first. */
static void skip_simd_registers(struct cursor *body)
{
	uint64_t words = 0;

	for (int kind = 0; kind < 2; kind++) {
		uint64_t count = cursor_u64(body);

		words += count * cursor_u64(body);
	}
	cursor_take_array(body, words, sizeof(uint64_t));
}

/* A thread of the kernel has neither registers nor a stack of the user's. */
void stack_fields_parse(struct stack_fields *fields, const struct attr *attr, struct cursor *body)
{
	uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;
	struct cursor registers = { 0 };

	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		parse_branches(fields, attr, body);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER && (abi = cursor_u64(body)))
		registers = cursor_take_array(body,
					      (uint64_t)__builtin_popcountll(attr->user_registers),
					      sizeof(uint64_t));
	if (abi & REGS_ABI_SIMD)
		skip_simd_registers(body);
	if (abi & PERF_SAMPLE_REGS_ABI_64 && !body->swapped) {
		fields->registers = registers;
		fields->register_mask = attr->user_registers;
	}
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER))
		return;

	struct cursor memory = cursor_take(body, cursor_u64(body));
	uint64_t used = memory.left ? cursor_u64(body) : 0;

	fields->is_copied = abi != PERF_SAMPLE_REGS_ABI_NONE;
	if (fields->register_mask)
		fields->memory = cursor_take(&memory, MIN(used, memory.left));
}

void stack_fields_pack(const struct stack_fields *fields, struct queue *queue,
		       struct queued_record *item)
{
	item->has_more_than_chain =
		fields->is_copied || fields->branches.left || fields->registers.left;
	item->size = (uint32_t)(fields->chain.left + fields->branches.left +
				fields->registers.left + fields->memory.left +
				(item->has_more_than_chain ? sizeof(struct packed) : 0));
	if (!item->size)
		return;

	char *to = item->bytes = queue_bytes(queue, item->size);

	if (!item->has_more_than_chain) {
		memcpy(to, fields->chain.at, fields->chain.left);
		return;
	}

	const struct cursor *parts[FIELD_COUNT] = { &fields->chain, &fields->branches,
						    &fields->registers, &fields->memory };
	struct packed packed = { .register_mask = fields->register_mask,
				 .is_copied = fields->is_copied };

	for (size_t i = 0; i < FIELD_COUNT; i++)
		if ((packed.sizes[i] = (uint32_t)parts[i]->left))
			to = mempcpy(to, parts[i]->at, parts[i]->left);
	memcpy(to, &packed, sizeof(packed));
}

static struct stack_fields unpack(const struct queued_record *item, bool swapped)
{
	struct cursor bytes = { item->bytes, item->size, swapped, false };
	struct stack_fields fields = { .chain = bytes };
	struct packed packed;

	if (!item->has_more_than_chain)
		return fields;

	memcpy(&packed, bytes.at + bytes.left - sizeof(packed), sizeof(packed));
	fields.register_mask = packed.register_mask;
	fields.is_copied = packed.is_copied;
	fields.chain = cursor_take(&bytes, packed.sizes[0]);
	fields.branches = cursor_take(&bytes, packed.sizes[1]);
	fields.registers = cursor_take(&bytes, packed.sizes[2]);
	fields.memory = cursor_take(&bytes, packed.sizes[3]);
	return fields;
}

/* An address space. */
struct space {
	const struct maps *maps;
	bool is_kernel;
};

static struct space space_of(struct stacks *stacks, uint32_t pid)
{
	return (struct space){ machine_maps(&stacks->trace->machine, pid), pid == KERNEL_PID };
}

uint32_t stacks_locate_in_kernel(struct stacks *stacks, uint64_t address)
{
	struct machine *machine = &stacks->trace->machine;

	EXTEND(stacks->located, 1U << LOCATED_BITS);

	struct located *known = &stacks->located.at[hash_mix(0, address) >> (64 - LOCATED_BITS)];
	uint64_t maps = ~maps_version(machine->kernel_maps);

	if (known->address != address || known->maps != maps)
		*known = (struct located){ address, maps,
					   locate_in_kernel(machine->code, machine->kernel_maps,
							    address) };
	return known->location;
}

/* A call's own address tells what it calls. Any other is needed only for its line. */
static uint32_t locate(struct stacks *stacks, const struct space *space, uint64_t address,
		       bool is_call)
{
	if (space->is_kernel)
		return stacks_locate_in_kernel(stacks, address);
	return (is_call ? locate_in_process : locate_roughly)(stacks->trace->machine.code,
							      space->maps, address);
}

/* Without frame pointers a chain is mostly numbers that are no addresses. One stands for all. */
static void push(struct stacks *stacks, uint32_t location)
{
	if (location != UNKNOWN_LOCATION || !stacks->stack.count ||
	    LAST(stacks->stack) != UNKNOWN_LOCATION)
		*APPEND(stacks->stack) = location;
}

/* The addresses of one context. A caller's is the one after its call, which may be another
 * line's. */
static void push_addresses(struct stacks *stacks, const struct queued_record *item,
			   struct cursor *chain, uint32_t pid, size_t most)
{
	struct space space = space_of(stacks, pid);

	for (size_t count = 0; chain->left >= sizeof(uint64_t); count++) {
		struct cursor rest = *chain;
		uint64_t address = cursor_u64(&rest);

		if (address >= (uint64_t)PERF_CONTEXT_MAX)
			return;
		*chain = rest;
		if (!count && most && address == item->address &&
		    space.is_kernel == item->in_kernel)
			push(stacks, stacks->leaf);
		else if (count < most)
			push(stacks, locate(stacks, &space, address - (count > 0), count > 0));
	}
}

/* A guest's addresses mean nothing in the host's maps. */
static void push_chain(struct stacks *stacks, const struct queued_record *item, struct cursor chain,
		       size_t most_of_user)
{
	uint64_t context =
		item->in_kernel ? (uint64_t)PERF_CONTEXT_KERNEL : (uint64_t)PERF_CONTEXT_USER;

	for (; chain.left; context = cursor_u64(&chain)) {
		if (cursor_u64(&(struct cursor){ chain.at, chain.left, chain.swapped, false }) >=
		    (uint64_t)PERF_CONTEXT_MAX)
			continue;
		if (context == CONTEXT_USER_DEFERRED)
			stacks->cookie = cursor_u64(&chain);
		else if (context == (uint64_t)PERF_CONTEXT_KERNEL)
			push_addresses(stacks, item, &chain, KERNEL_PID, SIZE_MAX);
		else
			push_addresses(stacks, item, &chain, item->pid,
				       context == (uint64_t)PERF_CONTEXT_USER ? most_of_user : 0);
	}
}

/* Each record has the address of a call that has not returned. */
static void push_branches(struct stacks *stacks, const struct maps *maps, struct cursor branches)
{
	while (branches.left) {
		struct cursor branch = cursor_take(&branches, BRANCH_BYTES);

		push(stacks,
		     locate_in_process(stacks->trace->machine.code, maps, cursor_u64(&branch)));
	}
}

struct snapshot stack_fields_snapshot(struct stack_fields fields)
{
	struct snapshot snapshot = { .stack = { fields.memory.at, fields.memory.left } };

	for (int i = 0; i < MAX_REGISTERS && fields.registers.left; i++) {
		if (!(fields.register_mask >> i & 1))
			continue;
		snapshot.registers[i] = cursor_u64(&fields.registers);
		snapshot.known |= 1ULL << i;
	}
	return snapshot;
}

static void push_fields(struct stacks *stacks, const struct queued_record *item,
			struct stack_fields fields)
{
	push_chain(stacks, item, fields.chain, fields.is_copied ? 0 : 1);

	const struct maps *maps = machine_maps(&stacks->trace->machine, item->pid);

	if (fields.is_copied) {
		struct snapshot snapshot = stack_fields_snapshot(fields);

		snapshot.maps = maps;
		unwind(&stacks->unwinder, &snapshot, &stacks->stack);
		return;
	}
	if (!stacks->stack.count)
		push(stacks, UNKNOWN_LOCATION);
	push_branches(stacks, maps, fields.branches);
}

/* With precise events the sample's own address is the true one, and the chain's has skidded. */
void stacks_take(struct stacks *stacks, const struct queued_record *item, bool swapped)
{
	struct machine *machine = &stacks->trace->machine;
	struct space space = space_of(stacks, item->in_kernel ? KERNEL_PID : item->pid);
	struct stack_fields fields = unpack(item, swapped);
	uint32_t leaf = stacks->leaf = locate(stacks, &space, item->address, false);

	stacks->stack.count = 0;
	stacks->cookie = 0;
	stacks->frame = NO_FRAME;
	if (fields.is_copied || fields.branches.left) {
		push_fields(stacks, item, fields);
	} else if (fields.chain.left) {
		push_chain(stacks, item, fields.chain, SIZE_MAX);
		stacks->trace->calls->by_frame_pointers = true;
	}
	if (!stacks->stack.count)
		*APPEND(stacks->stack) = leaf;
	if (!item->address)
		return;
	/* A skid may cross into the kernel or out of it, and a chain may leave the kernel out. */
	if (item->in_kernel && stacks->stack.at[0] != leaf &&
	    code_module_of(machine->code, stacks->stack.at[0])->owner != OWNER_KERNEL) {
		RESERVE(stacks->stack, stacks->stack.count + 1);
		memmove(stacks->stack.at + 1, stacks->stack.at,
			stacks->stack.count++ * sizeof(*stacks->stack.at));
	}
	stacks->stack.at[0] = leaf;
}

void stacks_add_spot(struct stacks *stacks, const struct queued_record *item)
{
	struct snapshot snapshot = stack_fields_snapshot(unpack(item, false));

	trace_add_spot(stacks->trace,
		       &(struct sample_id){ item->time, item->pid, item->tid, item->cpu },
		       item->address, item->value, &snapshot);
}

/* user is NULL if that part has not come. */
static void release(struct stacks *stacks, struct deferral *deferral, const struct stack *user)
{
	struct calls *calls = stacks->trace->calls;
	struct stack whole = { 0 };

	EACH (weight, deferral->weights) {
		uint32_t outermost = UNKNOWN_LOCATION;

		whole.count = 0;
		for (uint32_t frame = weight->frame; frame != NO_FRAME;
		     frame = calls_parent(calls, frame))
			*APPEND(whole) = outermost = calls_location(calls, frame);

		/* A sample in user mode has its own address already. */
		size_t known = code_module_of(&calls->code, outermost)->owner != OWNER_KERNEL;

		for (size_t i = known; user && i < user->count; i++)
			*APPEND(whole) = user->at[i];
		calls_add(calls,
			  calls_weight(calls, calls_frame(calls, &whole), weight->column,
				       weight->is_of_caller),
			  weight->value, weight->value > 0);
	}
	deferral->weights.count = 0;
	free(whole.at);
}

static struct deferral *deferral_of(struct stacks *stacks, uint32_t tid, uint64_t cookie)
{
	uint32_t number = machine_thread(&stacks->trace->machine, tid);

	EXTEND(stacks->deferrals, (size_t)number + 1);

	struct deferral *deferral = &stacks->deferrals.at[number];

	if (deferral->cookie != cookie)
		release(stacks, deferral, NULL);
	deferral->cookie = cookie;
	return deferral;
}

uint32_t stacks_frame(struct stacks *stacks, const struct queued_record *item, bool is_of_caller)
{
	if (stacks->frame == NO_FRAME)
		stacks->frame = calls_frame(stacks->trace->calls, &stacks->stack);
	if (!stacks->cookie)
		return stacks->frame;

	struct deferral *deferral = deferral_of(stacks, item->tid, stacks->cookie);

	*APPEND(deferral->weights) = (struct weight){ .value = item->value,
						      .frame = stacks->frame,
						      .column = (uint16_t)item->column,
						      .is_of_caller = is_of_caller };
	return NO_FRAME;
}

void stacks_take_deferred(struct stacks *stacks, struct cursor body, uint32_t pid, uint32_t tid)
{
	uint64_t cookie = cursor_u64(&body);
	struct cursor chain = cursor_take_array(&body, cursor_u64(&body), sizeof(uint64_t));

	stacks->stack.count = 0;
	stacks->leaf = UNKNOWN_LOCATION;
	push_chain(stacks, &(struct queued_record){ .pid = pid }, chain, SIZE_MAX);
	release(stacks, deferral_of(stacks, tid, cookie), &stacks->stack);
}

void stacks_finish(struct stacks *stacks)
{
	EACH (deferral, stacks->deferrals)
		release(stacks, deferral, NULL);
	unwinder_warn(
		&stacks->unwinder, USUALLY_BROKEN,
		"Record with a larger copy of the stack, as in --call-graph dwarf,65528, and keep "
		"the programs at hand",
		stacks->trace->recording);
}

void stacks_free(struct stacks *stacks)
{
	EACH (deferral, stacks->deferrals)
		free(deferral->weights.at);
	free(stacks->deferrals.at);
	free(stacks->stack.at);
	free(stacks->located.at);
	free(stacks->charged);
	unwinder_free(&stacks->unwinder);
}
