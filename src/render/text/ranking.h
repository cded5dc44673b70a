/* The events' ceilings in the terminal, and what fewer events would bring. */
#ifndef RENDER_TEXT_RANKING_H
#define RENDER_TEXT_RANKING_H

#include "render/text/text_output.h"

void print_ranking(const struct text_output *text_out);
void print_what_ifs(const struct text_output *text_out);

#endif
