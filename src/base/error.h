/*
 * Errors and warnings as values. A function that fails fills in the caller's error and returns
 * -1. The first line of a message says where and why; further lines say what to do.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/memory.h"

struct error {
	char message[2048];
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* A macro, so that compilers and analysers see the -1. */
#define FAIL(error, ...) (error_format(error, __VA_ARGS__), -1)

struct warning {
	const char *code; /* a literal; programs may rely on it */
	char *message;
};

/* The list owns its messages. */
struct warnings {
	struct warning *at;
	size_t count, room;
};

/* A warning that is in the list already is not added again. */
void warnings_add(struct warnings *list, const char *code, const char *format, ...)
	PRINTF_LIKE(3, 4);
void warnings_copy(struct warnings *to, const struct warnings *from);
void warnings_free(struct warnings *list);

#endif
