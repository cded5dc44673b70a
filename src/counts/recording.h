/*
 * What the batches of one source refer to: its events and parts, and what is known of its
 * machine. The source fills it in as it goes. It owns all its strings.
 */
#ifndef COUNTS_RECORDING_H
#define COUNTS_RECORDING_H

#include "base/error.h"
#include "base/names.h"
#include "counts/batch.h"
#include "counts/ending.h"
#include "counts/event.h"
#include "counts/event_costs.h"
#include "counts/limits.h"
#include "counts/thread_timeline.h"
#include "counts/ties.h"

enum { MAX_EVENTS = 4096, MAX_CPUS = 8192, MAX_PARTS = 1 << 22, MAX_COMMANDS = 256 };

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
	BY_COMMAND,
	BY_MODULE,
	BY_FUNCTION,
	BY_LINE,
	SCOPE_COUNT
};

/* Who worked out the top-down shares that a recording has in place of counts. */
enum printed_by {
	PRINTER_PERF,
	PRINTER_PERF_TMA, /* under the names of Intel's metrics */
	PRINTER_TOPLEV, /* which leaves out what is under its threshold */
	PRINTER_TOPDOWN_TOOL,
};

enum smt { SMT_UNKNOWN, SMT_OFF, SMT_ON };

/* Where a logical CPU sits. */
struct cpu_topology {
	bool known;
	uint32_t socket, core;
};

/* Where a part is, if it is a CPU, a core or a socket; -1 for what it is not, or is unknown. */
struct site {
	int cpu, core, socket;
};

#define NO_SITE ((struct site){ -1, -1, -1 })

enum counting {
	COUNTED, /* by perf stat, or in a table */
	COUNTED_IN_ROUNDS, /* by perf stat record; each round is one of a count's samples */
	COUNTED_AT_SAMPLES, /* a slice is one group read */
	COUNTED_BY_SAMPLING, /* a slice is the sum of the periods in a window */
};

/* What the samples of a clock tell of one program's time, in seconds. Zeroed, they tell nothing. */
struct sampled_time {
	double span, running; /* of the elapsed time */
	double cpu; /* summed over threads, like the rest */
	double user, library, system,
		faults; /* the second and fourth are parts of the one before */
	bool omits_kernel;
	double unseen; /* the share of the span that then has no samples */
};

/* What spire-perf itself has watched. */
enum watched { WATCHED_NOTHING, WATCHED_COMMAND, WATCHED_PROCESSES, WATCHED_MACHINE };

/* The calls that read and write, but not those that receive and send. Zeroed, they are unknown. */
struct transfers {
	double reads, writes, read_bytes, written_bytes;
};

struct recording {
	const char *name;
	const char *cpu_id; /* as in counts/cpu.h; NULL unless a header says */
	const struct cpu *cpu; /* this and the next as recording_apply_cpu() was told */
	enum vendor vendor;
	size_t settled_events; /* how many it had then */
	enum counting counting;
	enum printed_by printer;
	bool has_group_reads;
	bool is_of_machine; /* a title of perf stat names CPUs, and none names a program */
	struct ending ending;
	const char *target; /* of our own counting, as perf's last arguments; or NULL */
	enum scope by; /* what its parts are: as asked, unless the reader knows better */
	VECTOR(struct event) events;
	struct names spellings; /* numbered like the events */
	struct names keys;
	struct names commands; /* as the titles of perf stat name them */
	struct names parts; /* their names; or, of code, their keys */
	VECTOR(struct part_label {
		const char *name, *module;
	}) labels; /* by part, where they are code */
	VECTOR(struct site) sites; /* by part, where they are places */
	struct calls *calls; /* of trace/calls.h, or NULL. Whoever takes parts frees it */

	struct sampled_time sampled_time;
	struct thread_timeline timeline;
	enum watched watched;
	uint32_t cpus_seen; /* on which the switch records had its threads; or 0 */
	uint32_t most_running; /* of its threads at one time, by those records; or 0 */
	double switched_seconds; /* their CPU time by those; or 0 */
	struct actors programs, cgroups; /* of a watched run; the first also with --by command */
	bool misses_starts; /* of processes that ended unseen; their estimate is that of "[too
			       brief]" */
	struct ties ties;
	struct transfers transfers;
	VECTOR(struct cpu_topology) topology; /* by CPU number */
	bool limits[LIMIT_COUNT];
	struct warnings warnings;
	struct arena arena;
};

/* Anything that fills in a recording and hands its batches to a sink. */
struct producer {
	int (*run)(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error);
	void *context;
};

void recording_init(struct recording *recording, const char *path);
void recording_free(struct recording *recording);

/* Marks it as cut short, with a warning that says where. */
#define RECORDING_CUT(recording, code, ...) \
	((recording)->ending.is_cut = true, warnings_add(&(recording)->warnings, code, __VA_ARGS__))

/* Sets that limit, with a warning that says what is missed and what would show it. */
#define RECORDING_LIMIT(recording, limit, ...) \
	((recording)->limits[limit] = true,    \
	 warnings_add(&(recording)->warnings, limit_code(limit), __VA_ARGS__))

/* The number of the event with that name, which is added if it is new. */
int recording_event(struct recording *recording, struct span name, uint32_t *event,
		    struct error *error);
int recording_part(struct recording *recording, struct span name, uint32_t *part,
		   struct error *error);
/* The same for a CPU, core or socket. */
int recording_place(struct recording *recording, struct span name, struct site site, uint32_t *part,
		    struct error *error);
/* By its header, or else by the names of its events, if they agree. */
enum vendor recording_vendor(const struct recording *recording);
/* Gives each event the meaning and the cost that it has on that CPU, which may be NULL. */
void recording_apply_cpu(struct recording *recording, enum vendor vendor, const struct cpu *cpu);
/* As struct slice has it. Commands past the limit share one number, with a warning. */
uint32_t recording_command(struct recording *recording, struct span name);
/* For a title that names no command, such as "process id '12'": perf's option, as "-p"; else
 * NULL. */
const char *title_option(const char *title);
/* The part that a CPU belongs to, by CPU, core or socket. NO_PART if that is unknown. */
int recording_cpu_part(struct recording *recording, uint32_t cpu, enum scope by, uint32_t *part,
		       struct error *error);

static inline bool recording_is_sampled(const struct recording *recording)
{
	return recording->counting >= COUNTED_AT_SAMPLES;
}

static inline struct site recording_site(const struct recording *recording, uint32_t part)
{
	return part < recording->sites.count ? recording->sites.at[part] : NO_SITE;
}

/* Whether its parts are listed by their share. Stretches of time keep their order. */
static inline bool scope_is_ranked(enum scope scope)
{
	return scope > BY_PHASE;
}

static inline bool scope_is_place(enum scope scope)
{
	return scope == BY_CPU || scope == BY_CORE || scope == BY_SOCKET;
}

static inline bool scope_is_code(enum scope scope)
{
	return scope >= BY_MODULE;
}

/* As --by spells it. */
const char *scope_name(enum scope scope);

#endif
