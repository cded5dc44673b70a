/* Findings as the notes of a saved recording, which spire-perf(5) specifies. */
#include <math.h>

#include "base/utf8.h"
#include "method/stalls/findings.h"
#include "read/saved/rows.h"
#include "trace/journal.h"

const char *stall_kind_name(enum stall_kind kind)
{
	static const char *const names[STALL_KINDS] = {
		"",	 "cache_misses", "sharing", "branch_misses", "division", "atomic",
		"chain", "spinning",	 ""
	};

	return names[kind];
}

/* A culprit's own location may be too new to have been saved, and the first of its function is not.
 */
static uint32_t first_location(struct code *code, uint32_t location)
{
	uint32_t first = 0;

	while (code_function_number(code, first) != code_function_number(code, location))
		first++;
	return first;
}

static void write_line(FILE *out, const struct hot_line *line)
{
	fprintf(out, "\t%s\t%u\n", line->file ? line->file : "", line->line);
}

void findings_write_notes(FILE *out, struct calls *calls, const struct findings *findings)
{
	EACH (finding, *findings) {
		uint32_t location = first_location(&calls->code, finding->line.location);

		fprintf(out, SAVED_MARK "note\t%u\tstall\t%s\t%s\t%.4f\t%u\t%s\t%.0f", location,
			stall_kind_name(finding->kind), finding->is_of_whole ? "whole" : "function",
			finding->share, finding->culprits, finding->is_store ? "store" : "",
			fmax(finding->bytes, 0));
		write_line(out, &finding->line);
		EACH (listed, finding->loop) {
			fprintf(out, SAVED_MARK "note\t%u\tinstruction\t%s\t%.4f\t%s", location,
				listed->text, listed->share, listed->is_culprit ? "culprit" : "");
			write_line(out, &listed->line);
		}
	}
}

static const char *text_of(struct span *rest, struct arena *arena)
{
	return arena_adopt(arena, text_printable(span_cut(rest, '\t')));
}

static struct hot_line read_line(struct span rest, uint32_t location, struct arena *arena)
{
	const char *file = text_of(&rest, arena);
	uint32_t line = saved_number(&rest, INT32_MAX);

	return (struct hot_line){ *file && line != NO_NAME ? file : NULL, line, .share = NAN,
				  .location = location };
}

static struct finding read_finding(struct span rest, uint32_t location, struct arena *arena)
{
	struct finding finding = { .kind = STALL_SPINNING };

	for (struct span name = span_cut(&rest, '\t');
	     finding.kind && !span_is(name, stall_kind_name(finding.kind));)
		finding.kind--;
	finding.is_of_whole = span_is(span_cut(&rest, '\t'), "whole");
	finding.share = saved_amount(&rest);
	finding.culprits = saved_number(&rest, INT32_MAX);
	finding.is_store = span_cut(&rest, '\t').length;
	finding.bytes = saved_amount(&rest);
	finding.line = read_line(rest, location, arena);
	finding.kind = finding.share <= 1 && !isnan(finding.bytes) ? finding.kind : STALL_NONE;
	return finding;
}

static struct listed_instruction read_instruction(struct span rest, uint32_t location,
						  struct arena *arena)
{
	struct listed_instruction listed = { .text = text_of(&rest, arena) };

	listed.share = fmin(saved_amount(&rest), 1);
	listed.is_culprit = span_cut(&rest, '\t').length;
	listed.line = read_line(rest, location, arena);
	return listed;
}

struct findings findings_of_notes(const struct calls *calls, struct arena *arena)
{
	struct listed_instruction *next = arena_alloc(arena, calls->notes.count, sizeof(*next));
	struct findings findings = { 0 };

	EACH (note, calls->notes) {
		struct span rest = span_of(note->text), kind = span_cut(&rest, '\t');

		if (span_is(kind, "stall")) {
			*APPEND(findings) = read_finding(rest, note->location, arena);
			LAST(findings).loop.at = next;
		} else if (span_is(kind, "instruction") && findings.count) {
			*next++ = read_instruction(rest, note->location, arena);
			LAST(findings).loop.count++;
		}
	}
	return findings;
}
