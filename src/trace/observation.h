/*
 * What a source has seen of a thread: the one way into the trace for perf.data, perf script, the
 * ring buffers and the polls. Sources only observe. The rules are in trace/.
 */
#ifndef TRACE_OBSERVATION_H
#define TRACE_OBSERVATION_H

#include "stacks/wait.h"
#include "symbols/identity.h"
#include "symbols/maps.h"

#define NO_CPU UINT32_MAX

/* The thread that a record is of, and when. */
struct sample_id {
	uint64_t time; /* in ns; 0 if it is unknown */
	uint32_t pid, tid, cpu;
};

enum observation_kind {
	OBSERVED_SAMPLE,
	OBSERVED_STATE,
	OBSERVED_FORK,
	OBSERVED_NAME,
	OBSERVED_MAP,
	OBSERVED_CGROUP,
	OBSERVED_EXIT, /* nothing more will be seen of the thread, so it may be forgotten */
};

/* What a thread does from now on. */
struct thread_state {
	struct wait wait; /* any state of counts/wall.h; WALL_NONE once the thread has ended */
	uint32_t frame; /* in which it is blocked, or NO_FRAME */
	uint32_t tie; /* as ties_add() gave it, or 0 */
};

struct observation {
	enum observation_kind kind;
	struct sample_id id;
	union {
		struct {
			uint32_t column, frame; /* NO_FRAME leaves it out of the call tree */
			double value;
			bool is_of_caller; /* as in struct weight */
			bool ends_read; /* it is the last count of a group read */
		} sample;
		struct thread_state state;
		struct {
			uint32_t pid, tid;
			bool gives_maps;
		} parent;
		struct {
			struct span text; /* NULL if the name stays */
			bool is_exec; /* so the process has lost its maps */
		} name;
		struct {
			struct map range; /* its module is ignored */
			struct span path;
			struct build_id id; /* or else: */
			struct file_identity file;
			struct span build; /* in the place of both, as in code_module() */
		} map;
		struct span cgroup;
	};
};

#endif
