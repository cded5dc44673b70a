#include "symbols/module.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/elf.h"

static enum module_kind kind_of(const char *path)
{
	if (!strcmp(path, KERNEL_MODULE))
		return MODULE_KERNEL;
	if (!strcmp(path, UNKNOWN_MODULE))
		return MODULE_UNKNOWN;
	return text_matches_any("/tmp/perf-*.map", path) ? MODULE_GENERATED : MODULE_FILE;
}

struct module *module_new(const char *path, uint32_t number)
{
	struct module *module = xmalloc(sizeof(*module));

	*module = (struct module){ .path = path,
				   .name = basename(path),
				   .number = number,
				   .kind = kind_of(path),
				   .owner = owner_of_module(basename(path)) };
	return module;
}

const struct binary *module_open(struct module *module, struct binaries *binaries,
				 const char *live_path)
{
	bool is_other_build;

	if (module->state != MODULE_UNREAD || module->kind != MODULE_FILE)
		return module->binary;
	module->binary = binary_open(binaries,
				     &(struct binary_request){ module->path, live_path,
							       &module->build_id, module->number },
				     &is_other_build);
	module->state = module->binary	 ? MODULE_READ
			: is_other_build ? MODULE_OTHER_BUILD
					 : MODULE_MISSING;
	return module->binary;
}

/* The running kernel's notes hold its id as it is, so there is no need to take them apart. */
static bool is_running_kernel(const struct build_id *id)
{
	char notes[4096];
	int fd = open_regular("/sys/kernel/notes");
	ssize_t size = fd < 0 ? 0 : read(fd, notes, sizeof(notes));

	if (fd >= 0)
		close(fd);
	return size > 0 && memmem(notes, (size_t)size, id->bytes, id->size);
}

static void read_kernel(struct module *module, const struct symbol_search *search)
{
	char *cached = perf_cache_path(search, &module->build_id, "/kallsyms");
	const char *path = search->kallsyms;

	if (!path && module->build_id.size && !access(cached, R_OK))
		path = cached;
	if (!path &&
	    (module->build_id.size ? is_running_kernel(&module->build_id) : search->same_kernel))
		path = "/proc/kallsyms";
	module->state =
		path && kallsyms_open(&module->kallsyms, path) ? MODULE_READ : MODULE_MISSING;
	free(cached);

	uint64_t reference = kallsyms_address_of(&module->kallsyms,
						 module->reference ? module->reference : "_text");

	/* Each boot puts the kernel somewhere else. */
	module->slide =
		reference && module->reference_address ? reference - module->reference_address : 0;
}

static void read_generated(struct module *module, const struct symbol_search *search)
{
	char *path = xasprintf("%s%s", search->symfs ? search->symfs : "", module->path);

	perf_map_read(&module->table, path);
	module->state = module->table.symbols.count ? MODULE_READ : MODULE_MISSING;
	free(path);
}

static void read_table(struct module *module, struct binaries *binaries)
{
	module->has_table = true;
	if (module->kind == MODULE_KERNEL) {
		read_kernel(module, &binaries->search);
	} else if (module->kind == MODULE_GENERATED) {
		read_generated(module, &binaries->search);
	} else if (module_open(module, binaries, NULL)) {
		if (module->binary->is_spared)
			binaries_drop_pages(binaries);
		elf_read_symbols(module->binary, &module->table);
		module->lacks_lines = !debug_info_exists(module->binary);
	}
}

struct symbol *module_symbol(struct module *module, struct binaries *binaries, uint64_t place)
{
	if (!module->has_table)
		read_table(module, binaries);
	if (module->kind == MODULE_KERNEL)
		return kallsyms_find(&module->kallsyms, place + module->slide);
	return symbol_table_find(&module->table, module->binary
							 ? binary_address(module->binary, place)
							 : place + module->slide);
}

bool module_is_rough(struct module *module, struct binaries *binaries)
{
	if (module->kind != MODULE_FILE)
		return false;
	if (!module->has_table)
		read_table(module, binaries);
	return !module->binary || module->lacks_lines;
}

void module_find_source(struct module *module, struct binaries *binaries, uint64_t offset,
			struct debug_frames *frames)
{
	if (!module->has_sought_debug_info && module_open(module, binaries, NULL))
		module->debug_info = debug_info_open(module->binary);
	module->has_sought_debug_info = true;
	frames->count = 0;
	if (!module->binary || !module->debug_info)
		return;
	binaries_count_look(binaries);
	debug_info_find(module->debug_info, binary_address(module->binary, offset), frames);
}

void module_drop_source(struct module *module)
{
	if (!module->debug_info)
		return;
	debug_info_free(module->debug_info);
	module->debug_info = NULL;
	module->has_sought_debug_info = false;
	memory_give_back();
}

void module_close(struct module *module)
{
	symbol_table_free(&module->table);
	stretches_free(&module->stretches);
	kallsyms_free(&module->kallsyms);
	debug_info_free(module->debug_info);
	*module = (struct module){
		module->path,	   module->name,
		module->number,	   module->kind,
		module->owner,	   .state = module->state ? module->state : MODULE_MISSING,
		.has_table = true, .has_sought_debug_info = true
	};
}
