/* From an address to its line and the inlined functions around it. A unit is read at its first
 * use. */
#ifndef SYMBOLS_DWARF_H
#define SYMBOLS_DWARF_H

#include "symbols/binary.h"

struct debug_info;

/* Its strings last until the next search. */
struct debug_frame {
	const char *function; /* still mangled; NULL for the one that is not inlined */
	const char *directory, *file; /* either may be NULL */
	unsigned line;
};

struct debug_frames {
	struct debug_frame *at;
	size_t count, room;
};

/* Call once its symbols have been read. A debug file that gave those is not unpacked for this. */
bool debug_info_exists(const struct binary *binary);
/* Whether it is in a form that our libdw cannot read: packed with zstd, or in a .dwp file. */
bool debug_info_is_too_new(const struct binary *binary, const char *path);
/* NULL if the binary has none. */
struct debug_info *debug_info_open(const struct binary *binary);
/* The innermost first. None if the address is not described. */
void debug_info_find(struct debug_info *info, uint64_t address, struct debug_frames *frames);
/* Of the paths in its frames. */
struct authors debug_info_authors(const struct debug_info *info);
/* Whether its separate debug file has been written to since it was opened. */
bool debug_info_has_changed(const struct debug_info *info);
void debug_info_free(struct debug_info *info);

#endif
