/* Where in the code the time goes, or the verdict's cause arises. */
#ifndef RENDER_TEXT_HOTSPOTS_H
#define RENDER_TEXT_HOTSPOTS_H

#include "render/text/text_output.h"

void print_hotspots(const struct text_output *text_out);

#endif
