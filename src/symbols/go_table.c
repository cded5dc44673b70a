/* The layout is that of pcHeader, functab and _func in Go's runtime, in our own byte order. */
#include "symbols/go_table.h"

#include <string.h>

#include "symbols/exports.h"
#include "symbols/sections.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

/* After 8 bytes, the header has these, each of a pointer's size. */
enum header_field { FUNCTION_COUNT, FILE_COUNT, TEXT, NAMES, UNITS, FILES, VALUES, FUNCTIONS };
enum { STEP_AT = 6, WORD_SIZE_AT = 7, FIELDS_AT = 8, PAIR_BYTES = 8 };
/* In a function's entry. */
enum { NAME_AT = 4, FRAME_SIZES_AT = 16, FILES_AT = 20, LINES_AT = 24, UNIT_AT = 32 };

/* 0 if it is past the end. */
static uint64_t number_at(const struct go_table *go, uint64_t offset, size_t size)
{
	uint8_t byte = 0;
	uint32_t narrow = 0;
	uint64_t wide = 0;

	if (offset < go->bytes.length && size <= go->bytes.length - offset)
		memcpy(size == 1	      ? (void *)&byte
		       : size == sizeof(wide) ? (void *)&wide
					      : &narrow,
		       go->bytes.at + offset, size);
	return wide | narrow | byte;
}

static uint64_t field(const struct go_table *go, enum header_field which)
{
	size_t size = number_at(go, WORD_SIZE_AT, 1) == 4 ? 4 : 8;

	return number_at(go, FIELDS_AT + which * size, size);
}

static const char *text_at(const struct go_table *go, uint64_t offset)
{
	const char *text = offset < go->bytes.length ? go->bytes.at + offset : NULL;

	return text && *text && memchr(text, 0, go->bytes.length - (size_t)offset) ? text : NULL;
}

static uint64_t function_count(const struct go_table *go)
{
	return MIN(field(go, FUNCTION_COUNT), go->bytes.length / PAIR_BYTES);
}

static struct go_function function_numbered(const struct go_table *go, uint64_t number)
{
	uint64_t pair = field(go, FUNCTIONS) + number * PAIR_BYTES,
		 entry = field(go, FUNCTIONS) + number_at(go, pair + 4, 4);

	return (struct go_function){ text_at(go,
					     field(go, NAMES) + number_at(go, entry + NAME_AT, 4)),
				     go->text + number_at(go, pair, 4),
				     go->text + number_at(go, pair + PAIR_BYTES, 4), entry };
}

void go_table_add_symbols(const struct go_table *go, struct symbol_table *table)
{
	for (uint64_t number = 0, count = function_count(go); number < count; number++) {
		struct go_function function = function_numbered(go, number);

		if (function.name && function.end > function.start)
			*APPEND(table->symbols) =
				(struct symbol){ function.start, function.end - function.start,
						 function.name, .strength = SYMBOL_GLOBAL };
	}
}

struct go_function go_table_find(const struct go_table *go, uint64_t address)
{
	uint64_t number = 0, pairs = field(go, FUNCTIONS), count = function_count(go);

	for (uint64_t left = count; left > 1; left -= left / 2)
		number += go->text + number_at(go, pairs + (number + left / 2) * PAIR_BYTES, 4) <=
					  address
				  ? left / 2
				  : 0;

	struct go_function function = function_numbered(go, number);

	return count && address >= function.start && address < function.end
		       ? function
		       : (struct go_function){ 0 };
}

static uint32_t varint(const struct go_table *go, uint64_t *offset)
{
	uint32_t value = 0, byte = 0x80;

	for (unsigned shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = (uint32_t)number_at(go, (*offset)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* Pairs of a change of the value, with its sign in the lowest bit, and of the bytes for which it
 * then holds. */
static int32_t value_at(const struct go_table *go, const struct go_function *function,
			unsigned list_at, uint64_t address)
{
	uint64_t list = number_at(go, function->entry + list_at, 4),
		 offset = field(go, VALUES) + list, end = function->start;
	uint32_t value = UINT32_MAX;

	for (uint32_t change; list && (change = varint(go, &offset));) {
		value += change >> 1 ^ -(change & 1);
		end += varint(go, &offset) * number_at(go, STEP_AT, 1);
		if (address < end)
			return (int32_t)value;
	}
	return -1;
}

int32_t go_frame_bytes(const struct go_table *go, const struct go_function *function,
		       uint64_t address)
{
	return value_at(go, function, FRAME_SIZES_AT, address);
}

const char *go_source(const struct go_table *go, const struct go_function *function,
		      uint64_t address, unsigned *line)
{
	int32_t file = function->name ? value_at(go, function, FILES_AT, function->start) : -1,
		number = value_at(go, function, LINES_AT,
				  value_at(go, function, FILES_AT, address) == file
					  ? address
					  : function->start);
	uint64_t slot = number_at(go, function->entry + UNIT_AT, 4) + (uint32_t)file;

	*line = (unsigned)MAX(number, 0);
	return file < 0 ? NULL
			: text_at(go,
				  field(go, FILES) + number_at(go, field(go, UNITS) + 4 * slot, 4));
}

bool go_function_is_standard(const char *name)
{
	return !strchr(name, '.') ||
	       span_is_any((struct span){ name, strcspn(name, "./:") },
			   "archive bufio bytes cmp compress container context crypto database "
			   "debug embed encoding errors expvar flag fmt hash html image index "
			   "internal io iter log maps math mime net os path reflect regexp runtime "
			   "slices sort strconv strings sync syscall testing text time type "
			   "unicode unique vendor weak");
}

#ifdef HAVE_ELF

/* From 1.26 on the header leaves out where the code begins. With cgo, the linker has put C's
 * start-up code before it. */
struct go_table go_table_of(const struct binary *binary)
{
	struct go_table go = { .is_of_go = false };
	bool is_linked_by_go = true;

	EACH_SECTION (section, binary->elf) {
		Elf_Data *data = span_is_any(section.name, ".gopclntab .data.rel.ro.gopclntab")
					 ? elf_getdata(section.handle, NULL)
					 : NULL;

		go.bytes =
			data && data->d_buf ? (struct span){ data->d_buf, data->d_size } : go.bytes;
		go.text = span_is(section.name, ".text") ? section.header.sh_addr : go.text;
		is_linked_by_go &= !span_is(section.name, ".init");
	}

	uint64_t magic = number_at(&go, 0, 4), text = field(&go, TEXT);

	if (go.bytes.length && !text)
		text = is_linked_by_go ? go.text : elf_find(binary, "runtime.text").address;
	go.is_of_go = go.bytes.length;
	go.bytes.length =
		(magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20) && text ? go.bytes.length : 0;
	go.text = binary->bias + text;
	return go;
}

#else

struct go_table go_table_of(const struct binary *binary)
{
	(void)binary;
	return (struct go_table){ .is_of_go = false };
}

#endif
