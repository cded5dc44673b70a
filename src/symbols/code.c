#include "symbols/code.h"

#include "base/text.h"
#include "base/utf8.h"
#include "symbols/demangle.h"
#include "symbols/generated.h"
#include "symbols/instructions.h"

/* A location's key has its module, and in the low bits an offset or a symbol's number. */
enum { MAX_MODULES = 1 << 20 };
enum { UNKNOWN_NUMBER, KERNEL_NUMBER };

#define NO_PLACE ((1ULL << PLACE_BITS) - 1)
#define NAMED_KEY (1ULL << 63)

static const char *keep(struct code *code, struct span text)
{
	char *printable = text_printable(text);
	uint32_t number = names_add(&code->text, span_of(printable));

	free(printable);
	return code->text.at[number].at;
}

static const char *adopt(struct code *code, char *text)
{
	const char *kept = keep(code, span_of(text));

	free(text);
	return kept;
}

static void key_add(struct code *code, struct span field)
{
	RESERVE(code->key, code->key.count + field.length + 1);
	if (field.length)
		memcpy(code->key.at + code->key.count, field.at, field.length);
	code->key.count += field.length;
	code->key.at[code->key.count++] = '\0';
}

/* Numbers the key that key_add() has built, and starts a new one. */
static uint32_t key_number(struct code *code, struct names *index)
{
	struct span key = { code->key.at, code->key.count };

	code->key.count = 0;
	return names_add(index, key);
}

struct module *code_module(struct code *code, struct span path, struct span build)
{
	if (code->modules.count == MAX_MODULES)
		return code->modules.at[UNKNOWN_NUMBER];
	key_add(code, path);
	key_add(code, build);

	uint32_t number = key_number(code, &code->module_index);

	if (number == code->modules.count) {
		*APPEND(code->modules) = module_new(code->module_index.at[number].at, number);
		authors_add(&LAST(code->modules)->authors, code->binaries.search.owner);
	}
	return code->modules.at[number];
}

static uint32_t add_location(struct code *code, uint64_t key, uint32_t module)
{
	uint32_t number = keys_add(&code->location_index, key);

	if (number == code->locations.count)
		*APPEND(code->locations) =
			(struct location){ .module = module, .function = NO_NAME };
	return number;
}

uint32_t code_locate_in_file(struct code *code, const struct module *module, uint64_t offset)
{
	return add_location(code, (uint64_t)module->number << PLACE_BITS | MIN(offset, NO_PLACE),
			    module->number);
}

uint32_t code_locate_by_symbol(struct code *code, struct module *module, uint64_t offset,
			       struct address_range *range)
{
	if (!module_is_rough(module, &code->binaries))
		return code_locate_in_file(code, module, offset);
	if (!module->binary)
		return code_locate_in_file(code, module, NO_PLACE);
	if (!module->index.at)
		address_index_cut(&module->index, &module->table);

	struct symbol *symbol =
		symbol_table_find(&module->table, binary_address(module->binary, offset));
	uint32_t location = code_locate_in_file(
		code, module, symbol ? binary_offset(module->binary, symbol->start) : NO_PLACE);

	if (range)
		range->number = location;
	return location;
}

void code_init(struct code *code, struct symbol_search search)
{
	*code = (struct code){ .binaries.search = search };
	code_locate_in_file(code, code_module(code, span_of(UNKNOWN_MODULE), span_of("")),
			    NO_PLACE);
	code_locate_in_file(code, code_module(code, span_of(KERNEL_MODULE), span_of("")), NO_PLACE);
}

/* For a function in a module of the user's, which may have a runtime linked into it. */
static void settle_owner(struct function *function, const struct module *module)
{
	if (!function->is_named) {
		function->owner = module->is_interpreter ? OWNER_RUNTIME : OWNER_NAMELESS;
	} else if (function_is_of_runtime(function->name) ||
		   (module->go.is_of_go && strchr(function->name, '.') &&
		    go_function_is_standard(function->name)) ||
		   (function->symbol && function->symbol->has_reserved_alias)) {
		function->owner = OWNER_RUNTIME;
	} else if (module->is_interpreter) {
		function->owner = OWNER_RUNTIME;
		function->is_of_interpreter = true;
	}
}

static uint32_t add_function(struct code *code, const struct module *module, const char *name,
			     const struct symbol *symbol)
{
	struct function function = { .name = name,
				     .module = keep(code, span_of(module->name)),
				     .symbol = symbol,
				     .module_number = module->number,
				     .owner = module->owner,
				     .is_named = name };

	if (!name)
		function.name = *module->name == '[' ? function.module
						     : adopt(code, xasprintf("[%s]", module->name));
	if (function.owner == OWNER_USER)
		settle_owner(&function, module);
	*APPEND(code->functions) = function;
	return (uint32_t)code->functions.count - 1;
}

/* The name is empty for all of a module that has none. */
static uint32_t function_by_name(struct code *code, const struct module *module, struct span name,
				 struct span signature)
{
	key_add(code, span_of(module->name));
	key_add(code, name);
	key_add(code, signature);

	uint32_t number = key_number(code, &code->function_index);

	if (number == code->indexed_functions.count) {
		*APPEND(code->indexed_functions) =
			add_function(code, module, name.length ? keep(code, name) : NULL, NULL);
		LAST(code->functions).signature = signature.length ? keep(code, signature) : NULL;
	}
	return code->indexed_functions.at[number];
}

/* The name of a perf map says nothing, and differs from run to run. */
static void name_module_by_file(struct code *code, struct function *function, struct span file)
{
	if (file.length)
		function->module = keep(code, span_of(path_base(keep(code, file))));
}

/* Generated code is compiled again and again, and stays one function. */
static uint32_t generated_function(struct code *code, const struct module *module,
				   struct span whole)
{
	struct generated_name name = generated_name_of(whole);
	char *signature =
		name.file.length
			? xasprintf(name.line ? "%.*s [%.*s:%u]" : "%.*s [%.*s]",
				    (int)name.function.length, name.function.at,
				    (int)name.file.length, name.file.at, name.line)
			: xstrndup(whole.at, name.owner == OWNER_USER || name.owner == OWNER_RUNTIME
						     ? 0
						     : whole.length);
	uint32_t number = function_by_name(code, module, name.function, span_of(signature));
	struct function *function = &code->functions.at[number];

	function->file = name.file.length ? keep(code, name.file) : NULL;
	function->line = name.line;
	name_module_by_file(code, function, name.file);
	function->is_of_interpreter = name.owner == OWNER_RUNTIME;
	function->owner = name.owner == OWNER_USER ? function->owner : name.owner;
	free(signature);
	return number;
}

static bool is_overwritten(const struct code *code, struct module *module)
{
	return code->defers_checks ? module->state == MODULE_OVERWRITTEN
				   : module_is_overwritten(module);
}

static uint32_t function_of_symbol(struct code *code, struct module *module, struct symbol *symbol)
{
	if (symbol && symbol->tag)
		return symbol->tag - 1;
	if (symbol)
		binaries_count_look(&code->binaries);

	/* The first check keeps it from reading a name that has no end any more. */
	char *plain = symbol && !is_overwritten(code, module) ? demangled_name(symbol->name) : NULL;

	if (!plain || is_overwritten(code, module)) {
		free(plain);
		return function_by_name(code, module, span_of(""), span_of(""));
	}
	if (symbol->is_stub)
		text_append(&plain, "@plt");

	const char *name = adopt(code, plain);

	symbol->tag = 1 + (module->kind == MODULE_GENERATED
				   ? generated_function(code, module, span_of(name))
				   : add_function(code, module, name, symbol));
	return symbol->tag - 1;
}

/* kallsyms has the functions of loadable modules too, but a later boot puts them elsewhere. */
uint32_t code_locate_in_kernel(struct code *code, const struct module *module, uint64_t address)
{
	struct module *kernel = code->modules.at[KERNEL_NUMBER];
	struct symbol *symbol = module_symbol(kernel, &code->binaries, address);

	if (!symbol || (module != kernel && kernel->slide))
		return code_locate_in_file(code, module, NO_PLACE);

	if (!symbol->location)
		symbol->location = ++code->kernel_places;

	uint32_t location = code_locate_in_file(code, module, symbol->location);

	if (code->locations.at[location].function == NO_NAME)
		code->locations.at[location].function =
			function_of_symbol(code, code->modules.at[module->number], symbol);
	return location;
}

static struct source_frames named_source(struct code *code, const struct named_location *named,
					 const char *outermost)
{
	struct source_frame *frames =
		arena_alloc(&code->arena, named->frames.count, sizeof(*frames));

	EACH (frame, named->frames)
		frames[frame - named->frames.at] = (struct source_frame){
			frame == &LAST(named->frames) ? outermost : keep(code, frame->function),
			frame->line ? keep(code, frame->file) : NULL, frame->line
		};
	return (struct source_frames){ frames, named->frames.count };
}

uint32_t code_locate_by_names(struct code *code, const struct named_location *named)
{
	key_add(code, named->module_path);
	key_add(code, named->signature);
	EACH (frame, named->frames) {
		key_add(code, frame->function);
		key_add(code, frame->file);
		key_add(code, KEY(frame->line));
	}

	uint64_t key = NAMED_KEY | key_number(code, &code->named_index);
	uint32_t location = keys_find(&code->location_index, key);

	if (location != NO_NAME)
		return location;

	const struct module *module = code_module(
		code, named->module_path.length ? named->module_path : span_of(UNKNOWN_MODULE),
		span_of(""));
	uint32_t number = module->kind == MODULE_GENERATED && !named->owner &&
					  LAST(named->frames).function.length
				  ? generated_function(code, module, LAST(named->frames).function)
				  : function_by_name(code, module, LAST(named->frames).function,
						     named->signature);
	struct function *function = &code->functions.at[number];

	/* perf script names no module for a function that it takes for an inlined one. */
	if (function->owner == OWNER_UNKNOWN && function->is_named)
		function->owner =
			function_is_of_runtime(function->name) ? OWNER_RUNTIME : OWNER_USER;
	function->owner = named->owner ? named->owner : function->owner;
	if (module->kind == MODULE_GENERATED && named->owner)
		name_module_by_file(code, function, LAST(named->frames).file);
	location = add_location(code, key, module->number);
	code->locations.at[location].function = number;
	code->locations.at[location].source = named_source(code, named, function->name);
	return location;
}

/* NO_PLACE for a location that was made with its function, or has no offset. */
static uint64_t offset_of(const struct code *code, uint32_t location)
{
	const struct module *module = code_module_of(code, location);
	uint64_t key = code->location_index.at[location];

	return module->owner > OWNER_KERNEL && !(key & NAMED_KEY) ? key & NO_PLACE : NO_PLACE;
}

static void forget_names(struct code *code, const struct module *module)
{
	for (uint32_t i = 0; i < code->locations.count; i++)
		if (code_module_of(code, i) == module && offset_of(code, i) != NO_PLACE)
			code->locations.at[i] =
				(struct location){ .module = module->number, .function = NO_NAME };
}

static void forget_signatures(struct code *code, const struct module *module)
{
	EACH (function, code->functions)
		if (function->symbol && function->module_number == module->number)
			function->signature = NULL;
}

/* Checks each file before and after all the reading, rather than around each name. */
static void read_for_all(struct code *code, bool with_signatures)
{
	EACH (module, code->modules)
		module_is_overwritten(*module);
	code->defers_checks = true;
	for (uint32_t location = 0; location < code->locations.count; location++) {
		uint32_t function = code_function_number(code, location);

		if (with_signatures)
			code_signature(code, function);
	}
	code->defers_checks = false;
	EACH (module, code->modules)
		if ((*module)->state == MODULE_READ && module_is_overwritten(*module))
			(with_signatures ? forget_signatures : forget_names)(code, *module);
}

void code_resolve_all(struct code *code)
{
	EACH (module, code->modules)
		if (module_renew_map(*module, &code->binaries.search))
			forget_names(code, *module);
	read_for_all(code, false);
}

uint32_t code_resolve(struct code *code, uint32_t location)
{
	struct module *module = code->modules.at[code->locations.at[location].module];
	uint64_t offset = offset_of(code, location);

	return code->locations.at[location].function = function_of_symbol(
		       code, module,
		       offset == NO_PLACE ? NULL : module_symbol(module, &code->binaries, offset));
}

static struct source_frame source_frame_of(struct code *code, const struct debug_frame *frame,
					   const char *outermost)
{
	struct source_frame source = {
		frame->function ? adopt(code, demangled_name(frame->function)) : outermost, NULL, 0
	};
	const char *file = frame->file;

	if (!file || !frame->line)
		return source;
	source.line = frame->line;
	/* libdw has put a relative directory in front already. */
	source.file = *file == '/' || !frame->directory || *frame->directory != '/'
			      ? keep(code, span_of(file))
			      : adopt(code, xasprintf("%s/%s", frame->directory,
						      strncmp(file, "./", 2) ? file : file + 2));
	return source;
}

struct source_frames code_source(struct code *code, uint32_t location)
{
	struct location *known = &code->locations.at[location];
	struct module *module = code->modules.at[known->module];
	struct debug_frames *found = &code->debug_frames;

	if (known->source.count)
		return known->source;

	struct function function = *code_function(code, location);
	const char *name = function.name;
	uint64_t offset = offset_of(code, location);

	found->count = 0;
	if (offset != NO_PLACE)
		module_find_source(module, &code->binaries, offset, found);
	if (!found->count)
		*APPEND(*found) =
			(struct debug_frame){ .file = function.file, .line = function.line };

	struct source_frame *frames = arena_alloc(&code->arena, found->count, sizeof(*frames));

	EACH (frame, *found)
		frames[frame - found->at] = source_frame_of(code, frame, name);
	if (module_source_is_overwritten(module)) {
		*frames = (struct source_frame){ name, NULL, 0 };
		found->count = 1;
	}
	return known->source = (struct source_frames){ frames, found->count };
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/*
 * It goes by module and offset, so that each unit is read once, and backwards, so that the
 * program's own file is the one that stays open.
 */
void code_find_sources(struct code *code)
{
	VECTOR(uint64_t) order = { 0 };
	struct module *open = NULL;

	for (uint32_t i = 0; i < code->locations.count; i++)
		if (!code->locations.at[i].source.count && offset_of(code, i) != NO_PLACE)
			*APPEND(order) = code->location_index.at[i];
	SORT(order, compare_keys);
	EACH (key, order) {
		struct module *module = code->modules.at[*key >> PLACE_BITS];

		if (open && open != module)
			module_drop_source(open);
		open = module;
		code_source(code, keys_find(&code->location_index, *key));
	}
	free(order.at);
}

const char *code_signature(struct code *code, uint32_t number)
{
	struct function *function = &code->functions.at[number];
	const struct symbol *symbol = function->symbol;
	struct module *module = code->modules.at[function->module_number];

	if (function->signature || !symbol || symbol->is_stub || is_overwritten(code, module))
		return function->signature ? function->signature : function->name;
	binaries_count_look(&code->binaries);

	char *full = demangled_signature(symbol->name);
	const char *name = full ? full : function->name;

	function->signature = symbol->file ? adopt(code, xasprintf("%s [%s]", name, symbol->file))
					   : keep(code, span_of(name));
	free(full);
	if (is_overwritten(code, module))
		function->signature = function->name;
	return function->signature;
}

uint32_t code_callee(struct code *code, uint32_t location)
{
	struct module *module = code->modules.at[code->locations.at[location].module];
	uint64_t offset = offset_of(code, location);

	if (offset == NO_PLACE || !module->binary)
		return NO_NAME;

	uint64_t target =
		call_before(module->binary, binary_address(module->binary, offset) + 1).target;
	const struct symbol *symbol = symbol_table_find(&module->table, target);

	if (!symbol || symbol->start != target || module->state == MODULE_OVERWRITTEN)
		return NO_NAME;

	/* Thousands of stacks have the same callee, and the file is looked at only for the first.
	 */
	uint32_t known = (uint32_t)code->locations.count,
		 callee = code_locate_in_file(code, module, binary_offset(module->binary, target));

	return callee >= known && module_is_overwritten(module) ? NO_NAME : callee;
}

static void close_files(struct code *code)
{
	EACH (module, code->modules)
		module_close(*module);
	binaries_free(&code->binaries);
	code->binaries = (struct binaries){ .search = code->binaries.search };
	if (code->source_file.stream)
		fclose(code->source_file.stream);
	code->source_file = (struct source_file){ 0 };
}

void code_close_files(struct code *code)
{
	read_for_all(code, false);
	read_for_all(code, true);
	EACH (function, code->functions)
		function->symbol = NULL;
	close_files(code);
}

void code_free(struct code *code)
{
	close_files(code);
	EACH (module, code->modules)
		free(*module);
	roots_free(&code->roots);
	free(code->modules.at);
	free(code->functions.at);
	free(code->indexed_functions.at);
	free(code->locations.at);
	free(code->key.at);
	free(code->debug_frames.at);
	keys_free(&code->location_index);
	names_free(&code->module_index);
	names_free(&code->function_index);
	names_free(&code->named_index);
	names_free(&code->text);
	arena_free(&code->arena);
}
