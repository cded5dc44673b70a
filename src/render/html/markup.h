/* The frame of a page, and the pieces that all pages share. */
#ifndef RENDER_HTML_MARKUP_H
#define RENDER_HTML_MARKUP_H

#include "render/next_step.h"
#include "render/table.h"
#include "report/report.h"

/* In percent of a wide chart. */
#define LETTER_WIDTH 0.6

/* More rows than this make a page slow to open, and nobody reads them there. */
enum { PAGE_ROWS = 2000 };

/* Like fprintf(), but every %s is escaped, so no name can become markup. It knows %s, %d and
 * %.Nf. */
void markup(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
void page_open(FILE *out, const char *title);
void page_close(FILE *out);
/* The CSS class that gives a category its colour. */
const char *category_class(enum category category);
const char *state_class(enum wall_column state);

void page_verdict(FILE *out, const struct workload *workload, const struct sections *sections,
		  const struct next_step *next);
void page_warnings(FILE *out, const struct warnings *warnings);
/* Sortable and filterable once the script runs. */
void page_table(FILE *out, const struct table *table);

#endif
