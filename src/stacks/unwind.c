/*
 * libdwfl walks the frames by the binaries' unwinding rules, and by frame pointers where there are
 * none. It is given every code address in the binaries' synthetic address space. A stack ends where
 * the next frame cannot be proven: old return addresses lie all over a stack's unused locals.
 */
#include "stacks/unwind.h"

#include <elf.h>

static const int8_t x86_64_from_dwarf[] = { 0,	3,  2,	1,  4,	5,  6,	7, 16,
					    17, 18, 19, 20, 21, 22, 23, 8 };

const struct architecture x86_64_architecture = {
	EM_X86_64, 8, 7, 6, 8, 0xff01ff, x86_64_from_dwarf, ARRAY_SIZE(x86_64_from_dwarf)
};
const struct architecture aarch64_architecture = {
	EM_AARCH64, 32, 31, 29, 30, 0x1ffffffff, NULL, 32
};

void unwinder_free(struct unwinder *unwinder)
{
	free(unwinder->endings.at);
	free(unwinder->has_rule.at);
	free(unwinder->is_prepared.at);
	free(unwinder->words.at);
	free(unwinder->steps.at);
	stack_memo_free(&unwinder->memo);
}

#ifdef HAVE_ELF
#include <elfutils/libdwfl.h>

#include "symbols/instructions.h"
#include "symbols/packed_sections.h"

enum { MAX_DEPTH = 1024, MAX_MEMO_DEPTH = 64, MAX_STACK_BYTES = 1 << 23, ANY_THREAD = 1 };
/* So many callers in a row are no accident, even if the stack breaks off after them. */
enum { CONVINCING_CALLERS = 8 };
enum stack_end { ENDING_UNEXAMINED, ENDING_HAS_CALLER, ENDING_IS_LAST };

/* AArch64 may keep a signature in the high bits of a return address. */
#define USER_ADDRESS_MASK ((1ULL << 48) - 1)

/* A frame, and how many locations and words the stack had before it. */
struct step {
	struct memo_key key;
	size_t locations, words;
};

static const struct binary *binary_of_map(struct unwinder *unwinder, const struct map *map)
{
	struct code *code = unwinder->code;

	return map ? module_open(code->modules.at[map->module], &code->binaries, NULL) : NULL;
}

/* Anything but an address in a binary stays as it is. */
static uint64_t synthetic(struct unwinder *unwinder, uint64_t word)
{
	uint64_t plain =
		unwinder->architecture == &aarch64_architecture ? word & USER_ADDRESS_MASK : word;
	const struct map *map = maps_find(unwinder->snapshot->maps, plain);
	const struct binary *binary = binary_of_map(unwinder, map);
	uint64_t address = binary ? binary_address(binary, plain - map->start + map->offset) : 0;

	return address ? address : word;
}

static uint64_t stack_start(const struct unwinder *unwinder)
{
	return unwinder->snapshot->registers[unwinder->architecture->sp];
}

/* A frame pointer that is not known points beyond the copy of the stack. */
static uint64_t unknown_frame_pointer(const struct unwinder *unwinder)
{
	return stack_start(unwinder) + 2ULL * MAX_STACK_BYTES;
}

static bool stack_word(const struct unwinder *unwinder, uint64_t address, uint64_t *word)
{
	struct span stack = unwinder->snapshot->stack;
	uint64_t at = address - stack_start(unwinder);

	if (at > stack.length || stack.length - at < sizeof(*word))
		return false;
	memcpy(word, stack.at + at, sizeof(*word));
	return true;
}

/* The rest of what frames save are the program's values, which change from sample to sample. */
static bool is_address(struct unwinder *unwinder, uint64_t word)
{
	return word - stack_start(unwinder) < MAX_STACK_BYTES ||
	       maps_find(unwinder->snapshot->maps, word & USER_ADDRESS_MASK);
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	struct unwinder *unwinder = context;

	(void)dwfl;
	unwinder->last_word = 1;
	*word = 0;
	/* A 0 ends the stack where its copy ends. A failure makes libdwfl unpack the debug file. */
	if (!stack_word(unwinder, address, &unwinder->last_word))
		return address >= stack_start(unwinder);
	if (is_address(unwinder, unwinder->last_word))
		*APPEND(unwinder->words) = (struct stack_word){ address, unwinder->last_word };
	*word = synthetic(unwinder, unwinder->last_word);
	return true;
}

static pid_t no_next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	(void)dwfl, (void)unwinder, (void)thread;
	return 0;
}

static bool get_thread(Dwfl *dwfl, pid_t tid, void *unwinder, void **thread)
{
	(void)dwfl, (void)tid;
	*thread = unwinder;
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	struct unwinder *unwinder = context;
	const struct architecture *architecture = unwinder->architecture;
	const struct snapshot *snapshot = unwinder->snapshot;

	for (int i = 0; i < architecture->dwarf_count; i++) {
		int number = architecture->from_dwarf ? architecture->from_dwarf[i] : i;

		if (snapshot->known >> number & 1)
			dwfl_thread_state_registers(
				thread, i, 1,
				&(Dwarf_Word){ synthetic(unwinder, snapshot->registers[number]) });
		else if (number == architecture->frame_pointer)
			dwfl_thread_state_registers(thread, i, 1, &unwinder->assumed_frame_pointer);
	}
	dwfl_thread_state_register_pc(thread,
				      synthetic(unwinder, snapshot->registers[architecture->pc]));
	return true;
}

/* Ends the stack with the callers in the memo, if that has the frame. */
static bool recall(struct unwinder *unwinder, uint64_t pc, uint64_t sp, uint64_t frame_pointer,
		   uint64_t link)
{
	struct memo_key key = { maps_version(unwinder->snapshot->maps), pc, sp,
				is_address(unwinder, frame_pointer) ? frame_pointer : 0, link };
	const struct memo_entry *entry = unwinder->recalled = stack_memo_find(
		&unwinder->memo, &key, stack_start(unwinder), unwinder->snapshot->stack);

	if (!entry) {
		*APPEND(unwinder->steps) =
			(struct step){ key, unwinder->stack->count, unwinder->words.count };
		return false;
	}
	EACH (location, entry->stack)
		*APPEND(*unwinder->stack) = *location;
	for (size_t i = 0; unwinder->steps.count && i < entry->words.count; i++)
		*APPEND(unwinder->words) = entry->words.at[i];
	return true;
}

/* A stack that is cut short could be longer in the copy of a frame further out. */
static void remember(struct unwinder *unwinder, bool is_complete)
{
	const struct stack *stack = unwinder->stack;

	EACH (step, unwinder->steps) {
		if (stack->count - step->locations > MAX_MEMO_DEPTH ||
		    stack->count == step->locations)
			continue;
		if (!is_complete && step > unwinder->steps.at)
			return;

		struct memo_entry *entry = stack_memo_add(&unwinder->memo, &step->key);

		entry->is_whole = is_complete;
		for (size_t i = step->locations; i < stack->count; i++)
			*APPEND(entry->stack) = stack->at[i];
		for (size_t i = step->words; i < unwinder->words.count; i++)
			*APPEND(entry->words) = unwinder->words.at[i];
	}
}

/*
 * Returns whether the rules of the binary may be read. Where .eh_frame has no rule for a frame,
 * libdwfl turns to the debug file, of which only the rules are to be unpacked.
 */
static bool prepare(struct unwinder *unwinder, const struct binary *binary)
{
	if (binary != binary_at(&unwinder->code->binaries, unwinder->last_pc) &&
	    module_is_overwritten(unwinder->code->modules.at[binary->tag]))
		return false;
	EXTEND(unwinder->is_prepared, (size_t)binary->tag + 1);
	if (!unwinder->is_prepared.at[binary->tag])
		packed_sections_keep_frames(binary);
	unwinder->is_prepared.at[binary->tag] = true;
	return true;
}

/* The rules are dwfl_module_eh_cfi or dwfl_module_dwarf_cfi. The caller frees the result. */
static Dwarf_Frame *rule_at(const struct binary *binary, uint64_t address,
			    Dwarf_CFI *(*rules_of)(Dwfl_Module *module, Dwarf_Addr *bias))
{
	Dwarf_Addr bias;
	Dwarf_CFI *rules = binary ? rules_of(binary->module, &bias) : NULL;
	Dwarf_Frame *rule;

	return rules && !dwarf_cfi_addrframe(rules, address - bias, &rule) ? rule : NULL;
}

static bool last_frame_has_rule(struct unwinder *unwinder)
{
	uint32_t location = LAST(*unwinder->stack);

	EXTEND(unwinder->has_rule, (size_t)location + 1);
	if (unwinder->has_rule.at[location])
		return true;

	const struct binary *binary = binary_at(&unwinder->code->binaries, unwinder->last_pc);
	Dwarf_Frame *rule = rule_at(binary, unwinder->last_pc, dwfl_module_eh_cfi);

	rule = rule ? rule : rule_at(binary, unwinder->last_pc, dwfl_module_dwarf_cfi);
	unwinder->has_rule.at[location] = rule;
	free(rule);
	return unwinder->has_rule.at[location];
}

/*
 * Code without rules need not keep a frame pointer, so what libdwfl finds through that register
 * must at least follow a call. Reading the code of every caller would map too much of large files.
 */
static bool may_be_caller(struct unwinder *unwinder, const struct binary *binary,
			  uint64_t return_address)
{
	return last_frame_has_rule(unwinder) || call_before(binary, return_address).is_call;
}

/* Generated code is walked by its frame pointers. A frame in a missing file is the last. */
static int visit_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinder *unwinder = context;
	struct code *code = unwinder->code;
	Dwarf_Word pc = 0, sp = unwinder->last_sp, frame_pointer = 0;
	bool is_interrupted = !unwinder->last_pc;

	dwfl_frame_pc(frame, &pc, NULL);
	dwfl_frame_reg(frame, (unsigned)unwinder->architecture->sp, &sp);
	dwfl_frame_reg(frame, (unsigned)unwinder->architecture->frame_pointer, &frame_pointer);
	if (unwinder->last_pc && recall(unwinder, pc, sp, frame_pointer, 0))
		return DWARF_CB_ABORT;

	const struct binary *binary = binary_at(&code->binaries, pc);
	bool has_rules = binary && prepare(unwinder, binary);

	/* To tell whether a signal has interrupted the frame, libdwfl unwinds it. */
	if (((!binary || has_rules) && !dwfl_frame_pc(frame, &pc, &is_interrupted)) ||
	    (binary && unwinder->last_pc && !is_interrupted &&
	     !may_be_caller(unwinder, binary, pc)))
		return DWARF_CB_ABORT;
	pc -= !is_interrupted;

	uint32_t location = binary ? code_locate_in_file(code, code->modules.at[binary->tag],
							 binary_offset(binary, pc))
				   : locate_in_process(code, unwinder->snapshot->maps, pc);

	if (location == UNKNOWN_LOCATION)
		return DWARF_CB_ABORT;
	*APPEND(*unwinder->stack) = location;
	unwinder->last_pc = pc;
	unwinder->last_sp = sp;
	unwinder->lacks_frame_pointer =
		has_rules && frame_pointer == unknown_frame_pointer(unwinder);
	return (has_rules || code_module_of(code, location)->kind == MODULE_GENERATED) &&
			       unwinder->stack->count < unwinder->first + MAX_DEPTH
		       ? DWARF_CB_OK
		       : DWARF_CB_ABORT;
}

/* The first function of a thread says that it has no return address. The loader's says nothing. */
static enum stack_end ending_at(const struct binary *binary, uint64_t address, bool is_runtime)
{
	Dwarf_Frame *frame = rule_at(binary, address, dwfl_module_eh_cfi);
	Dwarf_Op room[3], *rule;
	size_t length;

	if (!frame)
		return is_runtime ? ENDING_IS_LAST : ENDING_HAS_CALLER;

	bool is_undefined = !dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL),
						  room, &rule, &length) &&
			    !length && rule == room;

	free(frame);
	return is_undefined ? ENDING_IS_LAST : ENDING_HAS_CALLER;
}

/* libdwfl ends a stack in the same way whether it is whole or not. Go ends its own with a 0. */
static bool is_whole(struct unwinder *unwinder)
{
	const struct binary *binary = binary_at(&unwinder->code->binaries, unwinder->last_pc);

	if (!binary)
		return false;

	uint32_t location = LAST(*unwinder->stack);
	const struct module *module = code_module_of(unwinder->code, location);

	if (module->state == MODULE_OVERWRITTEN)
		return false;
	EXTEND(unwinder->endings, (size_t)location + 1);
	if (!unwinder->endings.at[location])
		unwinder->endings.at[location] = (uint8_t)ending_at(binary, unwinder->last_pc,
								    module->owner == OWNER_RUNTIME);
	return unwinder->endings.at[location] == ENDING_IS_LAST ||
	       (!unwinder->last_word &&
		unwinder->snapshot->known >> unwinder->architecture->frame_pointer & 1);
}

/* Walks from the leaf, and replaces any earlier walk's frames. */
static bool walk(struct unwinder *unwinder, uint64_t assumed_frame_pointer)
{
	unwinder->assumed_frame_pointer = assumed_frame_pointer;
	unwinder->stack->count = unwinder->first;
	unwinder->steps.count = 1;
	unwinder->words.count = 0;
	unwinder->recalled = NULL;
	unwinder->lacks_frame_pointer = false;
	unwinder->last_pc = 0;
	unwinder->last_word = 1;
	dwfl_getthread_frames(unwinder->code->binaries.dwfl, ANY_THREAD, visit_frame, unwinder);
	return unwinder->recalled ? unwinder->recalled->is_whole : is_whole(unwinder);
}

/* NULL if no function is at the address. */
static const struct symbol *symbol_at(struct code *code, const struct binary *binary,
				      uint64_t address)
{
	return module_symbol(code->modules.at[binary->tag], &code->binaries,
			     binary_offset(binary, address));
}

/* The index of the rules is there in a stripped file too, and is quicker to read than symbols. */
static uint64_t function_start(struct code *code, const struct binary *binary, uint64_t address)
{
	Dwarf_Frame *rule = rule_at(binary, address, dwfl_module_eh_cfi);
	uint64_t start = rule ? binary_indexed_start(binary, address) : 0;
	const struct symbol *symbol = start ? NULL : symbol_at(code, binary, address);

	free(rule);
	return symbol ? symbol->start : start;
}

/* What a word of the stack is to the function that starts at an address. */
enum return_kind { RETURNS_NOWHERE, RETURNS_FROM_ANY, RETURNS_FROM_IT };

static bool is_stub_of(struct code *code, const struct binary *binary, uint64_t address,
		       uint64_t start)
{
	if (!stub_pointer(binary, address))
		return false;

	const struct symbol *stub = symbol_at(code, binary, address),
			    *callee = symbol_at(code, binary_at(&code->binaries, start), start);

	return stub && callee &&
	       span_is((struct span){ callee->name, strcspn(callee->name, "@") }, stub->name);
}

/* The instructions of generated code are not at hand, so any address in it may follow a call. */
static enum return_kind return_kind_of(struct unwinder *unwinder, uint64_t word, uint64_t start)
{
	struct code *code = unwinder->code;
	uint64_t address = synthetic(unwinder, word);
	const struct binary *binary = address != word ? binary_at(&code->binaries, address) : NULL;
	const struct map *map = maps_find(unwinder->snapshot->maps, word);

	if (!binary)
		return map && code->modules.at[map->module]->kind == MODULE_GENERATED
			       ? RETURNS_FROM_ANY
			       : RETURNS_NOWHERE;

	struct call call = call_before(binary, address);

	if (call.target == start || is_stub_of(code, binary, call.target, start))
		return RETURNS_FROM_IT;
	return call.is_call ? RETURNS_FROM_ANY : RETURNS_NOWHERE;
}

/*
 * An earlier, deeper call of the function leaves a chain that joins the true one. That shows where
 * a frame above the slot has called the function, although no frame in between is in it.
 */
static bool is_left_over(struct unwinder *unwinder, uint64_t slot, uint64_t start)
{
	struct code *code = unwinder->code;

	EACH (word, unwinder->words) {
		uint64_t address = synthetic(unwinder, word->value);
		const struct binary *binary = binary_at(&code->binaries, address);

		if (word->address <= slot || !binary)
			continue;
		if (function_start(code, binary, address - 1) == start)
			return false;
		if (word->address > slot + sizeof(slot) &&
		    return_kind_of(unwinder, word->value, start) == RETURNS_FROM_IT)
			return true;
	}
	return false;
}

/*
 * /proc gives no frame pointer, and the last frame needs one. It points at the caller's frame
 * pointer, which has the return address above it. A slot of the stack is taken for that if two of
 * these hold: the function's prologue puts it there; the return address follows a call of that very
 * function; a convincing chain of callers begins with it. On AArch64 the first must hold: the slot
 * is at no fixed end of a frame there, so an earlier call's chain may be left whole.
 */
static bool walk_with_frame_pointer(struct unwinder *unwinder)
{
	struct code *code = unwinder->code;
	const struct binary *last = binary_at(&code->binaries, unwinder->last_pc);
	uint64_t sp = unwinder->last_sp, start = function_start(code, last, unwinder->last_pc),
		 word;

	if (binary_at(&code->binaries, start) != last)
		return false;

	struct frame_extent extent = frame_extent_at(last, start, unwinder->last_pc);
	size_t convincing = unwinder->stack->count + CONVINCING_CALLERS;

	for (uint64_t slot = sp + extent.least; stack_word(unwinder, slot + sizeof(word), &word);
	     slot += sizeof(word)) {
		enum return_kind kind = return_kind_of(unwinder, word, start);
		bool is_placed = kind && extent.is_fixed && slot - sp <= extent.most;

		if (!is_placed && (kind != RETURNS_FROM_IT || last->machine == EM_AARCH64))
			continue;

		bool is_complete = walk(unwinder, slot),
		     has_chain = is_complete || unwinder->stack->count >= convincing;

		if (is_placed ? has_chain || kind == RETURNS_FROM_IT
			      : has_chain && !is_left_over(unwinder, slot, start))
			return is_complete;
		if (is_placed)
			break;
	}
	return walk(unwinder, unknown_frame_pointer(unwinder));
}

/* libdwfl needs any one binary of the architecture. Generated code has one among its callers. */
static bool attach(struct unwinder *unwinder)
{
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = no_next_thread,
							 .get_thread = get_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	const struct snapshot *snapshot = unwinder->snapshot;
	uint64_t word = snapshot->registers[unwinder->architecture->pc], at = stack_start(unwinder);

	for (bool more = true; more && !unwinder->is_attached; at += sizeof(word)) {
		const struct binary *binary =
			binary_of_map(unwinder, maps_find(snapshot->maps, word));

		unwinder->is_attached =
			binary && binary->machine == unwinder->architecture->machine &&
			dwfl_attach_state(unwinder->code->binaries.dwfl, binary->elf, ANY_THREAD,
					  &callbacks, unwinder);
		more = stack_word(unwinder, at, &word);
	}
	return unwinder->is_attached;
}

static bool walk_whole(struct unwinder *unwinder)
{
	const struct architecture *architecture = unwinder->architecture;
	const uint64_t *registers = unwinder->snapshot->registers;

	if (!attach(unwinder))
		return false;
	unwinder->words.count = unwinder->steps.count = 0;
	if (recall(unwinder, registers[architecture->pc], registers[architecture->sp],
		   registers[architecture->frame_pointer], registers[architecture->link]))
		return unwinder->recalled->is_whole;

	binaries_count_look(&unwinder->code->binaries);

	bool is_complete = walk(unwinder, unknown_frame_pointer(unwinder));

	if (!is_complete && !unwinder->recalled && unwinder->lacks_frame_pointer)
		is_complete = walk_with_frame_pointer(unwinder);
	/* A blocked thread may have woken while its stack was copied. The next copy may be
	 * whole. */
	if (is_complete || unwinder->snapshot->known >> architecture->frame_pointer & 1)
		remember(unwinder, is_complete);
	return is_complete;
}

#else

static bool walk_whole(struct unwinder *unwinder)
{
	(void)unwinder;
	return false;
}

#endif

/* x86-64 has no register of the number that AArch64's program counter has. */
static const struct architecture *architecture_of(const struct snapshot *snapshot)
{
	return snapshot->known >> aarch64_architecture.pc & 1 ? &aarch64_architecture
							      : &x86_64_architecture;
}

bool unwind(struct unwinder *unwinder, const struct snapshot *snapshot, struct stack *stack)
{
	unwinder->snapshot = snapshot;
	unwinder->stack = stack;
	unwinder->first = stack->count;
	if (!unwinder->is_attached)
		unwinder->architecture = architecture_of(snapshot);

	bool is_complete = walk_whole(unwinder);

	if (stack->count == unwinder->first) {
		uint32_t leaf = locate_in_process(unwinder->code, snapshot->maps,
						  snapshot->registers[unwinder->architecture->pc]);

		if (leaf != UNKNOWN_LOCATION)
			*APPEND(*stack) = leaf;
	}
	unwinder->stacks++;
	unwinder->broken += !is_complete;
	return is_complete;
}

void unwinder_warn(const struct unwinder *unwinder, double usual_share, const char *remedy,
		   struct recording *recording)
{
	if ((double)unwinder->broken > usual_share * (double)unwinder->stacks)
		RECORDING_LIMIT(recording, LIMIT_BROKEN_STACKS,
				"%llu of %llu stacks were not unwound to their end, so callers are "
				"missing. %s",
				(unsigned long long)unwinder->broken,
				(unsigned long long)unwinder->stacks, remedy);
	if (2 * unwinder->broken > unwinder->stacks)
		RECORDING_LIMIT(recording, LIMIT_MOST_STACKS_BROKEN,
				"with most stacks broken, time in a library may not reach the "
				"function that called it");
}
