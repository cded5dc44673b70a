/* A model's own error: how well its sketches predict the workloads that are left out of the fit. */
#ifndef SPIRE_HOLDOUT_H
#define SPIRE_HOLDOUT_H

#include "spire/model.h"

/* Unknown for fewer than three workloads. */
struct model_error holdout_error(const struct model *model);

#endif
