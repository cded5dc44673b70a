/*
 * All formulas of a CPU, compiled into one list of operations in which every operand comes before
 * its use and no subexpression stands twice. Evaluation is one pass over it. NaN means unknown.
 * A zeroed program is empty.
 */
#ifndef TOPDOWN_PROGRAM_H
#define TOPDOWN_PROGRAM_H

#include "base/names.h"

#define NO_OP UINT32_MAX

enum { MAX_OPERATIONS = 1 << 18 };

enum op_kind {
	OP_NUMBER,
	OP_INPUT, /* a is the input's number */
	OP_IS_KNOWN, /* 1 or 0 */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_RATIO, /* 0 where a division is undefined */
	OP_REMAINDER,
	OP_MIN,
	OP_MAX,
	OP_LESS,
	OP_AT_MOST,
	OP_EQUAL,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_IF, /* a if c else b */
};

struct op {
	uint32_t kind, a, b, c;
	double number;
};

struct operand {
	double value;
	float running; /* the lowest running share among its events; 0 if one is missing */
};

struct program {
	VECTOR(struct op) ops;
	struct names index;
};

uint32_t program_add(struct program *program, struct op op);
uint32_t program_number(struct program *program, double number);
uint32_t program_apply(struct program *program, enum op_kind kind, uint32_t a, uint32_t b);
/* Runs the operations from first up to end. results has a place for every operation. */
void program_run(const struct program *program, size_t first, size_t end,
		 const struct operand *inputs, struct operand *results);
/*
 * Given the operations that are wanted, marks all that they depend on. A branch that the results
 * show not to be taken is left out.
 */
void program_trace(const struct program *program, const struct operand *results, bool *wanted);
void program_free(struct program *program);

#endif
