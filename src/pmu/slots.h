/* Intel's topdown events are read from one register, and the kernel wants slots to lead their
 * group. */
#ifndef PMU_SLOTS_H
#define PMU_SLOTS_H

#include "pmu/spec.h"

/* Gathers those that stand alone into one group, and puts slots first, adding it if need be. */
void specs_group_under_slots(struct specs *specs);

#endif
