/*
 * From counts to samples: keeps PMUs apart, screens each slice, and pairs every metric with the
 * Time and Work that were counted beside it. Which columns those may be is worked out once for a
 * layout.
 */
#ifndef PROFILE_PAIRING_H
#define PROFILE_PAIRING_H

#include "profile/paired.h"
#include "profile/time_work.h"

struct pairing {
	struct time_work time_work;
	bool samples_only; /* of a sample file, nothing but paired.samples is wanted */
	struct paired paired[MAX_PMUS]; /* of the last batch; as many as there are PMUs */

	/* The plan for the layout in hand. */
	uint64_t serial;
	VECTOR(struct planned_event) events;
	VECTOR(uint32_t) next_column; /* by column: the next of the same event */
	VECTOR(uint32_t) planned; /* by event: 1 more than its place in .events, or 0 */
	bool by_group[MAX_PMUS]; /* there is more than one Time and Work to choose from */

	/* What .paired points to, if not to the batch. */
	struct cell_store merged;
	VECTOR(double) means;
	VECTOR(struct event_counts) candidates;
};

void pairing_init(struct pairing *pairing, const struct recording *recording,
		  struct base_names wanted, bool samples_only);
/* Frees all but the choice of Time and Work, once no batch is to follow. */
void pairing_shed(struct pairing *pairing);
void pairing_free(struct pairing *pairing);
/* Fills in .paired. The slices of parts are not counted in the choice of Time and Work, since they
 * repeat those of the whole. */
int pairing_pair(struct pairing *pairing, const struct batch *batch, bool of_parts,
		 struct error *error);

#endif
