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
#include "stacks/runtimes/runtime.h"
#include "symbols/generated.h"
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

	attempt->options.read =
		(struct read_options){ .by = attempt->size % SCOPE_COUNT,
				       .jobs = 1,
				       .keeps_history = format->family == FAMILY_HISTORY,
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

static void try_jitdump(struct attempt *attempt)
{
	struct symbol_table table = { 0 };

	jitdump_read(&table, open_regular(attempt->path));
	EACH (symbol, table.symbols)
		generated_name_of(span_of(symbol->name));
	symbol_table_free(&table);
}

/* A walker finds the input again and again from this address on. It begins with 16 symbols and 3
 * registers. */
enum { IMAGE_AT = 1 << 16, IMAGE_SYMBOLS = 16 };
static struct span image;

static void try_go_table(struct attempt *attempt)
{
	struct go_table go = { { attempt->text, attempt->size }, IMAGE_AT, true };
	struct symbol_table table = { 0 };
	unsigned line;

	go_table_add_symbols(&go, &table);
	for (size_t i = 0; i < MIN(table.symbols.count, 64); i++) {
		uint64_t last = table.symbols.at[i].start + table.symbols.at[i].size - 1;
		struct go_function function = go_table_find(&go, last);

		go_frame_bytes(&go, &function, last);
		go_source(&go, &function, last, &line);
	}
	symbol_table_free(&table);
}

static size_t read_image(pid_t thread, uint64_t address, void *buffer, size_t size)
{
	(void)thread;
	for (size_t done = 0, piece; done < size && image.length; done += piece) {
		size_t offset = (address + done - IMAGE_AT) % image.length;

		piece = MIN(size - done, image.length - offset);
		memcpy((char *)buffer + done, image.at + offset, piece);
	}
	return image.length ? size : 0;
}

static struct elf_extent find_in_image(const struct remote *remote, const char *name)
{
	static const char *const ends[IMAGE_SYMBOLS] = { "Structs",
							 "StructEntryArrayStride",
							 "StructEntryTypeNameOffset",
							 "FieldNameOffset",
							 "OffsetOffset",
							 "AddressOffset",
							 "Types",
							 "TypeEntryArrayStride",
							 "TypeEntryTypeNameOffset",
							 "SizeOffset",
							 "_PyRuntime",
							 "PyCode_Type",
							 ".bss" };

	(void)remote;
	for (size_t i = 0; ends[i]; i++)
		if (strstr(name, ends[i]))
			return (struct elf_extent){ IMAGE_AT + 8 * i, image.length };
	return (struct elf_extent){ 0 };
}

/* For Go, the second half of the input is its table of functions too. */
static void try_walker(const struct walker *walker, const struct attempt *attempt)
{
	static struct remote remote;
	static const char *const versions[] = { "python3.9",  "python3.10", "python3.11",
						"python3.12", "python3.13", "python3.15" };
	const struct architecture *x86 = &x86_64_architecture;
	struct snapshot snapshot = { .known = attempt->size & 8 ? UINT64_MAX : 0 };
	struct walk walk = { 0, true, "main", &snapshot, .futex = attempt->size & 16 };
	struct parked_list parked = { 0 };
	struct code code;

	image = (struct span){ attempt->text, attempt->size };
	code_init(&code, (struct symbol_search){ .symfs = "/nonexistent" });
	remote = (struct remote){
		read_image, find_in_image, .code = &code,
		.module = code_module(&code,
				      span_of(versions[attempt->size / 32 % ARRAY_SIZE(versions)]),
				      span_of("")),
		.go = { span_skip(image, image.length / 2), IMAGE_AT, true }
	};
	snapshot.registers[x86->pc] = remote_word(&remote, IMAGE_AT + 8 * IMAGE_SYMBOLS);
	snapshot.registers[x86->sp] = remote_word(&remote, IMAGE_AT + 8 * (IMAGE_SYMBOLS + 1));
	snapshot.registers[x86->frame_pointer] =
		remote_word(&remote, IMAGE_AT + 8 * (IMAGE_SYMBOLS + 2));

	void *state = walker->open(&remote);

	for (int looks = 0; state && looks < 2; looks++) {
		walk.frames.count = 0;
		walker->walk(state, &remote, &walk);
		if (walker->find_parked)
			walker->find_parked(state, &remote, &parked);
	}
	if (state)
		walker->close(state);
	EACH (one, parked)
		free(one->stack.at);
	free(parked.at);
	free(walk.frames.at);
	code_free(&code);
}

static void try_python(struct attempt *attempt)
{
	try_walker(python_runtime.walker, attempt);
}

static void try_go(struct attempt *attempt)
{
	try_walker(go_runtime.walker, attempt);
}

static void try_hotspot(struct attempt *attempt)
{
	try_walker(java_runtime.walker, attempt);
}

static const struct target {
	const char *name;
	void (*run)(struct attempt *attempt);
	int (*reader)(struct source *source, struct error *error);
} targets[] = {
	{ "stat", try_recording, stat_read }, { "table", try_recording, NULL }, { "script", try_script, NULL },
	{ "perf-data", try_perf_data, NULL }, { "expression", try_expression, NULL }, { "definitions", try_definitions, NULL },
	{ "model", try_model, NULL }, { "events", try_events, NULL }, { "symbols", try_symbols, NULL },
	{ "jitdump", try_jitdump, NULL }, { "gopclntab", try_go_table, NULL }, { "python", try_python, NULL }, { "go", try_go, NULL },
	{ "hotspot", try_hotspot, NULL },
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
