/* A compressed file: one stream of base/codecs.h after another, with a limit on their expansion. */
#ifndef BASE_UNPACK_H
#define BASE_UNPACK_H

#include <stdint.h>

#include "base/error.h"
#include "base/span.h"

/* How much of a file unpack_open() wants to see, where the file has that much. */
enum { UNPACK_HEAD_BYTES = 128 << 10, UNPACK_MAGIC_BYTES = 8 };

/* Gives the bytes that follow the head; *got is 0 only at the end. */
struct packed_source {
	int (*read)(void *context, char *to, size_t room, size_t *got, struct error *error);
	void *context;
};

enum unpack_end {
	UNPACK_NOT_YET,
	UNPACK_WHOLE,
	UNPACK_CUT, /* within a stream, whose checksum is thus unverified */
	UNPACK_FOREIGN_TAIL, /* bytes that are no stream follow the last one */
};

struct unpack;

bool unpack_recognises(struct span start);
/* NULL on failure. The errors name no file. */
struct unpack *unpack_open(struct span head, const struct packed_source *rest, struct error *error);
/* *got is 0 only at the end. */
int unpack_read(struct unpack *unpack, char *to, size_t room, size_t *got, struct error *error);
enum unpack_end unpack_end(const struct unpack *unpack);
void unpack_close(struct unpack *unpack);

/* Fails where so many bytes from so few are past the limit. */
int check_expansion(uint64_t packed, uint64_t unpacked, struct error *error);

#endif
