/* Whether a file is the one that a recording mapped, where the recording has no build ID for it. */
#ifndef SYMBOLS_IDENTITY_H
#define SYMBOLS_IDENTITY_H

#include <stdint.h>

#include "symbols/search.h"

/* What PERF_RECORD_MMAP2 says of a file. Whatever is unknown is 0. */
struct file_identity {
	uint64_t device, inode, generation;
	uint64_t mapped_at; /* nanoseconds on perf's clock */
};

enum likeness { LIKENESS_SAME, LIKENESS_UNKNOWN, LIKENESS_OTHER };

enum likeness identity_compare(const struct file_identity *recorded, int fd,
			       const struct symbol_search *search);

#endif
