/* Where the files of a recording are looked for, and on whose word. */
#ifndef SYMBOLS_SEARCH_H
#define SYMBOLS_SEARCH_H

#include <stdint.h>
#include <time.h>

#include "base/named_file.h"

enum { BUILD_ID_BYTES = 20 };

/* Shorter ids are padded with zeros, as old perf.data has them. */
struct build_id {
	unsigned char bytes[BUILD_ID_BYTES];
	size_t size; /* 0 for none */
};

struct symbol_search {
	const char *symfs; /* a directory that stands for the recording machine's root, or NULL */
	const char *kallsyms; /* or NULL */
	uid_t owner; /* of the recording */
	bool same_kernel; /* the recording's kernel has this one's release */
	bool other_host;
	bool spares_memory; /* at the price of reading parts of large files again */
	time_t recorded_at; /* the date of the recording's file, which may be a later copy; or 0 */
	uint64_t started_at; /* the time of its first record, in ns on perf's clock; or 0 */
};

/* "DIRECTORY/.build-id/ab/cdef" and the suffix, for the caller to free. */
char *build_id_path(const char *directory, const struct build_id *id, const char *suffix);
/* Opens the copy that perf record keeps by build id, as named_file_open() does. */
int perf_cache_open(const struct symbol_search *search, const struct build_id *id,
		    const char *suffix, struct authors *authors);
/* Opens a file that a program names: in its own root, unless that is 0, and else in ours. */
int search_open(const struct symbol_search *search, int root, const char *path,
		struct authors *authors);
/* Whether a file may have to be fetched from debuginfod. */
bool search_has_servers(void);

#endif
