/* The fold of a trace by program and by cgroup. A process counts under the name that it has at the
 * time. */
#ifndef TRACE_PROGRAMS_H
#define TRACE_PROGRAMS_H

#include "counts/recording.h"
#include "trace/machine.h"
#include "trace/row.h"

/* Returns the number of its program. */
uint32_t programs_add_row(struct recording *recording, struct machine *machine,
			  const struct trace_row *row);
/* Counts the starts. Call before the machine gets the observation. */
void programs_observe(struct recording *recording, struct machine *machine,
		      const struct observation *seen);
/* Counts those of the processes that are left. */
void programs_finish(struct recording *recording, struct machine *machine);

static inline struct actor *program_named(struct recording *recording, struct span name)
{
	uint32_t number = actors_add(&recording->programs,
				     name.length ? name : span_of(UNREAD_NAME), span_of(""), 0);

	return &recording->programs.at[number];
}

#endif
