/* Where the elapsed time went, in the terminal. */
#ifndef RENDER_TEXT_WALLTIME_H
#define RENDER_TEXT_WALLTIME_H

#include "render/text/text_output.h"

void print_walltime(const struct text_output *text_out);
/* And whether that matters. */
void print_no_ipc(const struct text_output *text_out);

#endif
