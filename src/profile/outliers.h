/* Which slices cannot be right. */
#ifndef PROFILE_OUTLIERS_H
#define PROFILE_OUTLIERS_H

#include "profile/paired.h"

enum flaw { FLAW_NONE, FLAW_WRAPPED, FLAW_TOO_FAST, FLAW_SLIVER, FLAW_BAD_EDGE, FLAW_COUNT };

/* is_ipc says that Time is cycles and Work is instructions. */
enum flaw outlier_flaw(const struct batch *batch, size_t row, const struct event_counts *time,
		       const struct event_counts *work, bool is_ipc);
/* dropped[] counts slices by flaw. */
void outliers_warn(const uint64_t dropped[FLAW_COUNT], struct warnings *warnings);

#endif
