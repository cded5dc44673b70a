/*
 * Writes the SPIRE sample file. Its header names every metric, and a pipe may bring a new one in
 * its last line, so the samples wait in a spool until all input is read. A zeroed writer is empty.
 */
#ifndef SPIRE_SAMPLE_FILE_H
#define SPIRE_SAMPLE_FILE_H

#include "base/spool.h"
#include "read/read.h"

struct sample_file {
	struct names index; /* numbered like the columns */
	VECTOR(struct sample_column { const char *time, *work, *metric; }) columns;
	struct spool spool;
	struct arena arena;
};

/* Adds a file's samples, and its warnings to the list. */
int sample_file_add(struct sample_file *file, const char *path, const struct read_options *options,
		    struct warnings *warnings, struct error *error);
int sample_file_write(struct sample_file *file, FILE *out, struct error *error);
void sample_file_free(struct sample_file *file);

#endif
