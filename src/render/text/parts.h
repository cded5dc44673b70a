/* Hotspots, other parts and phases in the terminal. */
#ifndef RENDER_TEXT_PARTS_H
#define RENDER_TEXT_PARTS_H

#include "render/text/text_output.h"

void print_parts(const struct text_output *text_out, const struct parts *all);
/* One sentence, for a run whose phases differ. */
/* Whether functions that nobody asked for have more to show than the hotspots: IPC, or a cause. */
bool parts_tell_more(const struct workload *workload);
void print_phases(const struct text_output *text_out);

#endif
