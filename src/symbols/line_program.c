/*
 * The linker leaves the rows of a function that it has discarded at address 0, from where they
 * reach into living code. libdw sorts all sequences into one, so they cannot be told apart there.
 */
#include "symbols/line_program.h"

#include <stdlib.h>

enum standard_opcode {
	EXTENDED,
	COPY,
	ADVANCE_PC,
	ADVANCE_LINE,
	SET_FILE,
	CONST_ADD_PC = 8,
	FIXED_ADVANCE_PC
};
enum extended_opcode { END_SEQUENCE = 1, SET_ADDRESS };
enum { LAST_OPCODE = 255 };

struct program {
	struct span rest;
	bool is_big_endian;
	unsigned step, line_range, first_special;
	int line_base;
	struct span argument_counts; /* by standard opcode, from 1 */

	struct line_row row;
	bool is_discarded, has_rows; /* of the sequence in hand */
	VECTOR(struct numbered_row {
		struct line_row row;
		size_t order; /* 0 for the end of a sequence, as another may begin there */
	}) rows;
};

static struct span take(struct program *program, uint64_t size)
{
	struct span taken = { program->rest.at, (size_t)MIN(size, program->rest.length) };

	program->rest = span_skip(program->rest, taken.length);
	return taken;
}

static uint64_t fixed(struct program *program, size_t size)
{
	struct span bytes = take(program, MIN(size, sizeof(uint64_t)));
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.length; i++)
		value = value << 8 |
			(unsigned char)bytes.at[program->is_big_endian ? i : bytes.length - 1 - i];
	return value;
}

static uint64_t leb128(struct program *program, bool is_signed)
{
	uint64_t value = 0, byte = 0x80;
	unsigned shift = 0;

	for (; byte & 0x80 && shift < 64; shift += 7) {
		byte = fixed(program, 1);
		value |= (byte & 0x7f) << shift;
	}
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static void read_header(struct program *program)
{
	uint64_t length = fixed(program, 4);
	size_t offset_size = length == UINT32_MAX ? 8 : 4;

	program->rest = take(program, offset_size == 8 ? fixed(program, 8) : length);

	uint64_t version = fixed(program, 2);

	take(program, version >= 5 ? 2 : 0);

	struct span header = take(program, fixed(program, offset_size)), opcodes = program->rest;

	program->rest = header;
	program->step = (unsigned)fixed(program, 1);
	take(program, version >= 4 ? 2 : 1);
	program->line_base = (int)(fixed(program, 1) ^ 0x80) - 0x80;
	program->line_range = (unsigned)fixed(program, 1);
	program->first_special = (unsigned)fixed(program, 1);
	program->argument_counts = program->rest;
	program->rest = opcodes;
}

static void add_row(struct program *program, bool is_end)
{
	size_t order = is_end ? 0 : program->rows.count + 1;

	if (program->is_discarded)
		return;
	/* Of several rows at an address, the last counts. */
	if (program->has_rows && LAST(program->rows).row.address == program->row.address)
		program->rows.count--;
	program->has_rows = true;
	*APPEND(program->rows) = (struct numbered_row){ program->row, order };
}

static void begin_sequence(struct program *program)
{
	program->row = (struct line_row){ 0, 1, 1 };
	program->is_discarded = program->has_rows = false;
}

static void run_extended(struct program *program)
{
	struct span body = take(program, leb128(program, false)), after = program->rest;

	program->rest = body;

	uint64_t opcode = fixed(program, 1);

	if (opcode == SET_ADDRESS) {
		program->row.address = fixed(program, program->rest.length);
		program->is_discarded |= !program->row.address;
	} else if (opcode == END_SEQUENCE) {
		program->row.file = program->row.line = 0;
		add_row(program, true);
		begin_sequence(program);
	}
	program->rest = after;
}

static void run_opcode(struct program *program, unsigned opcode)
{
	struct line_row *row = &program->row;
	unsigned special =
		(opcode < program->first_special ? LAST_OPCODE : opcode) - program->first_special;

	if (opcode >= program->first_special) {
		row->address += (uint64_t)program->step * (special / program->line_range);
		row->line += (uint32_t)program->line_base + special % program->line_range;
		add_row(program, false);
	} else if (opcode == EXTENDED) {
		run_extended(program);
	} else if (opcode == COPY) {
		add_row(program, false);
	} else if (opcode == ADVANCE_PC) {
		row->address += program->step * leb128(program, false);
	} else if (opcode == ADVANCE_LINE) {
		row->line += (uint32_t)leb128(program, true);
	} else if (opcode == SET_FILE) {
		row->file = (uint32_t)leb128(program, false);
	} else if (opcode == CONST_ADD_PC) {
		row->address += (uint64_t)program->step * (special / program->line_range);
	} else if (opcode == FIXED_ADVANCE_PC) {
		row->address += fixed(program, 2);
	} else {
		for (int left = (unsigned char)program->argument_counts.at[opcode - 1]; left;
		     left--)
			leb128(program, false);
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct numbered_row *first = a, *second = b;

	return first->row.address != second->row.address
		       ? COMPARE(first->row.address, second->row.address)
		       : COMPARE(first->order, second->order);
}

/* Most rows differ from the one before only in their column. */
void line_program_run(struct line_rows *rows, struct span bytes, bool is_big_endian)
{
	struct program program = { bytes, .is_big_endian = is_big_endian };

	read_header(&program);
	if (!program.line_range || program.argument_counts.length + 1 < program.first_special)
		return;
	for (begin_sequence(&program); program.rest.length;)
		run_opcode(&program, (unsigned)fixed(&program, 1));
	SORT(program.rows, compare_rows);
	EACH (next, program.rows) {
		if (rows->count && LAST(*rows).address == next->row.address)
			rows->count--;
		if (!rows->count || LAST(*rows).file != next->row.file ||
		    LAST(*rows).line != next->row.line)
			*APPEND(*rows) = next->row;
	}
	free(program.rows.at);
}
