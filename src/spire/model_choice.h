/* Which model a recording gets: the one that was given, one from the store, or none. */
#ifndef SPIRE_MODEL_CHOICE_H
#define SPIRE_MODEL_CHOICE_H

#include "counts/cpu.h"
#include "counts/recording.h"
#include "spire/model.h"

enum model_source { MODEL_FILE, MODEL_STORE, MODEL_SELF };

/* What the user said; each may be NULL. */
struct model_request {
	struct model *model;
	const char *model_name;
	const struct cpu *cpu;
	const char *time, *work;
	unsigned jobs; /* threads to fit on */
};

/*
 * Decides by the first batch. A model from the store is the caller's to free; *model is NULL if
 * none fits.
 */
int model_choose(const struct model_request *request, struct recording *recording,
		 const struct batch *first, struct model **model, struct error *error);
/* Whether the model and the recording are known to be of different CPUs. */
bool model_is_foreign(const struct model *model, const struct recording *recording,
		      const struct cpu *named);
/* NULL if the model has none. */
struct metric *model_metric_for(const struct model *model, const struct event *event);
/* As JSON has it. */
const char *model_source_name(enum model_source source);

#endif
