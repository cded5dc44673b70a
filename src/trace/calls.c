#include "trace/calls.h"

#include <math.h>

#include "stacks/runtimes/table.h"

#define LEAST_LIBRARY_SHARE 0.005

enum { USUAL_MOST_FRAMES = 1 << 19 };

struct calls *calls_new(struct symbol_search search)
{
	struct calls *calls = xcalloc(1, sizeof(*calls));

	code_init(&calls->code, search);
	calls->most_frames = USUAL_MOST_FRAMES;
	return calls;
}

void calls_free(struct calls *calls)
{
	if (!calls)
		return;
	code_free(&calls->code);
	keys_free(&calls->index);
	free(calls->frames.at);
	free(calls->weights.at);
	free(calls->unweighed.at);
	free(calls->weighings.at);
	free(calls->events.at);
	free(calls->parts.at);
	free(calls->path.at);
	history_free(&calls->history);
	spots_free(&calls->spots);
	free(calls->notes.at);
	free(calls);
}

/* NO_FRAME if it is new and there are that many already. */
static uint32_t child_of(struct calls *calls, uint32_t parent, uint32_t location, size_t most)
{
	uint64_t key = key_of_pair(parent, location);
	uint32_t frame = calls->frames.count < most ? keys_add(&calls->index, key)
						    : keys_find(&calls->index, key);

	if (frame == calls->frames.count)
		*APPEND(calls->frames) = (struct frame){ 0 };
	return frame;
}

uint32_t calls_child(struct calls *calls, uint32_t parent, uint32_t location)
{
	calls->has_stacks |= parent != NO_FRAME;
	return child_of(calls, parent, location, SIZE_MAX);
}

/* With no room for a stack, its leaf and the user's code above that still get their due. */
static uint32_t cut_frame(struct calls *calls, const struct stack *stack)
{
	size_t own = 0;
	int best = 0;
	uint32_t frame = NO_FRAME;

	calls->cut_stacks++;
	for (size_t i = 0; i < stack->count; i++) {
		int rank = function_rank(code_function(&calls->code, stack->at[i]));

		own = rank > best ? i : own;
		best = MAX(best, rank);
	}
	if (own)
		frame = child_of(calls, NO_FRAME, stack->at[own], SIZE_MAX);
	frame = child_of(calls, frame, stack->at[0], calls->most_frames + calls->most_frames / 4);
	return frame != NO_FRAME ? frame : child_of(calls, NO_FRAME, stack->at[0], SIZE_MAX);
}

/* A stack mostly begins as the one before it did. */
uint32_t calls_frame(struct calls *calls, const struct stack *stack)
{
	size_t shared = 0, most = MIN(stack->count, calls->path.count);

	if (stack->count <= 1)
		return child_of(calls, NO_FRAME, stack->count ? stack->at[0] : UNKNOWN_LOCATION,
				SIZE_MAX);
	calls->has_stacks = true;
	while (shared < most && calls_location(calls, calls->path.at[shared]) ==
					stack->at[stack->count - 1 - shared])
		shared++;
	calls->path.count = shared;
	while (calls->path.count < stack->count) {
		uint32_t frame = child_of(calls, calls->path.count ? LAST(calls->path) : NO_FRAME,
					  stack->at[stack->count - 1 - calls->path.count],
					  calls->most_frames);

		if (frame == NO_FRAME)
			return cut_frame(calls, stack);
		*APPEND(calls->path) = frame;
	}
	return LAST(calls->path);
}

struct weight *calls_weight(struct calls *calls, uint32_t frame, uint32_t column, bool is_of_caller)
{
	uint32_t *first = &calls->frames.at[frame].weight;

	for (uint32_t next = *first; next; next = calls->weights.at[next - 1].next)
		if (calls->weights.at[next - 1].column == column &&
		    calls->weights.at[next - 1].is_of_caller == is_of_caller)
			return &calls->weights.at[next - 1];
	*APPEND(calls->weights) =
		(struct weight){ 0, frame, *first, 0, (uint16_t)column, is_of_caller, false };
	*first = (uint32_t)calls->weights.count;
	return &LAST(calls->weights);
}

struct weighing *calls_weighing(struct calls *calls, const struct weight *weight)
{
	EXTEND(calls->weighings, (size_t)(weight - calls->weights.at) + 1);
	return &calls->weighings.at[weight - calls->weights.at];
}

void calls_weigh(struct calls *calls, uint32_t column, double elapsed_ns, double cpu_ns)
{
	double all = 0;
	size_t kept = 0;

	EXTEND(calls->weighings, calls->weights.count);
	/* Those of other columns stay marked, and so are not listed again. */
	EACH (number, calls->unweighed) {
		const struct weight *weight = &calls->weights.at[*number];

		if (weight->column != column)
			continue;
		all += weight->value - calls->weighings.at[*number].value;
		calls->unweighed.at[kept++] = *number;
	}

	double whole = isnan(cpu_ns) ? all : cpu_ns, each = whole > 0 ? elapsed_ns / whole : 0;

	for (size_t i = 0; i < kept; i++) {
		struct weight *weight = &calls->weights.at[calls->unweighed.at[i]];
		struct weighing *weighing = &calls->weighings.at[calls->unweighed.at[i]];

		weighing->elapsed += each * (weight->value - weighing->value);
		weighing->value = weight->value;
		weight->is_unweighed = false;
	}
	calls->unweighed.count = 0;
}

static bool is_idling(struct span name)
{
	return span_starts(name, "intel_idle") || span_starts(name, "acpi_idle") ||
	       span_starts(name, "mwait_idle") ||
	       span_is_any(
		       name,
		       "cpu_startup_entry do_idle cpuidle_idle_call cpuidle_enter "
		       "cpuidle_enter_state "
		       "default_idle_call default_idle arch_cpu_idle cpu_do_idle poll_idle io_idle "
		       "native_safe_halt pv_native_safe_halt acpi_safe_halt "
		       "acpi_processor_ffh_cstate_enter "
		       "xen_hypercall_sched_op");
}

/* By the functions through which x86-64 and AArch64 enter the kernel. */
static enum activity activity_of(const struct function *function)
{
	struct span name = span_of(function->name);

	/* Folded stacks do not tell which functions are the kernel's. */
	if ((function->owner == OWNER_KERNEL || !strcmp(function->module, UNKNOWN_MODULE)) &&
	    is_idling(name))
		return ACTIVITY_IDLE;
	if (function->owner == OWNER_RUNTIME)
		return function_wraps_system_call(function->name) ? ACTIVITY_WRAPPER
								  : ACTIVITY_RUNTIME;
	if (function->owner != OWNER_KERNEL)
		return function->owner == OWNER_UNKNOWN ? ACTIVITY_UNKNOWN : ACTIVITY_OWN_CODE;
	if (span_is_any(name, "asm_exc_page_fault exc_page_fault page_fault do_page_fault "
			      "do_user_addr_fault handle_mm_fault el0_da el0_ia do_mem_abort"))
		return ACTIVITY_PAGE_FAULT;
	return span_starts(name, "entry_SYSCALL") || span_starts(name, "do_syscall_") ||
			       span_starts(name, "el0_svc")
		       ? ACTIVITY_SYSTEM_CALL
		       : ACTIVITY_KERNEL;
}

bool calls_is_wrapper(struct calls *calls, uint32_t frame)
{
	uint32_t location = calls_location(calls, frame);

	/* By the module first, so as not to read the symbols of a large program while it runs. */
	return code_module_of(&calls->code, location)->owner == OWNER_RUNTIME &&
	       activity_of(code_function(&calls->code, location)) == ACTIVITY_WRAPPER;
}

/* The C library is in every stack, and unpacking its debug file takes longer than most reports. */
static void pass_over_minor_libraries(struct calls *calls)
{
	double *totals = xcalloc(calls->events.count, sizeof(*totals)),
	       *shares = xcalloc(calls->code.modules.count, sizeof(*shares));

	EACH (weight, calls->weights)
		totals[weight->column] += weight->value;
	EACH (weight, calls->weights) {
		uint32_t frame = weight->frame;

		while (frame != NO_FRAME && calls->frames.at[frame].activity >= ACTIVITY_KERNEL)
			frame = calls_parent(calls, frame);
		if (frame != NO_FRAME && weight->value > 0)
			shares[code_module_of(&calls->code, calls_location(calls, frame))
				       ->number] += weight->value / totals[weight->column];
	}
	EACH (module, calls->code.modules)
		(*module)->has_sought_debug_info |= (*module)->owner == OWNER_RUNTIME &&
						    shares[(*module)->number] < LEAST_LIBRARY_SHARE;
	free(totals);
	free(shares);
}

static int rank_of(struct calls *calls, uint32_t frame)
{
	return function_rank(code_function(&calls->code, calls_location(calls, frame)));
}

static bool is_service(enum activity activity)
{
	return activity == ACTIVITY_COLLECTOR || activity == ACTIVITY_COMPILER;
}

static enum activity activity_with_services(struct calls *calls, const struct function *function)
{
	enum service service;
	const struct runtime *server = function->owner == OWNER_RUNTIME && function->is_named
					       ? runtimes_service_of(function->name, &service)
					       : NULL;

	if (!server)
		return activity_of(function);
	calls->servers[service] = server;
	return service == SERVICE_COLLECTOR ? ACTIVITY_COLLECTOR : ACTIVITY_COMPILER;
}

void calls_settle(struct calls *calls)
{
	VECTOR(uint8_t) activities = { 0 }; /* by function; + 1, or 0 */

	code_resolve_all(&calls->code);
	for (uint32_t i = 0; i < calls->frames.count; i++) {
		uint32_t number = calls_function(calls, i), parent = calls_parent(calls, i);
		const struct function *function = &calls->code.functions.at[number];
		struct frame *frame = &calls->frames.at[i],
			     above = parent == NO_FRAME ? (struct frame){ 0 }
							: calls->frames.at[parent];

		EXTEND(activities, (size_t)number + 1);
		if (!activities.at[number])
			activities.at[number] =
				(uint8_t)(1 + activity_with_services(calls, function));
		frame->activity = activities.at[number] - 1;
		if (is_service(above.activity) && function->owner < OWNER_SCRIPT)
			frame->activity = above.activity;
		else if (frame->activity >= ACTIVITY_KERNEL)
			frame->activity = MAX(frame->activity, above.activity);
		frame->own =
			parent != NO_FRAME && rank_of(calls, above.own) > function_rank(function)
				? above.own
				: i;
		frame->has_runtime =
			frame->own != i && (above.has_runtime || function->owner > OWNER_KERNEL);
		frame->owner = (uint8_t)MAX(above.owner, function->owner);
	}
	free(activities.at);
	pass_over_minor_libraries(calls);
}

/*
 * A function that sets up no frame, as most of the C library's do not, hides its caller from a walk
 * of the frame pointers. The call instruction in the frame above tells which function that was.
 */
static uint32_t location_below(struct calls *calls, uint32_t frame)
{
	uint32_t location = calls_location(calls, frame),
		 callee = calls->by_frame_pointers ? code_callee(&calls->code, location) : NO_NAME;

	return callee != NO_NAME && code_function(&calls->code, callee)->owner == OWNER_USER
		       ? callee
		       : location;
}

uint32_t calls_own_location(struct calls *calls, uint32_t frame)
{
	uint32_t own = calls->frames.at[frame].own;

	/* The frame that entered the kernel has no call to go by. */
	return own != frame && calls->frames.at[frame].has_runtime ? location_below(calls, own)
								   : calls_location(calls, own);
}

uint32_t calls_part_location(struct calls *calls, const struct weight *weight)
{
	if (!weight->is_of_caller)
		return calls_location(calls, weight->frame);
	return calls->frames.at[weight->frame].owner > OWNER_KERNEL
		       ? calls_own_location(calls, weight->frame)
		       : UNKNOWN_LOCATION;
}

uint32_t calls_caller(struct calls *calls, uint32_t frame)
{
	uint32_t parent = calls_parent(calls, frame);

	if (parent == NO_FRAME)
		return NO_NAME;

	uint32_t below = location_below(calls, parent);
	const char *name = code_function(&calls->code, below)->name;

	/* By name, as a function's cold part is a symbol of its own. */
	return name != code_function(&calls->code, calls_location(calls, frame))->name
		       ? below
		       : calls_location(calls, parent);
}

double *calls_values(const struct calls *calls, uint32_t event)
{
	double *values = xcalloc(calls->frames.count, sizeof(*values));

	EACH (weight, calls->weights)
		values[weight->frame] +=
			calls->events.at[weight->column] == event ? weight->value : 0;
	return values;
}

/* Depth first, so as to know whether a function is on the stack already: recursion counts once. */
double *calls_inclusive(struct calls *calls, const double *values)
{
	size_t count = calls->frames.count;
	struct node {
		double below;
		uint32_t child, sibling; /* + 1, or 0 */
	} *nodes = xcalloc(count + 1, sizeof(*nodes)), *root = &nodes[count];
	double *inclusive = xcalloc(calls->code.functions.count, sizeof(*inclusive));
	uint32_t *depths = xcalloc(calls->code.functions.count, sizeof(*depths));

	for (uint32_t i = (uint32_t)count; i-- > 0;) {
		struct node *parent = &nodes[MIN(calls_parent(calls, i), count)];

		nodes[i].below += values[i];
		parent->below += nodes[i].below;
		nodes[i].sibling = parent->child;
		parent->child = i + 1;
	}
	for (struct node *node = root; node != root || root->child;) {
		uint32_t next = node->child - 1, self = (uint32_t)(node - nodes);

		if (node->child) {
			node->child = nodes[next].sibling;
			node = &nodes[next];
			if (!depths[calls_function(calls, next)]++)
				inclusive[calls_function(calls, next)] += node->below;
		} else {
			depths[calls_function(calls, self)]--;
			node = &nodes[MIN(calls_parent(calls, self), count)];
		}
	}
	free(nodes);
	free(depths);
	return inclusive;
}
