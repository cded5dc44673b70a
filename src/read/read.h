/* Reads a recording of any format, which it tells from the content, as a stream of slices. */
#ifndef READ_READ_H
#define READ_READ_H

#include <signal.h>

#include "counts/recording.h"

struct read_options {
	enum scope by; /* what slice.part stands for */
	enum smt smt;
	const char *time, *work; /* as the user named them, or NULL */
	unsigned jobs;
	const volatile sig_atomic_t *interrupted; /* see base/input.h */
};

/* "-" is standard input. The caller has initialised the recording, and frees it. */
int read_recording(const char *path, const struct read_options *options,
		   struct recording *recording, const struct sink *sink, struct error *error);

#endif
