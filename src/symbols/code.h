/*
 * The code that a recording was in. A location is an instruction of a module, and is given its
 * function, and later its lines, only when somebody asks. Modules, functions and locations are
 * known by their numbers. All names are printable, and are owned here.
 */
#ifndef SYMBOLS_CODE_H
#define SYMBOLS_CODE_H

#include <stdio.h>

#include "base/keys.h"
#include "symbols/module.h"
#include "symbols/roots.h"

struct function {
	const char *name; /* its module's in brackets, if it has none */
	const char *module;
	const char *signature; /* what tells it from others of that name; see code_signature() */
	const struct symbol *symbol; /* or NULL */
	uint32_t module_number; /* of the module that has the symbol */
	enum owner owner;
	const char *file; /* this and the next only of generated code whose name tells them */
	unsigned line;
	bool is_named;
	bool is_of_interpreter; /* see struct ownership */
};

/* A line of a function, which may be an inlined one. Equal strings are the same pointer. */
struct source_frame {
	const char *function;
	const char *file; /* NULL if the line is unknown */
	unsigned line;
};

/* The innermost first, and last the function that they are all inlined into. */
struct source_frames {
	const struct source_frame *at;
	size_t count;
};

struct location {
	uint32_t module;
	uint32_t function; /* NO_NAME until it is asked for */
	struct source_frames source; /* none until they are asked for */
};

/* Locations from the leaf outwards. */
struct stack {
	uint32_t *at;
	size_t count, room;
};

/* A location as text gives it. Its last frame's function is empty if it is unknown. */
struct named_location {
	struct span module_path;
	struct span signature; /* may be empty */
	enum owner owner; /* OWNER_UNKNOWN to go by the names */
	VECTOR(struct named_frame {
		struct span function, file;
		unsigned line;
	}) frames;
};

struct code {
	struct binaries binaries;
	struct roots roots;
	VECTOR(struct module *) modules;
	struct names module_index; /* path, NUL, and what tells its builds apart, if anything */
	VECTOR(struct function) functions;
	struct names function_index; /* of those that have no symbol of their own */
	VECTOR(uint32_t) indexed_functions;
	VECTOR(struct location) locations;
	struct keys location_index; /* module and place */
	uint32_t kernel_places; /* its symbols are numbered as they are found */
	struct names named_index;
	VECTOR(char) key;
	struct debug_frames debug_frames;
	struct source_file {
		const char *path;
		const struct module *module; /* that names it */
		FILE *stream; /* NULL if it cannot be opened */
		unsigned lines_read;
	} source_file; /* the one that was read last */
	bool hides_source;
	bool defers_checks; /* of whether a file has been overwritten */
	struct names text;
	struct arena arena;
};

/* Where nothing is known, not even the module; and in the kernel, where its function is unknown. */
enum { UNKNOWN_LOCATION, KERNEL_LOCATION };
/* The bits that an offset has in a location's key. */
enum { PLACE_BITS = 40 };

void code_init(struct code *code, struct symbol_search search);
/* Names every location, and lets go of the files. Lines that are not known by then stay so. */
void code_close_files(struct code *code);
void code_free(struct code *code);

/* build tells files of one path apart, and may be empty. */
struct module *code_module(struct code *code, struct span path, struct span build);
uint32_t code_locate_in_file(struct code *code, const struct module *module, uint64_t offset);
/* The long way of code_locate_roughly(). The offset's range, unless NULL, gets the result. */
uint32_t code_locate_by_symbol(struct code *code, struct module *module, uint64_t offset,
			       struct address_range *range);
/* All addresses of one of its functions are one location. The module may be a loadable one. */
uint32_t code_locate_in_kernel(struct code *code, const struct module *module, uint64_t address);
uint32_t code_locate_by_names(struct code *code, const struct named_location *named);

/* Names every location. Those in generated code are named anew if their perf map has grown. */
void code_resolve_all(struct code *code);
uint32_t code_resolve(struct code *code, uint32_t location);
struct source_frames code_source(struct code *code, uint32_t location);
/* Call before asking for most locations' sources: it holds only one debug file at a time. */
void code_find_sources(struct code *code);
/* Its name with its parameters or, if it is static, with its file. */
const char *code_signature(struct code *code, uint32_t function);
/* For the location of a call: the start of the function that it calls, or NO_NAME. */
uint32_t code_callee(struct code *code, uint32_t location);

/* In a file without lines, all offsets in a function are one location. */
static inline uint32_t code_locate_roughly(struct code *code, struct module *module,
					   uint64_t offset)
{
	struct address_range *known =
		module->index.size
			? address_index_find(&module->index, binary_address(module->binary, offset))
			: NULL;

	return known && known->number ? known->number
				      : code_locate_by_symbol(code, module, offset, known);
}

static inline uint32_t code_function_number(struct code *code, uint32_t location)
{
	uint32_t known = code->locations.at[location].function;

	return known != NO_NAME ? known : code_resolve(code, location);
}

/* The pointer holds until another location is resolved. */
static inline const struct function *code_function(struct code *code, uint32_t location)
{
	uint32_t number = code_function_number(code, location);

	return &code->functions.at[number];
}

/* Whether it is the user's or the interpreter's, rather than the system's. */
static inline bool function_is_of_program(const struct function *function)
{
	return function->owner > OWNER_RUNTIME || function->is_of_interpreter;
}

/* Time is charged to the nearest frame whose function has the highest rank. */
static inline int function_rank(const struct function *function)
{
	return 2 * (int)function->owner + function->is_of_interpreter;
}

static inline const struct module *code_module_of(const struct code *code, uint32_t location)
{
	return code->modules.at[code->locations.at[location].module];
}

#endif
