#include "render/text/walltime.h"

#include "render/phrases.h"

#define LEAST_SHOWN 0.005

enum { NAME_WIDTH = 28, BAR_WIDTH = 20, ROW_WIDTH = 52 };

static void print_node(const struct text_output *text_out, const struct walltime_rows *rows,
		       enum wall_node node)
{
	const struct workload *workload = text_out->workload;
	const struct wall_node_row *row = &wall_nodes[node];
	bool is_verdict = workload->verdict.cause && workload->verdict.cause->node == row->path;
	const char *title = phrase_state(rows, node);

	text_output_style(text_out, is_verdict ? STYLE_ALERT : STYLE_PLAIN);
	fprintf(text_out->out, "%*s%-*s %8.*f %5.0f%%", 2 * row->level, "",
		NAME_WIDTH - 2 * row->level, title,
		rows->seconds < 1     ? 3
		: rows->seconds < 100 ? 2
				      : 0,
		rows->shares[node] * rows->seconds, 100 * rows->shares[node]);
	if (rows->shares[node] >= LEAST_SHOWN && text_out->view->width > ROW_WIDTH) {
		fputs("  ", text_out->out);
		terminal_bar(text_out->out, rows->shares[node],
			     MIN(BAR_WIDTH, text_out->view->width - ROW_WIDTH));
	}
	fputs(is_verdict ? "  <==" : "", text_out->out);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
}

void print_walltime(const struct text_output *text_out)
{
	const struct walltime_rows *rows = workload_walltime(text_out->workload);

	fprintf(text_out->out, "\n%-*s %8s %6s\n", NAME_WIDTH, "Where the time went", "seconds",
		"share");
	for (enum wall_node node = 0; node < WALL_NODE_COUNT; node++)
		if (rows->shares[node] >=
		    (wall_nodes[node].level == 1 || text_out->view->verbose ? 0 : LEAST_SHOWN))
			print_node(text_out, rows, node);
}

void print_no_ipc(const struct text_output *text_out)
{
	double user = workload_walltime(text_out->workload)->shares[NODE_USER];

	fputc('\n', text_out->out);
	text_output_paragraph(text_out,
			      user < SMALL_SHARE
				      ? xasprintf("No hardware counters, so no IPC; user code "
						  "is %.0f%%, so it would not matter.",
						  100 * user)
				      : xstrdup("No hardware counters, so no IPC."));
}
