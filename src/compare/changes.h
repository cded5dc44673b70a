/* From the reports of two sides to a list of all that can be compared. */
#ifndef COMPARE_CHANGES_H
#define COMPARE_CHANGES_H

#include "compare/change.h"
#include "report/report.h"

/* Its strings are the reports', or its own. A zeroed list is empty. */
struct changes {
	struct change *at; /* by quantity; parts and functions by the size of their change */
	size_t count, room;
	double runs[2];
	bool has_unknown_runs[2]; /* there were at least that many */
	bool paired;
	enum scope by; /* what its parts are */
	/* By side, of its parts and of its functions: what they are amounts of, if it has any. */
	struct amounts {
		const char *unit;
		double inputs; /* that have them */
		double sample; /* as in struct observation */
		double whole; /* the sum over those inputs */
	} parts[2], functions[2];
	struct names index;
	struct arena arena;
};

/* The reports were made with .keep_runs. */
void changes_find(struct changes *changes, const struct report *const sides[2],
		  struct warnings *warnings);
void changes_free(struct changes *changes);
/* The total of that event, on all kinds of core; NULL if there is none. */
const struct change *changes_of_event(const struct changes *changes, const char *key);
/* For all kinds of core together; NULL unless both sides have it. */
const struct change *changes_first(const struct changes *changes, enum quantity quantity);

#endif
