/* The roofline method's sentences, ranking and what-ifs. */
#ifndef METHOD_ROOFLINE_WORDS_H
#define METHOD_ROOFLINE_WORDS_H

#include "base/number_format.h"
#include "method/roofline.h"

/* In the unit that people read: a second's worth where Time is a clock. */
struct number_text throughput_text(const struct totals *totals, double throughput);
/* "fewer would help" or "symptom, not a cause", for the caller to free. */
char *ceiling_note(const struct breakdown *roofline, const struct ceiling *ceiling);
/* Whether it is worth a place in a short ranking. */
bool ceiling_is_notable(const struct ceiling *ceiling);

#endif
