#include "method/stalls/stalls.h"

#include <math.h>

#include "base/text.h"
#include "base/utf8.h"
#include "method/stalls/findings.h"
#include "symbols/demangle.h"
#include "symbols/source_text.h"

enum { NAME_WIDTH = 60 };

static const struct {
	enum category category;
	const char *title, *position, *culprit, *meaning, *advice;
} kinds[STALL_KINDS] = {
	[STALL_CACHE_MISSES] = { CATEGORY_MEMORY, "Memory", "behind", "load",
				 "probably cache or TLB misses",
				 "Make that data smaller or visit it in order, work on it in "
				 "blocks, or prefetch it." },
	[STALL_SHARING] = { CATEGORY_MEMORY, "Memory", "behind", "shared load",
			    "its cache line passes between the CPUs of several threads",
			    "Give each thread its own copy, 64 bytes or more from the others, and "
			    "combine them at the end." },
	[STALL_BRANCH_MISSES] = { CATEGORY_SPECULATION, "Bad speculation", "just after",
				  "branch instruction", "probably mispredictions",
				  "Compute the result without a branch, or sort the data so that "
				  "the branch is easy to predict." },
	[STALL_DIVISION] = { CATEGORY_CORE, "Core", "behind", "division",
			     "the divider, which also takes square roots, is slow",
			     "Divide less often: multiply by the reciprocal, or make the divisor a "
			     "constant or a power of two." },
	[STALL_ATOMIC] = { CATEGORY_CORE, "Core", "behind", "atomic operation", NULL,
			   "Make fewer atomic operations: count in a local variable, or take the "
			   "lock once for many items." },
	[STALL_CHAIN] = { CATEGORY_CORE, "Core", "in", "dependency chain",
			  "each round of the loop waits for a result of the round before",
			  "Break the chain: keep several partial results, or work on several items "
			  "at a time." },
	[STALL_SPINNING] = { CATEGORY_CORE, "Core", "in", "busy wait", NULL,
			     "It spins, or reads the clock in a loop: block instead, or shorten "
			     "what it waits for." },
};

struct stalls_rows {
	const struct finding *listed; /* the one whose loop is shown; or NULL */
	const char *function; /* of that */
	double untold; /* the share that registers would have told about, if it stands out; or 0 */
};

/* To one figure, as the count of pairs that it rests on is small. */
static void add_size(char **text, double bytes)
{
	double power = pow(10, floor(log10(fmax(bytes, 1)))), size = round(bytes / power) * power;

	text_append(text, "%g %s",
		    size / (size >= 1e9	  ? 1e9
			    : size >= 1e6 ? 1e6
					  : 1e3),
		    size >= 1e9	  ? "GB"
		    : size >= 1e6 ? "MB"
				  : "KB");
}

static char *culprits_of(const struct finding *finding)
{
	const char *noun = !finding->is_store || kinds[finding->kind].category != CATEGORY_MEMORY
				   ? kinds[finding->kind].culprit
			   : finding->kind == STALL_SHARING ? "shared store"
							    : "store",
		   *position = kinds[finding->kind].position;

	if (!finding->culprits)
		return xasprintf("%s many %ss", position, noun);
	return finding->culprits == 1 ? xasprintf("%s one %s", position, noun)
				      : xasprintf("%s %u %ss", position, finding->culprits, noun);
}

static const char *sentence_of(const struct finding *finding, const char *place,
			       struct arena *arena)
{
	char *text =
		xasprintf("%s: %.0f%% of %s is %s (%s%s)", kinds[finding->kind].title,
			  100 * finding->share, finding->is_of_whole ? "the user time" : "its time",
			  arena_adopt(arena, culprits_of(finding)),
			  finding->culprits == 1 ? ""
			  : finding->line.file	 ? "the largest at "
						 : "the largest ",
			  place);

	if (finding->kind == STALL_CACHE_MISSES) {
		text_append(&text, ", whose addresses cover about ");
		add_size(&text, finding->bytes);
	}
	if (kinds[finding->kind].meaning)
		text_append(&text, ": %s", kinds[finding->kind].meaning);
	text_append(&text, ".");
	return arena_adopt(arena, text);
}

static const char *phrase_of(const struct finding *finding, struct arena *arena)
{
	char *text = xasprintf("%s: %.0f%% %s", kinds[finding->kind].title, 100 * finding->share,
			       arena_adopt(arena, culprits_of(finding)));

	if (finding->kind == STALL_CACHE_MISSES) {
		text_append(&text, ", across ");
		add_size(&text, finding->bytes);
	}
	return arena_adopt(arena, text);
}

static void read_source(struct code *code, struct hot_line *line)
{
	line->text = line->file ? source_text(code, line->location, line->file, line->line) : NULL;
}

static struct explanation explanation_of(struct code *code, struct finding *finding,
					 struct arena *arena)
{
	const struct hot_line *line = &finding->line;
	const struct function *own = code_function(code, line->location);
	const char *function = own->name,
		   *place =
			   line->file
				   ? arena_printf(arena, "%s:%u", path_base(line->file), line->line)
				   : arena_printf(
					     arena, "in %s",
					     arena_adopt(arena,
							 name_shortened(own->is_named ? function
										      : own->module,
									NAME_WIDTH)));

	read_source(code, &finding->line);
	return (struct explanation){ kinds[finding->kind].category,
				     stall_kind_name(finding->kind),
				     finding->share,
				     code_function_number(code, line->location),
				     function,
				     *line,
				     sentence_of(finding, place, arena),
				     kinds[finding->kind].advice,
				     phrase_of(finding, arena) };
}

static void take_finding(struct breakdown *breakdown, struct code *code, struct finding *finding,
			 struct arena *arena)
{
	struct stalls_rows *rows = breakdown->rows;

	if (finding->kind == STALL_UNTOLD && finding->is_of_whole)
		rows->untold = finding->share;
	if (!kinds[finding->kind].title)
		return;

	struct explanation explanation = explanation_of(code, finding, arena);

	if (finding->is_of_whole)
		breakdown->explanations.whole =
			arena_copy(arena, &explanation, 1, sizeof(explanation));
	else
		breakdown->explanations.at[breakdown->explanations.count++] = explanation;
	if (rows->listed)
		return;
	EACH (listed, finding->loop)
		read_source(code, &listed->line);
	rows->listed = arena_copy(arena, finding, 1, sizeof(*finding));
	rows->function = explanation.function;
}

static struct breakdown run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct breakdown breakdown = { .of = OF_CYCLES,
				       .standing = STANDING_HINT,
				       .saving = NO_SAVING };
	struct calls *calls = inputs->calls;

	(void)selection;
	if (!calls || inputs->whole)
		return breakdown;

	struct findings findings = calls->notes.count ? findings_of_notes(calls, inputs->arena)
						      : findings_of_spots(calls, inputs->arena);

	breakdown.rows = arena_alloc(inputs->arena, 1, sizeof(struct stalls_rows));
	breakdown.explanations.at =
		arena_alloc(inputs->arena, findings.count, sizeof(*breakdown.explanations.at));
	EACH (finding, findings)
		take_finding(&breakdown, &calls->code, finding, inputs->arena);
	free(findings.at);
	return breakdown;
}

static void warn(const struct selection *selection, const struct method_inputs *inputs,
		 const struct breakdown *breakdown, struct warnings *warnings)
{
	const struct stalls_rows *rows = breakdown->rows;

	(void)selection;
	if (rows && rows->untold > 0 && !inputs->totals->is_ipc)
		warnings_add(warnings, "no-registers",
			     "%.0f%% of the user time is behind accesses to memory, and only the "
			     "registers would tell whether those miss the cache "
			     "or are shared. Add --user-regs to perf record",
			     100 * rows->untold);
}

static void add_explanations(struct sections *out, const struct explanations *explanations)
{
	if (!explanations->count ||
	    !section_open(
		    out, FOR_MARKDOWN | FOR_PAGE | FOR_DATA,
		    (struct section){
			    "stalls", "Stalls", "Why the hot functions are slow",
			    .note = "Evidence from where the samples fell, and no measurement. The "
				    "shares are of each function's own time." }))
		return;
	EACH (explanation, *explanations) {
		if (!section_row(out, false))
			continue;
		section_text(out, "function", "Function", explanation->function);
		section_text(out, "file", "File",
			     explanation->line.file && out->medium != FOR_DATA
				     ? path_base(explanation->line.file)
				     : explanation->line.file);
		section_number(out, "line", "Line", COLUMN_ORDINAL,
			       explanation->line.file ? (double)explanation->line.line : NAN);
		section_text(out, "name", "Evidence", explanation->brief);
	}
}

static void add_instruction(struct sections *out, const struct listed_instruction *listed,
			    bool is_new_line)
{
	const struct hot_line *line = &listed->line;
	const char *place =
		line->file && is_new_line
			? arena_printf(&out->arena, "%s:%u", path_base(line->file), line->line)
			: NULL;

	section_cell(out, (struct table_column){ "name", "Instruction", COLUMN_SOURCE, false },
		     listed->text, NAN);
	section_number(out, "share", "Share", COLUMN_SHARE, listed->share);
	section_text(out, "place", "Line", place);
	if (out->medium != FOR_TERMINAL)
		section_cell(out, (struct table_column){ "source", "Source", COLUMN_SOURCE, false },
			     place ? line->text : NULL, NAN);
}

static void add_sections(struct sections *out, const struct method_context *context)
{
	const struct stalls_rows *rows = context->own->rows;

	add_explanations(out, &context->own->explanations);
	if (!rows || !rows->listed ||
	    !section_open(
		    out, FOR_PAGE | FOR_VERBOSE,
		    (struct section){
			    "loop", "Hot loop",
			    section_words(out, "The hot loop of %s", rows->function),
			    .note = "A sample counts for the instruction before it, which the CPU "
				    "was waiting for. A mispredicted branch shows in the first "
				    "instruction of each of its sides. The culprits are marked." }))
		return;
	out->current->table.most_rows = rows->listed->loop.count;
	EACH (listed, rows->listed->loop)
		if (section_row(out, listed->is_culprit))
			add_instruction(out, listed,
					listed == rows->listed->loop.at || listed->is_culprit ||
						listed->line.line != listed[-1].line.line);
}

static void save(FILE *out, struct calls *calls)
{
	struct arena arena = { 0 };
	struct findings findings = findings_of_spots(calls, &arena);

	findings_write_notes(out, calls, &findings);
	free(findings.at);
	arena_free(&arena);
}

const struct method stalls_method = {
	.name = "stalls", .run = run, .warn = warn, .add_sections = add_sections, .save = save
};
