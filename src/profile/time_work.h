/* Which events of a recording serve as Time and Work, and which PMU each event belongs to. */
#ifndef PROFILE_TIME_WORK_H
#define PROFILE_TIME_WORK_H

#include "counts/recording.h"
#include "profile/outliers.h"

enum { MAX_PMUS = 8 };

/* The events of one kind of core. PMU 0 has all that belong to none. */
struct pmu {
	const char *name;
	uint32_t time, work; /* the events that serve as those, or NO_EVENT */
	bool is_ipc;
	uint64_t slices; /* that gave a throughput */
	uint64_t dropped[FLAW_COUNT];
};

struct event_use {
	uint32_t pmu;
	uint8_t as_time, as_work; /* how well it serves as that; 0 for not at all */
	bool counted, unsupported; /* ever */
	double scale; /* to the wanted unit of Time */
};

struct base_names {
	const char *time, *work; /* NULL for cycles and instructions, or a sample file's own */
	const char *time_unit; /* Time in another unit of time is converted to this one */
};

struct time_work {
	const struct recording *recording;
	struct base_names wanted;
	VECTOR(struct pmu) pmus;
	VECTOR(struct event_use) uses; /* by event */
};

void time_work_init(struct time_work *time_work, const struct recording *recording,
		    struct base_names wanted);
void time_work_free(struct time_work *time_work);
/* Catches up with the recording's events. */
void time_work_learn(struct time_work *time_work);
/* The first pair that a PMU is given stays. */
void time_work_name(struct time_work *time_work, uint32_t pmu, uint32_t time, uint32_t work);
/* Fails if a sample file's Time and Work are not those that are wanted. */
int time_work_check_given(const struct time_work *time_work, uint32_t time, uint32_t work,
			  struct error *error);

static inline bool is_base(const struct event_use *use)
{
	return use->as_time | use->as_work;
}

/* The PMU's Time, also where it has no Work; NO_EVENT if none was counted. */
uint32_t time_work_time_event(const struct time_work *time_work, uint32_t pmu);
/* The PMU with the most slices that gave a throughput; NULL if none did. */
const struct pmu *time_work_main_pmu(const struct time_work *time_work);
/* Adds the outliers that were dropped. */
void time_work_warn(const struct time_work *time_work, struct warnings *warnings);
/* Why there are no samples, and what to do, as one line for the caller to free. */
char *time_work_explain(const struct time_work *time_work);
/* The same as an error. */
int time_work_refuse(const struct time_work *time_work, struct error *error);

#endif
