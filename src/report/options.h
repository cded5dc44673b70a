/* What the user asked of a report. Only the model, the formulas, Time and Work bear on a
 * verdict. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include "method/method.h"
#include "read/read.h"
#include "topdown/choose.h"

struct analysis_options {
	struct read_options read;
	struct formula_choice formulas;
	struct model *model; /* NULL: the store's, or else a fit to the input */
	const char *model_name;
	struct method_options methods;
	bool hides_arguments; /* of command lines, as the output is made to be passed on */
	struct {
		bool is_running; /* this very process is spire-perf record */
		bool as_root, without_samples;
	} record;
	bool no_source; /* no line of it is read */
	bool draws_stacks; /* the output has every frame, with what is inlined into it */
	bool keep_runs; /* the totals of each, for a comparison */
	bool live; /* reports are made as it runs, and nothing may grow with time */
};

#endif
