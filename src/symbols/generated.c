#include "symbols/generated.h"

#include <stdlib.h>
#include <string.h>

/* Takes ":12" off the end, and returns the number; or 0. */
static unsigned cut_number(struct span *text)
{
	const char *colon = memrchr(text->at, ':', text->length);

	if (!colon || !span_digits(span_between(colon + 1, span_end(*text))))
		return 0;
	*text = span_between(text->at, colon);
	return (unsigned)strtoul(colon + 1, NULL, 10);
}

/* "*load /app/load.js:8:24". The marks are of its tier, after an "o" for a loop's own code, and a
 * getter's name has a blank. */
static struct generated_name name_of_v8(struct span rest)
{
	while (rest.length > 1 && strchr("~^*+'", rest.at[*rest.at == 'o']))
		rest = span_skip(rest, 1);

	struct generated_name name = { .file = rest };
	bool is_accessor = span_starts(rest, "get ") || span_starts(rest, "set ");
	struct span word = span_cut(&name.file, ' ');

	if (is_accessor && span_find(name.file, " ") && !span_starts(name.file, "/") &&
	    !span_starts(name.file, "file:"))
		word = span_cut(&name.file, ' ');
	name.function = word.length ? word : span_of("(anonymous)");
	name.line = cut_number(&name.file);

	unsigned before = cut_number(&name.file);

	name.line = before ? before : name.line;
	name.file = span_skip(name.file, span_starts(name.file, "file://") ? strlen("file://") : 0);
	name.owner = span_starts(name.file, "node:") ? OWNER_STANDARD : OWNER_SCRIPT;
	return name;
}

/* "Cache.get:/app/cache.py" */
static struct generated_name name_of_python(struct span rest)
{
	struct span function = span_cut(&rest, ':');

	return (struct generated_name){ function, rest, 0, owner_of_python(rest) };
}

/* "int com.app.Cache.get(int)" */
static struct generated_name name_of_java(struct span rest)
{
	span_cut(&rest, ' ');

	struct span whole = span_cut(&rest, '('), plain = whole;
	const char *dot = memrchr(whole.at, '.', whole.length);

	dot = dot ? memrchr(whole.at, '.', (size_t)(dot - whole.at)) : NULL;
	plain = dot ? span_between(dot + 1, span_end(whole)) : plain;
	return (struct generated_name){ plain, .owner = owner_of_java(whole) };
}

static bool is_of_java(struct span name)
{
	struct span rest = name, result = span_cut(&rest, ' '), method = span_cut(&rest, '(');

	return result.length && rest.length && span_end(rest)[-1] == ')' &&
	       span_find(method, ".") && !span_find(method, " ") && !span_find(method, "::");
}

struct generated_name generated_name_of(struct span name)
{
	struct span rest = name, kind = span_cut(&rest, ':');

	if (span_is_any(kind, "JS LazyCompile Function InterpretedFunction Script Eval") &&
	    rest.length)
		return name_of_v8(rest);
	if (span_starts(name, "py::"))
		return name_of_python(span_skip(name, strlen("py::")));
	if (is_of_java(name))
		return name_of_java(name);
	return (struct generated_name){
		name, .owner = span_is_any(kind, "Builtin BytecodeHandler Handler Stub RegExp "
						 "RegExp.> RegExp.< Interpreter")
				       ? OWNER_RUNTIME
				       : OWNER_USER
	};
}
