/* Writes out what perf would sample three calls deep on AArch64: 33 registers, then the stack. */
#include <stdint.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { FRAME_POINTER = 29, LINK, SP, PC, REGISTERS, STACK_BYTES = 1024 };

static uint64_t registers[REGISTERS];
static char stack[STACK_BYTES];

/* It calls nothing, so its return address is only in the link register. */
static APART void leaf(void)
{
	const volatile char *top = __builtin_dwarf_cfa();

	registers[LINK] = (uintptr_t)__builtin_return_address(0);
	registers[PC] = (uintptr_t)leaf;
	registers[SP] = (uintptr_t)top;
	for (int i = 0; i < STACK_BYTES; i++)
		stack[i] = top[i];
}

static APART int middle(void)
{
	leaf();
	return stack[0];
}

static APART int outer(void)
{
	return middle() + 1;
}

int main(void)
{
	volatile int kept = outer();

	(void)kept;
	return write(1, registers, sizeof(registers)) < 0 || write(1, stack, sizeof(stack)) < 0;
}
