/* The table of any section, fitted to a terminal. */
#ifndef RENDER_TEXT_SECTION_TABLE_H
#define RENDER_TEXT_SECTION_TABLE_H

#include "render/table.h"
#include "render/view.h"

/* With a blank line and its heading. It has at least one row. */
void section_table_print(FILE *out, const struct view *view, const struct section *section);

#endif
