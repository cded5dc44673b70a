#include "read/script/frame.h"

#include "base/memory.h"

enum { ADDRESS_WIDTH = 16 };

static bool is_address(struct span word)
{
	return word.length && word.length <= ADDRESS_WIDTH &&
	       strspn(word.at, "0123456789abcdef") >= word.length;
}

/* Registers, branches, instructions, page sizes and the like. */
static bool starts_later_field(struct span word)
{
	return span_is_any(word, "insn: ilen: IPC: N/A") || span_starts(word, "ABI:") ||
	       span_starts(word, "0x") || span_find(word, "/P/") || span_find(word, "/M/") ||
	       span_find(word, "/-/") ||
	       (span_digits(word) && span_digits(word) + 1 == word.length &&
		strchr("KMG", word.at[word.length - 1]));
}

/* The closing bracket of a module that opens at the word. A path may hold blanks and brackets. */
static const char *module_end(struct span word, struct span rest)
{
	struct span all = span_between(word.at, span_end(rest));
	int depth = 0;

	if (word.length < 2 || word.at[0] != '(')
		return NULL;
	for (size_t i = 0; i < all.length; i++) {
		depth += (all.at[i] == '(') - (all.at[i] == ')');
		if (depth)
			continue;

		struct span after = span_skip(all, i + 1), next = span_word(&after);
		bool is_path = word.at[1] == '/' || word.at[1] == '[';

		return (is_path && (i + 1 == all.length || is_blank(all.at[i + 1]))) ||
				       !next.length || starts_later_field(next)
			       ? all.at + i
			       : NULL;
	}
	return NULL;
}

/* After perf mem record and perf c2c record: |OP LOAD|LVL L1 hit|SNP None|LCK No|BLK  N/A */
static struct span after_data_source(struct span text)
{
	static const char *const last_fields[] = { "|LCK", "|BLK", "|Region" };

	for (size_t i = 0; i < ARRAY_SIZE(last_fields) && span_find(text, "|"); i++) {
		const char *field = span_find(text, last_fields[i]);

		if (!field)
			continue;
		text = span_between(field + strlen(last_fields[i]), span_end(text));

		struct span rest = text, value = span_word(&rest);

		if (!span_find(value, "|"))
			text = rest;
	}
	return text;
}

/* With -F +addr there are two, and the sample's own is the last. */
struct frame_text frame_text_of(struct span text)
{
	struct frame_text frame = { 0 }, found = { 0 };
	bool closed = false;

	text = after_data_source(text);
	for (const char *column = text.at;; column = text.at) {
		struct span word = span_word(&text), after = text, next = span_word(&after);
		bool aligned = span_end(word) - column >= ADDRESS_WIDTH;
		const char *end = frame.address.length ? module_end(word, text) : NULL;

		if (!word.length || (frame.address.length && starts_later_field(word)))
			break;
		if (end) {
			frame.module = span_between(word.at + 1, end);
			text = span_between(end + 1, span_end(text));
			closed = true;
		} else if (is_address(word) &&
			   (aligned || (!frame.is_aligned && next.length && next.at[0] != '('))) {
			found = frame.function.length || frame.module.length ? frame : found;
			frame = (struct frame_text){ .address = word, .is_aligned = aligned };
			closed = false;
		} else if (frame.address.length && !closed) {
			frame.function =
				span_between(frame.function.length ? frame.function.at : word.at,
					     span_end(word));
			closed = span_find(word, "+0x");
		}
	}
	/* A physical address has neither symbol nor module after it. */
	if (!frame.function.length && !frame.module.length && found.address.length)
		frame = found;
	if (span_find(frame.function, "+0x"))
		frame.function = span_between(frame.function.at, span_find(frame.function, "+0x"));
	if (span_find(frame.module, "+0x"))
		frame.module = span_between(frame.module.at, span_find(frame.module, "+0x"));
	frame.is_inlined = span_is(frame.module, "inlined");
	if (frame.is_inlined)
		frame.module.length = 0;
	if (span_is(frame.function, "[unknown]"))
		frame.function.length = 0;
	return frame;
}
