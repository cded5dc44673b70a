/* The costs method's sentences and table. */
#ifndef METHOD_COSTS_WORDS_H
#define METHOD_COSTS_WORDS_H

#include "method/costs.h"

/* A row of the cost table as it is shown. */
struct shown_cost {
	const char *name;
	enum category category;
	struct range share;
	const struct cost_row *line; /* NULL for the useful work and for the rest */
	bool is_verdict;
};

/* Row 0 is the useful work, then come the table's lines, and then what they do not explain. */
struct shown_cost cost_at(const struct method_context *context, size_t row);
/* Unasked, the table gives way to better evidence. */
bool costs_are_shown(const struct method_context *context);

#endif
