#include "symbols/demangle.h"

#include "base/memory.h"
#include "base/utf8.h"

#ifdef HAVE_DEMANGLE
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* A legacy name has its hash last, which is quicker to look for than to let the library try. */
static char *demangled_rust(const char *symbol)
{
	return strncmp(symbol, "_ZN", 3) != 0 || strstr(symbol, "17h")
		       ? rust_demangle(symbol, DMGL_NO_OPTS)
		       : NULL;
}

/* A legacy Rust name is a valid C++ name too, so Rust comes first. */
char *demangled_name(const char *symbol)
{
	char *name = demangled_rust(symbol);

	name = name ? name : cplus_demangle_v3(symbol, DMGL_NO_OPTS);
	return name ? name : xstrdup(symbol);
}

char *demangled_signature(const char *symbol)
{
	char *rust = demangled_rust(symbol);
	bool is_rust = rust;

	free(rust);
	return is_rust ? NULL : cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_RET_DROP);
}

#else

char *demangled_name(const char *symbol)
{
	return xstrdup(symbol);
}

char *demangled_signature(const char *symbol)
{
	(void)symbol;
	return NULL;
}

#endif

/* How many of its characters are the symbol of an operator, as in operator<<, and no brackets. */
static size_t operator_length(const char *at)
{
	if (!strncmp(at, "->", 2))
		return 2;
	return strncmp(at, "operator", 8) ? 0 : 8 + strspn(at + 8, "<>=-");
}

/* What lies within more than that many brackets becomes an ellipsis. */
static char *cut_below(const char *name, int kept_depth)
{
	char *cut = xmalloc(strlen(name) * sizeof("…") + 1), *to = cut;
	/* In Rust's <Type as Trait>::method the outer brackets hold the name itself. */
	int depth = *name == '<' ? -1 : 0;

	for (size_t length; *name; name += length) {
		length = MAX(operator_length(name), 1);
		depth -= *name == '>';
		if (depth <= kept_depth)
			to = mempcpy(to, name, length);
		if (*name == '<' && depth++ == kept_depth)
			to = stpcpy(to, "…");
	}
	*to = '\0';
	return cut;
}

/* The end says most: the function, and then its class. */
static const char *tail_of(const char *name, size_t most)
{
	const char *end = name + strlen(name) - MIN(strlen(name), most),
		   *parameters = strchrnul(name, '('), *scope = strstr(end, "::");

	if (scope && scope < parameters)
		return scope;
	while ((*end & 0xc0) == 0x80)
		end++;
	return end;
}

/* As its user calls it: write, and not __GI___libc_write. */
static const char *public_name(const char *name)
{
	const char *rest = strncmp(name, "__GI_", strlen("__GI_")) ? name : name + strlen("__GI_");

	if (!strncmp(rest, "__libc_", strlen("__libc_")))
		return strncmp(rest, "__libc_start", strlen("__libc_start"))
			       ? rest + strlen("__libc_")
			       : rest;
	return rest > name ? rest + strspn(rest, "_") : name;
}

/* Without the version of its symbol, and what a compiler has added to tell its copies apart. */
static char *plain_name(const char *name)
{
	static const char *const marks[] = { "@@",	    "@GLIBC", "@CXXABI", ".lto_priv.",
					     ".constprop.", ".isra.", ".part.",	 ".llvm." };
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(marks) && !strpbrk(name, " /"); i++) {
		const char *mark = strstr(name, marks[i]);

		if (mark && mark > name && (*mark == '@' || is_digit(mark[strlen(marks[i])])))
			length = MIN(length, (size_t)(mark - name));
	}
	return xstrndup(name, length);
}

/* "f [/src/a.js:3]" becomes "f [a.js:3]". */
static void drop_folders(char *name)
{
	char *file = strstr(name, " ["), *slash = file ? strrchr(file, '/') : NULL;

	if (slash)
		memmove(file + 2, slash + 1, strlen(slash + 1) + 1);
}

/* They are the last thing in round brackets, and nothing but qualifiers follows them. */
static void drop_parameters(char *name)
{
	char *end = strrchr(name, ')'), *start = end;

	for (int depth = 1; end && depth && start > name;
	     depth += (*start == ')') - (*start == '('))
		start--;
	if (end && start > name && end - start > (ptrdiff_t)strlen("…") && !strpbrk(end, ".:"))
		memmove(mempcpy(start + 1, "…", strlen("…")), end, strlen(end) + 1);
}

char *name_shortened(const char *whole, int width)
{
	enum { MOST_DEPTH = 3 };
	char *name = plain_name(public_name(whole));

	if (text_width(name) > width)
		drop_folders(name);
	if (text_width(name) > width)
		drop_parameters(name);

	char *shortened = xstrdup(name);

	for (int depth = MOST_DEPTH; depth >= 0 && text_width(shortened) > width; depth--) {
		free(shortened);
		shortened = cut_below(name, depth);
	}
	free(name);
	if (text_width(shortened) <= width)
		return shortened;

	const char *end = tail_of(shortened, (size_t)MAX(width - 1, 0));
	char *cut = xasprintf("…%s", end);

	free(shortened);
	return cut;
}
