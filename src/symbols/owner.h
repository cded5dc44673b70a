/* Whose code a function is. The later owners have the better claim to a stack's time. */
#ifndef SYMBOLS_OWNER_H
#define SYMBOLS_OWNER_H

#include <stdbool.h>

#include "base/span.h"

enum owner {
	OWNER_UNKNOWN,
	OWNER_KERNEL,
	OWNER_RUNTIME, /* the C library, or the language's own */
	OWNER_STANDARD, /* a standard library that is written in its interpreted language */
	OWNER_NAMELESS, /* the user's, in a module without symbols */
	OWNER_USER,
	OWNER_SCRIPT, /* the user's in such a language, for whom native libraries work */
	OWNER_COUNT
};

/*
 * An interpreter or a virtual machine is the program that runs, so its module is the user's. Its
 * functions are of OWNER_RUNTIME, and get the time of the C library below them only where no frame
 * above is the user's.
 */
struct ownership {
	enum owner owner;
	bool is_interpreter;
};

/* Patterns for the name of Node's program. Fedora and openSUSE add its version. */
#define NODE_PROGRAMS "node nodejs node[0-9][0-9] node-[0-9][0-9]"

struct ownership ownership_of_module(const char *path);
/* By the path of its file. */
enum owner owner_of_python(struct span file);
/* By its full name, with dots or slashes. */
enum owner owner_of_java(struct span class_name);
/* For a runtime that is linked statically, or instantiated from templates. */
bool function_is_of_runtime(const char *name);
/* Whether inlined code is of a runtime, by the path of its source. */
bool source_is_of_runtime(const char *path);
/* The name must be that of a function of the C library. */
bool function_wraps_system_call(const char *name);

#endif
