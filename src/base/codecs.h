/* The decoders of gzip, xz, bzip2 and zstd, behind one interface. Each verifies its checksum. */
#ifndef BASE_CODECS_H
#define BASE_CODECS_H

#include "base/span.h"

enum decoded {
	DECODED_SOME, /* or nothing, for lack of input */
	DECODED_END, /* of a stream, whose checksum is right; another may follow */
	DECODED_DAMAGED,
	DECODED_TOO_LARGE, /* its window is past the limit */
};

/* A step moves both past what it has taken and given. */
struct decoding {
	struct span in;
	char *out;
	size_t room;
};

struct codec {
	const char *name; /* also that of its command */
	const char *package; /* what a build needs for it */
	/* All three are NULL in a build without it. The state is of one stream. */
	void *(*open)(void);
	enum decoded (*step)(void *state, struct decoding *decoding);
	void (*close)(void *state);
};

/* By the first bytes of a stream; NULL if they are of none. */
const struct codec *codec_of(struct span start);

#endif
