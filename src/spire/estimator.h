/*
 * Holds a profile's samples against a model's rooflines, and leaves the scores in its sums. With no
 * model, it first trains one on the samples themselves: a self-fit.
 */
#ifndef SPIRE_ESTIMATOR_H
#define SPIRE_ESTIMATOR_H

#include "profile/profile.h"
#include "spire/kept_samples.h"
#include "spire/model_choice.h"
#include "spire/scorer.h"
#include "spire/train.h"

/* The samples of one metric that lie furthest left, right, up and down. */
struct extremes {
	struct point at[4];
	bool any;
};

/* Zeroed, it may be freed. */
struct estimator {
	struct model_request request;
	enum model_source source;
	struct model *model; /* its own, unless it is the request's */
	VECTOR(struct metric *) metrics; /* by event; NULL where the model has none */
	VECTOR(struct scorer) scorers; /* likewise, of those that have been needed */
	VECTOR(struct extremes) extremes; /* by event */

	struct trainer trainer;
	struct kept_samples samples;
};

/* Chooses the model. Returns in *names the Time and Work that go with it. */
int estimator_start(struct estimator *estimator, const struct model_request *request,
		    struct recording *recording, const struct batch *first,
		    struct base_names *names, struct error *error);
/* Takes the batch that was added to the profile last. */
int estimator_add(struct estimator *estimator, struct profile *profile, struct error *error);
/* Brings the rooflines up to date. Unless the profile keeps its latest, no batch may follow. */
int estimator_conclude(struct estimator *estimator, struct profile *profile, struct error *error);
/* Adds a self-fit's scores, which came too late for the log. *next starts at 0 for the first. */
void estimator_score_interval(const struct estimator *estimator, uint32_t pmu,
			      struct logged_interval *interval, size_t *next);
/* Keeps only the rooflines. Nothing can be scored after that. */
void estimator_shed(struct estimator *estimator);
void estimator_free(struct estimator *estimator);

static inline bool estimator_is_self_fit(const struct estimator *estimator)
{
	return estimator->source == MODEL_SELF;
}

#endif
