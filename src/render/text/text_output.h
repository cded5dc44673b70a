/* What the sections of a report in the terminal share. */
#ifndef RENDER_TEXT_TEXT_OUTPUT_H
#define RENDER_TEXT_TEXT_OUTPUT_H

#include "render/terminal.h"

struct text_output {
	FILE *out;
	const struct view *view;
	const struct workload *workload;
};

size_t text_output_rows_wanted(const struct text_output *text_out, size_t usual);
void text_output_style(const struct text_output *text_out, enum style wanted);
/* Frees the text. */
void text_output_paragraph(const struct text_output *text_out, char *text);
/* Says how many rows were left out, and how to see them. */
void text_output_rest(const struct text_output *text_out, size_t hidden, const char *how);

/* All but the name may be NULL. */
struct code_cell {
	const char *name, *line, *inlined, *module;
	bool is_named;
};

/* Ends a row, of which that many columns are used, with a place in the code that fits the rest. */
void text_output_code(const struct text_output *text_out, int used, struct code_cell cell);
/* A faint line under a row, cut to fit. */
void text_output_aside(const struct text_output *text_out, int indent, const char *text);
/* The same of callers or callees, if there are any: as many as fit. */
void text_output_neighbours(const struct text_output *text_out, int indent, const char *title,
			    const struct neighbours *neighbours);

#endif
