/* A buffered file or pipe. A compressed one is decompressed on the way. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/unpack.h"

/* Either may be NULL. */
struct input_hooks {
	/*
	 * Ctrl-C raises this flag. The writer then has a moment to print its last lines, and the
	 * input ends even if something still holds the pipe open.
	 */
	const volatile sig_atomic_t *interrupted;
	/* Told of each read from a regular file, on any thread. */
	void (*progress)(const char *name, double share);
};

struct input {
	char *name; /* fit to be shown */
	int fd;
	bool regular; /* never waits for a writer */
	uid_t owner;
	uint64_t size; /* of a regular file, as stored */
	uint64_t taken; /* bytes read from fd */
	uint64_t offset; /* of the first buffered byte, after decompression */
	bool ended;
	enum unpack_end packed_end;
	struct input_hooks hooks;
	double deadline;

	char *buffer;
	size_t start, end, room;
	struct unpack *unpack;
};

/* "-" is standard input. The input must not move until input_close(), which follows failure too. */
int input_open(struct input *input, const char *path, const struct input_hooks *hooks,
	       struct error *error);
/* Starts over on a copy of what was read, which stays the caller's to close. */
void input_restart_from(struct input *input, int fd);
void input_close(struct input *input);

/* Waits until that many bytes are buffered, or the input has ended. */
int input_fill(struct input *input, size_t wanted, struct error *error);
/* Hands over some bytes, buffered ones first; *got is 0 only at the end. */
int input_read(struct input *input, char *to, size_t room, size_t *got, struct error *error);
/* Passes over that many bytes, or all that are left. */
int input_skip(struct input *input, uint64_t count, struct error *error);

/* Reads a compressed file to its end, where the checksum is. */
int input_verify(struct input *input, struct error *error);
/* What is amiss with the end of a compressed file, or NULL. */
const char *input_bad_end(const struct input *input);

/* Valid until the next call that reads. */
static inline struct span input_buffered(const struct input *input)
{
	return (struct span){ input->buffer + input->start, input->end - input->start };
}

static inline void input_consume(struct input *input, size_t count)
{
	input->start += count;
	input->offset += count;
}

/* Seconds on a clock that never jumps. */
double monotonic_seconds(void);
/* The CPU time of this thread. */
double own_cpu_seconds(void);

#endif
