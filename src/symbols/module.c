#include "symbols/module.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct paths {
	VECTOR(char *) list;
};

static bool same_build(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

/* .build-id/ab/cdef..., under a directory. */
static char *path_by_id(const char *root, const char *directory, const struct build_id *id,
			const char *suffix)
{
	char *path = xasprintf("%s%s/.build-id/", root, directory);

	for (size_t i = 0; i < id->size; i++)
		text_append(&path, i ? "%02x" : "%02x/", id->bytes[i]);
	text_append(&path, "%s", suffix);
	return path;
}

/* In the cache that perf record keeps. */
static char *cached_path(const struct symbol_search *search, const struct build_id *id,
			 const char *suffix)
{
	const char *own = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (own && !search->symfs)
		return path_by_id(own, "", id, suffix);
	return path_by_id(search->symfs ? search->symfs : home ? home : "", "/.debug", id, suffix);
}

static void paths_free(struct paths *paths)
{
	EACH (path, paths->list)
		free(*path);
	free(paths->list.at);
}

static void read_debug_file(struct module *module, const struct symbol_search *search)
{
	const char *root = search->symfs ? search->symfs : "", *link = module->facts.debug_link;
	const struct build_id *id = &module->facts.build_id;
	int directory = (int)(basename(module->path) - module->path);
	struct paths paths = { 0 };
	bool found = false;

	if (id->size) {
		*APPEND(paths.list) = cached_path(search, id, "/debug");
		*APPEND(paths.list) = path_by_id(root, DEBUG_DIRECTORY, id, ".debug");
	}
	if (link) {
		*APPEND(paths.list) = xasprintf("%s%.*s%s", root, directory, module->path, link);
		*APPEND(paths.list) =
			xasprintf("%s%.*s.debug/%s", root, directory, module->path, link);
		*APPEND(paths.list) = xasprintf("%s" DEBUG_DIRECTORY "%.*s%s", root, directory,
						module->path, link);
	}
	EACH (path, paths.list) {
		struct elf_facts facts = { 0 };

		if (!found && elf_read_facts(*path, &facts) && facts.has_symtab &&
		    same_build(&facts.build_id, id)) {
			elf_read_symbols(*path, &module->table);
			found = true;
		}
		elf_facts_free(&facts);
	}
	paths_free(&paths);
}

static void try_binary(struct module *module, const char *path)
{
	struct elf_facts facts;

	if (elf_read_facts(path, &facts))
		module->state =
			module->build_id.size && !same_build(&facts.build_id, &module->build_id)
				? MODULE_OTHER_BUILD
				: MODULE_READ;
	if (module->state != MODULE_READ) {
		elf_facts_free(&facts);
		return;
	}
	module->facts = facts;
	elf_read_symbols(path, &module->table);
}

static void read_binary(struct module *module, const struct symbol_search *search)
{
	static const char *const cached[] = { "/elf", "/vdso", "" };
	struct paths paths = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cached) && module->build_id.size; i++)
		*APPEND(paths.list) = cached_path(search, &module->build_id, cached[i]);
	if (module->path[0] == '/')
		*APPEND(paths.list) =
			xasprintf("%s%s", search->symfs ? search->symfs : "", module->path);
	if (search->symfs)
		*APPEND(paths.list) = xasprintf("%s/%s", search->symfs, basename(module->path));
	EACH (path, paths.list)
		if (module->state != MODULE_READ)
			try_binary(module, *path);
	if (module->state == MODULE_READ && !module->facts.has_symtab)
		read_debug_file(module, search);
	paths_free(&paths);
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
	char *cached = cached_path(search, &module->build_id, "/kallsyms");
	const char *path = search->kallsyms;
	uint64_t reference = 0;

	if (!path && module->build_id.size && !access(cached, R_OK))
		path = cached;
	if (!path &&
	    (module->build_id.size ? is_running_kernel(&module->build_id) : search->same_kernel))
		path = "/proc/kallsyms";
	if (path)
		symbol_table_read_kallsyms(&module->table, path,
					   module->reference ? module->reference : "_text",
					   &reference);
	free(cached);
	/* Each boot puts the kernel somewhere else. */
	module->slide =
		reference && module->reference_address ? reference - module->reference_address : 0;
	module->state = module->table.symbols.count ? MODULE_READ : MODULE_MISSING;
}

static void read_module(struct module *module, const struct symbol_search *search)
{
	module->state = MODULE_MISSING;
	if (!strcmp(module->path, KERNEL_MODULE)) {
		read_kernel(module, search);
	} else if (text_matches_any("/tmp/perf-*.map", module->path)) {
		char *path = xasprintf("%s%s", search->symfs ? search->symfs : "", module->path);

		symbol_table_read_perf_map(&module->table, path);
		module->state = module->table.symbols.count ? MODULE_READ : MODULE_MISSING;
		free(path);
	} else {
		read_binary(module, search);
	}
	symbol_table_finish(&module->table);
}

struct symbol *module_symbol(struct module *module, const struct symbol_search *search,
			     uint64_t address, uint64_t offset)
{
	if (module->state == MODULE_UNREAD)
		read_module(module, search);
	if (!module->facts.segments.count)
		return symbol_table_find(&module->table, address + module->slide);
	EACH (segment, module->facts.segments)
		if (offset - segment->offset < segment->size)
			return symbol_table_find(&module->table,
						 offset - segment->offset + segment->address);
	return NULL;
}

void module_free(struct module *module)
{
	symbol_table_free(&module->table);
	elf_facts_free(&module->facts);
}
