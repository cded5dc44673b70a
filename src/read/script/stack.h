/* The frames of one sample of perf script's text, gathered line by line into a stack. */
#ifndef READ_SCRIPT_STACK_H
#define READ_SCRIPT_STACK_H

#include "read/script/frame.h"
#include "symbols/code.h"

/* Zero it and set the code, which it borrows. */
struct script_stack {
	struct code *code;
	struct stack stack;
	/* Inlined frames name no module. They wait for the last frame of their address, which
	 * does. */
	VECTOR(struct waiting_frame) waiting;
	VECTOR(char) text; /* of those frames */
	unsigned long long address;
	bool has_module;
	struct named_location named;
};

void script_stack_clear(struct script_stack *stack);
void script_stack_add(struct script_stack *stack, const struct frame_text *frame);
/* An indented line, which -F +srcline makes FILE:LINE for the frame above. Others are ignored. */
void script_stack_add_line(struct script_stack *stack, struct span line);
const struct stack *script_stack_end(struct script_stack *stack);
void script_stack_free(struct script_stack *stack);

#endif
