/* Splitting a line at a separator, as CSV does. */
#ifndef READ_FIELDS_H
#define READ_FIELDS_H

#include "base/span.h"

/*
 * Takes the next field off the line, without its quotes and the blanks around it. line->at is
 * NULL after the last one. A doubled quote inside quotes stays doubled.
 */
struct span field_next(struct span *line, struct span separator);

#endif
