/* The codes of the events that the built-in formulas use. Names are canonical; -1 is no such
 * event. */
#ifndef COUNTS_EVENT_CODES_H
#define COUNTS_EVENT_CODES_H

#include <stdint.h>

#include "counts/cpu.h"

/* Intel's large cores, since Ice Lake, have these in one register. */
#define METRICS_REGISTER                                                             \
	"slots topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound " \
	"topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound"

/* The fields of a raw code for x86. AMD's event number goes on in bits 32 to 35. */
enum { X86_UMASK = 8, X86_EDGE = 18, X86_ANY_THREAD = 21, X86_CMASK = 24, X86_EVENT_HIGH = 32 };

int64_t x86_event_code(enum core core, const char *canonical);
long arm_event_code(const char *canonical);

#endif
