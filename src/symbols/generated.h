/* What the name of generated code says, as a perf map or a jitdump has it. */
#ifndef SYMBOLS_GENERATED_H
#define SYMBOLS_GENERATED_H

#include "base/span.h"
#include "symbols/owner.h"

/* The spans are within the name. */
struct generated_name {
	struct span function, file; /* the second is empty if it is unknown */
	unsigned line; /* at which the function begins, or 0 */
	enum owner owner; /* OWNER_RUNTIME for the virtual machine's own code */
};

struct generated_name generated_name_of(struct span name);

#endif
