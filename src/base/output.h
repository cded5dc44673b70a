/*
 * Writing a file so that it is either whole and new or whole and old. The text goes to a
 * temporary file beside it, which takes its name only when all is on disk. A device, a pipe and
 * a descriptor's name such as /dev/stdout are written through.
 */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"

struct output {
	FILE *file;
	char *path;
	char *temporary; /* NULL where it is written through */
	char *old; /* where the file that it replaces waits, once it has been published */
	bool is_named; /* the temporary name exists */
	bool is_published;
};

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Fails as output_open() would, and changes nothing: for asking before the work is done. */
int output_check(const char *path, struct error *error);
/* Whether writing there would replace a file that exists. */
bool output_replaces(const char *path);
bool output_is_standard(const char *path);

/* NULL and "-" are standard output. Follow success with one of the last three. */
int output_open(struct output *output, const char *path, struct error *error);
/* Lets nobody read it who cannot read that input, which is "-" for standard input. */
void output_keep_private(struct output *output, const char *input);
/*
 * Gives it its name before it is whole, so that what has been written so far outlives a kill. Call
 * again after each addition. If it fails, it has been abandoned, which brings the old file back.
 */
int output_publish(struct output *output, struct error *error);
int output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);
/* Commits, unless the status of the writing says that it failed. */
int output_finish(struct output *output, int status, struct error *error);

#endif
