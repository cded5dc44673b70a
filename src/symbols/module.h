/* A program, a library, the kernel or generated code. Its files are read at the first need. */
#ifndef SYMBOLS_MODULE_H
#define SYMBOLS_MODULE_H

#include "symbols/address_index.h"
#include "symbols/dwarf.h"
#include "symbols/go_table.h"
#include "symbols/owner.h"
#include "symbols/symbol_lists.h"

#define KERNEL_MODULE "[kernel.kallsyms]"
#define UNKNOWN_MODULE "[unknown]"

/* Only a file has lines; the others have at most a list of functions. */
enum module_kind { MODULE_FILE, MODULE_KERNEL, MODULE_GENERATED, MODULE_UNKNOWN };
enum module_state {
	MODULE_UNREAD,
	MODULE_READ,
	MODULE_MISSING,
	MODULE_BARRED,
	MODULE_OTHER_BUILD,
	MODULE_OVERWRITTEN, /* after it was opened, so no more is read of it */
};

struct module {
	const char *path, *name; /* the caller's; the name is the path's end */
	uint32_t number;
	enum module_kind kind;
	enum owner owner;
	bool is_interpreter;
	struct build_id build_id;
	struct file_identity identity;
	const char *reference; /* a kernel symbol, and where it was when recording */
	uint64_t reference_address;
	struct authors authors; /* of its path; once its lines are read, of their files' too */
	bool is_of_known_user; /* the user of its process is among the authors */
	int root; /* the root directory of its running process, from symbols/roots.h; 0 for ours */
	const char *own_path; /* of a perf map, in that process's own PID namespace; or NULL */

	enum module_state state;
	struct binary *binary;
	struct go_table go; /* once it is open */
	struct symbol_table table;
	struct address_index index; /* of the table, if the file has no lines */
	struct kallsyms kallsyms; /* in the place of the table, for the kernel */
	struct debug_info *debug_info;
	bool has_table, lacks_lines, has_too_new_lines;
	bool is_walked; /* generated code that a runtime's walker has named, so it needs no map */
	bool has_sought_debug_info; /* also set where it is not worth seeking */
	const struct module
		*dump; /* of generated code: its own_path is that of the jitdump, if there is one */
	off_t map_bytes; /* the size of its perf map when that was read; -1 if there was none */
	uint64_t slide; /* from a place to the table's address, where it is no file */
};

struct module *module_new(const char *path, uint32_t number);
/* NULL if it is no file, or cannot be opened. live_fd is as in struct binary_request. */
const struct binary *module_open(struct module *module, struct binaries *binaries,
				 const int *live_fd);
/* Call after reading from its binary: if this is true, what was read must not be used. */
bool module_is_overwritten(struct module *module);
/* place is an offset into a file, or an address less the slide. NULL if no function is there. */
struct symbol *module_symbol(struct module *module, struct binaries *binaries, uint64_t place);
/* Reads its perf map again if that has grown since it was read, and returns whether so. */
bool module_renew_map(struct module *module, const struct symbol_search *search);
/* Whether it is a file that has no lines to tell its offsets apart. */
bool module_is_rough(struct module *module, struct binaries *binaries);
void module_find_source(struct module *module, struct binaries *binaries, uint64_t offset,
			struct debug_frames *frames);
/* The same as module_is_overwritten(), after using the strings of those frames. */
bool module_source_is_overwritten(struct module *module);
/* Frees its debug info, which is read again if it is asked for. */
void module_drop_source(struct module *module);
/* Frees all that was read of its files, which are not read again. The caller frees the module. */
void module_close(struct module *module);

#endif
