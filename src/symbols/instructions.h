/* The few instructions of x86-64 and AArch64 that tell who calls whom, by synthetic addresses. */
#ifndef SYMBOLS_INSTRUCTIONS_H
#define SYMBOLS_INSTRUCTIONS_H

#include "symbols/binary.h"

struct call {
	bool is_call;
	uint64_t target; /* 0 if it goes through a register or a pointer */
};

/* Where a frame pointer may point, in bytes above the stack pointer. */
struct frame_extent {
	uint64_t least, most;
	bool is_fixed; /* otherwise there is no most, as after alloca() */
};

/* Of a function that keeps a frame pointer, and has come from its start to the address. */
struct frame_extent frame_extent_at(const struct binary *binary, uint64_t start, uint64_t address);
/* The instruction that ends at that address, taken for a call. */
struct call call_before(const struct binary *binary, uint64_t address);
/* Where the pointer is that a PLT stub jumps through; 0 if no stub begins at that address. */
uint64_t stub_pointer(const struct binary *binary, uint64_t address);

#endif
