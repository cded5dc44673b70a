/* A comparison's outcome in words. Each function returns a string for the caller to free. */
#ifndef RENDER_COMPARISON_WORDS_H
#define RENDER_COMPARISON_WORDS_H

#include "compare/comparison.h"
#include "render/table.h"

/* "+3.1% (+1.0 to +5.2%)" */
char *words_of_change(const struct change *change);
/* "+1.0 to +5.2%"; NULL if it has no range. */
char *words_of_range(const struct change *change);
/* "5 runs" */
char *words_of_runs(const struct comparison *comparison, enum side side);
char *words_of_headline(const struct comparison *comparison);
/* NULL unless the time has changed clearly, and there are events to hold against that. */
char *words_of_reasons(const struct comparison *comparison);
char *words_of_places(const struct comparison *comparison);
/* NULL if there is no gate. */
char *words_of_gate(const struct comparison *comparison);

/* The functions that account for the change. It borrows their strings. */
struct table table_of_places(const struct places *places);

enum effect { EFFECT_NONE, EFFECT_BETTER, EFFECT_WORSE };

/* None within the noise. */
enum effect effect_of(const struct change *change);
enum effect effect_of_headline(const struct comparison *comparison);
/* NULL for none. */
const char *effect_name(enum effect effect);

#endif
