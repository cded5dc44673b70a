/*
 * What the slices of one source refer to: its events and parts, and what is known of its
 * machine. The source fills it in as it goes. It owns all its strings.
 */
#ifndef COUNTS_RECORDING_H
#define COUNTS_RECORDING_H

#include "base/error.h"
#include "base/names.h"
#include "counts/event.h"
#include "counts/slice.h"

enum { MAX_EVENTS = 4096, MAX_CPUS = 8192, MAX_PARTS = 1 << 22 };

enum scope {
	BY_NOTHING,
	BY_INTERVAL,
	BY_PHASE,
	BY_CPU,
	BY_CORE,
	BY_SOCKET,
	BY_THREAD,
	BY_CGROUP,
	BY_PROCESS,
	BY_MODULE,
	BY_FUNCTION,
	SCOPE_COUNT
};

enum smt { SMT_UNKNOWN, SMT_OFF, SMT_ON };

/* Where a logical CPU sits. */
struct seat {
	bool known;
	uint32_t socket, core;
};

struct recording {
	const char *name;
	const char *cpu_id; /* as in counts/cpu.h; NULL unless a header says */
	bool sampled; /* its counts have samples */
	VECTOR(struct event) events;
	struct names spellings; /* numbered like the events */
	struct names keys;
	struct names parts;
	VECTOR(struct seat) seats; /* by CPU number */
	struct warnings warnings;
	struct arena arena;
};

void recording_init(struct recording *recording, const char *path);
void recording_free(struct recording *recording);

/* The number of the event with that name, which is added if it is new. */
int recording_event(struct recording *recording, struct span name, uint32_t *event,
		    struct error *error);
int recording_part(struct recording *recording, struct span name, uint32_t *part,
		   struct error *error);
/* The part that a CPU belongs to, by CPU, core or socket. NO_PART if that is unknown. */
int recording_cpu_part(struct recording *recording, uint32_t cpu, enum scope by, uint32_t *part,
		       struct error *error);

/* As --by spells it. */
const char *scope_name(enum scope scope);

#endif
