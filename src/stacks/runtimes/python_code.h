/* The layout of each version of CPython, and the names and lines of its code objects. */
#ifndef STACKS_RUNTIMES_PYTHON_CODE_H
#define STACKS_RUNTIMES_PYTHON_CODE_H

#include "stacks/runtimes/remote.h"

/* The offsets of members, on a 64-bit machine. tests/programs/python_layout.c prints a row. */
struct python_layout {
	uint16_t minor;
	uint16_t first_interpreter, collecting, first_thread;
	uint16_t next_thread, thread_id, frame, frame_of_c;
	uint16_t caller, code, instruction, owner; /* of a frame */
	uint16_t file, first_line, name, lines, instructions; /* of a code object */
	uint16_t ascii_text, other_text; /* of a string */
};

/* Zero it and set the first two. */
struct python_codes {
	const struct python_layout *layout;
	uint64_t type; /* the address of PyCode_Type */
	struct keys index; /* a hash of a code object, of what it holds, and of an instruction */
	VECTOR(uint32_t) locations;
};

/* NULL if it is unknown. */
const struct python_layout *python_layout_of(unsigned minor);
/* The instruction is as a frame has it. NO_NAME if that is no code object. */
uint32_t python_location(struct python_codes *codes, struct remote *remote, uint64_t code,
			 uint64_t instruction);
void python_codes_free(struct python_codes *codes);

#endif
