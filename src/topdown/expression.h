/* The one parser of formulas: Intel's, Arm's, Linux's and the built-in ones. */
#ifndef TOPDOWN_EXPRESSION_H
#define TOPDOWN_EXPRESSION_H

#include "base/error.h"
#include "topdown/program.h"

enum { MAX_NESTING = 100 };

/* Turns a name, with its backslashes taken out, into an operation; or fails with NO_OP. */
struct resolver {
	uint32_t (*resolve)(void *context, const char *name, struct error *error);
	void *context;
};

/* NO_OP on failure. An error of syntax gives the column. */
uint32_t expression_compile(struct program *program, const char *text,
			    const struct resolver *resolver, struct error *error);

#endif
