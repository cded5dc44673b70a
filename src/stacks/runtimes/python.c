/*
 * CPython's frames are a list in its memory, whose layout is fixed for each minor version. Its
 * interpreter lock is a condition in _PyRuntime, whose waiters time out every 5 ms by default.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "stacks/runtimes/python_code.h"
#include "stacks/runtimes/runtime.h"

#define MOST_SWITCH_SECONDS 0.01
#define COLLECTOR "[Python_garbage_collector]"

/* From 3.12 on, a frame with this owner or a later one only marks a call from C. */
enum { OWNED_BY_C = 3, STACK_REFERENCE_BITS = 3 };
enum { MOST_THREADS = 4096, MOST_FRAMES = 256, FINAL_RELEASE = 0xf };
/* Where glibc's pthread_t has the thread's ID. */
enum { PTHREAD_ID_AT = 0x2d0 };

struct python {
	struct python_codes codes;
	struct elf_extent runtime;
	struct keys ids; /* of the threads that have been found */
	VECTOR(uint64_t) threads; /* their states, numbered like those */
	bool has_not_collected; /* at some look, so the flag is where it is thought to be */
};

/* As python3.11 or libpython3.6m.so.1.0. A free-threaded python3.13t has no such lock. */
static bool detect(const struct mapped_file *file)
{
	struct span rest =
		span_skip(file->name, span_starts(file->name, "lib") ? strlen("lib") : 0);

	if (!span_starts(rest, "python"))
		return false;
	rest = span_skip(rest, strlen("python"));
	while (rest.length && strchr("0123456789.dm", *rest.at) && !span_starts(rest, ".so"))
		rest = span_skip(rest, 1);
	return !rest.length || span_starts(rest, ".so");
}

static void classify_futex(const struct futex_wait *futex, struct wait *wait)
{
	if (futex->seconds_left < MOST_SWITCH_SECONDS)
		*wait = (struct wait){ .state = WALL_LOCK, .is_timed = true, .is_for_gil = true };
}

static bool is_in(const struct module *module)
{
	return (span_starts(span_of(module->name), "python") ||
		span_starts(span_of(module->name), "libpython3")) &&
	       elf_find(module->binary, "_PyRuntime").address;
}

/* Before 3.11 only the file's name tells. A letter after the version marks a build with another
 * layout. */
static unsigned minor_version(struct remote *remote)
{
	const char *dot = strstr(remote->module->name, "python3.");
	uint64_t at = remote->find(remote, "Py_Version").address,
		 version = remote_number(remote, at, 4);
	char *end = "";
	unsigned named = dot ? (unsigned)strtoul(dot + strlen("python3."), &end, 10) : 0;

	if (*end && *end != '.')
		return 0;
	return !at							     ? named
	       : version >> 24 == 3 && (version >> 4 & 0xf) == FINAL_RELEASE ? version >> 16 & 0xff
									     : 0;
}

static void *open_python(struct remote *remote)
{
	const struct python_layout *layout = python_layout_of(minor_version(remote));
	struct python *python = layout ? xcalloc(1, sizeof(*python)) : NULL;

	if (python) {
		python->codes = (struct python_codes){
			layout, .type = remote->find(remote, "PyCode_Type").address
		};
		python->runtime = remote->find(remote, "_PyRuntime");
	}
	return python;
}

static pid_t id_of(const struct python_layout *layout, struct remote *remote, uint64_t thread)
{
	uint64_t id = remote_word(remote, thread + layout->thread_id);

	return (pid_t)(layout->minor < 11 ? remote_number(remote, id + PTHREAD_ID_AT, 4) : id);
}

/* After a fork, the one thread that is left may still have its old ID. */
static uint64_t find_thread(struct python *python, struct remote *remote, uint64_t interpreter,
			    const struct walk *walk)
{
	const struct python_layout *layout = python->codes.layout;
	uint32_t known = keys_find(&python->ids, (uint32_t)walk->own_id);
	uint64_t thread = remote_word(remote, interpreter + layout->first_thread), last = 0;

	if (known != NO_NAME && id_of(layout, remote, python->threads.at[known]) == walk->own_id)
		return python->threads.at[known];
	for (int left = MOST_THREADS;
	     thread && left && id_of(layout, remote, thread) != walk->own_id; left--) {
		last = thread;
		thread = remote_word(remote, thread + layout->next_thread);
	}
	if (!thread || python->ids.count == MOST_THREADS)
		return thread || !walk->is_first ? thread : last;
	known = keys_add(&python->ids, (uint32_t)walk->own_id);
	EXTEND(python->threads, (size_t)known + 1);
	return python->threads.at[known] = thread;
}

/* The flag is the interpreter's, and a thread that waits is not the one that collects. */
static void add_collector(struct python *python, struct remote *remote, uint64_t interpreter,
			  struct walk *walk)
{
	uint64_t flag = remote_number(remote, interpreter + python->codes.layout->collecting, 4);

	python->has_not_collected |= !flag;
	if (flag == 1 && python->has_not_collected && walk->snapshot->known)
		*APPEND(walk->frames) = remote_location(remote, span_of(remote->module->name),
							span_of(COLLECTOR), 0, OWNER_RUNTIME);
}

/* These modules build waits for work from locks. */
static enum function_waits waits_in(struct code *code, uint32_t location)
{
	return code_function(code, location)->owner == OWNER_STANDARD &&
			       strstr(code_module_of(code, location)->path, "/logging/") == NULL
		       ? WAITS_PASSIVELY
		       : WAITS_FOR_LOCK;
}

static void walk_python(void *state, struct remote *remote, struct walk *walk)
{
	struct python *python = state;
	const struct python_layout *layout = python->codes.layout;
	uint64_t interpreter =
			 remote_word(remote, python->runtime.address + layout->first_interpreter),
		 thread = find_thread(python, remote, interpreter, walk),
		 frame = thread ? remote_word(remote, thread + layout->frame) : 0;

	if (layout->minor == 11 || layout->minor == 12)
		frame = remote_word(remote, frame + layout->frame_of_c);
	walk->is_for_gil = walk->futex - python->runtime.address < python->runtime.size;
	if (frame)
		add_collector(python, remote, interpreter, walk);
	for (int left = MOST_FRAMES; frame && left;
	     left--, frame = remote_word(remote, frame + layout->caller)) {
		if (layout->minor >= 12 &&
		    remote_number(remote, frame + layout->owner, 1) >= OWNED_BY_C)
			continue;

		uint32_t location = python_location(
			&python->codes, remote,
			remote_word(remote, frame + layout->code) & ~(uint64_t)STACK_REFERENCE_BITS,
			remote_number(remote, frame + layout->instruction,
				      layout->minor < 11 ? 4 : 8));

		if (location == NO_NAME)
			return;
		*APPEND(walk->frames) = location;
	}
	walk->is_whole = walk->frames.count;
	if (walk->futex && walk->frames.count)
		walk->waits = walk->is_for_gil ? WAITS_FOR_LOCK
					       : waits_in(remote->code, walk->frames.at[0]);
}

/* A wait in an extension is no lock of Python's, and a collection meanwhile is another thread's. */
static void note_extension(struct code *code, struct walk *walk)
{
	struct stack *frames = &walk->frames;

	walk->waits = walk->is_for_gil ? walk->waits : WAITS_UNKNOWN;
	if (frames->count > 1 && !strcmp(code_function(code, *frames->at)->name, COLLECTOR))
		memmove(frames->at, frames->at + 1, --frames->count * sizeof(*frames->at));
}

static size_t native_depth(struct code *code, const uint32_t *native, size_t count,
			   struct walk *walk)
{
	size_t first = count;

	for (size_t i = 0; i < count; i++) {
		const struct module *module = code_module_of(code, native[i]);

		if (first == count && module->owner != OWNER_RUNTIME && !module->is_interpreter)
			note_extension(code, walk);
		if (!module->is_interpreter)
			continue;
		first = MIN(first, i);
		if (span_starts(span_of(code_function(code, native[i])->name), "_PyEval_EvalFrame"))
			return i;
	}
	return MIN(first + 1, count);
}

static void close_python(void *state)
{
	struct python *python = state;

	python_codes_free(&python->codes);
	keys_free(&python->ids);
	free(python->threads.at);
	free(python);
}

const struct runtime python_runtime = {
	"Python",
	&(const struct walker){ is_in, open_python, walk_python, native_depth, NULL, close_python },
	{ [SERVICE_COLLECTOR] = { COLLECTOR " gc_collect_main collect_with_callback",
				  "Make fewer container objects, or collect less often: "
				  "gc.set_threshold(), gc.freeze() after start-up, or gc.disable() "
				  "around the work." } },
	.detect = detect,
	.classify_futex = classify_futex,
};
