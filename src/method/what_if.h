/* What fewer, or more, of an event would do to the lowest ceiling. */
#ifndef METHOD_WHAT_IF_H
#define METHOD_WHAT_IF_H

#include "method/ceilings.h"

/* The gain is NaN where the run refutes that ceiling. */
struct what_if what_if(const struct selection *selection, const struct ceilings *ceilings,
		       const struct ceiling *changed, double factor);

#endif
