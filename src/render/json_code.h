/* The JSON of places in the code: hotspots, and parts that are functions or lines. */
#ifndef RENDER_JSON_CODE_H
#define RENDER_JSON_CODE_H

#include "base/json.h"
#include "report/workload.h"

json_t *json_of_hotspots(const struct hotspots *hotspots);
void json_add_line(json_t *object, const struct hot_line *line);
void json_add_code_place(json_t *part, const struct code_place *place);
/* The explanation may be NULL. */
json_t *json_of_explanation(const struct explanation *explanation);

#endif
