/* A sample file is paired already, and trusted as it is, so that results equal the published
 * method's. */
#ifndef PROFILE_GIVEN_PAIRS_H
#define PROFILE_GIVEN_PAIRS_H

#include "profile/time_work.h"

enum { GIVEN_MEAN_COLUMNS = 2 * MAX_PMUS };

/* means has that many columns, for each PMU's Time and Work; NULL if only samples are wanted. */
void pair_as_given(struct time_work *time_work, struct paired *paired,
		   const struct cell_store *means);

#endif
