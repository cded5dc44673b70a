/* libdwfl walks the frames in the binaries' synthetic address space, and sees code addresses so. */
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
	/* A 0 ends the stack where its copy does. A failure would have libdwfl unpack the debug
	 * file. */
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
	Dwarf_Word beyond_copy = stack_start(unwinder) + 2ULL * MAX_STACK_BYTES;

	for (int i = 0; i < architecture->dwarf_count; i++) {
		int number = architecture->from_dwarf ? architecture->from_dwarf[i] : i;

		if (unwinder->known >> number & 1)
			dwfl_thread_state_registers(
				thread, i, 1,
				&(Dwarf_Word){ synthetic(unwinder, unwinder->registers[number]) });
		else if (number == architecture->frame_pointer)
			dwfl_thread_state_registers(thread, i, 1, &beyond_copy);
	}
	dwfl_thread_state_register_pc(thread,
				      synthetic(unwinder, unwinder->registers[architecture->pc]));
	return true;
}

/* Ends the stack with the memo's, if that has the frame. */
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

static bool recall_caller(struct unwinder *unwinder, Dwfl_Frame *frame, uint64_t sp)
{
	const struct architecture *architecture = unwinder->architecture;
	Dwarf_Word pc = 0, frame_pointer = 0;

	dwfl_frame_pc(frame, &pc, NULL);
	dwfl_frame_reg(frame, (unsigned)architecture->frame_pointer, &frame_pointer);
	return recall(unwinder, pc, sp, frame_pointer, 0);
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

/* Where .eh_frame has no rule for a frame, libdwfl turns to the debug file. */
static void prepare(struct unwinder *unwinder, Dwfl_Frame *frame)
{
	Dwarf_Addr pc = 0;

	dwfl_frame_pc(frame, &pc, NULL);

	const struct binary *binary = binary_at(&unwinder->code->binaries, pc);

	if (!binary)
		return;
	EXTEND(unwinder->is_prepared, (size_t)binary->tag + 1);
	if (!unwinder->is_prepared.at[binary->tag])
		packed_sections_keep_frames(binary);
	unwinder->is_prepared.at[binary->tag] = true;
}

/* Generated code is walked by its frame pointers. Of a missing file, nothing can be assumed. */
static int visit_frame(Dwfl_Frame *frame, void *context)
{
	struct unwinder *unwinder = context;
	struct code *code = unwinder->code;
	Dwarf_Addr pc;
	bool is_interrupted;
	uint64_t sp = unwinder->last_sp;

	prepare(unwinder, frame);
	dwfl_frame_reg(frame, (unsigned)unwinder->architecture->sp, &sp);
	if ((unwinder->last_pc && recall_caller(unwinder, frame, sp)) ||
	    !dwfl_frame_pc(frame, &pc, &is_interrupted))
		return DWARF_CB_ABORT;
	pc -= !is_interrupted;

	const struct binary *binary = binary_at(&code->binaries, pc);
	uint32_t location = binary ? code_locate_in_file(code, code->modules.at[binary->tag],
							 binary_offset(binary, pc))
				   : locate_in_process(code, unwinder->snapshot->maps, pc);

	if (location == UNKNOWN_LOCATION)
		return DWARF_CB_ABORT;
	*APPEND(*unwinder->stack) = location;
	unwinder->last_pc = pc;
	unwinder->last_sp = sp;
	return (binary || code_module_of(code, location)->kind == MODULE_GENERATED) &&
			       unwinder->stack->count < unwinder->most
		       ? DWARF_CB_OK
		       : DWARF_CB_ABORT;
}

/* The first function of a thread says that it has no return address. The loader's says nothing. */
static enum stack_end ending_at(const struct binary *binary, uint64_t address, bool is_runtime)
{
	Dwarf_Addr bias;
	Dwarf_CFI *rules = dwfl_module_eh_cfi(binary->module, &bias);
	Dwarf_Frame *frame;
	Dwarf_Op room[3], *rule;
	size_t length;

	if (!rules || dwarf_cfi_addrframe(rules, address - bias, &frame))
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

	EXTEND(unwinder->endings, (size_t)location + 1);
	if (!unwinder->endings.at[location])
		unwinder->endings.at[location] = (uint8_t)ending_at(binary, unwinder->last_pc,
								    module->owner == OWNER_RUNTIME);
	return unwinder->endings.at[location] == ENDING_IS_LAST ||
	       (!unwinder->last_word &&
		unwinder->known >> unwinder->architecture->frame_pointer & 1);
}

static bool walk(struct unwinder *unwinder)
{
	unwinder->last_pc = 0;
	unwinder->last_word = 1;
	dwfl_getthread_frames(unwinder->code->binaries.dwfl, ANY_THREAD, visit_frame, unwinder);
	return unwinder->recalled ? unwinder->recalled->is_whole : is_whole(unwinder);
}

/* Stale return addresses lie about on a stack, but they follow calls of other functions. */
static bool may_return_from(struct unwinder *unwinder, uint32_t callee, uint64_t word)
{
	struct code *code = unwinder->code;
	uint64_t address = synthetic(unwinder, word);
	const struct binary *binary = address != word ? binary_at(&code->binaries, address) : NULL;
	struct call call = binary ? call_before(binary, address) : (struct call){ false, 0 };

	if (!call.target)
		return call.is_call;

	uint32_t target = code_locate_in_file(code, code->modules.at[binary->tag],
					      binary_offset(binary, call.target));
	const struct symbol *symbol = code_function(code, target)->symbol;

	if (symbol && symbol->is_stub)
		return code_module_of(code, callee) != code_module_of(code, target);
	return code_function_number(code, target) == code_function_number(code, callee);
}

/* /proc gives no frame pointer. A function that needs one has saved its caller's, below its return
 * address. */
static bool resume_above(struct unwinder *unwinder)
{
	const struct architecture *architecture = unwinder->architecture;
	uint64_t saved, word;

	for (uint64_t at = unwinder->last_sp;
	     stack_word(unwinder, at, &saved) && stack_word(unwinder, at + sizeof(word), &word);
	     at += sizeof(word)) {
		if (!may_return_from(unwinder, LAST(*unwinder->stack), word))
			continue;
		*APPEND(unwinder->words) = (struct stack_word){ at + sizeof(word), word };
		unwinder->registers[architecture->pc] = word - 1;
		unwinder->registers[architecture->frame_pointer] = saved;
		unwinder->registers[architecture->sp] =
			architecture == &aarch64_architecture ? saved : at + 2 * sizeof(word);
		unwinder->known = 1ULL << architecture->pc | 1ULL << architecture->sp |
				  1ULL << architecture->frame_pointer;
		return true;
	}
	return false;
}

/* Which register is the program counter is known once it points into a binary of that kind. */
static bool attach(struct unwinder *unwinder)
{
	static const Dwfl_Thread_Callbacks callbacks = { .next_thread = no_next_thread,
							 .get_thread = get_thread,
							 .memory_read = read_word,
							 .set_initial_registers = set_registers };
	const struct architecture *candidates[] = { &x86_64_architecture, &aarch64_architecture };

	for (size_t i = 0; i < ARRAY_SIZE(candidates) && !unwinder->architecture; i++) {
		const struct binary *binary = binary_of_map(
			unwinder, maps_find(unwinder->snapshot->maps,
					    unwinder->snapshot->registers[candidates[i]->pc]));

		if (binary && binary->machine == candidates[i]->machine &&
		    dwfl_attach_state(unwinder->code->binaries.dwfl, binary->elf, ANY_THREAD,
				      &callbacks, unwinder))
			unwinder->architecture = candidates[i];
	}
	return unwinder->architecture;
}

static bool walk_whole(struct unwinder *unwinder, const struct snapshot *snapshot,
		       struct stack *stack)
{
	unwinder->snapshot = snapshot;
	unwinder->stack = stack;
	unwinder->most = stack->count + MAX_DEPTH;
	unwinder->known = snapshot->known;
	memcpy(unwinder->registers, snapshot->registers, sizeof(unwinder->registers));
	if (!attach(unwinder))
		return false;

	const struct architecture *architecture = unwinder->architecture;
	const uint64_t *registers = snapshot->registers;

	unwinder->words.count = unwinder->steps.count = 0;
	if (recall(unwinder, registers[architecture->pc], registers[architecture->sp],
		   registers[architecture->frame_pointer], registers[architecture->link]))
		return unwinder->recalled->is_whole;

	bool is_complete =
		walk(unwinder) ||
		(unwinder->last_pc && !(snapshot->known >> architecture->frame_pointer & 1) &&
		 resume_above(unwinder) && walk(unwinder));

	remember(unwinder, is_complete);
	return is_complete;
}

#else

static bool walk_whole(struct unwinder *unwinder, const struct snapshot *snapshot,
		       struct stack *stack)
{
	(void)unwinder, (void)snapshot, (void)stack;
	return false;
}

#endif

bool unwind(struct unwinder *unwinder, const struct snapshot *snapshot, struct stack *stack)
{
	bool is_complete = walk_whole(unwinder, snapshot, stack);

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
}
