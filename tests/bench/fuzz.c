/*
 * A libFuzzer target for each of our parsers; the program's own name says which. Whatever a
 * reader accepts goes on through the analysis and one of the outputs. See scripts/fuzz.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/json.h"
#include "base/named_file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "pmu/spec.h"
#include "read/perfdata/perfdata.h"
#include "read/script/script.h"
#include "read/stat/stat.h"
#include "render/render.h"
#include "spire/model_file.h"
#include "symbols/symbol_lists.h"
#include "topdown/expression.h"
#include "topdown/load.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* It leaks a token when a format is damaged. */
const char *__lsan_default_suppressions(void); /* NOLINT */
const char *__lsan_default_suppressions(void) /* NOLINT */
{
	return "leak:libtraceevent.so";
}

struct attempt {
	char path[32];
	char *text;
	size_t size; /* also chooses the options, so that an input is all that a finding needs */
	int (*reader)(struct source *source, struct error *error); /* NULL to tell by content */
	struct analysis_options options;
};

static FILE *nowhere;
static int file;

static int produce(void *context, struct recording *recording, const struct sink *sink,
		   struct error *error)
{
	const struct attempt *attempt = context;
	struct batcher batcher = { .sink = sink };
	struct source source = { .options = &attempt->options.read,
				 .recording = recording,
				 .batcher = &batcher };

	if (!attempt->reader)
		return read_recording(attempt->path, source.options, recording, sink, error);
	recording->by = source.options->by;

	int status = input_open(&source.input, attempt->path, NULL, error) ||
		     attempt->reader(&source, error) || batcher_flush(&batcher, error);

	batcher_free(&batcher);
	input_close(&source.input);
	return status ? -1 : 0;
}

static void try_recording(struct attempt *attempt)
{
	const struct format *format = &formats[attempt->size % format_count];
	struct view view = { .rows = 5,
			     .level = 2,
			     .width = 80,
			     .wrap = true,
			     .separator = ',',
			     .verbose = attempt->size % 3 == 0 };
	struct report report = { .options = &attempt->options };
	struct error error;

	attempt->options.read = (struct read_options){ .by = attempt->size % SCOPE_COUNT,
						       .jobs = 1,
						       .symfs = "/nonexistent",
						       .kallsyms = "/nonexistent" };
	if (!report_add_source(&report, "input", &(struct producer){ produce, attempt }, &error) &&
	    format->render != render_xlsx)
		format->render(nowhere, &report, &view, &error);
	report_free(&report);
}

static void try_script(struct attempt *attempt)
{
	attempt->reader = strstr(attempt->text, "VAL") ? script_table_read : script_samples_read;
	try_recording(attempt);
}

static void try_perf_data(struct attempt *attempt)
{
	if (perfdata_recognises((struct span){ attempt->text, attempt->size }))
		try_recording(attempt);
}

static uint32_t resolve_anything(void *program, const char *name, struct error *error)
{
	(void)error;
	return program_number(program, (double)strlen(name));
}

static void try_expression(struct attempt *attempt)
{
	struct program program = { 0 };
	struct error error;

	if (expression_compile(&program, attempt->text,
			       &(struct resolver){ resolve_anything, &program }, &error) != NO_OP) {
		struct operand *results = xcalloc(program.ops.count, sizeof(*results));

		program_run(&program, 0, program.ops.count, NULL, results);
		free(results);
	}
	program_free(&program);
}

static void try_definitions(struct attempt *attempt)
{
	struct error error;
	struct definitions *definitions = definitions_load(attempt->path, NULL, &error);

	if (definitions)
		render_metric_list(nowhere, definitions,
				   &(struct view){ .stages = attempt->size % 2 ? "combined" : NULL,
						   .description = DESCRIBE_ALL },
				   &error);
	definitions_free(definitions);
}

static void try_model(struct attempt *attempt)
{
	struct error error;
	struct model *model = model_load(attempt->path, &error), *sum = model_new();

	if (model && !model_merge(sum, model, &error)) {
		metrics_fit(model->metrics.at, model->metrics.count, true, 1, &error);
		model_save(sum, "/dev/null", 1, &error);
	}
	model_free(model_load_fitted(attempt->path, 2, &error));
	model_free(model);
	model_free(sum);
}

static void try_events(struct attempt *attempt)
{
	struct specs specs = { 0 };
	struct error error;

	specs_parse(&specs, attempt->text, &error);
	free(event_canonical((struct span){ attempt->text, attempt->size }));
	specs_free(&specs);
}

static void try_symbols(struct attempt *attempt)
{
	struct symbol_table table = { 0 };
	struct kallsyms kallsyms = { 0 };

	perf_map_read(&table, open_regular(attempt->path));
	EACH (symbol, table.symbols)
		if (symbol_table_find(&table, symbol->start) != symbol)
			abort();
	symbol_table_free(&table);
	kallsyms_open(&kallsyms, open_regular(attempt->path));
	kallsyms_find(&kallsyms, kallsyms_address_of(&kallsyms, "_text"));
	EACH (piece, kallsyms.pieces) {
		const struct symbol *symbol = kallsyms_find(&kallsyms, piece->address);

		if (symbol && symbol->start > piece->address)
			abort();
	}
	kallsyms_free(&kallsyms);
}

static const struct target {
	const char *name;
	void (*run)(struct attempt *attempt);
	int (*reader)(struct source *source, struct error *error);
} targets[] = {
	{ "stat", try_recording, stat_read }, { "table", try_recording, NULL }, { "script", try_script, NULL },
	{ "perf-data", try_perf_data, NULL }, { "expression", try_expression, NULL }, { "definitions", try_definitions, NULL },
	{ "model", try_model, NULL }, { "events", try_events, NULL }, { "symbols", try_symbols, NULL },
}, *target;

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
	(void)argc;
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!strcmp(targets[i].name, path_base((*argv)[0])))
			target = &targets[i];
	text_init();
	json_init();
	nowhere = fopen("/dev/null", "we");
	file = memfd_create("input", 0);
	if (!target || !nowhere || file < 0)
		abort();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct attempt attempt = { .text = memcpy(xcalloc(size + 1, 1), bytes, size),
				   .size = size,
				   .reader = target->reader };

	snprintf(attempt.path, sizeof(attempt.path), "/proc/self/fd/%d", file);
	if (ftruncate(file, 0) || pwrite(file, bytes, size, 0) != (ssize_t)size)
		abort();
	target->run(&attempt);
	free(attempt.text);
	return 0;
}
