/* The one list of a workload's sections, which text, Markdown, the page, the workbook and the CSV
 * print. */
#ifndef RENDER_SECTIONS_H
#define RENDER_SECTIONS_H

#include "render/table.h"
#include "render/view.h"
#include "report/report.h"

/* Prints a list that is getting long, which is then emptied. */
struct section_printer {
	void (*print)(const struct sections *sections, void *context);
	void *context;
};

/* An empty list, for the caller to free with sections_free(). */
struct sections sections_for(enum medium medium, const struct view *view);
/*
 * Adds the sections of a whole workload or, if part is not NULL, of that part of it. With a
 * printer, they are printed instead of kept, so that millions of parts need the memory of a few.
 */
void sections_add(struct sections *out, const struct workload *whole, const struct workload *part,
		  const struct section_printer *printer);

#endif
