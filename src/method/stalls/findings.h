/* The stalls that stand out, from a recording's spots or from the notes that a saved one has of
 * them. */
#ifndef METHOD_STALLS_FINDINGS_H
#define METHOD_STALLS_FINDINGS_H

#include <stdio.h>

#include "method/hotspots.h"
#include "method/stalls/hot_code.h"

struct listed_instruction {
	const char *text; /* its address, and itself */
	double share; /* of the finding's whole, that it is to blame for */
	bool is_culprit;
	struct hot_line line;
};

struct finding {
	enum stall_kind kind;
	bool is_of_whole; /* of all time in user mode, and not only of its function's */
	bool is_store; /* the largest culprit, which loads nothing */
	double share;
	uint32_t culprits; /* how many instructions have most of it */
	double bytes; /* that the addresses of the largest one cover, with STALL_CACHE_MISSES */
	struct hot_line line; /* of that one; its location tells the function */
	struct {
		struct listed_instruction *at;
		size_t count;
	} loop; /* around that one */
};

/* That of the whole comes first, and then the hottest function's. The caller frees .at; the rest is
 * in the arena. */
struct findings {
	struct finding *at;
	size_t count, room;
};

/* The lines have no text yet. */
struct findings findings_of_spots(struct calls *calls, struct arena *arena);
struct findings findings_of_notes(const struct calls *calls, struct arena *arena);
void findings_write_notes(FILE *out, struct calls *calls, const struct findings *findings);
/* For programs. */
const char *stall_kind_name(enum stall_kind kind);

#endif
