/* The tables of lines are as in CPython's Objects/lnotab_notes.txt and
 * InternalDocs/code_objects.md. */
#include "stacks/runtimes/python_code.h"

#include <stdlib.h>

enum { TYPE_AT = 8, LENGTH_AT = 16, STATE_AT = 32, BYTES_AT = 32 };
enum { KIND_SHIFT = 2, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
enum { MOST_CHARACTERS = 512, MOST_TABLE_BYTES = 1 << 16, MOST_KNOWN = 1 << 16 };
enum { ONE_LINE_FORMS = 10, NO_COLUMNS = 13, LONG_FORM, NO_LOCATION };

static const struct python_layout layouts[] = {
	{ 9, 32, 816, 8, 8, 176, 24, 0, 24, 32, 104, 0, 104, 40, 112, 120, 0, 48, 72 },
	{ 10, 32, 816, 8, 8, 176, 24, 0, 24, 32, 96, 0, 104, 40, 112, 120, 0, 48, 72 },
	{ 11, 40, 848, 16, 8, 160, 56, 8, 48, 32, 56, 69, 112, 72, 128, 136, 184, 48, 72 },
	{ 12, 40, 312, 72, 8, 144, 56, 0, 8, 0, 56, 70, 112, 68, 128, 136, 192, 40, 56 },
	{ 13, 632, 7600, 7344, 8, 160, 72, 0, 8, 0, 56, 70, 112, 68, 128, 136, 200, 40, 56 },
	{ 14, 808, 7600, 7344, 8, 160, 72, 0, 8, 0, 56, 74, 112, 68, 128, 136, 208, 40, 56 },
	{ 15, 936, 7512, 7336, 8, 184, 72, 0, 8, 0, 56, 74, 112, 68, 128, 136, 208, 40, 56 },
};

const struct python_layout *python_layout_of(unsigned minor)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].minor == minor)
			return &layouts[i];
	return NULL;
}

static char *put_utf8(char *at, uint32_t character)
{
	int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

	*at++ = (char)(more ? 0xff80 >> more | character >> 6 * more : character);
	while (more--)
		*at++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	return at;
}

/* The buffer has 4 bytes for each of MOST_CHARACTERS. It is empty if that is no such string. */
static struct span text_of(const struct python_layout *layout, struct remote *remote,
			   uint64_t string, char *buffer)
{
	uint64_t length = remote_word(remote, string + LENGTH_AT),
		 state = remote_number(remote, string + STATE_AT, 1),
		 width = state >> KIND_SHIFT & 7,
		 text = string + (state & IS_ASCII ? layout->ascii_text : layout->other_text);
	char *end = buffer;

	if (!(state & IS_COMPACT) || length > MOST_CHARACTERS ||
	    (width != 1 && width != 2 && width != 4))
		return span_between(buffer, end);
	for (uint64_t i = 0; i < length; i++)
		end = put_utf8(end,
			       (uint32_t)remote_number(remote, text + i * width, (size_t)width));
	return span_between(buffer, end);
}

struct line_search {
	struct remote *remote;
	uint64_t at, end; /* in the table */
	uint64_t wanted; /* the offset of the instruction, in bytes */
	uint32_t line;
};

static uint32_t next_byte(struct line_search *search)
{
	return search->at < search->end ? (uint32_t)remote_number(search->remote, search->at++, 1)
					: 0;
}

/* Pairs of a number of bytes and a signed change of the line. In 3.9 the change comes after those
 * bytes. */
static void search_pairs(struct line_search *search, bool changes_first)
{
	for (uint64_t offset = 0; search->at < search->end;) {
		offset += next_byte(search);

		uint32_t change = (next_byte(search) ^ 0x80) - 0x80;

		if (changes_first ? change != (uint32_t)-0x80 : offset <= search->wanted)
			search->line += change;
		if (offset > search->wanted)
			return;
	}
}

static uint32_t signed_varint(struct line_search *search)
{
	uint32_t value = 0, byte = 0x40;

	for (unsigned shift = 0; byte & 0x40 && shift < 32; shift += 6) {
		byte = next_byte(search);
		value |= (byte & 0x3f) << shift;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only the first byte of an entry has its highest bit set. It holds the entry's form and length. */
static void search_entries(struct line_search *search)
{
	for (uint64_t offset = 0; search->at < search->end && offset <= search->wanted;) {
		uint32_t byte = next_byte(search), form = byte >> 3 & 0xf;

		if (!(byte & 0x80))
			continue;
		offset += 2 * (uint64_t)((byte & 7) + 1);
		if (form == NO_COLUMNS || form == LONG_FORM)
			search->line += signed_varint(search);
		else if (form >= ONE_LINE_FORMS && form != NO_LOCATION)
			search->line += form - ONE_LINE_FORMS;
	}
}

static unsigned line_of(const struct python_layout *layout, struct remote *remote, uint64_t code,
			uint64_t instruction)
{
	uint64_t table = remote_word(remote, code + layout->lines),
		 size = remote_word(remote, table + LENGTH_AT);
	struct line_search search = {
		remote, table + BYTES_AT, table + BYTES_AT + MIN(size, MOST_TABLE_BYTES),
		layout->minor == 9    ? instruction
		: layout->minor == 10 ? 2 * instruction
				      : instruction - code - layout->instructions,
		(uint32_t)remote_number(remote, code + layout->first_line, 4)
	};

	/* One that has not begun points before its first instruction. */
	if (search.wanted > INT32_MAX)
		return search.line;
	if (layout->minor < 11)
		search_pairs(&search, layout->minor == 10);
	else
		search_entries(&search);
	return search.line;
}

static uint32_t locate(const struct python_layout *layout, struct remote *remote, uint64_t code,
		       uint64_t instruction)
{
	char buffers[2][4 * MOST_CHARACTERS];
	struct span file = text_of(layout, remote, remote_word(remote, code + layout->file),
				   buffers[0]),
		    name = text_of(layout, remote, remote_word(remote, code + layout->name),
				   buffers[1]);

	if (!file.length || !name.length)
		return NO_NAME;
	return remote_location(remote, file, name,
			       MIN(line_of(layout, remote, code, instruction), INT32_MAX),
			       owner_of_python(file));
}

/* Another code object may come to lie at the same address. */
uint32_t python_location(struct python_codes *codes, struct remote *remote, uint64_t code,
			 uint64_t instruction)
{
	const struct python_layout *layout = codes->layout;
	uint64_t key[] = { code,
			   instruction,
			   remote_word(remote, code + layout->file),
			   remote_word(remote, code + layout->name),
			   remote_word(remote, code + layout->lines),
			   remote_number(remote, code + layout->first_line, 4) };

	if (remote_word(remote, code + TYPE_AT) != codes->type)
		return NO_NAME;
	if (codes->index.count == MOST_KNOWN) {
		python_codes_free(codes);
		*codes = (struct python_codes){ layout, .type = codes->type };
	}

	uint32_t number = keys_add(&codes->index, hash_bytes(key, sizeof(key)));

	if (number == codes->locations.count)
		*APPEND(codes->locations) = locate(layout, remote, code, instruction);
	return codes->locations.at[number];
}

void python_codes_free(struct python_codes *codes)
{
	keys_free(&codes->index);
	free(codes->locations.at);
}
