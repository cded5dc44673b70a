/* libdw's own searches need .debug_aranges, which clang omits, and walk a whole unit each time. */
#include "symbols/dwarf.h"

#ifdef HAVE_ELF
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <elfutils/version.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/line_table.h"
#include "symbols/packed_sections.h"

enum { NONE = -1, MAX_DEPTH = 256 };
/* Rows and ranges, of the units that have been read: about 2 MB. */
enum { MOST_HELD = 1 << 16 };

/* Ranges of addresses that nest, each of some item. */
struct ranges {
	struct address_range {
		uint64_t low, high;
		int item;
		int around; /* the range that holds it */
	} * at;
	size_t count, room;
};

struct unit {
	Dwarf_Die die;
	bool is_read;
	struct line_table lines;
	struct ranges ranges;
	VECTOR(struct scope_entry {
		Dwarf_Die die;
		int caller; /* the scope that it is inlined into */
	}) scopes;
};

struct debug_info {
	uint64_t bias;
	struct binaries files; /* the binary alone, with its debug files */
	const struct binary *binary; /* in those */
	struct line_reader lines;
	size_t held;
	struct ranges ranges;
	VECTOR(struct unit) units;
};

/* The linker leaves what it has discarded at address 0. */
static bool add_ranges(struct ranges *ranges, Dwarf_Die *die, size_t item)
{
	Dwarf_Addr base, low, high;
	size_t before = ranges->count;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;)
		if (low && low < high)
			*APPEND(*ranges) = (struct address_range){ low, high, (int)item, NONE };
	return ranges->count > before;
}

/* Of two that start together, the inner one was found later. */
static int compare_ranges(const void *a, const void *b)
{
	const struct address_range *first = a, *second = b;

	return first->low != second->low ? COMPARE(first->low, second->low)
					 : COMPARE(first->item, second->item);
}

static int holder_from(const struct ranges *ranges, int place, uint64_t address)
{
	while (place != NONE && ranges->at[place].high <= address)
		place = ranges->at[place].around;
	return place;
}

static void sort_ranges(struct ranges *ranges)
{
	SORT(*ranges, compare_ranges);
	EACH (range, *ranges)
		range->around = holder_from(ranges, (int)(range - ranges->at) - 1, range->low);
}

static int innermost_item(const struct ranges *ranges, uint64_t address)
{
	size_t after;

	BISECT(after, *ranges, ranges->at[after].low <= address);

	int place = holder_from(ranges, (int)after - 1, address);

	return place == NONE ? NONE : ranges->at[place].item;
}

/* A file with symbols of its own has not been asked for its debug file yet. */
bool debug_info_exists(const struct binary *binary)
{
	const char *debug_file = NULL;
	Dwarf_Addr bias;

	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
	return debug_file || dwfl_module_getdwarf(binary->module, &bias);
}

bool debug_info_is_too_new(const struct binary *binary, const char *path)
{
	char *package = xasprintf("%s.dwp", path);
	bool is_too_new = (_ELFUTILS_VERSION < 189 && packed_sections_have_zstd(binary)) ||
			  (_ELFUTILS_VERSION < 191 && !access(package, F_OK));

	free(package);
	return is_too_new;
}

/* libdw opens the files of dwz and of split DWARF by itself, from beside the one that names
 * them. */
static bool is_barred(const struct binary *binary, const char *directory, const char *name)
{
	const char *files[2] = { 0 };
	bool barred = false;

	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, &files[0], &files[1]);
	for (size_t i = 0; i < ARRAY_SIZE(files) && name; i++) {
		const char *file = files[i] ? files[i] : "";
		int beside = *name == '/' ? 0 : (int)(path_base(file) - file);
		char *paths[] = { xasprintf("%.*s%s", beside, file, name),
				  xasprintf("%.*s%s/%s", *directory == '/' ? 0 : beside, file,
					    directory, name),
				  xasprintf("%s.dwp", file) };

		for (size_t j = 0; j < ARRAY_SIZE(paths); j++) {
			barred |= named_file_is_barred(paths[j], binary->authors);
			free(paths[j]);
		}
	}
	return barred;
}

static const char *shared_file_of(Dwarf *dwarf)
{
	const char *name;
	const void *id;

	return dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) > 0 ? name : NULL;
}

struct debug_info *debug_info_open(const struct binary *binary)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));
	const struct binary *own = info->binary = binary_open_again(&info->files, binary);
	Dwarf_Addr bias;
	Dwarf_Die die;

	if (own)
		packed_sections_keep_source(own);

	Dwarf *dwarf = info->lines.source = own ? dwfl_module_getdwarf(own->module, &bias) : NULL;

	if (!dwarf || is_barred(own, ".", shared_file_of(dwarf))) {
		debug_info_free(info);
		return NULL;
	}
	info->bias = bias - own->bias + binary->bias;
	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);)
		if (die.addr && add_ranges(&info->ranges, &die, info->units.count))
			*APPEND(info->units) = (struct unit){ .die = die };
	sort_ranges(&info->ranges);
	return info;
}

/* A lambda is described inside its type, inside the function that it was written in. */
static void add_scopes(struct unit *unit, Dwarf_Die *parent, int caller, int depth)
{
	Dwarf_Die die;

	for (bool more = depth < MAX_DEPTH && !dwarf_child(parent, &die); more;
	     more = !dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die), scope = caller;

		if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
		    add_ranges(&unit->ranges, &die, unit->scopes.count)) {
			scope = (int)unit->scopes.count;
			*APPEND(unit->scopes) =
				(struct scope_entry){ die,
						      tag == DW_TAG_subprogram ? NONE : caller };
		}
		if (tag != DW_TAG_subprogram || !dwarf_hasattr(&die, DW_AT_declaration))
			add_scopes(unit, &die, scope, depth + 1);
	}
}

static void forget_units(struct debug_info *info)
{
	EACH (unit, info->units) {
		free(unit->ranges.at);
		free(unit->scopes.at);
		line_table_free(&unit->lines);
		*unit = (struct unit){ .die = unit->die };
	}
	line_reader_free(&info->lines);
	info->held = 0;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool may_open_split(const struct debug_info *info, Dwarf_Die *unit)
{
	const char *directory = text_of(unit, DW_AT_comp_dir),
		   *name = text_of(unit, DW_AT_dwo_name);

	return !is_barred(info->binary, directory ? directory : ".",
			  name ? name : text_of(unit, DW_AT_GNU_dwo_name));
}

/* With -gsplit-dwarf, all but the lines are in a file of the unit's own. */
static void read_unit(struct debug_info *info, struct unit *unit)
{
	Dwarf_Die split = { 0 };
	uint8_t type = 0;

	if (info->held > MOST_HELD)
		forget_units(info);
	dwarf_cu_info(unit->die.cu, NULL, &type, NULL,
		      may_open_split(info, &unit->die) ? &split : NULL, NULL, NULL, NULL);
	add_scopes(unit, type == DW_UT_skeleton && split.addr ? &split : &unit->die, NONE, 0);
	sort_ranges(&unit->ranges);
	line_table_read(&unit->lines, &info->lines, dwarf_dieoffset(&unit->die));
	unit->is_read = true;
	info->held += unit->lines.rows.count + unit->ranges.count;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name, Dwarf_Word otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? otherwise : number;
}

static const char *function_of(Dwarf_Die *die)
{
	const char *name = text_of(die, DW_AT_linkage_name);

	name = name ? name : text_of(die, DW_AT_MIPS_linkage_name);
	/* A mangled name has the class and the namespace. Any other only adds a suffix. */
	if (!name || (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0))
		name = text_of(die, DW_AT_name);
	return name ? name : "[inlined]";
}

static struct debug_frame frame_of_call(struct unit *unit, Dwarf_Die *inlined)
{
	return (struct debug_frame){ .file = line_table_file(
					     &unit->lines,
					     number_of(inlined, DW_AT_call_file, UINT64_MAX)),
				     .line = (unsigned)number_of(inlined, DW_AT_call_line, 0) };
}

void debug_info_find(struct debug_info *info, uint64_t address, struct debug_frames *frames)
{
	address -= info->bias;
	frames->count = 0;

	int number = innermost_item(&info->ranges, address);

	if (number == NONE)
		return;

	struct unit *unit = &info->units.at[number];

	if (!unit->is_read)
		read_unit(info, unit);

	struct line_row row = line_table_find(&unit->lines, address);

	*APPEND(*frames) = (struct debug_frame){ .file = line_table_file(&unit->lines, row.file),
						 .line = row.line };
	for (int scope = innermost_item(&unit->ranges, address);
	     scope != NONE && unit->scopes.at[scope].caller != NONE;
	     scope = unit->scopes.at[scope].caller) {
		LAST(*frames).function = function_of(&unit->scopes.at[scope].die);
		*APPEND(*frames) = frame_of_call(unit, &unit->scopes.at[scope].die);
	}
	EACH (frame, *frames)
		frame->directory = text_of(&unit->die, DW_AT_comp_dir);
}

bool debug_info_has_changed(const struct debug_info *info)
{
	return binary_has_changed(info->binary);
}

struct authors debug_info_authors(const struct debug_info *info)
{
	return info->binary->authors;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	forget_units(info);
	free(info->units.at);
	free(info->ranges.at);
	binaries_free(&info->files);
	free(info);
}

#else

bool debug_info_exists(const struct binary *binary)
{
	(void)binary;
	return false;
}

bool debug_info_is_too_new(const struct binary *binary, const char *path)
{
	(void)binary, (void)path;
	return false;
}

struct debug_info *debug_info_open(const struct binary *binary)
{
	(void)binary;
	return NULL;
}

void debug_info_find(struct debug_info *info, uint64_t address, struct debug_frames *frames)
{
	(void)info, (void)address;
	frames->count = 0;
}

bool debug_info_has_changed(const struct debug_info *info)
{
	(void)info;
	return false;
}

struct authors debug_info_authors(const struct debug_info *info)
{
	(void)info;
	return (struct authors){ 0 };
}

void debug_info_free(struct debug_info *info)
{
	(void)info;
}

#endif
