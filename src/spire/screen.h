/* Tells the slices that cannot be right. One of them would lift a roofline for good. */
#ifndef SPIRE_SCREEN_H
#define SPIRE_SCREEN_H

#include "counts/slice.h"

enum flaw { FLAW_NONE, FLAW_WRAPPED, FLAW_TOO_FAST, FLAW_SLIVER, FLAW_BAD_EDGE, FLAW_COUNT };

/* A counter that went backwards shows as a number near 2^64. */
static inline bool is_wrapped(double value)
{
	return value >= 0x1p62;
}

/* Counted for so short a moment that scaling it up to the slice is guesswork. */
static inline bool is_sliver(const struct count *count)
{
	return count->running < 0.02f && count->seconds < 1e-3;
}

/* is_ipc says that Time is cycles and Work is instructions. */
enum flaw screen(const struct slice *slice, const struct count *time, const struct count *work,
		 bool is_ipc);
/* dropped[] counts slices by flaw. */
void screen_warn(const uint64_t dropped[FLAW_COUNT], struct warnings *warnings);

#endif
