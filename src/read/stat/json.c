/*
 * perf stat -j. Its lines are often not JSON: strings are not escaped, commas go missing and
 * numbers follow the locale. A JSON parser would refuse them, so this looks for "key" : value.
 */
#include "read/number.h"
#include "read/stat/metric.h"
#include "read/stat/row.h"

bool json_take_member(struct span *line, struct span *key, struct span *value)
{
	span_cut(line, '"');
	*key = span_cut(line, '"');
	*line = span_trim(*line);
	if (!span_starts(*line, ":"))
		return false;
	*line = span_trim(span_skip(*line, 1));
	if (span_starts(*line, "\"")) {
		*line = span_skip(*line, 1);
		*value = span_cut(line, '"');
		return line->length;
	}

	size_t length = 0;

	while (length < line->length && line->at[length] != '"' && line->at[length] != '}')
		length++;
	*value = span_trim((struct span){ line->at, length });
	if (value->length && value->at[value->length - 1] == ',')
		value->length--;
	*line = span_skip(*line, length);
	return true;
}

static bool parse_percent(struct span text, float *share)
{
	double percent;

	if (!number_parse_either(text, &percent))
		return false;
	*share = (float)(fmin(percent, 100) / 100);
	return true;
}

static bool store_member(struct span key, struct span value, struct row *row)
{
	if (span_is(key, "counter-value")) {
		row->kind = value.length ? ROW_COUNT : ROW_METRIC;
		return !value.length || row_take_missing(value, row) ||
		       number_parse_either(value, &row->value);
	}
	if (span_is(key, "interval") || span_is(key, "timestamp"))
		return number_parse_either(value, &row->time);
	if (span_is(key, "event-runtime") || span_is(key, "runtime"))
		return number_parse_either(value, &row->run_ns);
	if (span_is(key, "pcnt-running"))
		return parse_percent(value, &row->running);
	if (span_is(key, "variance"))
		return parse_percent(value, &row->spread);
	if (span_is(key, "event"))
		row->event = value;
	else if (span_is(key, "unit"))
		row->unit = value;
	else if (span_is(key, "metricgroup"))
		row_take_heading(value, row);
	else if (span_is(key, "cgroup"))
		row->cgroup = value;
	else if (span_is_any(key, "cpu core socket die cluster cache node thread"))
		row->place = value;
	return true;
}

bool row_from_json(struct span line, struct row *row)
{
	struct span key, value, metric_value = { 0 }, metric_unit = { 0 };

	*row = EMPTY_ROW;
	row->layout = LAYOUT_JSON;
	row->kind = ROW_METRIC;
	line = span_trim(line);
	if (!span_starts(line, "{") || line.at[line.length - 1] != '}' ||
	    !(span_find(line, "\"counter-value\"") || span_find(line, "\"metric")))
		return false;
	while (json_take_member(&line, &key, &value)) {
		if (span_is(key, "metric-value"))
			metric_value = value;
		else if (span_is(key, "metric-unit"))
			metric_unit = value;
		else if (!store_member(key, value, row))
			return false;
	}
	if (!row->event.length)
		row->kind = ROW_METRIC;
	row_take_metric(metric_value, metric_unit, row);
	return row->kind == ROW_METRIC || is_loose_event_name(row->event);
}
