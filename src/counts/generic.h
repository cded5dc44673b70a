/* The numbers by which the kernel knows perf's generic hardware, software and cache events. */
#ifndef COUNTS_GENERIC_H
#define COUNTS_GENERIC_H

#include <stdbool.h>
#include <stdint.h>

/* As perf spells it, for the caller to free; NULL if the numbers are of no generic event. */
char *generic_event_name(uint32_t type, uint64_t config);
bool generic_event_code(const char *canonical, uint32_t *type, uint64_t *config);

#endif
