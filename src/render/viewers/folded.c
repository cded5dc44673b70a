/* Folded stacks, for flamegraph.pl, inferno and speedscope: names from the root, then a count. */
#include "render/viewers/viewers.h"
#include "report/call_graph.h"

/* A semicolon would end the frame. Rust's array types and Java's classes have them. */
static void print_name(FILE *out, const char *name)
{
	for (; *name; name++)
		fputc(*name == ';' ? ':' : *name, out);
}

static void print_graph(FILE *out, const struct call_graph *graph)
{
	VECTOR(const char *) names = { 0 };

	EACH (leaf, *graph) {
		if (!(leaf->self > 0))
			continue;
		for (uint32_t i = (uint32_t)(leaf - graph->at); i != NO_FRAME;
		     i = graph->at[i].parent)
			*APPEND(names) = graph->at[i].function;
		while (names.count) {
			print_name(out, names.at[--names.count]);
			fputc(names.count ? ';' : ' ', out);
		}
		fprintf(out, "%.0f\n", leaf->self);
	}
	free(names.at);
}

int render_folded(FILE *out, const struct report *report, const struct view *view,
		  struct error *error)
{
	(void)view;
	if (viewers_check(report, "folded", error))
		return -1;
	EACH (workload, report->workloads) {
		struct call_graph graph = call_graph_of(workload->analysis->recording,
							&workload->parts.weighed_by, 1);

		print_graph(out, &graph);
		free(graph.at);
	}
	return 0;
}
