#include "cli/option_table.h"

#include <errno.h>

#include "base/threads.h"

#define ALL_FORMATS                                                                         \
	"text, json, csv, html, xlsx, markdown, folded, pprof, trace, toplev, toplev-csv, " \
	"toplev-json, topdown-tool or topdown-tool-csv"

static const char *take_flag(struct options *options, void *field, const char *value)
{
	(void)options, (void)value;
	*(bool *)field = true;
	return NULL;
}

static const char *take_text(struct options *options, void *field, const char *value)
{
	(void)options;
	*(const char **)field = value;
	return *value ? NULL : "something";
}

static bool parse_whole(const char *value, long least, long most, long *number)
{
	char *end;

	errno = 0;
	*number = strtol(value, &end, 10);
	return !errno && end > value && !*end && *number >= least && *number <= most;
}

static bool parse_real(const char *value, const char *unit, double *number)
{
	char *end;

	*number = strtod(value, &end);
	return end > value && (!*end || !strcmp(end, unit)) && isfinite(*number) && *number >= 0;
}

static const char *take_rows(struct options *options, void *field, const char *value)
{
	long rows;

	if (!parse_whole(value, 0, INT32_MAX, &rows))
		return "a number of rows, or 0 for all";
	*(size_t *)field = rows ? (size_t)rows : SIZE_MAX;
	options->view.rows_given = true;
	return NULL;
}

static const char *take_runs(struct options *options, void *field, const char *value)
{
	long runs;

	(void)options;
	if (!parse_whole(value, 2, 1000, &runs))
		return "a number of runs from 2 to 1000";
	*(size_t *)field = (size_t)runs;
	return NULL;
}

static const char *take_level(struct options *options, void *field, const char *value)
{
	long level;

	if (!parse_whole(value, 1, MAX_LEVEL, &level))
		return "a level from 1 to 16";
	*(int *)field = options->analysis.formulas.level = options->view.level = (int)level;
	return NULL;
}

static const char *take_jobs(struct options *options, void *field, const char *value)
{
	long jobs;

	if (!parse_whole(value, 0, INT32_MAX, &jobs))
		return "a number of threads, or 0 for one for each CPU";
	*(unsigned *)field = jobs ? (unsigned)MIN(jobs, MAX_THREADS) : options->analysis.read.jobs;
	return NULL;
}

static const char *take_format(struct options *options, void *field, const char *value)
{
	(void)options;
	for (size_t i = 0; i < format_count; i++) {
		if (!strcasecmp(formats[i].name, value)) {
			*(const struct format **)field = &formats[i];
			return NULL;
		}
	}
	return ALL_FORMATS;
}

static const char *take_json(struct options *options, void *field, const char *value)
{
	(void)value;
	return take_format(options, field, "json");
}

static const char *take_scope(struct options *options, void *field, const char *value)
{
	(void)options;
	for (int scope = BY_NOTHING + 1; scope < SCOPE_COUNT; scope++) {
		if (!strcasecmp(scope_name((enum scope)scope), value)) {
			*(enum scope *)field = (enum scope)scope;
			return NULL;
		}
	}
	return "interval, phase, cpu, core, socket, thread, cgroup, process, command, module, "
	       "function or line";
}

static const char *take_constant(struct options *options, void *field, const char *value)
{
	const char *sign = strrchr(value, '=');
	char *end = NULL;

	(void)options;
	if (!sign || sign == value || !isfinite(strtod(sign + 1, &end)) || end == sign + 1 || *end)
		return "a name, = and a number";
	*APPEND(*(struct constants *)field) = value;
	return NULL;
}

/* For an option that stands for one value of an enumeration. */
#define CHOICE(function, type, choice)                                                       \
	static const char *function(struct options *options, void *field, const char *value) \
	{                                                                                    \
		(void)options, (void)value;                                                  \
		*(type *)field = choice;                                                     \
		return NULL;                                                                 \
	}

CHOICE(take_global, enum scope, BY_NOTHING)
CHOICE(take_per_thread, enum scope, BY_CPU)
CHOICE(take_per_core, enum scope, BY_CORE)
CHOICE(take_per_socket, enum scope, BY_SOCKET)
CHOICE(take_no_description, enum description, DESCRIBE_NONE)
CHOICE(take_descriptions, enum description, DESCRIBE_ALL)

/* As with topdown-tool, it may also be a file. */
static const char *take_cpu(struct options *options, void *field, const char *value)
{
	if (strchr(value, '/') || strstr(value, ".json"))
		return take_text(options, &options->analysis.formulas.metrics_path, value);
	*(const struct cpu **)field = cpu_named(value);
	return cpu_named(value) ? NULL : "a name that --list-cpus shows";
}

static const char *take_smt(struct options *options, void *field, const char *value)
{
	*(enum smt *)field = options->analysis.read.smt =
		strcasecmp(value, "on") ? SMT_OFF : SMT_ON;
	return span_is_any(span_of(value), "on off") ? NULL : "on or off";
}

static const char *take_separator(struct options *options, void *field, const char *value)
{
	(void)options;
	*(char *)field = strcmp(value, "\\t") ? value[0] : '\t';
	return (strlen(value) == 1 && !strchr("\".-\n", *value)) || !strcmp(value, "\\t")
		       ? NULL
		       : "one character that no number holds";
}

/* An event's name may hold '=' too. */
static const char *take_scenario(struct options *options, void *field, const char *value)
{
	const char *equals = strrchr(value, '=');
	double factor;

	(void)field;
	if (!equals || equals == value || !parse_real(equals + 1, "x", &factor))
		return "EVENT=FACTOR, such as branch-misses=0.5";
	*APPEND(options->analysis.methods.scenarios) =
		(struct scenario){ arena_strndup(&options->arena, value, (size_t)(equals - value)),
				   factor };
	return NULL;
}

static const char *take_milliseconds(struct options *options, void *field, const char *value)
{
	(void)options;
	return parse_real(value, "ms", field) && *(double *)field >= 0.001 &&
			       *(double *)field <= 1e9
		       ? NULL
		       : "a number of milliseconds";
}

static const char *take_field(struct options *options, void *field, const char *value)
{
	(void)field;
	*APPEND(options->analysis.read.fields) = value;
	return strchr(value, ':') && strchr(value, '.') ? NULL : "SYSTEM:TRACEPOINT.FIELD";
}

static const char *take_input(struct options *options, void *field, const char *value)
{
	(void)field;
	*APPEND(options->arguments) = arena_strdup(&options->arena, value);
	return NULL;
}

static const char *take_events(struct options *options, void *field, const char *value)
{
	(void)field;
	*APPEND(options->events) = value;
	return NULL;
}

static const char *take_seconds(struct options *options, void *field, const char *value)
{
	(void)options;
	return parse_real(value, "s", field) && *(double *)field > 0 ? NULL : "a number of seconds";
}

static const char *take_processes(struct options *options, void *field, const char *value)
{
	struct numbers *processes = field;
	struct span rest = span_of(value);

	do {
		struct span word = span_trim(span_cut(&rest, ','));
		long process;

		if (!parse_whole(arena_strndup(&options->arena, word.at, word.length), 1, INT32_MAX,
				 &process))
			return "the numbers of processes, with commas between";
		*APPEND(*processes) = (int)process;
	} while (rest.length);
	return NULL;
}

static const char *take_vs(struct options *options, void *field, const char *value)
{
	(void)value;
	*(size_t *)field = options->arguments.count;
	options->has_vs = true;
	return NULL;
}

static const char *take_percent(struct options *options, void *field, const char *value)
{
	options->gated = true;
	return parse_real(value, "%", field) ? NULL : "a percentage, such as 2.5";
}

static const char *take_help_all(struct options *options, void *field, const char *value)
{
	options->help_all = true;
	return take_flag(options, field, value);
}

#define AT(member) offsetof(struct options, member)
#define HEADING(commands, text)                        \
	{                                              \
		NULL, 0, NULL, commands, NULL, 0, text \
	}

#define READERS (REPORT | TRAIN | ANALYZE | CONVERT | DIFF | VALIDATE)
#define REPORTERS (REPORT | STAT)
#define ALL (~0u)

const char peers_heading[] = "From toplev and topdown-tool, for their formats";

const struct option_row option_rows[] = {
	HEADING(ALL, "Options"),
	{ "by", 0, "PART", REPORTERS | DIFF, take_scope, AT(analysis.read.by),
	  "also report each interval, phase, cpu, core, socket, thread, cgroup, process, command, "
	  "module, function or line" },
	{ "output", 'o', "FILE", REPORTERS | ANALYZE | CONVERT | DIFF | VALIDATE, take_text,
	  AT(output), "write to that file, such as report.html" },
	{ "json", 0, NULL, REPORTERS | ANALYZE | DIFF | VALIDATE | MODELS, take_json, AT(format),
	  "print JSON" },
	{ "format", 0, "NAME", REPORTERS, take_format, AT(format), ALL_FORMATS },
	{ "format", 0, "NAME", DIFF, take_format, AT(format),
	  "text, json, csv, html, xlsx or markdown" },
	{ "format", 0, "NAME", VALIDATE, take_format, AT(format), "text, json or csv" },
	{ "model", 'm', "FILE", REPORTERS | DIFF, take_text, AT(model_path),
	  "the model to use, instead of the one that calibrate stored" },
	{ "time", 0, "EVENT", READERS | STAT | CALIBRATE, take_text, AT(analysis.read.time),
	  "the event that stands for time (default: cycles)" },
	{ "work", 0, "EVENT", READERS | STAT | CALIBRATE, take_text, AT(analysis.read.work),
	  "the event that stands for work done (default: instructions)" },
	{ "rows", 'n', "N", REPORTERS | ANALYZE | DIFF, take_rows, AT(view.rows),
	  "show N rows; 0 is all" },
	{ "verbose", 'v', NULL, REPORTERS | DIFF | VALIDATE, take_flag, AT(view.verbose),
	  "show every row, also those under their threshold" },
	{ "what-if", 0, "EVENT=FACTOR", REPORTERS, take_scenario, 0,
	  "estimate the time with FACTOR times as many; repeatable" },
	{ "plot", 0, "EVENT", REPORTERS, take_text, AT(view.plot),
	  "draw its roofline in the terminal" },
	{ "no-source", 0, NULL, REPORTERS | DIFF, take_flag, AT(analysis.no_source),
	  "leave lines of source code out of the report" },
	{ "show-arguments", 0, NULL, REPORTERS | DIFF, take_flag, AT(show_arguments),
	  "keep whole command lines in html, markdown, xlsx and saved recordings" },
	{ "live", 0, NULL, REPORTERS, take_flag, AT(analysis.live),
	  "print a line a second with rates and the cause; off a terminal, a JSON line an "
	  "interval, unless --format text" },
	{ "vs", 0, NULL, DIFF, take_vs, AT(before_vs),
	  "ends the files before, and begins those after" },
	{ "fail-if-slower", 0, "PERCENT", DIFF, take_percent, AT(slower_percent),
	  "exit with 3 if cycles, or without them the elapsed time, rose by more, and beyond "
	  "noise" },
	{ "fail-if-inconclusive", 0, NULL, DIFF, take_flag, AT(fail_if_inconclusive),
	  "exit with 3 also if --fail-if-slower cannot decide, as when a run failed" },
	{ "gate", 0, "EVENT", DIFF, take_text, AT(gate),
	  "what --fail-if-slower looks at instead: an event, elapsed, user or sys" },
	{ "run", 0, NULL, DIFF, take_flag, AT(run),
	  "BEFORE and AFTER are shell commands to run in turn" },
	{ "max-runs", 0, "N", DIFF, take_runs, AT(max_runs),
	  "with --run, stop after that many a side (default: 100)" },
	{ "seconds", 0, "N", DIFF, take_seconds, AT(seconds),
	  "with --run, stop after that long (default: 60, or no limit with --max-runs)" },
	{ "event", 'e', "EVENTS", DIFF, take_events, 0, "with --run, count these; repeatable" },
	{ "force", 'f', NULL, MERGE | MODELS | CALIBRATE, take_flag, AT(force),
	  "replace what is there" },
	{ "force", 'f', NULL, REPORTERS | ANALYZE | CONVERT | DIFF | VALIDATE, take_flag, AT(force),
	  "let an output replace a recording or a model" },
	{ "jobs", 'j', "N", READERS, take_jobs, AT(analysis.read.jobs),
	  "threads to use (default: one for each CPU, up to 8)" },
	{ "quiet", 'q', NULL, READERS | STAT | CALIBRATE | EVENTS, take_flag, AT(quiet),
	  "print no warnings and no progress" },
	{ "help", 'h', NULL, ALL, take_flag, AT(help), "print this help" },
	{ "help-all", 0, NULL, ALL, take_help_all, AT(help),
	  "the same, with the options that are seldom needed" },

	HEADING(STAT | CALIBRATE | EVENTS, "Recording"),
	{ "event", 'e', "EVENTS", STAT | CALIBRATE, take_events, 0,
	  "in perf's syntax; repeatable (default: those of spire-perf events)" },
	{ "interval-print", 'I', "MS", STAT | CALIBRATE, take_milliseconds, AT(interval_ms),
	  "the length of an interval (default: 100)" },
	{ "pid", 'p', "PID,...", STAT, take_processes, AT(scope.processes),
	  "watch those processes and their children" },
	{ "cgroup", 'G', "NAME", STAT, take_text, AT(scope.cgroup),
	  "watch the processes of that cgroup" },
	{ "all-cpus", 'a', NULL, STAT, take_flag, AT(scope.all_cpus), "watch the whole machine" },
	{ "save", 0, "FILE", STAT, take_text, AT(save),
	  "keep the recording, for later reports and for diff" },
	{ "no-samples", 0, NULL, STAT, take_flag, AT(no_samples),
	  "take no samples, which slow context switches; only waits then have a function" },
	{ "no-runtime-flags", 0, NULL, STAT, take_flag, AT(no_runtime_flags),
	  "leave NODE_OPTIONS as it is; Node's functions then have no names" },
	{ "seconds", 0, "N", CALIBRATE, take_seconds, AT(seconds),
	  "how long the built-in workloads take together (default: 55)" },
	{ "all", 0, NULL, EVENTS | CALIBRATE, take_flag, AT(all), "every core event of the CPU" },
	{ "record", 0, NULL, EVENTS, take_flag, AT(for_record), "in the form for perf record" },

	HEADING(READERS, "perf.data"),
	{ "input", 'i', "FILE", REPORT, take_input, 0,
	  "the same as FILE, as perf's own commands take it" },
	{ "window", 0, "MS", READERS, take_milliseconds, AT(analysis.read.window_ms),
	  "sum the samples over windows of that length (default: 100)" },
	{ "field", 0, "EVENT.FIELD", READERS, take_field, 0,
	  "make an event of the sum of a tracepoint's field; repeatable" },
	{ "symfs", 0, "DIR", REPORT | DIFF, take_text, AT(analysis.read.symfs),
	  "look for programs and libraries under that directory" },
	{ "kallsyms", 0, "FILE", REPORT | DIFF, take_text, AT(analysis.read.kallsyms),
	  "the recorded kernel's /proc/kallsyms" },

	HEADING(REPORTERS | EVENTS | DIFF | VALIDATE, "Top-down"),
	{ "cpu force-cpu", 0, "NAME", REPORTERS | EVENTS | DIFF | VALIDATE, take_cpu,
	  AT(analysis.formulas.cpu), "the CPU that recorded; see --list-cpus" },
	{ "smt", 0, "on|off", REPORTERS | EVENTS | DIFF | VALIDATE, take_smt,
	  AT(analysis.formulas.smt), "whether it ran two threads on a core" },
	{ "metrics", 0, "FILE", REPORTERS | EVENTS | DIFF | VALIDATE, take_text,
	  AT(analysis.formulas.metrics_path), "Intel's, Arm's or Linux's metric definitions" },
	{ "constant", 0, "NAME=VALUE", REPORTERS | EVENTS | DIFF, take_constant,
	  AT(analysis.formulas.constants),
	  "set one that their formulas need, such as slots=8; repeatable" },
	{ "level", 'l', "N", REPORTERS | EVENTS | DIFF, take_level, AT(analysis.methods.level),
	  "how many levels of the tree to show" },
	{ "list-cpus", 0, NULL, REPORT | EVENTS, take_flag, AT(list_cpus),
	  "list the CPUs with built-in formulas" },
	{ "list-groups list-metric-groups cpu-list-groups", 0, NULL, REPORT, take_flag,
	  AT(list_groups), "list the CPU's metric groups" },
	{ "list-metrics list-nodes list-all cpu-list-metrics", 0, NULL, REPORT, take_flag,
	  AT(list_metrics), "list the CPU's metrics" },

	HEADING(REPORTERS, peers_heading),
	{ "nodes", 0, "LIST", REPORTERS, take_text, AT(view.nodes),
	  "add (+) or remove (-) nodes, by glob" },
	{ "node cpu-node", 0, "NAME", REPORTERS, take_text, AT(view.node),
	  "only that node and what is under it" },
	{ "metric-group cpu-metric-group", 0, "LIST", REPORTERS, take_text, AT(view.groups),
	  "those metric groups" },
	{ "stages cpu-stages", 0, "LIST", REPORTERS, take_text, AT(view.stages),
	  "1, 2, all or combined" },
	{ "all-metrics", 0, NULL, REPORTERS, take_flag, AT(view.all_metrics),
	  "also the metrics outside the tree" },
	{ "desc descriptions cpu-descriptions", 0, NULL, REPORTERS, take_descriptions,
	  AT(view.description), "describe every row" },
	{ "no-desc", 0, NULL, REPORTERS, take_no_description, AT(view.description),
	  "describe none" },
	{ "long-desc", 0, NULL, REPORTERS, take_flag, AT(view.long_description),
	  "more than the first sentence" },
	{ "show-sample-events cpu-show-sample-events", 0, NULL, REPORTERS, take_flag,
	  AT(view.sample_events), "name the events to sample" },
	{ "csv separator", 0, "CHAR", REPORTERS, take_separator, AT(view.separator),
	  "the separator of CSV" },
	{ "summary", 0, NULL, REPORTERS, take_flag, AT(view.summary),
	  "with --by interval, end with the whole run" },
	{ "only-bottleneck", 0, NULL, REPORTERS, take_flag, AT(view.only_bottleneck),
	  "only the row marked <==" },
	{ "no-sort", 0, NULL, REPORTERS, take_flag, AT(view.no_sort), "list the tree depth first" },
	{ "no-mux", 0, NULL, REPORTERS, take_flag, AT(view.no_mux),
	  "leave out the running shares" },
	{ "no-area", 0, NULL, REPORTERS, take_flag, AT(view.no_area), "leave out the area column" },
	{ "global", 0, NULL, REPORT, take_global, AT(analysis.read.by),
	  "the whole run, as by default" },
	{ "per-thread", 0, NULL, REPORT, take_per_thread, AT(analysis.read.by), "--by cpu" },
	{ "per-core", 0, NULL, REPORT, take_per_core, AT(analysis.read.by), "--by core" },
	{ "per-socket", 0, NULL, REPORT, take_per_socket, AT(analysis.read.by), "--by socket" },
};
const size_t option_row_count = ARRAY_SIZE(option_rows);
