#include "render/render.h"

#include "base/text.h"
#include "base/utf8.h"

const struct format formats[] = {
	{ "text", NULL, FAMILY_OWN, render_text, false },
	{ "trace", ".trace.json", FAMILY_HISTORY, render_trace, false },
	{ "json", ".json", FAMILY_OWN, render_json, false },
	{ "csv", ".csv", FAMILY_OWN, render_csv, false },
	{ "html", ".html .htm", FAMILY_OWN, render_html, true },
	{ "xlsx", ".xlsx", FAMILY_OWN, render_xlsx, true },
	{ "markdown", ".md .markdown", FAMILY_OWN, render_markdown, true },
	{ "folded", ".folded", FAMILY_STACKS, render_folded, false },
	{ "pprof", ".pb.gz .pprof", FAMILY_HISTORY, render_pprof, false },
	{ "toplev", NULL, FAMILY_TOPLEV, render_toplev, false },
	{ "toplev-csv", NULL, FAMILY_TOPLEV, render_toplev_csv, false },
	{ "toplev-json", NULL, FAMILY_TOPLEV, render_toplev_json, false },
	{ "topdown-tool", NULL, FAMILY_TOPDOWN_TOOL, render_topdown_tool, false },
	{ "topdown-tool-csv", NULL, FAMILY_TOPDOWN_TOOL, render_topdown_tool_csv, false },
};
const size_t format_count = ARRAY_SIZE(formats);

void render_warnings(FILE *out, const char *name, const struct warnings *warnings)
{
	EACH (warning, *warnings) {
		char *line = xasprintf("%s: warning: %s", strcmp(name, "-") ? name : "stdin",
				       warning->message);
		char *shown = text_printable(span_of(line));

		fprintf(out, "spire-perf: %s\n", shown);
		free(shown);
		free(line);
	}
}

void render_model_line(FILE *out, const char *name, const struct model *model)
{
	unsigned long long samples = 0, workloads = model->workloads;
	char *shown = text_printable(span_of(name));

	EACH (metric, model->metrics)
		samples += (*metric)->samples;
	fprintf(out, "%s: %llu workload%s, %zu metric%s, %llu sample%s\n", shown, workloads,
		plural(workloads), model->metrics.count, plural(model->metrics.count), samples,
		plural(samples));
	free(shown);
}

void render_cpu_list(FILE *out)
{
	for (const struct cpu *cpu = cpus; cpu < cpus + cpu_count; cpu++)
		fprintf(out, "%-32s %s\n", cpu->names, cpu->title);
}
