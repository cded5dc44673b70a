/* The sums of each interval, for --by interval. Only the newest are in memory. Zeroed, it is
 * empty. */
#ifndef PROFILE_INTERVAL_LOG_H
#define PROFILE_INTERVAL_LOG_H

#include "base/spool.h"
#include "profile/sums.h"

struct logged_interval {
	uint64_t number;
	struct sums sums;
};

struct interval_log {
	VECTOR(struct logged_interval) open; /* in rising order */
	struct spool closed;
	size_t valid; /* how many of the closed ones are; the others are left out */
};

/* Opens the interval if it is newer than all others. The pointer holds until the next is opened. */
struct sums *interval_log_sums(struct interval_log *log, uint64_t number);
/* Closes those before that one. */
int interval_log_close(struct interval_log *log, uint64_t number, struct error *error);
/* Reads the closed interval at *offset, which starts at 0, and moves on. The caller frees its
 * sums. */
int interval_log_read(const struct interval_log *log, size_t *offset,
		      struct logged_interval *interval, struct error *error);
void interval_log_free(struct interval_log *log);

#endif
