/*
 * The model file, which spire-perf(5) describes. Its first line has the fitted rooflines, which is
 * all that a report needs. Equal models give equal bytes.
 */
#ifndef SPIRE_MODEL_FILE_H
#define SPIRE_MODEL_FILE_H

#include "spire/model.h"

#define MODEL_FORMAT "spire-perf model"

enum { MODEL_VERSION = 2, MAX_MODEL_BYTES = 256 << 20 };

/* NULL on failure. */
struct model *model_load(const char *path, struct error *error);
/* The same, but it may lack envelopes and sketches, and so can be neither merged nor saved. */
struct model *model_load_fitted(const char *path, unsigned jobs, struct error *error);
/* Fits the model and measures its own error first, on that many threads. */
int model_save(struct model *model, const char *path, unsigned jobs, struct error *error);
/* Whether writing a model there would destroy something else. */
bool model_path_is_taken(const char *path);

#endif
