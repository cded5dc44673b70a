#include "topdown/expression.h"

#include <ctype.h>
#include <math.h>

#include "base/span.h"

struct parser {
	const char *text, *at;
	struct program *program;
	const struct resolver *resolver;
	struct error *error;
	int depth;
	bool failed;
};

/* Loosest first. & and | bind more loosely than comparisons, as Intel's thresholds need. */
static const struct binary {
	const char *spelling;
	int precedence;
	enum op_kind kind;
	bool swapped;
} binaries[] = {
	{ "||", 1, OP_OR, false },	 { "|", 1, OP_OR, false },
	{ "or", 1, OP_OR, false },	 { "^", 2, OP_XOR, false },
	{ "&&", 3, OP_AND, false },	 { "&", 3, OP_AND, false },
	{ "and", 3, OP_AND, false },	 { "<=", 4, OP_AT_MOST, false },
	{ "< =", 4, OP_AT_MOST, false }, { ">=", 4, OP_AT_MOST, true },
	{ "> =", 4, OP_AT_MOST, true },	 { "==", 4, OP_EQUAL, false },
	{ "<", 4, OP_LESS, false },	 { ">", 4, OP_LESS, true },
	{ "+", 5, OP_ADD, false },	 { "-", 5, OP_SUBTRACT, false },
	{ "*", 6, OP_MULTIPLY, false },	 { "/", 6, OP_DIVIDE, false },
	{ "%", 6, OP_REMAINDER, false },
};

static const struct {
	const char *name;
	enum op_kind kind;
} functions[] = {
	{ "min", OP_MIN }, { "max", OP_MAX }, { "d_ratio", OP_RATIO }, { "has_event", OP_IS_KNOWN }
};

static uint32_t parse_conditional(struct parser *parser);

/* Parsing goes on to the end after a failure, but the first error stands. */
static uint32_t fail(struct parser *parser, const char *what)
{
	if (!parser->failed)
		error_format(parser->error, "column %td: %s", parser->at - parser->text + 1, what);
	parser->failed = true;
	parser->at += strlen(parser->at);
	return 0;
}

static bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_.:@?\\#", c));
}

static bool sees(struct parser *parser, const char *token)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at == *token && !strncmp(parser->at, token, strlen(token)) &&
	       !(isalpha((unsigned char)*token) && is_name_char(parser->at[strlen(token)]));
}

static bool accept(struct parser *parser, const char *token)
{
	bool seen = sees(parser, token);

	parser->at += seen ? strlen(token) : 0;
	return seen;
}

static char *take_name(struct parser *parser)
{
	size_t length = 0;

	/* Between the two @ of an event with terms, Linux leaves some = unescaped. */
	for (bool in_terms = false;
	     is_name_char(parser->at[length]) || (in_terms && parser->at[length] == '=');) {
		in_terms ^= parser->at[length] == '@';
		length += parser->at[length] == '\\' && parser->at[length + 1] ? 2 : 1;
	}

	char *name = xmalloc(length + 1), *to = name;

	for (const char *end = parser->at + length; parser->at < end; parser->at++)
		if (*parser->at != '\\')
			*to++ = *parser->at;
	*to = '\0';
	return name;
}

/* It asks about the machine that recorded, and so is a constant: #source_count(EVENT). */
static uint32_t parse_question(struct parser *parser, const char *function)
{
	int length = (int)strcspn(parser->at, ")");
	char *name = xasprintf("#%s(%.*s)", function, length, parser->at);

	parser->at += length;

	uint32_t op = accept(parser, ")") ? parser->resolver->resolve(parser->resolver->context,
								      name, parser->error)
					  : fail(parser, "expected ')'");

	free(name);
	return op;
}

static uint32_t parse_call(struct parser *parser, const char *name)
{
	size_t i = 0;

	if (span_is_any(span_of(name), "source_count aggr_nr strcmp_cpuid_str"))
		return parse_question(parser, name);
	while (i < ARRAY_SIZE(functions) && strcasecmp(functions[i].name, name) != 0)
		i++;
	if (i == ARRAY_SIZE(functions))
		return fail(parser, "unknown function; there are min, max, d_ratio and has_event");

	uint32_t result = parse_conditional(parser);

	if (functions[i].kind == OP_IS_KNOWN)
		result = program_apply(parser->program, OP_IS_KNOWN, result, 0);
	else if (!sees(parser, ","))
		return fail(parser, "expected ',' and a second argument");
	while (functions[i].kind != OP_IS_KNOWN && accept(parser, ","))
		result = program_apply(parser->program, functions[i].kind, result,
				       parse_conditional(parser));
	return accept(parser, ")") ? result : fail(parser, "expected ')'");
}

static uint32_t parse_name(struct parser *parser)
{
	char *name = take_name(parser);
	uint32_t op = accept(parser, "(") ? parse_call(parser, name)
					  : parser->resolver->resolve(parser->resolver->context,
								      name, parser->error);

	free(name);
	parser->failed |= op == NO_OP;
	return op == NO_OP ? fail(parser, "") : op;
}

static uint32_t parse_operand(struct parser *parser)
{
	bool negative = false;
	uint32_t op;

	while (accept(parser, "-"))
		negative = !negative;

	char *end = NULL;
	double number = is_digit(*parser->at) || *parser->at == '.' ? strtod(parser->at, &end) : 0;

	if (accept(parser, "(")) {
		op = parse_conditional(parser);
		if (!accept(parser, ")"))
			return fail(parser, "expected ')'");
	} else if (end && !is_name_char(*end)) {
		parser->at = end;
		op = program_number(parser->program, number);
	} else if (is_name_char(*parser->at) && !sees(parser, "if") && !sees(parser, "else")) {
		op = parse_name(parser);
	} else {
		return fail(parser, "expected a number, a name or '('");
	}
	return negative ? program_apply(parser->program, OP_SUBTRACT,
					program_number(parser->program, 0), op)
			: op;
}

static const struct binary *next_binary(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n\r\f\v");
	for (size_t i = 0; i < ARRAY_SIZE(binaries) && *parser->at != ')'; i++)
		if (*parser->at == *binaries[i].spelling && sees(parser, binaries[i].spelling))
			return &binaries[i];
	return NULL;
}

static uint32_t parse_binary(struct parser *parser, int loosest)
{
	uint32_t left = parse_operand(parser);

	for (const struct binary *binary;
	     (binary = next_binary(parser)) && binary->precedence >= loosest;) {
		accept(parser, binary->spelling);

		uint32_t right = parse_binary(parser, binary->precedence + 1);

		left = program_apply(parser->program, binary->kind, binary->swapped ? right : left,
				     binary->swapped ? left : right);
		if (parser->program->ops.count > MAX_OPERATIONS)
			return fail(parser, "the formulas have more than 262144 operations, which "
					    "is the limit");
	}
	return left;
}

static uint32_t parse_conditional(struct parser *parser)
{
	if (++parser->depth > MAX_NESTING)
		return fail(parser, "nested more than 100 deep, which is the limit");

	struct op op = { .kind = OP_IF, .a = parse_binary(parser, 1) };

	if (accept(parser, "if")) {
		op.c = parse_binary(parser, 1);
		op.b = accept(parser, "else") ? parse_conditional(parser)
					      : fail(parser, "expected 'else'");
		op.a = program_add(parser->program, op);
	}
	parser->depth--;
	return op.a;
}

uint32_t expression_compile(struct program *program, const char *text,
			    const struct resolver *resolver, struct error *error)
{
	struct parser parser = { text, text, program, resolver, error, 0, false };
	uint32_t op = parse_conditional(&parser);

	if (*parser.at)
		fail(&parser, "expected an operator or the end");
	return parser.failed ? NO_OP : op;
}
