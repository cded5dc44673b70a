/* The model file, which spire-perf(5) describes. Equal models give equal bytes. */
#ifndef SPIRE_MODEL_FILE_H
#define SPIRE_MODEL_FILE_H

#include "spire/model.h"

/* NULL on failure. */
struct model *model_load(const char *path, struct error *error);
/* Measures the model's own error first, and stores it with the rest. */
int model_save(struct model *model, const char *path, struct error *error);
/* Whether writing a model there would destroy something else. */
bool model_path_is_taken(const char *path);

#endif
