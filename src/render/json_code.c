#include "render/json_code.h"

static json_t *json_of_neighbours(const struct neighbours *neighbours)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < neighbours->count; i++)
		json_array_append_new(rows,
				      json_pack("{ss so}", "function", neighbours->at[i].function,
						"share", json_figure(neighbours->at[i].share)));
	return rows;
}

void json_add_line(json_t *object, const struct hot_line *line)
{
	json_object_update_new(
		object, json_pack("{so so so so}", "file", json_text(line->file), "line",
				  line->file ? json_integer(line->line) : json_null(), "inlined",
				  json_text(line->inlined), "source", json_text(line->text)));
}

static json_t *json_of_lines(const struct hotspot *hotspot)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < hotspot->lines.count; i++) {
		json_t *row = json_pack("{so}", "share", json_figure(hotspot->lines.at[i].share));

		json_add_line(row, &hotspot->lines.at[i]);
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *json_of_hotspot(const struct hotspots *list, const struct hotspot *hotspot)
{
	json_t *object = json_pack("{ss ss so}", "function", hotspot->function, "module",
				   hotspot->module, "share", json_figure(hotspot->share)),
	       *shares = json_pack("{so}", list->name, json_figure(hotspot->share));

	for (size_t i = 0; i < list->events.count; i++)
		json_object_set_new(shares, list->events.at[i]->name,
				    json_figure(hotspot->event_shares[i]));
	json_add_line(object, hotspot_line(hotspot));
	json_object_update_new(object, json_pack("{sb so so so so so}", "named", hotspot->is_named,
						 "signature", json_text(hotspot->signature),
						 "shares", shares, "lines", json_of_lines(hotspot),
						 "callers", json_of_neighbours(&hotspot->callers),
						 "calls", json_of_neighbours(&hotspot->callees)));
	return object;
}

json_t *json_of_hotspots(const struct hotspots *hotspots)
{
	json_t *rows = json_array();

	EACH (hotspot, *hotspots)
		json_array_append_new(rows, json_of_hotspot(hotspots, hotspot));
	return rows;
}

json_t *json_of_explanation(const struct explanation *explanation)
{
	if (!explanation)
		return json_null();

	json_t *object =
		json_pack("{ss ss so ss ss ss}", "category", category_name(explanation->category),
			  "kind", explanation->kind, "share", json_figure(explanation->share),
			  "confidence", confidence_name(CONFIDENCE_MEDIUM), "evidence",
			  explanation->evidence, "function", explanation->function);

	json_add_line(object, &explanation->line);
	return object;
}

void json_add_code_place(json_t *part, const struct code_place *place)
{
	json_object_update_new(part,
			       json_pack("{ss sb so so so}", "function", place->function, "named",
					 place->is_named, "signature", json_text(place->signature),
					 "inclusive", json_figure(place->inclusive), "callers",
					 json_of_neighbours(&place->callers)));
	json_add_line(part, &place->line);
}
