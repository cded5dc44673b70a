/*
 * A model: for each metric, what its rooflines are fitted to. Merging two gives exactly the model
 * of all their inputs, in whatever order. A model owns all that it points to.
 */
#ifndef SPIRE_MODEL_H
#define SPIRE_MODEL_H

#include "base/error.h"
#include "base/names.h"
#include "counts/event.h"
#include "spire/plot.h"
#include "spire/robust.h"
#include "spire/roofline.h"
#include "spire/sketch.h"

enum {
	MAX_MODEL_METRICS = 16384,
	MAX_SKETCHED_WORKLOADS = 64,
	SKETCH_POINTS = 128, /* for one workload at most */
	METRIC_POINTS = 2048, /* for all workloads together */
};

struct sketches {
	struct sketch *at;
	size_t count, room;
};

struct metric {
	const char *name, *key, *pmu; /* as in struct event */
	uint64_t samples;
	double least_intensity, most_intensity;
	struct envelope envelope;
	struct sketches sketches; /* by rising workload */
	/*
	 * The corners of each workload's own envelope, likewise. The published roofline rests on
	 * these few samples, which a sketch mostly lacks. A model's file need not have them.
	 */
	struct sketches outlines;

	bool is_queued; /* to be fitted; two events may have one metric */
	bool fitted; /* the next two are up to date */
	struct roofline roofline;
	struct robust robust;
};

/* Standard deviations of log(predicted / measured) for workloads that were left out; or NaN. */
struct model_error {
	double ceiling; /* the same as one of the next two */
	double robust, published, baseline;
	bool published_wins; /* it came closer for most of them, and so gives the ceiling */
};

struct model {
	const char *time, *work;
	const char *time_unit; /* NULL for a plain count, or if unknown */
	const char *cpu; /* NULL if unknown, "mixed" for several */
	const char *origin; /* "trained", "calibrated" or "mixed" */
	uint64_t workloads;
	VECTOR(uint64_t) sketched; /* the workloads that have sketches: the lowest, rising */
	struct model_error error;
	VECTOR(struct metric *) metrics;
	struct names index; /* numbered like the metrics */
	struct arena arena;
};

static inline struct model_error model_error_of(double robust, double published, double baseline,
						bool published_wins)
{
	return (struct model_error){ published_wins ? published : robust, robust, published,
				     baseline, published_wins };
}

struct model *model_new(void);
/* Frees the samples of a fitted model, which then cannot be merged or saved. */
void model_drop_training(struct model *model);
void model_free(struct model *model);

/* Adds the metric if it is new. */
struct metric *model_metric(struct model *model, const char *name, const char *key,
			    const char *pmu);
/* NULL if the model has no samples of it. */
struct metric *model_find(const struct model *model, const char *key, const char *pmu);
/* Makes a workload of the samples that were added to a new model. */
void model_seal(struct model *model);
/* The error names no file. */
int model_merge(struct model *into, const struct model *from, struct error *error);

/* Whether its Time is cycles and its Work instructions. */
bool model_is_of_ipc(const struct model *model);
const struct meaning *metric_meaning(const struct metric *metric);
/* Whether it is small enough to be fitted. */
int metric_check_size(const struct metric *metric, struct error *error);
void metric_fit(struct metric *metric, bool is_ipc);
/* Checks and fits those that have samples. Any may be NULL. */
int metrics_fit(struct metric *const *metrics, size_t count, bool is_ipc, unsigned jobs,
		struct error *error);
/* Appends the points of one sketch. */
void sketch_unpack(const struct sketch *sketch, struct points *points);
/* Adds the points of those rows, for a model that is not sealed yet. */
void metric_add(struct metric *metric, const struct plot *plot, row_mask rows,
		size_t sketch_points);

#endif
