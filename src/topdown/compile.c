/* Gives the names in formulas their meaning: an alias, another metric, a constant or an event. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "counts/event_codes.h"
#include "topdown/definitions.h"
#include "topdown/expression.h"
#include "topdown/hierarchy.h"

enum { MAX_REFERENCES = 40 };
enum progress { UNTOUCHED, STARTED, DONE };

struct compiler {
	struct definitions *definitions;
	enum progress *progress; /* by node */
	int depth;
	const char *culprit;
};

struct context {
	struct compiler *compiler;
	const struct formula *formula;
	uint32_t *ops; /* by alias: its operation + 1, once it has one */
};

static const struct {
	const char *names;
	enum input_kind kind;
} constants[] = {
	{ "#smt_on hyperthreading_on", INPUT_SMT },
	{ "threads_per_core", INPUT_THREADS },
	{ "#core_wide", INPUT_CORE_WIDE },
	{ "#sees_both_threads", INPUT_BOTH_THREADS },
	{ "duration_time durationtimeinseconds", INPUT_SECONDS },
	{ "durationtimeinmilliseconds", INPUT_MILLISECONDS },
};

static uint32_t add_input(struct definitions *definitions, struct input_name input)
{
	char *key = xasprintf("%d %s", input.privilege, input.canonical);
	uint32_t number = names_add(&definitions->input_index, span_of(key));

	free(key);
	if (number == definitions->inputs.count)
		*APPEND(definitions->inputs) = input;
	return program_add(&definitions->program, (struct op){ .kind = OP_INPUT, .a = number });
}

static enum input_kind constant_kind(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (span_is_any(span_of(name), constants[i].names))
			return constants[i].kind;
	return INPUT_UNKNOWABLE;
}

static uint32_t add_constant(struct definitions *definitions, const char *name)
{
	char *end;
	double number = strtod(name, &end);

	if (is_digit(*name) && !*end)
		return program_number(&definitions->program, number);
	name = arena_strdup(&definitions->arena, name);
	return add_input(definitions,
			 (struct input_name){ name, name, PRIVILEGE_ALL, constant_kind(name), -1 });
}

/* Intel's EVENT:c1 and Linux's cpu@EVENT,cmask=1@ are both cpu/event,cmask=1/ to perf. */
static uint32_t add_event(struct definitions *definitions, const char *name)
{
	char *spelling = arena_strdup(&definitions->arena, name);
	enum privilege privilege;

	for (char *at = spelling; (at = strchr(at, '@'));)
		*at = '/';

	const char *canonical =
		arena_adopt(&definitions->arena, event_canonical_at(span_of(spelling), &privilege));
	const char *modifier = privilege == PRIVILEGE_ALL    ? ""
			       : privilege == PRIVILEGE_USER ? "u"
							     : "k";
	bool has_terms = strchr(canonical, ',') && !strchr(canonical, '/');

	/* Arm's generic events have no fixed meaning, so there the file's own name is the safe
	 * one. */
	if (!definitions->is_arm)
		spelling = arena_printf(&definitions->arena,
					has_terms   ? "cpu/%s/%s"
					: *modifier ? "%s:%s"
						    : "%s%s",
					canonical, modifier);
	return add_input(
		definitions,
		(struct input_name){ definitions->is_arm ? text_lower(spelling) : spelling,
				     canonical, privilege, INPUT_EVENT,
				     definitions->is_arm ? arm_event_code(canonical) : -1 });
}

static uint32_t compile_node(struct compiler *compiler, uint32_t number, struct error *error);

static uint32_t resolve(void *argument, const char *name, struct error *error)
{
	const struct context *context = argument;
	struct definitions *definitions = context->compiler->definitions;
	const struct alias *alias = NULL;

	for (size_t i = 0; i < context->formula->alias_count && !alias; i++)
		if (!strcmp(context->formula->aliases[i].name, name))
			alias = &context->formula->aliases[i];
	if (alias && alias->kind != ALIAS_METRIC) {
		uint32_t *op = &context->ops[alias - context->formula->aliases];

		if (!*op)
			*op = 1 + (alias->kind == ALIAS_EVENT ? add_event : add_constant)(
					  definitions, alias->meaning);
		return *op - 1;
	}

	uint32_t node = definitions_find(definitions, alias ? alias->meaning : name);

	if (node != NO_NODE)
		return compile_node(context->compiler, node, error);
	/* Published thresholds name some metrics that their file lacks. */
	if (alias || *name == '#' || constant_kind(name) != INPUT_UNKNOWABLE)
		return add_constant(definitions, alias ? alias->meaning : name);
	if (!strcmp(name, "NaN"))
		return program_number(&definitions->program, NAN);
	if (!context->formula->aliases)
		return add_event(definitions, name);
	error_format(error, "\"%s\" is not among its Events or Constants", name);
	return NO_OP;
}

static int compile_formula(struct compiler *compiler, const struct node *node,
			   struct formula *formula, struct error *error)
{
	struct context context = { compiler, formula,
				   xcalloc(formula->alias_count, sizeof(uint32_t)) };

	formula->op = expression_compile(&compiler->definitions->program, formula->text,
					 &(struct resolver){ resolve, &context }, error);
	free(context.ops);
	if (formula->op != NO_OP)
		return 0;
	if (compiler->culprit)
		return -1;
	compiler->culprit = node->key;
	return FAIL(error, "in its %s: %s", formula == &node->value ? "formula" : "threshold",
		    error->message);
}

static uint32_t compile_node(struct compiler *compiler, uint32_t number, struct error *error)
{
	struct node *node = &compiler->definitions->nodes.at[number];

	if (compiler->progress[number] == DONE)
		return node->value.op;
	if (compiler->progress[number] == STARTED || compiler->depth == MAX_REFERENCES) {
		error_format(error,
			     compiler->depth < MAX_REFERENCES
				     ? "\"%s\" is defined by way of itself"
				     : "\"%s\" is reached through more than 40 other metrics, "
				       "which is the limit",
			     node->key);
		return NO_OP;
	}
	compiler->progress[number] = STARTED;
	compiler->depth++;
	compile_formula(compiler, node, &node->value, error);
	compiler->depth--;
	compiler->progress[number] = DONE;
	return node->value.op;
}

int definitions_compile(struct definitions *definitions, const char **culprit, struct error *error)
{
	struct compiler compiler = { definitions,
				     xcalloc(definitions->nodes.count, sizeof(enum progress)), 0,
				     NULL };

	for (uint32_t i = 0; i < definitions->nodes.count && !compiler.culprit; i++)
		compile_node(&compiler, i, error);
	EACH (node, definitions->nodes) {
		node->threshold.op = NO_OP;
		if (node->threshold.text && *node->threshold.text && !compiler.culprit)
			compile_formula(&compiler, node, &node->threshold, error);
	}
	free(compiler.progress);
	*culprit = compiler.culprit;
	return *culprit ? -1 : hierarchy_build(definitions, culprit, error);
}
