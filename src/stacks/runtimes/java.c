/*
 * HotSpot's compiled frames have a fixed size, and its interpreted ones a frame pointer with the
 * method below it. A thread that has left Java code has noted its last frame in an anchor. A method
 * that was inlined counts for its caller. The monitor of synchronized is built from conditions.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "stacks/runtimes/hotspot.h"
#include "stacks/runtimes/runtime.h"

#define COLLECTOR "[Java_garbage_collector]"
#define COMPILER "[Java_JIT_compiler]"

enum { OLDEST_VERSION = 17, NEWEST_VERSION = 25 };
enum { MOST_FRAMES = 64, MOST_THREADS = 1 << 14, WAIT_FRAMES = 8 };
/* Below an interpreted frame's pointer. */
enum { WORD = 8, CALLER_SP_BELOW = WORD, METHOD_BELOW = 3 * WORD };

struct java {
	struct hotspot_vm vm;
	uint64_t list; /* of the threads; each change makes a new one */
	struct keys ids;
	VECTOR(uint64_t) threads; /* numbered like those */
};

struct java_frame {
	uint64_t pc, sp, fp;
};

static bool detect(const struct mapped_file *file)
{
	return span_is(file->name, "libjvm.so");
}

static bool is_in(const struct module *module)
{
	return !strcmp(module->name, "libjvm.so");
}

static void close_java(void *state)
{
	struct java *java = state;

	hotspot_free(&java->vm);
	keys_free(&java->ids);
	free(java->threads.at);
	free(java);
}

static void *open_java(struct remote *remote)
{
	struct java *java = xcalloc(1, sizeof(*java));
	uint64_t version = hotspot_read_fields(&java->vm, remote)
				   ? remote_number(remote, java->vm.at[VM_MAJOR_VERSION], 4)
				   : 0;

	if (version >= OLDEST_VERSION && version <= NEWEST_VERSION)
		return java;
	close_java(java);
	return NULL;
}

static uint32_t id_of(const uint64_t *at, struct remote *remote, uint64_t thread)
{
	return (uint32_t)remote_number(
		remote, remote_word(remote, thread + at[VM_THREAD_OF_SYSTEM]) + at[VM_SYSTEM_ID],
		4);
}

/* 0 for one that runs no Java code. A new list may lie where an old one did. */
static uint64_t find_thread(struct java *java, struct remote *remote, uint32_t id)
{
	const uint64_t *at = java->vm.at;
	uint64_t list = remote_word(remote, at[VM_THREADS]),
		 count = remote_number(remote, list + at[VM_LIST_LENGTH], 4),
		 threads = remote_word(remote, list + at[VM_LIST_THREADS]);
	uint32_t known = keys_find(&java->ids, id);

	if (known != NO_NAME ? id_of(at, remote, java->threads.at[known]) == id
			     : java->list == list + count)
		return known == NO_NAME ? 0 : java->threads.at[known];
	keys_free(&java->ids);
	java->ids = (struct keys){ 0 };
	java->threads.count = 0;
	java->list = list + count;
	for (uint64_t i = 0; i < MIN(count, MOST_THREADS); i++) {
		uint64_t thread = remote_word(remote, threads + i * WORD);

		if (keys_add(&java->ids, id_of(at, remote, thread)) == java->threads.count)
			*APPEND(java->threads) = thread;
	}
	known = keys_find(&java->ids, id);
	return known == NO_NAME ? 0 : java->threads.at[known];
}

static struct java_frame caller_at(struct remote *remote, uint64_t sp)
{
	return (struct java_frame){ remote_word(remote, sp - WORD), sp,
				    remote_word(remote, sp - 2 * (uint64_t)WORD) };
}

/* Returns whether it has come to the call from the virtual machine, or to its limit. */
static bool walk_from(struct java *java, struct remote *remote, struct java_frame frame,
		      struct stack *stack)
{
	uint64_t entry = remote_word(remote, java->vm.at[VM_CALL_STUB_RETURN]);

	for (int left = MOST_FRAMES; left && frame.pc != entry; left--) {
		struct blob blob = hotspot_blob(&java->vm, remote, frame.pc);
		struct java_frame caller = caller_at(remote, frame.sp + blob.frame_bytes);

		if (blob.kind == BLOB_INTERPRETER) {
			blob.location = hotspot_method(
				&java->vm, remote, remote_word(remote, frame.fp - METHOD_BELOW));
			caller = caller_at(remote, frame.fp + 2 * (uint64_t)WORD);
			caller.sp = remote_word(remote, frame.fp - CALLER_SP_BELOW);
		}
		if (blob.kind != BLOB_STUB && blob.location == NO_NAME)
			return false;
		if (blob.kind != BLOB_STUB)
			*APPEND(*stack) = blob.location;
		if (caller.sp <= frame.sp)
			return false;
		frame = caller;
	}
	return true;
}

/* In a stub, a prologue or an epilogue, the caller is where its frames prove it to be. */
static bool walk_from_leaf(struct java *java, struct remote *remote, struct java_frame leaf,
			   struct blob blob, struct stack *stack)
{
	const struct java_frame tries[] = { { remote_word(remote, leaf.sp), leaf.sp + WORD,
					      leaf.fp },
					    caller_at(remote, leaf.sp + 2 * (uint64_t)WORD),
					    caller_at(remote, leaf.fp + 2 * (uint64_t)WORD) };

	if (walk_from(java, remote, leaf, stack))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(tries); i++) {
		stack->count = 0;
		if (blob.kind == BLOB_METHOD)
			*APPEND(*stack) = blob.location;
		if (walk_from(java, remote, tries[i], stack))
			return true;
	}
	stack->count = blob.kind == BLOB_METHOD;
	return false;
}

/* Latches, semaphores and conditions go through acquire() too. */
static enum function_waits waits_in(struct code *code, const struct stack *frames)
{
	enum function_waits waits = WAITS_PASSIVELY;

	for (size_t i = 0; i < MIN(frames->count, WAIT_FRAMES); i++) {
		const struct function *function = code_function(code, frames->at[i]);

		if (function->owner != OWNER_STANDARD)
			break;
		if (text_matches_any("Thread.sleep*", function->name))
			return WAITS_ASLEEP;
		if (text_matches_any(
			    "*.await* *.acquireSharedInterruptibly *.tryAcquireSharedNanos",
			    function->name))
			return WAITS_PASSIVELY;
		if (text_matches_any("AbstractQueued*Synchronizer.acquire StampedLock.acquire*",
				     function->name))
			waits = WAITS_FOR_LOCK;
	}
	return waits;
}

static const char *service_of_thread(const char *name)
{
	if (text_matches_any("C[12]?Compiler* JVMCI*", name))
		return COMPILER;
	return text_matches_any("GC?Thread* G1?* VM?Thread Z[DWU]* Shenandoah*", name) ? COLLECTOR
										       : NULL;
}

static void walk_java(void *state, struct remote *remote, struct walk *walk)
{
	struct java *java = state;
	const struct architecture *x86 = &x86_64_architecture;
	const uint64_t *registers = walk->snapshot->registers, *at = java->vm.at;
	struct java_frame frame = { registers[x86->pc], registers[x86->sp],
				    registers[x86->frame_pointer] };
	struct blob leaf = hotspot_blob(&java->vm, remote, frame.pc);

	if (leaf.kind) {
		walk->is_whole = walk_from_leaf(java, remote, frame, leaf, &walk->frames);
		return;
	}
	if (service_of_thread(walk->name) && !walk->futex) {
		*APPEND(walk->frames) =
			remote_location(remote, span_of(remote->module->name),
					span_of(service_of_thread(walk->name)), 0, OWNER_RUNTIME);
		walk->is_whole = true;
		return;
	}

	uint64_t thread = find_thread(java, remote, (uint32_t)walk->own_id),
		 anchor = thread + at[VM_THREAD_ANCHOR];

	frame = (struct java_frame){ remote_word(remote, anchor + at[VM_ANCHOR_PC]),
				     remote_word(remote, anchor + at[VM_ANCHOR_SP]),
				     remote_word(remote, anchor + at[VM_ANCHOR_FP]) };
	frame.pc = frame.pc ? frame.pc : remote_word(remote, frame.sp - WORD);
	walk->is_whole = thread && frame.sp && walk_from(java, remote, frame, &walk->frames);
	if (walk->futex)
		walk->waits = thread && remote_word(remote, thread + at[VM_THREAD_MONITOR])
				      ? WAITS_FOR_LOCK
				      : waits_in(remote->code, &walk->frames);
}

static size_t native_depth(struct code *code, const uint32_t *native, size_t count,
			   struct walk *walk)
{
	size_t depth = 0;

	(void)walk;
	while (depth < count && code_module_of(code, native[depth])->kind != MODULE_GENERATED)
		depth++;
	return depth;
}

const struct runtime java_runtime = {
	"HotSpot",
	&(const struct walker){ is_in, open_java, walk_java, native_depth, NULL, close_java },
	{ [SERVICE_COLLECTOR] = { COLLECTOR
				  " GangWorker::loop WorkerThread::run ConcurrentGCThread::run "
				  "VM_GC_Operation VM_G1 VM_GenCollect VM_Parallel",
				  "Give the heap more room, with -Xmx and -Xmn; or allocate less "
				  "in the hotspots, or keep less alive." },
	  [SERVICE_COMPILER] = { COMPILER " CompileBroker::compiler_thread_loop",
				 "For a short run, compile less, with -XX:TieredStopAtLevel=1; or "
				 "keep one JVM running for more work." } },
	.detect = detect,
	.lock_functions = "ObjectMonitor::enter",
	.locks_with_conditions = true,
};
