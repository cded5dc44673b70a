/* Gives each pile of the hot code the kind of stall that it shows, if it shows one. */
#ifndef METHOD_STALLS_RULES_H
#define METHOD_STALLS_RULES_H

#include "method/stalls/hot_code.h"

void rules_apply(struct hot_code *hot);

#endif
