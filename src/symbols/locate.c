#include "symbols/locate.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* Its name ends in a symbol, whose address stands in the place of the offset. */
static struct module *map_kernel(struct code *code, struct span path, uint64_t offset)
{
	struct module *kernel = code_module(code, span_of(KERNEL_MODULE), span_of(""));

	path = span_skip(path, strlen(KERNEL_MODULE));
	kernel->reference = path.length ? arena_strndup(&code->arena, path.at, path.length) : NULL;
	kernel->reference_address = offset;
	return kernel;
}

static struct module *generated_module(struct code *code, uint32_t pid, struct span key)
{
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%u.map", pid);
	return code_module(code, span_of(path), key);
}

/* A just-in-time compiler says in a file what it has put into anonymous memory, by address. */
static struct module *map_generated(struct code *code, uint32_t pid, struct map *map)
{
	uint64_t slide = map->start >> PLACE_BITS << PLACE_BITS;
	struct module *module = generated_module(code, pid, KEY(slide));

	module->dump = generated_module(code, pid, span_of("jitdump"));

	module->slide = slide;
	map->offset = map->start - slide;
	return module;
}

static bool is_anonymous(struct span path)
{
	return !path.length || span_starts(path, "//anon") || span_starts(path, "/anon_hugepage") ||
	       span_starts(path, "/dev/zero") || span_starts(path, "[anon") ||
	       span_starts(path, "[heap]") || span_starts(path, "/memfd:");
}

/* A file that has been overwritten since it was opened is another module from then on. */
static struct module *map_file(struct code *code, struct span path, struct span build)
{
	struct module *module = code_module(code, path, build);

	while (code->binaries.search.spares_memory && module->binary &&
	       file_watch_sees_change(&module->binary->file))
		module = code_module(code, path, KEY(module->number));
	return module;
}

struct module *module_of_map(struct code *code, uint32_t pid, struct map *map, struct span path,
			     struct span build)
{
	struct module *module = span_starts(path, KERNEL_MODULE)
					? map_kernel(code, path, map->offset)
				: is_anonymous(path) ? map_generated(code, pid, map)
						     : map_file(code, path, build);

	/* A compiler maps its jitdump only to have its name recorded. */
	if (span_starts(span_of(module->name), "jit-") &&
	    text_matches_any("jit-*.dump", module->name))
		generated_module(code, pid, span_of("jitdump"))->own_path = module->path;
	/* A process maps no kernel code, whatever its file is called. */
	if (pid != KERNEL_PID && module->owner == OWNER_KERNEL && *module->path == '/')
		module->owner = OWNER_USER;
	map->module = module->number;
	return module;
}

uint32_t locate_in_process(struct code *code, const struct maps *maps, uint64_t address)
{
	const struct map *map = maps_find(maps, address);

	return map ? code_locate_in_file(code, code->modules.at[map->module],
					 address - map->start + map->offset)
		   : UNKNOWN_LOCATION;
}

uint32_t locate_roughly(struct code *code, const struct maps *maps, uint64_t address)
{
	const struct map *map = maps_find(maps, address);

	return map ? code_locate_roughly(code, code->modules.at[map->module],
					 address - map->start + map->offset)
		   : UNKNOWN_LOCATION;
}

uint32_t locate_in_kernel(struct code *code, const struct maps *maps, uint64_t address)
{
	const struct map *map = maps_find(maps, address);

	return code_locate_in_kernel(
		code, map ? code->modules.at[map->module] : code_module_of(code, KERNEL_LOCATION),
		address);
}
