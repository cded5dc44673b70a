#include "render/part_rows.h"

#include "base/utf8.h"
#include "render/code_sections.h"
#include "render/phrases.h"

/* A terminal names the callers of a function from this share on. */
#define LEAST_SHARE_WITH_CALLERS 0.05

enum { RATE_WIDTH = 7 };

const char *part_cause_shown(const struct workload *whole, const struct workload *part)
{
	return whole->parts.were_asked_for || part->verdict.confidence > CONFIDENCE_LOW
		       ? workload_cause_name(part)
		       : NULL;
}

static void add_brief_cells(struct sections *out, const struct workload *whole,
			    const struct workload *part)
{
	const struct code_place *code = part->place.code;
	const struct tree *tree = workload_tree(part);
	const char *cause = part_cause_shown(whole, part)
				    ? arena_adopt(&out->arena, cause_label(part->verdict.cause))
				    : NULL,
		   *rate = whole->totals.throughput_name, *scope = scope_name(part->place.kind);

	section_number(out, "share", "Share", COLUMN_SHARE, part->place.share);
	section_number(out, "inclusive", "Inclusive", COLUMN_SHARE, code ? code->inclusive : NAN);
	if (part->place.kind == BY_COMMAND)
		section_number(out, "starts", "Starts", COLUMN_COUNT, part->place.starts);
	if (whole->totals.work)
		section_brief(out, text_width(rate) <= RATE_WIDTH ? rate : "rate", RATE_WIDTH,
			      phrase_throughput(part, part->totals.throughput).text);
	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t node = tree->definitions->order.at[i];
		double value = tree_value(tree, node);

		if (tree->definitions->nodes.at[node].level == 1)
			section_brief(out, node_area(tree->definitions, node), 4,
				      isnan(value) ? NULL : section_words(out, "%.0f%%", value));
	}
	section_text(out, "limit", "Limit",
		     cause ? section_words(out, "%s%s", cause,
					   part->verdict.confidence == CONFIDENCE_LOW ? "?" : "")
			   : NULL);
	if (!code) {
		section_brief(out, scope, 0, arena_adopt(&out->arena, phrase_part(whole, part)));
		return;
	}
	const struct hot_line *line = part->why ? &part->why->line : &code->line;

	code_add_brief(out, scope,
		       part->place.kind != BY_LINE && code->signature ? code->signature
								      : code->function,
		       part->place.module, code->is_named, line);
	section_extras(out)->asides[0] = line->text;
	section_extras(out)->asides[1] = part->why ? part->why->brief : NULL;
	if (part->place.share >= LEAST_SHARE_WITH_CALLERS || out->verbose)
		section_extras(out)->asides[2] = code_aside(out, "called from", &code->callers);
}

static double root_share(const struct tree *tree, enum category category)
{
	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t number = tree->definitions->order.at[i];

		if (tree->definitions->nodes.at[number].level == 1 &&
		    tree->definitions->nodes.at[number].category == category)
			return tree_value(tree, number) / 100;
	}
	return NAN;
}

static void add_cells(struct sections *out, const struct workload *whole,
		      const struct workload *part)
{
	const struct tree *tree = workload_tree(part);
	struct code_place code =
		part->place.code ? *part->place.code : (struct code_place){ .inclusive = NAN };
	bool for_people = out->medium != FOR_DATA, is_phase = part->place.kind == BY_PHASE;
	const char *cause =
		!for_people || !part->verdict.cause
			? workload_cause_name(part)
			: arena_adopt(&out->arena, is_phase ? phrase_phase_cause(whole, part)
							    : cause_label(part->verdict.cause));

	if (for_people && is_phase)
		section_number(out, "phase", "Phase", COLUMN_ORDINAL,
			       (double)out->current->table.marks.count);
	section_text(out, "name", for_people && is_phase ? "Time" : "Name",
		     for_people || (is_phase && whole->phases.count)
			     ? arena_adopt(&out->arena, phrase_part(whole, part))
			     : arena_strdup(&out->arena, part->name));
	section_text(out, "module", "Module", part->place.module);
	section_bars(out, "share", "Share", COLUMN_SHARE, part->place.share);
	section_number(out, "throughput",
		       for_people && whole->totals.work ? whole->totals.throughput_name
							: "Throughput",
		       COLUMN_NUMBER,
		       part->totals.throughput * (for_people ? whole->totals.throughput_scale : 1));
	section_text(
		out, "limit", "Limit",
		arena_strdup(&out->arena, !cause && for_people && is_phase ? "none found" : cause));
	section_text(out, "category", "Category",
		     cause ? category_name(workload_category(part)) : NULL);
	section_text(out, "confidence", "Confidence",
		     cause ? confidence_name(part->verdict.confidence) : NULL);
	section_number(out, "frontend", "Front end", COLUMN_SHARE,
		       root_share(tree, CATEGORY_FRONT_END));
	section_number(out, "speculation", "Speculation", COLUMN_SHARE,
		       root_share(tree, CATEGORY_SPECULATION));
	section_number(out, "backend", "Back end", COLUMN_SHARE,
		       root_share(tree, CATEGORY_BACK_END));
	section_number(out, "retiring", "Retiring", COLUMN_SHARE,
		       root_share(tree, CATEGORY_RETIRING));
	section_number(out, "critical", "Critical", COLUMN_FLAG,
		       scope_is_ranked(part->place.kind) ? (double)part->place.critical : NAN);
	section_number(out, "inclusive", "Inclusive", COLUMN_SHARE, code.inclusive);
	code_add_callers(out, &code.callers);
	section_text(out, "function", "Function", code.line.file ? code.function : code.signature);
	code_add_line(out, &code.line);
	/* What is passed on to people holds the source of the hot lines alone. */
	section_cell(out, (struct table_column){ "source", "Source", COLUMN_SOURCE, false },
		     for_people ? NULL : code.line.text, NAN);
}

void part_add_row(struct sections *out, const struct workload *whole, const struct workload *part)
{
	if (section_row(out, part->place.critical && scope_is_ranked(part->place.kind)))
		(out->medium == FOR_TERMINAL ? add_brief_cells : add_cells)(out, whole, part);
}
