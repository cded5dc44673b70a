#include "method/table.h"

#include "method/costs.h"
#include "method/roofline.h"
#include "method/topdown.h"
#include "method/walltime.h"

const struct method *const methods[] = {
	&walltime_method,
	&topdown_method,
	&roofline_method,
	&costs_method,
};
const size_t method_count = ARRAY_SIZE(methods);

const char retiring_advice[] = "Only fewer instructions will help much: a better algorithm, less "
			       "work in the hotspots, or vector instructions.";
