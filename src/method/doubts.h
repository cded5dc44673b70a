/* Every reason not to trust a verdict fully. The manual and the tests are checked against the
 * table. */
#ifndef METHOD_DOUBTS_H
#define METHOD_DOUBTS_H

#include <stdint.h>

enum confidence { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH };

enum doubt {
	DOUBT_METHODS_DISAGREE,
	DOUBT_FEW_SAMPLES,
	DOUBT_REFUTED,
	DOUBT_MOSTLY_OUTSIDE,
	DOUBT_OTHER_CPU,
	DOUBT_NO_BETTER_THAN_MEAN,
	DOUBT_TOO_RARE,
	DOUBT_WEAK_SELF_FIT,
	DOUBT_INCONSISTENT,
	DOUBT_MUCH_UNEXPLAINED,
	DOUBT_FRONT_END_UNCOUNTED,
	DOUBT_WIDE_SHARE,
	DOUBT_MOSTLY_IDLE,
	DOUBT_AMBIGUOUS_EVENT,
	DOUBT_START_UP,
	DOUBT_HAND_OVERS,
	DOUBT_MOSTLY_UNOBSERVED,
	DOUBT_ESTIMATE,
	DOUBT_HINT_DISAGREES,
	DOUBT_REASON_UNSEEN,
	DOUBT_PARTLY_UNOBSERVED,
	DOUBT_BLIND_SPOT,
	DOUBT_HIDDEN_LOCK,
	DOUBT_FAULT_COST,
	DOUBT_DISK_COST,
	DOUBT_BRIEF,
	DOUBT_PLACE_UNKNOWN,
	DOUBT_RUNTIME_UNSEEN,
	DOUBT_BROKEN_STACKS,
	DOUBT_PLACE_UNSURE,
	DOUBT_NAMES_UNCHECKED,
	DOUBT_SMALL_SHARE,
	DOUBT_CLOSE_RIVAL,
	DOUBT_MULTIPLEXED,
	DOUBT_PARTLY_OUTSIDE,
	DOUBT_ERROR_UNKNOWN,
	DOUBT_LITTLE_BETTER_THAN_MEAN,
	DOUBT_CEILING_FAR_ABOVE,
	DOUBT_WIDE_RANGE,
	DOUBT_FEW_INTERVALS,
	DOUBT_UNKNOWN_EVENT,
	DOUBT_SELF_FIT,
	DOUBT_SHORT_MULTIPLEXED,
	DOUBT_CPU_ASSUMED,
	DOUBT_HIDDEN_SHARES,
	DOUBT_COUNT
};

/* A bit for each. */
typedef uint64_t doubt_set;

struct doubt_row {
	const char *code;
	enum confidence cap;
	const char *text;
};

extern const struct doubt_row doubt_table[DOUBT_COUNT];

/* The set of that one doubt if the condition holds, and else the empty one. */
static inline doubt_set doubt_if(int condition, enum doubt doubt)
{
	return condition ? 1ULL << doubt : 0;
}

enum confidence confidence_with(doubt_set doubts);
const char *confidence_name(enum confidence confidence);

#endif
