/* What the models command prints. */
#ifndef RENDER_MODELS_H
#define RENDER_MODELS_H

#include <stdio.h>

#include "spire/model.h"

struct named_model {
	const char *name;
	struct model *model;
};

void render_model_list(FILE *out, const struct named_model *models, size_t count, bool as_json);
/* Its metrics must have been fitted. */
void render_model(FILE *out, const struct named_model *model, bool as_json);

#endif
