#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/output.h"
#include "base/utf8.h"
#include "cli/cli.h"
#include "cli/parse.h"
#include "cli/progress.h"
#include "counts/hints.h"

static const struct command *const commands[] = {
	&report_command,  &record_command,    &stat_command,	&diff_command,
	&events_command,  &calibrate_command, &models_command,	&train_command,
	&analyze_command, &merge_command,     &convert_command, &validate_command,
};

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal)
{
	(void)signal;
	interrupted = 1;
}

/* Ctrl-C reaches perf too, which then prints its last counts. A second one ends us. */
static void outlive_the_writer(struct options *options)
{
	struct sigaction action = { .sa_handler = note_interrupt,
				    .sa_flags = (int)SA_RESETHAND | SA_RESTART };
	struct stat input;
	bool piped = !fstat(STDIN_FILENO, &input) &&
		     (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode));
	bool reads_it =
		options->arguments.count <= (options->command->id & (TRAIN | ANALYZE) ? 1 : 0);

	EACH (argument, options->arguments)
		reads_it |= !strcmp(*argument, "-");
	if (!piped || !reads_it || !(options->command->id & (REPORT | TRAIN | ANALYZE | CONVERT)))
		return;
	sigaction(SIGINT, &action, NULL);
	options->analysis.read.hooks.interrupted = &interrupted;
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* A handler does not outlast exec, so a command that we start gets what we were started with. */
static void survive(int number)
{
	if (signal(number, do_nothing) == SIG_IGN)
		signal(number, SIG_IGN);
}

/*
 * Or else the next file that we open would take the place of a closed one. A command finds them
 * closed as before, and reading standard input or writing standard output still fails.
 */
static void hold_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", (fd == STDOUT_FILENO ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
}

static const char first_steps[] =
	"\nTo begin:\n"
	"  spire-perf record -- COMMAND           run it, and say where its time goes\n"
	"  spire-perf perf.data                   the hotspots, from perf record\n"
	"  spire-perf stat.txt                    any saved output of perf stat\n"
	"  spire-perf diff --run 'OLD' 'NEW'      is the new command faster?\n"
	"  " SAFE_PIPE "\n";

static void print_help(const struct command *command, bool all)
{
	printf("Usage: spire-perf %s %s\n\n", command->id == REPORT ? "[report]" : command->name,
	       command->arguments);
	text_wrap(stdout, command->help, 0, 80);
	if (command->id == REPORT) {
		printf("%s\nOther commands, each with its own --help:\n", first_steps);
		for (size_t i = 1; i < ARRAY_SIZE(commands); i++)
			printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
	}
	options_print_help(stdout, command, all);
	printf("\nThe manual is %s(1).\n", command->page ? command->page : "spire-perf");
}

static int flush_output(int status)
{
	struct output output;
	struct error error;

	return status || !(output_open(&output, NULL, &error) || output_commit(&output, &error))
		       ? status
		       : cli_failure(&error);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands) && name; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

int main(int argc, char **argv)
{
	const struct command *named = find_command(argv[1]),
			     *command = named ? named : &report_command;
	struct options options;

	hold_standard_descriptors();
	text_init();
	json_init();
	/* A closed pipe and a file past its size limit are errors of writing, with a message. */
	survive(SIGPIPE);
	survive(SIGXFSZ);
	if (argc == 2 && (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))) {
		puts(PACKAGE_STRING);
		return flush_output(EXIT_SUCCESS);
	}

	int status =
		options_parse(&options, command, argc - (named != NULL), argv + (named != NULL));

	if (!status && options.help) {
		print_help(command, options.help_all);
	} else if (!status) {
		options.analysis.read.hooks.progress =
			options.quiet || options.analysis.live ? NULL : progress_show;
		options.analysis.record.is_running = command == &record_command;
		options.analysis.record.as_root = command == &record_command && !geteuid();
		options.analysis.record.without_samples =
			command == &record_command && options.no_samples;
		outlive_the_writer(&options);
		status = command->run(&options);
	}
	options_free(&options);
	return flush_output(status);
}
