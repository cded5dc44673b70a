/* Where this machine's timer samples land. The tests link a replay in its place. */
#ifndef COLLECT_LANDING_H
#define COLLECT_LANDING_H

#include <stdbool.h>

/* Whether they pile up one instruction behind a stall. It takes a few milliseconds to find out, and
 * is false except on x86-64. */
bool samples_land_behind_stalls(void);

#endif
