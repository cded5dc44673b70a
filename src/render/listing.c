/* The listing of the published implementation. */
#include "render/render.h"

int render_listing(FILE *out, const struct report *report, const struct view *view,
		   struct error *error)
{
	const char *gap = "";

	(void)error;
	EACH (workload, report->workloads) {
		size_t rows = MIN(view->rows, workload->limits.count);

		if (!rows)
			continue;
		fprintf(out, "%s%zu Lowest-Throughput Metric(s) for \"%s\":\n", gap, rows,
			workload->name);
		for (const struct limit *limit = workload->limits.at; rows--; limit++)
			fprintf(out, "  %.2f  %.2f  %s\n", limit->estimate, limit->left,
				limit->event->name);
		gap = "\n";
	}
	return 0;
}
