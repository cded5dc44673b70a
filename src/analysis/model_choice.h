/* Which model a recording is held against, and which of its rooflines an event gets. */
#ifndef ANALYSIS_MODEL_CHOICE_H
#define ANALYSIS_MODEL_CHOICE_H

#include "analysis/study.h"

/* From the first slice, sets the study's model, and the Time and Work that go with it. */
int model_choose(struct study *study, const struct slice *first, struct pairing_options *pairing,
		 struct error *error);
/* Whether the model and the recording are known to be of different CPUs. */
bool model_is_foreign(const struct study *study);
/* NULL if the model has none. */
struct metric *model_metric_for(const struct model *model, const struct event *event);

#endif
