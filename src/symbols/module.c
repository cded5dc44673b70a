#include "symbols/module.h"

#include <errno.h>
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
	struct ownership ownership = ownership_of_module(path);

	*module = (struct module){ .path = path,
				   .name = path_base(path),
				   .number = number,
				   .kind = kind_of(path),
				   .owner = ownership.owner,
				   .is_interpreter = ownership.is_interpreter };
	return module;
}

const struct binary *module_open(struct module *module, struct binaries *binaries,
				 const int *live_fd)
{
	static const enum module_state states[] = { [ABSENT_MISSING] = MODULE_MISSING,
						    [ABSENT_BARRED] = MODULE_BARRED,
						    [ABSENT_OTHER_BUILD] = MODULE_OTHER_BUILD };
	enum absence absence;

	if (module->state != MODULE_UNREAD || module->kind != MODULE_FILE)
		return module->binary;
	module->binary = binary_open(
		binaries,
		&(struct binary_request){ module->path, live_fd, &module->build_id, module->number,
					  module->authors, module->identity, module->root },
		&absence);
	module->state = module->binary ? MODULE_READ : states[absence];
	if (module->binary)
		module->go = go_table_of(module->binary);
	return module->binary;
}

bool module_is_overwritten(struct module *module)
{
	if (module->binary && module->state == MODULE_READ && binary_has_changed(module->binary))
		module->state = MODULE_OVERWRITTEN;
	return module->state == MODULE_OVERWRITTEN;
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

static int open_kallsyms(const struct module *module, const struct symbol_search *search)
{
	if (search->kallsyms)
		return open_regular(search->kallsyms);

	int cached =
		perf_cache_open(search, &module->build_id, "/kallsyms", &(struct authors){ 0 });

	if (cached >= 0 ||
	    !(module->build_id.size ? is_running_kernel(&module->build_id) : search->same_kernel))
		return cached;
	return open_regular("/proc/kallsyms");
}

/* To those who may not know the addresses, kallsyms gives them all as 0. */
static void read_kernel(struct module *module, const struct symbol_search *search)
{
	module->state = kallsyms_open(&module->kallsyms, open_kallsyms(module, search))
				? MODULE_READ
			: span_starts(module->kallsyms.text, "00000000") ? MODULE_BARRED
									 : MODULE_MISSING;

	uint64_t reference = kallsyms_address_of(&module->kallsyms,
						 module->reference ? module->reference : "_text");

	/* Each boot puts the kernel somewhere else. */
	module->slide =
		reference && module->reference_address ? reference - module->reference_address : 0;
}

/*
 * Anybody can put a file into /tmp, so a map must be of the process's user. That is the recording's
 * owner, unless it is root, who may have recorded anybody.
 */
static bool read_generated(struct module *module, const struct symbol_search *search)
{
	struct authors authors = module->authors;
	int fd = module->own_path ? named_file_open_in(module->root, module->own_path, &authors)
				  : named_file_open(search->symfs, module->path, &authors);
	bool is_dump = fd < 0 && errno == ENOENT && module->dump && module->dump->own_path;

	if (is_dump)
		fd = named_file_open(search->symfs, module->dump->own_path, &authors);

	bool is_barred = fd < 0 ? errno == EPERM
				: authors.count > module->authors.count && !search->symfs &&
					  (search->owner || module->is_of_known_user);
	struct stat file;
	off_t size = fd < 0 || fstat(fd, &file) ? -1 : file.st_size;
	bool is_known = module->map_bytes && size <= module->map_bytes;

	if ((is_barred || is_known) && fd >= 0)
		close(fd);
	if (is_known)
		return false;
	module->map_bytes = size;
	symbol_table_free(&module->table);
	(is_dump ? jitdump_read : perf_map_read)(&module->table, is_barred ? -1 : fd);
	module->state = is_barred		      ? MODULE_BARRED
			: module->table.symbols.count ? MODULE_READ
						      : MODULE_MISSING;
	return true;
}

bool module_renew_map(struct module *module, const struct symbol_search *search)
{
	return module->map_bytes && read_generated(module, search);
}

static void read_table(struct module *module, struct binaries *binaries)
{
	module->has_table = true;
	if (module->kind == MODULE_KERNEL) {
		read_kernel(module, &binaries->search);
	} else if (module->kind == MODULE_GENERATED) {
		read_generated(module, &binaries->search);
	} else if (module_open(module, binaries, NULL) && !module_is_overwritten(module)) {
		if (module->binary->is_spared)
			binaries_drop_pages(binaries);
		elf_read_symbols(module->binary, &module->go, &module->table);
		module->has_too_new_lines = debug_info_is_too_new(module->binary, module->path);
		module->lacks_lines =
			!module->go.bytes.length && !debug_info_exists(module->binary);
		module_is_overwritten(module);
	}
}

struct symbol *module_symbol(struct module *module, struct binaries *binaries, uint64_t place)
{
	if (!module->has_table)
		read_table(module, binaries);
	if (module->state == MODULE_OVERWRITTEN)
		return NULL;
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

bool module_source_is_overwritten(struct module *module)
{
	return module->debug_info &&
	       (module_is_overwritten(module) || debug_info_has_changed(module->debug_info));
}

static void find_go_source(const struct module *module, uint64_t address, struct debug_frame *frame)
{
	struct go_function function = go_table_find(&module->go, address);

	*frame = (struct debug_frame){ 0 };
	frame->file = go_source(&module->go, &function, address, &frame->line);
}

void module_find_source(struct module *module, struct binaries *binaries, uint64_t offset,
			struct debug_frames *frames)
{
	if (!module->has_sought_debug_info && module_open(module, binaries, NULL) &&
	    !module_is_overwritten(module))
		module->debug_info = debug_info_open(module->binary);
	module->has_sought_debug_info = true;
	frames->count = 0;
	if (!module->debug_info && module->go.bytes.length && !module_is_overwritten(module))
		find_go_source(module, binary_address(module->binary, offset), APPEND(*frames));
	if (!module->debug_info || module_source_is_overwritten(module))
		return;
	module->authors = debug_info_authors(module->debug_info);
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
	address_index_free(&module->index);
	kallsyms_free(&module->kallsyms);
	debug_info_free(module->debug_info);
	*module = (struct module){ module->path,
				   module->name,
				   module->number,
				   module->kind,
				   module->owner,
				   module->is_interpreter,
				   .authors = module->authors,
				   .root = module->root,
				   .state = module->state ? module->state : MODULE_MISSING,
				   .has_table = true,
				   .has_sought_debug_info = true };
}
