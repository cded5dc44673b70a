#include "read/stat/metric.h"

#include "counts/known_nodes.h"
#include "counts/recording.h"
#include "read/number.h"

const char *metric_node(uint8_t metric)
{
	return metric == METRIC_ALL_SLOTS ? "All_Slots" : known_nodes[metric - METRIC_NODE].name;
}

bool row_take_node(struct span name, struct row *row)
{
	const struct known_node *node = known_node_named(name);

	row->metric = node ? (uint8_t)(METRIC_NODE + (node - known_nodes)) : METRIC_NONE;
	row->printer = span_starts(name, "tma_") ? PRINTER_PERF_TMA : PRINTER_PERF;
	return node;
}

/* Of Intel's deeper names, some are common words, which other metrics have too. */
static void take_perfs_node(struct span name, struct row *row)
{
	if (row_take_node(name, row) && row->printer != PRINTER_PERF_TMA) {
		const struct known_node *node = &known_nodes[row->metric - METRIC_NODE];

		if (node->parent ? !node->aliases : node->family == NODES_ARM)
			row->metric = METRIC_NONE;
	}
}

/* perf prints "nan" for one that it cannot work out; in CSV nothing, as also for a negative one. */
void row_take_metric_value(struct span text, double scale, struct row *row)
{
	bool negative = span_starts(text, "-");
	size_t whole = span_digits(text = span_skip(text, negative));

	if (!number_parse_either(text, &row->metric_value))
		row->metric_value = NAN;
	row->metric_value *= negative ? -scale : scale;
	row->metric_decimals = (uint8_t)(whole < text.length ? text.length - whole - 1 : 0);
}

void row_take_metric(struct span value, struct span unit, struct row *row)
{
	static const char arms_unit[] = "percent of slots";
	double scale = 1;

	unit = span_trim(unit);
	if (span_starts(unit, "CPUs ")) {
		row->metric = METRIC_CPUS;
	} else if (span_starts(unit, "%") || span_starts(unit, arms_unit)) {
		unit = span_skip(unit, unit.at[0] == '%' ? 1 : strlen(arms_unit));

		struct span name = span_word(&unit);

		if (span_is_any(name, "llc_miss_rate dtlb_miss_rate itlb_miss_rate l1d_miss_rate "
				      "l1i_miss_rate"))
			row->metric = METRIC_MISS_RATE;
		else
			take_perfs_node(name, row);
	} else if (row->kind == ROW_METRIC) {
		/* HiSilicon's are fractions, with no unit. */
		take_perfs_node(unit, row);
		scale = 100;
	}
	if (row->metric)
		row_take_metric_value(value, scale, row);
}

bool row_take_heading(struct span text, struct row *row)
{
	struct span name = span_word(&text);

	text = span_trim(text);
	if (!span_starts(name, "Topdown") && !span_starts(name, "PipelineL"))
		return false;
	if (text.length > 2 && text.at[0] == '(' && text.at[text.length - 1] == ')')
		row->unit = (struct span){ text.at + 1, text.length - 2 };
	row->is_heading = !text.length || row->unit.length;
	return row->is_heading;
}
