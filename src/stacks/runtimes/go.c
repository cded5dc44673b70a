/*
 * Go keeps frame pointers, which also lead from a system stack back to the goroutine's. Where there
 * is none to begin with, the table of functions gives the size of each frame. A goroutine that
 * waits has no thread, and is found in runtime.allgs.
 */
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "stacks/runtimes/runtime.h"

/* In a goroutine's struct g, from 1.19 to 1.26. */
enum {
	STACK_LOW_AT = 0,
	STACK_HIGH_AT = 8,
	THREAD_AT = 48,
	SP_AT = 56,
	PC_AT = 64,
	ITSELF_AT = 72
};
enum {
	MOST_FRAMES = 128,
	MOST_LOOKED_AT = 128,
	MOST_GOROUTINES = 1 << 24,
	MOST_BSS_BYTES = 1 << 22
};
/* With more goroutines than this, a wait of one of them is mostly missed. */
enum { MANY_GOROUTINES = 4 * MOST_LOOKED_AT, MOST_SEARCHES = 8, WAIT_FRAMES = 8 };

struct go {
	uint64_t all; /* the address of the slice allgs, or 0 */
	int searches;
	uint64_t seed;
};

static bool is_in(const struct module *module)
{
	return module->go.is_of_go;
}

static void *open_go(struct remote *remote)
{
	return remote->go.bytes.length ? xcalloc(1, sizeof(struct go)) : NULL;
}

/* Returns the function, which has no name unless it is Go's. */
static struct go_function add_frame(struct remote *remote, uint64_t pc, struct stack *stack)
{
	struct go_function function = go_table_find(&remote->go, pc);

	if (function.name)
		*APPEND(*stack) = locate_in_process(remote->code, remote->maps, pc);
	return function;
}

static bool is_first(const char *name)
{
	return span_is_any(
		(struct span){ name, strcspn(name, "<") },
		"runtime.goexit runtime.mstart runtime.rt0_go runtime.mcall runtime.morestack");
}

/* Returns whether it is whole. The names, unless NULL, get those of the first frames. */
static bool walk_by_sizes(struct remote *remote, uint64_t pc, uint64_t sp, struct stack *stack,
			  const char **names)
{
	for (size_t depth = 0; depth < MOST_FRAMES; depth++) {
		struct go_function function = add_frame(remote, pc, stack);
		int32_t bytes = function.name ? go_frame_bytes(&remote->go, &function, pc) : -1;

		if (names && depth < WAIT_FRAMES)
			names[depth] = function.name;
		if (bytes < 0 || is_first(function.name))
			return bytes >= 0;
		sp += (uint32_t)bytes + sizeof(pc);
		pc = remote_word(remote, sp - sizeof(pc)) - 1;
	}
	return false;
}

/* A leaf may have no frame yet, or need none. */
static void walk_go(void *state, struct remote *remote, struct walk *walk)
{
	const struct architecture *x86 = &x86_64_architecture;
	const uint64_t *registers = walk->snapshot->registers;
	uint64_t pc = registers[x86->pc], frame = registers[x86->frame_pointer];

	(void)state;
	if (!(walk->snapshot->known >> x86->frame_pointer & 1)) {
		walk->is_whole = walk_by_sizes(remote, pc, registers[x86->sp], &walk->frames, NULL);
		return;
	}

	struct go_function leaf = add_frame(remote, pc, &walk->frames);

	if (leaf.name && !go_frame_bytes(&remote->go, &leaf, pc))
		add_frame(remote, remote_word(remote, registers[x86->sp]) - 1, &walk->frames);
	while (frame && walk->frames.count < MOST_FRAMES &&
	       add_frame(remote, remote_word(remote, frame + sizeof(frame)) - 1, &walk->frames)
		       .name)
		frame = remote_word(remote, frame);
	walk->is_whole = walk->frames.count && (!frame || walk->frames.count > 1);
}

/* The C code below a goroutine's. */
static size_t native_depth(struct code *code, const uint32_t *native, size_t count,
			   struct walk *walk)
{
	size_t depth = 0;

	while (depth < count && native[depth] != walk->frames.at[0] &&
	       !code_module_of(code, native[depth])->go.is_of_go)
		depth++;
	return depth;
}

static bool is_goroutine(struct remote *remote, uint64_t address)
{
	return address && remote_word(remote, address + ITSELF_AT) == address;
}

/* A stripped program has no symbol for it, but no other slice of its shape. */
static uint64_t find_all(struct remote *remote)
{
	struct elf_extent bss = remote->find(remote, ".bss");

	for (uint64_t at = bss.address; at - bss.address < MIN(bss.size, MOST_BSS_BYTES);
	     at += sizeof(at)) {
		uint64_t slice[3];

		remote_copy(remote, at, slice, sizeof(slice));
		if (slice[1] > 1 && slice[1] <= slice[2] && slice[2] < MOST_GOROUTINES &&
		    slice[0] > MOST_GOROUTINES &&
		    is_goroutine(remote, remote_word(remote, slice[0])) &&
		    is_goroutine(remote, remote_word(remote, slice[0] + sizeof(at))))
			return at;
	}
	return 0;
}

/* A request of net/http waits on a channel, while another goroutine reads its socket. */
static enum wall_column state_of(const char *const *names)
{
	static const struct {
		const char *part;
		enum wall_column state;
	} signs[] = { { "Mutex).lockSlow", WALL_LOCK },
		      { "sync.(*RWMutex).", WALL_LOCK },
		      { "SemacquireRWMutex", WALL_LOCK },
		      { "time.Sleep", WALL_SLEEP },
		      { ").Accept", WALL_NONE },
		      { ").roundTrip", WALL_NETWORK },
		      { "poll.(*pollDesc).wait", WALL_NETWORK } };

	for (size_t sign = 0; sign < ARRAY_SIZE(signs); sign++)
		for (size_t i = 0; i < WAIT_FRAMES && names[i]; i++)
			if (strstr(names[i], signs[sign].part))
				return signs[sign].state;
	return WALL_NONE;
}

static void add_parked(struct remote *remote, uint64_t goroutine, struct parked_list *list)
{
	const char *names[WAIT_FRAMES] = { 0 };
	struct parked parked = { .state = WALL_NONE };
	uint64_t sp = remote_word(remote, goroutine + SP_AT);

	if (!remote_word(remote, goroutine + THREAD_AT) &&
	    sp >= remote_word(remote, goroutine + STACK_LOW_AT) &&
	    sp < remote_word(remote, goroutine + STACK_HIGH_AT) &&
	    walk_by_sizes(remote, remote_word(remote, goroutine + PC_AT) - 1, sp, &parked.stack,
			  names) &&
	    !strcmp(names[0], "runtime.gopark"))
		parked.state = state_of(names);
	if (parked.state)
		*APPEND(*list) = parked;
	else
		free(parked.stack.at);
}

/* The first is the main one. */
static void find_parked(void *state, struct remote *remote, struct parked_list *list)
{
	struct go *go = state;

	if (!go->all && go->searches++ < MOST_SEARCHES)
		go->all = find_all(remote);

	uint64_t goroutines = remote_word(remote, go->all),
		 count = remote_word(remote, go->all + sizeof(count));

	list->is_partial = go->all ? count > MANY_GOROUTINES : go->searches > MOST_SEARCHES;
	list->looked_at = (size_t)MIN(count, MOST_LOOKED_AT);
	for (uint64_t i = 0; i < list->looked_at; i++)
		add_parked(remote,
			   remote_word(remote,
				       goroutines +
					       sizeof(i) * (i && count > MOST_LOOKED_AT
								    ? random_next(&go->seed) % count
								    : i)),
			   list);
}

const struct runtime go_runtime = {
	"Go",
	&(const struct walker){ is_in, open_go, walk_go, native_depth, find_parked, free },
	.services = { [SERVICE_COLLECTOR] = { "runtime.gcBgMarkWorker runtime.gcAssistAlloc "
					      "runtime.gcDrain runtime.gcStart runtime.gcMarkDone "
					      "runtime.bgsweep runtime.bgscavenge "
					      "runtime.(*sweepLocked).sweep runtime.wbBufFlush",
					      "Allocate less in the hotspots, or keep fewer "
					      "pointers alive; or collect less often, with a "
					      "higher GOGC." } },
};
