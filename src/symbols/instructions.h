/* The few instructions of x86-64 and AArch64 that tell who calls whom. Addresses are synthetic
 * ones.
 */
#ifndef SYMBOLS_INSTRUCTIONS_H
#define SYMBOLS_INSTRUCTIONS_H

#include "symbols/binary.h"

struct call {
	bool is_call;
	uint64_t target; /* 0 if it goes through a register or a pointer */
};

/* The instruction that ends at that address, taken for a call. */
struct call call_before(const struct binary *binary, uint64_t address);
/* Where the pointer is that a PLT stub jumps through; 0 if no stub begins at that address. */
uint64_t stub_pointer(const struct binary *binary, uint64_t address);

#endif
