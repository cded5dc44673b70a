#include "cli/parse.h"

#include <getopt.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "cli/option_table.h"

enum {
	FIRST_LONG = 256,
	USUAL_JOBS = 8,
	USUAL_WIDTH = 80,
	LEAST_WIDTH = 40,
	HELP_COLUMN = 28,
	TOPLEV_LEVEL = 2
};

struct getopt_tables {
	VECTOR(struct option) longs;
	char *letters;
};

static struct getopt_tables make_tables(struct options *options)
{
	/* Options end at a command to run; elsewhere they may follow the files. */
	struct getopt_tables tables = {
		.letters = xstrdup(options->command->id & (STAT | CALIBRATE) ? "+:" : "-:")
	};

	for (size_t i = 0; i < option_row_count; i++) {
		const struct option_row *row = &option_rows[i];
		struct span rest = span_of(
			row->names && row->commands & options->command->id ? row->names : "");

		if (rest.length && row->letter)
			text_append(&tables.letters, "%c%s", row->letter, row->value ? ":" : "");
		for (struct span name = span_word(&rest); name.length; name = span_word(&rest))
			*APPEND(tables.longs) =
				(struct option){ arena_strndup(&options->arena, name.at,
							       name.length),
						 row->value ? required_argument : no_argument, NULL,
						 FIRST_LONG + (int)i };
	}
	*APPEND(tables.longs) = (struct option){ 0 };
	return tables;
}

static const struct option_row *row_for(const struct command *command, int code)
{
	for (size_t i = 0; i < option_row_count && code < FIRST_LONG; i++)
		if (option_rows[i].letter == code && option_rows[i].commands & command->id)
			return &option_rows[i];
	return code >= FIRST_LONG ? &option_rows[code - FIRST_LONG] : NULL;
}

static int take_option(struct options *options, int code, const char *word)
{
	const struct option_row *row = row_for(options->command, code);

	if (code == 1) {
		*APPEND(options->arguments) = optarg;
		return 0;
	}
	if (!row && optopt > 0 && optopt < FIRST_LONG && code != ':')
		return cli_usage(options->command, "unknown option -%c", optopt);
	if (!row)
		return cli_usage(
			options->command,
			code == ':' ? "%s needs a value" : "unknown or ambiguous option %s", word);

	const char *expected = row->take(options, (char *)options + row->field, optarg);

	if (!expected)
		return 0;
	return cli_usage(options->command, "--%.*s \"%s\": expected %s",
			 (int)strcspn(row->names, " "), row->names, optarg, expected);
}

static const struct format *format_named(const char *name)
{
	const struct format *format = formats;

	while (strcmp(format->name, name) != 0)
		format++;
	return format;
}

static bool has_suffix(const char *path, const char *suffixes)
{
	for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
		if (span_is_any(span_of(dot), suffixes))
			return true;
	return false;
}

static void settle_format(struct options *options)
{
	struct view *view = &options->view;

	options->format_was_given = options->format != NULL;
	for (size_t i = 0; i < format_count && options->output && !options->format; i++)
		if (formats[i].suffixes && has_suffix(options->output, formats[i].suffixes))
			options->format = &formats[i];
	/* The peers' own flags say whose layout is wanted. */
	if (!options->format)
		options->format =
			format_named(view->nodes || view->separator		  ? "toplev"
				     : view->node || view->stages || view->groups ? "topdown-tool"
										  : "text");
	if (view->separator && options->format == format_named("toplev"))
		options->format = format_named("toplev-csv");
	if (!view->separator)
		view->separator = ',';
	if (options->format->family == FAMILY_TOPLEV && !view->level)
		options->analysis.methods.level = view->level = TOPLEV_LEVEL;

	options->analysis.methods.other_metrics =
		options->format->family == FAMILY_TOPDOWN_TOOL && !view->level && !view->groups &&
		!view->node && !(view->stages && span_is_any(span_of(view->stages), "1 topdown"));
	options->analysis.draws_stacks =
		options->command->id != DIFF && (options->format->render == render_html ||
						 options->format->family == FAMILY_STACKS ||
						 options->format->family == FAMILY_HISTORY);
	options->analysis.read.keeps_history = options->format->family == FAMILY_HISTORY;
	options->analysis.hides_arguments =
		options->format->is_passed_on && !options->show_arguments;
	options->analysis.read.prompt = options->analysis.live;
}

static void settle_terminal(struct options *options)
{
	const char *columns = getenv("COLUMNS"), *no_colour = getenv("NO_COLOR"),
		   *term = getenv("TERM");
	bool terminal = !options->output && isatty(STDOUT_FILENO);
	long width = columns ? strtol(columns, NULL, 10) : 0;
	struct winsize window;

	if (width <= 0 && terminal && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &window))
		width = window.ws_col;
	options->view.wrap = width > 0;
	options->view.width = width > 0 ? (int)MAX(MIN(width, 200), LEAST_WIDTH) : USUAL_WIDTH;
	options->view.colour =
		terminal && !(no_colour && *no_colour) && !(term && !strcmp(term, "dumb"));
}

int options_parse(struct options *options, const struct command *command, int argc, char **argv)
{
	*options = (struct options){ .command = command,
				     .analysis.read.jobs = MIN(threads_available(), USUAL_JOBS) };

	struct getopt_tables tables = make_tables(options);
	int status = 0;

	opterr = 0;
	for (int code; !status && (code = getopt_long(argc, argv, tables.letters, tables.longs.at,
						      NULL)) != -1;)
		status = take_option(options, code, argv[optind - 1]);
	while (optind < argc)
		*APPEND(options->arguments) = argv[optind++];
	*APPEND(options->arguments) = NULL;
	options->arguments.count--;
	free(tables.longs.at);
	free(tables.letters);
	settle_format(options);
	settle_terminal(options);
	if (!status && options->analysis.live &&
	    (options->output || options->analysis.read.by == BY_INTERVAL ||
	     (options->format->render != render_text && options->format->render != render_json)))
		return cli_usage(command,
				 "--live writes text or JSON lines to standard output, and goes "
				 "with neither -o, another --format nor --by interval");
	if (!status && !options->help && options->arguments.count < command->least_arguments)
		return cli_usage(command, "too few arguments: spire-perf %s %s", command->name,
				 command->arguments);
	return status;
}

static void print_option(FILE *out, const struct option_row *row)
{
	int width = row->letter ? fprintf(out, "  -%c, ", row->letter) : fprintf(out, "      ");
	char *wrapped = NULL;
	size_t size;
	FILE *lines = allocated(open_memstream(&wrapped, &size));

	width += fprintf(out, "--%.*s%s%s", (int)strcspn(row->names, " "), row->names,
			 row->value ? " " : "", row->value ? row->value : "");
	text_wrap(lines, row->help, HELP_COLUMN, USUAL_WIDTH);
	fclose(lines);
	if (width < HELP_COLUMN)
		fputs(wrapped + width, out);
	else
		fprintf(out, "\n%s", wrapped);
	free(wrapped);
}

static bool is_among(const struct option_row *row, const char *names)
{
	return names && span_is_any((struct span){ row->names, strcspn(row->names, " ") }, names);
}

/* A heading is printed with its first option. */
void options_print_help(FILE *out, const struct command *command, bool all)
{
	const char *heading = NULL;

	for (const struct option_row *row = option_rows;
	     row < option_rows + option_row_count && (all || row->help != peers_heading); row++) {
		heading = row->names ? heading : row->help;
		if (!row->names || !(row->commands & command->id) || is_among(row, command->idle) ||
		    (!all && is_among(row, command->rare)))
			continue;
		if (heading)
			fprintf(out, "\n%s:\n", heading);
		heading = NULL;
		print_option(out, row);
	}
}

char *const *options_inputs(const struct options *options, size_t first, size_t *count)
{
	static char *const standard_input[] = { "-" }, *const perf_data[] = { "perf.data" };

	*count = MAX(options->arguments.count - first, 1);
	if (options->arguments.count > first)
		return options->arguments.at + first;
	if (!isatty(STDIN_FILENO))
		return standard_input;
	*count = !access(perf_data[0], F_OK);
	return *count ? perf_data : NULL;
}

void options_free(struct options *options)
{
	model_free(options->analysis.model);
	free(options->analysis.methods.scenarios.at);
	free(options->analysis.read.fields.at);
	free(options->analysis.formulas.constants.at);
	free(options->events.at);
	free(options->scope.processes.at);
	free(options->arguments.at);
	arena_free(&options->arena);
}
