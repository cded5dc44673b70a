#include "method/table.h"

#include "method/costs.h"
#include "method/roofline.h"
#include "method/stalls/stalls.h"
#include "method/topdown.h"
#include "method/walltime.h"

const struct method *const methods[] = {
	&walltime_method, &stalls_method, &topdown_method, &roofline_method, &costs_method,
};
const size_t method_count = ARRAY_SIZE(methods);
