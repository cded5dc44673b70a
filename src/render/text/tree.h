/* The top-down tree in the terminal. */
#ifndef RENDER_TEXT_TREE_H
#define RENDER_TEXT_TREE_H

#include "render/text/text_output.h"

void print_tree(const struct text_output *text_out);

#endif
