/* Where the elapsed time went. The other methods explain only its running share. */
#ifndef METHOD_WALLTIME_H
#define METHOD_WALLTIME_H

#include "method/wall_nodes.h"

extern const struct method walltime_method; /* in walltime_words.c */

struct breakdown walltime_run(const struct selection *selection,
			      const struct method_inputs *inputs);

#endif
