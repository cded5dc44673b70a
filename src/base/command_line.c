#include "base/command_line.h"

#include "base/span.h"
#include "base/text.h"

#define LAUNCHERS "env sudo doas exec nice nohup time timeout taskset numactl setsid stdbuf sh bash"
#define SOURCES                                                                                  \
	"*.py *.js *.mjs *.cjs *.ts *.rb *.pl *.php *.lua *.r *.jl *.sh *.jar *.java *.go *.rs " \
	"*.c *.cc *.cpp *.cxx *.f90"

/* Blanks within quotes or a substitution do not end it. */
static struct span take_shell_word(struct span *rest)
{
	char quote = 0;
	int depth = 0;
	const char *at, *end = span_end(*rest);

	*rest = span_trim(*rest);
	for (at = rest->at; at < end && (quote || depth > 0 || !strchr(" \t\n", *at)); at++) {
		if (*at == '\\' && quote != '\'' && at + 1 < end)
			at++;
		else if (quote ? *at == quote : strchr("'\"`", *at) != NULL)
			quote = quote ? '\0' : *at;
		else if (!quote)
			depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
	}

	struct span word = span_between(rest->at, at);

	*rest = span_between(at + (at < end), end);
	return word;
}

/* It has nothing of an option, a variable, an address or a script. */
static bool is_plain_path(const char *word)
{
	return *word != '-' && !strpbrk(word, "=:@?$;&|<>(){}`\"\\\n");
}

bool command_line_is_source(const char *word)
{
	return is_plain_path(word) && !strchr(word, ' ') && text_matches_any(SOURCES, word);
}

char *command_line_public(const char *line)
{
	enum { WANTS_PROGRAM, AFTER_LAUNCHER, IN_ARGUMENTS } state = WANTS_PROGRAM;
	bool has_gap = false;
	char *text = xstrdup("");

	for (struct span rest = span_of(line); rest.length;) {
		struct span taken = take_shell_word(&rest);
		char *word = xstrndup(taken.at, taken.length);
		bool is_setting = strchr(word, '=') || *word == '-' || is_digit(*word) || !*word,
		     is_program =
			     state == WANTS_PROGRAM || (state == AFTER_LAUNCHER &&
							(*word == '/' || span_starts(taken, "./")));

		if (taken.length &&
		    ((is_program && is_plain_path(word)) || command_line_is_source(word))) {
			text_append(&text, "%s%s%s", *text ? " " : "",
				    has_gap && *text ? "... " : "", word);
			has_gap = false;
			state = is_program && span_is_any(span_of(path_base(word)), LAUNCHERS)
					? AFTER_LAUNCHER
					: IN_ARGUMENTS;
		} else {
			has_gap |= taken.length > 0;
			state = is_setting ? state : IN_ARGUMENTS;
		}
		free(word);
	}
	if (has_gap)
		text_append(&text, *text ? " ..." : "...");
	return text;
}
