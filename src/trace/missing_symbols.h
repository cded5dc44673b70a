/* What could not be named in a recording's code, and how to get it. */
#ifndef TRACE_MISSING_SYMBOLS_H
#define TRACE_MISSING_SYMBOLS_H

#include "counts/recording.h"
#include "trace/calls.h"

/* The calls are settled. */
void missing_symbols_warn(struct calls *calls, struct recording *recording);

#endif
