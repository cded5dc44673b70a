/* Folded stacks: names from the root with semicolons between them, a blank, and a sum. */
#include <math.h>

#include "read/lines.h"
#include "read/number.h"
#include "read/summed/summed.h"
#include "read/summed/sums.h"

static bool split(struct span line, struct span *stack, double *value)
{
	size_t length = (line = span_trim(line)).length;

	while (length && !is_blank(line.at[length - 1]))
		length--;
	*stack = span_trim((struct span){ line.at, length });

	char *sum = xstrndup(line.at + length, line.length - length);
	bool is_number = number_parse(span_of(sum), '.', value);

	free(sum);
	return stack->length && is_number && stack->at[stack->length - 1] != ';';
}

static bool is_blank_or_comment(struct span line)
{
	return !span_trim(line).length || span_starts(line, "# ");
}

bool folded_recognises(const struct source *source)
{
	size_t lines = 0, stacks = 0, with_callers = 0;

	for (struct span rest = input_buffered(&source->input), stack; rest.length;) {
		struct span line = line_next(&rest);
		double value;

		if (is_blank_or_comment(line))
			continue;
		lines++;
		if (split(line, &stack, &value)) {
			stacks++;
			with_callers += span_find(stack, ";") != NULL;
		}
	}
	return stacks == lines ? with_callers : with_callers > 1 && 2 * stacks >= lines;
}

/* stackcollapse-perf.pl marks the kernel's frames with _[k], and others with _[j] or _[i]. */
static void push(struct stack_sums *sums, struct span name)
{
	struct span mark = span_skip(name, name.length - MIN(name.length, strlen("_[k]")));

	if (span_is_any(mark, "_[k] _[j] _[i] _[w]"))
		name.length -= mark.length;
	if (span_is(name, "[unknown]"))
		name.length = 0;
	stack_sums_push(sums, name, span_of(""), span_is(mark, "_[k]"));
}

static int take_line(void *context, struct span line, size_t number, bool unterminated,
		     struct error *error)
{
	struct stack_sums *sums = context;
	struct span stack;
	double value;

	if (is_blank_or_comment(line))
		return 0;
	if (!split(line, &stack, &value)) {
		stack_sums_skip(sums, number);
		return 0;
	}
	if (unterminated)
		source_note_unended(sums->source, number);
	while (stack.length) {
		const char *mark = memrchr(stack.at, ';', stack.length);

		push(sums, span_trim(span_between(mark ? mark + 1 : stack.at, span_end(stack))));
		stack.length = mark ? (size_t)(mark - stack.at) : 0;
	}
	/* The sums may be of periods. The least of them is then about one sample's. */
	if (value > 0)
		LAST(sums->each) = fmin(LAST(sums->each), value);
	return stack_sums_add(sums, value, error);
}

int folded_read(struct source *source, struct error *error)
{
	struct stack_sums sums;

	stack_sums_init(&sums, source);

	int status = stack_sums_event(&sums, span_of("samples"), error) ||
		     lines_each(source, source->lines_skipped + 1, take_line, &sums, error);

	return stack_sums_finish(&sums, status, error);
}
