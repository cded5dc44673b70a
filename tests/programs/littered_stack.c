/*
 * Writes out a stack as it is on entry to leaf(): the program counter, the return address, the
 * stack pointer, and the memory above that. The caller's unused locals are full of the frames of
 * calls that have returned. The argument chooses the caller. The environment must be as large as
 * the copy, which would otherwise run off the end of the stack.
 */
#include <alloca.h>
#include <stdint.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { STACK_BYTES = 4096, LOCAL_BYTES = 600, LITTER_DEPTH = 12 };

static struct {
	uint64_t pc, return_address, sp;
	char stack[STACK_BYTES];
} seen;
static volatile int calls, length = LOCAL_BYTES;
static char *volatile kept;

APART void leaf(void)
{
	const volatile char *top = __builtin_dwarf_cfa();

#ifdef __x86_64__
	top -= sizeof(seen.return_address);
#elif defined(__clang__)
	/* On AArch64, clang gives the address of the frame record, which is the frame's top. */
	top += 2 * sizeof(seen.return_address);
#endif
	seen.pc = (uintptr_t)leaf;
	seen.return_address = (uintptr_t)__builtin_return_address(0);
	seen.sp = (uintptr_t)top;
	for (int i = 0; i < STACK_BYTES; i++)
		seen.stack[i] = top[i];
}

APART void fixed(void)
{
	char unused[LOCAL_BYTES];

	kept = unused;
	leaf();
	kept = 0;
}

APART void growing(void)
{
	kept = alloca((size_t)length);
	leaf();
	kept = 0;
}

void litter(int depth);
static void (*volatile to_litter)(int) = litter;
static void (*volatile to_fixed)(void) = fixed, (*volatile to_growing)(void) = growing;

APART void litter(int depth)
{
	if (depth)
		to_litter(depth - 1);
	else
		growing();
	calls++;
}

APART void step(char caller)
{
	litter(LITTER_DEPTH);
	if (caller == 'f')
		fixed();
	else if (caller == 'g')
		growing();
	else if (caller == 'F')
		to_fixed();
	calls++;
}

/* Its call of growing() is the only one, and goes through a pointer. */
APART void blind_step(void)
{
	to_growing();
	calls++;
}

int main(int count, char **arguments)
{
	if (count > 1)
		step(*arguments[1]);
	else
		blind_step();
	return write(1, &seen, sizeof(seen)) < 0;
}
