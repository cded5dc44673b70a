/* The outputs of a report. They choose what to show, and put it into words; no verdict is made
 * here. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include <stdio.h>

#include "render/view.h"
#include "report/report.h"

/* Errors of writing are left on the stream. */
typedef int render_fn(FILE *out, const struct report *report, const struct view *view,
		      struct error *error);

enum format_family {
	FAMILY_OWN,
	FAMILY_STACKS,
	FAMILY_HISTORY,
	FAMILY_TOPLEV,
	FAMILY_TOPDOWN_TOOL
};

struct format {
	const char *name;
	const char *suffixes; /* of the files that get it unasked, with blanks between; or NULL. The
				 first format that fits wins */
	enum format_family family;
	render_fn *render;
	bool is_passed_on; /* made for other people, so command lines lose their arguments */
};

extern const struct format formats[];
extern const size_t format_count;

render_fn render_text, render_json, render_csv, render_html, render_xlsx, render_markdown,
	render_folded, render_pprof, render_trace, render_toplev, render_toplev_csv,
	render_toplev_json, render_topdown_tool, render_topdown_tool_csv;
/* What analyze prints. */
render_fn render_listing;

/* The name may be a path as the user gave it. */
void render_warnings(FILE *out, const char *name, const struct warnings *warnings);
/* "model.json: 6 workloads, 9 metrics, 74000 samples" */
void render_model_line(FILE *out, const char *name, const struct model *model);
void render_cpu_list(FILE *out);
/* --list-groups and --list-metrics. */
void render_group_list(FILE *out, const struct definitions *definitions);
int render_metric_list(FILE *out, const struct definitions *definitions, const struct view *view,
		       struct error *error);

#endif
