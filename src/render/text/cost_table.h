/* The cost table of the cycles in the terminal. */
#ifndef RENDER_TEXT_COST_TABLE_H
#define RENDER_TEXT_COST_TABLE_H

#include "render/text/text_output.h"

void print_cost_table(const struct text_output *text_out);

#endif
