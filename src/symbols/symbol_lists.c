#include "symbols/symbol_lists.h"

#include <ctype.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LIST_BYTES = 1 << 30, READ_BYTES = 1 << 16, PIECE_BYTES = 2048 };

/* A file of /proc has no size and cannot be mapped. The text is NULL if it cannot be read. */
static struct span text_of(int fd, bool *is_mapped)
{
	VECTOR(char) text = { 0 };
	struct stat status;
	bool is_open = fd >= 0 && !fstat(fd, &status) && status.st_size <= MAX_LIST_BYTES;
	const char *map = is_open && is_mapped ? mmap(NULL, (size_t)status.st_size, PROT_READ,
						      MAP_PRIVATE, fd, 0)
					       : MAP_FAILED;

	for (ssize_t got = is_open && map == MAP_FAILED; got > 0 && text.count < MAX_LIST_BYTES;
	     text.count += (size_t)MAX(got, 0)) {
		RESERVE(text, MAX(text.count, (size_t)status.st_size) + READ_BYTES);
		got = read(fd, text.at + text.count, text.room - text.count - 1);
	}
	if (fd >= 0)
		close(fd);
	if (map == MAP_FAILED)
		return (struct span){ text.at, text.count };
	*is_mapped = true;
	return (struct span){ map, (size_t)status.st_size };
}

static struct span take_line(struct span *text)
{
	struct span line = span_cut(text, '\n');

	line.length -= line.length && line.at[line.length - 1] == '\r';
	return line;
}

/* Takes the blank after the number too. */
static uint64_t take_hexadecimal(struct span *line)
{
	const char *at = line->at, *end = span_end(*line);
	uint64_t number = 0;

	while (at < end && *at == ' ')
		at++;
	at += end - at > 2 && at[0] == '0' && at[1] == 'x' ? 2 : 0;
	for (; at < end && isxdigit((unsigned char)*at); at++)
		number = number << 4 | (uint64_t)((*at & 15) + 9 * (*at >> 6));
	*line = span_between(at + (at < end && *at == ' '), end);
	return number;
}

/* Makes a string of a name that lies within the table's own text. */
static const char *terminated(const struct symbol_table *table, struct span name)
{
	table->text[span_end(name) - table->text] = '\0';
	return name.at;
}

/* ADDRESS TYPE NAME, and for a module's a tab and its name. The address is 0 for any other line. */
struct kernel_line {
	uint64_t address;
	char type;
	struct span name;
	bool is_of_module;
};

static struct kernel_line take_kernel_line(struct span *text)
{
	struct span line = take_line(text);
	struct kernel_line taken = { .address = take_hexadecimal(&line) };

	if (line.length < 3 || line.at[1] != ' ')
		return (struct kernel_line){ 0 };
	taken.type = line.at[0];
	line = span_skip(line, 2);
	taken.name = span_trim(span_cut(&line, '\t'));
	taken.is_of_module = line.length;
	return taken;
}

/* A symbol of any type ends the function before it. Returns whether the lines were in order. */
static bool read_lines(struct symbol_table *table, struct span text, uint64_t end)
{
	uint64_t last = 0;
	size_t sized = 0;
	bool is_sorted = true;

	text.at = table->text = memcpy(xmalloc(text.length + 1), text.at, text.length);
	while (text.length) {
		struct kernel_line line = take_kernel_line(&text);

		if (!line.address)
			continue;
		is_sorted &= line.address >= last;
		for (; end && line.address > last && sized < table->symbols.count; sized++)
			table->symbols.at[sized].size = line.address - last;
		last = line.address;
		if ((line.type | 0x20) == 't' || (line.type | 0x20) == 'w')
			*APPEND(table->symbols) =
				(struct symbol){ .start = line.address,
						 .size = end ? end - line.address : 0,
						 .name = terminated(table, line.name),
						 .strength = line.type == 'T'	? SYMBOL_GLOBAL
							     : line.type == 't' ? SYMBOL_LOCAL
										: SYMBOL_WEAK };
	}
	symbol_table_finish(table);
	return is_sorted;
}

static bool read_piece(struct kallsyms *kallsyms, struct kallsyms_piece *piece)
{
	struct span rest = span_skip(kallsyms->text, piece->offset);
	bool is_last = piece == &LAST(kallsyms->pieces);

	rest.length = is_last ? rest.length : piece[1].offset - piece->offset;
	return read_lines(&piece->table, rest, is_last ? 0 : piece[1].address);
}

/* The names of one address stay in one piece. */
static void cut_pieces(struct kallsyms *kallsyms)
{
	*APPEND(kallsyms->pieces) = (struct kallsyms_piece){ 0 };
	for (struct span rest = kallsyms->text; rest.length > PIECE_BYTES;) {
		rest = span_skip(rest, PIECE_BYTES);
		span_cut(&rest, '\n');

		struct kernel_line before = take_kernel_line(&rest), line = before;
		const char *start = rest.at;

		while (rest.length && line.address == before.address) {
			start = rest.at;
			line = take_kernel_line(&rest);
		}
		if (line.is_of_module || line.address <= before.address ||
		    before.address < LAST(kallsyms->pieces).address)
			break;
		*APPEND(kallsyms->pieces) =
			(struct kallsyms_piece){ .address = line.address,
						 .offset = (size_t)(start - kallsyms->text.at) };
	}
}

bool kallsyms_open(struct kallsyms *kallsyms, int fd)
{
	kallsyms->text = text_of(fd, &kallsyms->is_mapped);
	if (!kallsyms->text.length)
		return false;
	cut_pieces(kallsyms);

	struct kallsyms_piece *first = kallsyms->pieces.at;

	/* A list that is out of order, as when sorted by name, is read whole. */
	if (!read_piece(kallsyms, first) && kallsyms->pieces.count > 1) {
		symbol_table_free(&first->table);
		kallsyms->pieces.count = 1;
		read_piece(kallsyms, first);
	}
	return kallsyms->pieces.count > 1 || first->table.symbols.count;
}

uint64_t kallsyms_address_of(const struct kallsyms *kallsyms, const char *name)
{
	struct span rest = kallsyms->text;

	for (const char *at;
	     rest.length && (at = memmem(rest.at, rest.length, name, strlen(name)));) {
		const char *before = memrchr(rest.at, '\n', (size_t)(at - rest.at));

		rest = span_between(before ? before + 1 : rest.at, span_end(rest));

		struct kernel_line line = take_kernel_line(&rest);

		if (line.address && span_equal(line.name, span_of(name)))
			return line.address;
	}
	return 0;
}

static struct symbol *find_in(struct kallsyms *kallsyms, struct kallsyms_piece *piece,
			      uint64_t address)
{
	if (!piece->table.text)
		read_piece(kallsyms, piece);
	return symbol_table_find(&piece->table, address);
}

struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address)
{
	struct kallsyms_piece *piece = kallsyms->pieces.at;

	if (!piece)
		return NULL;
	for (size_t count = kallsyms->pieces.count; count > 1; count -= count / 2)
		piece += piece[count / 2].address <= address ? count / 2 : 0;

	struct symbol *symbol = find_in(kallsyms, piece, address);

	/* On Arm, modules lie below the kernel. */
	return symbol ? symbol : find_in(kallsyms, &LAST(kallsyms->pieces), address);
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	EACH (piece, kallsyms->pieces)
		symbol_table_free(&piece->table);
	free(kallsyms->pieces.at);
	if (kallsyms->is_mapped)
		munmap((void *)kallsyms->text.at, kallsyms->text.length);
	else
		free((void *)kallsyms->text.at);
}

void perf_map_read(struct symbol_table *table, int fd)
{
	struct span text = text_of(fd, NULL);

	for (table->text = (char *)text.at; text.length;) {
		struct span line = take_line(&text);
		uint64_t address = take_hexadecimal(&line), size = take_hexadecimal(&line);
		struct span name = span_trim(line);

		if (address && size && name.length)
			*APPEND(table->symbols) = (struct symbol){ .start = address,
								   .size = size,
								   .name = terminated(table, name),
								   .strength = SYMBOL_GLOBAL };
	}
	symbol_table_finish(table);
}

/* As in perf's jitdump-specification.txt. The name and the code follow a record of a load. */
void jitdump_read(struct symbol_table *table, int fd)
{
	enum { MAGIC = 0x4A695444, CODE_LOAD = 0 };
	struct span rest = text_of(fd, NULL);
	struct {
		uint32_t magic, version, size;
	} header = { 0 };
	struct {
		uint32_t kind, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, address, code_size, index;
	} record;

	table->text = (char *)rest.at;
	if (rest.length >= sizeof(header))
		memcpy(&header, rest.at, sizeof(header));
	for (size_t size = header.magic == MAGIC ? header.size : 0;
	     size && size < rest.length && rest.length - size > sizeof(record);
	     size = record.size) {
		rest = span_skip(rest, size);
		memcpy(&record, rest.at, sizeof(record));

		const char *name = rest.at + sizeof(record);

		if (record.kind == CODE_LOAD && record.code_size && *name &&
		    memchr(name, 0, rest.length - sizeof(record)))
			*APPEND(table->symbols) =
				(struct symbol){ record.address, record.code_size, name,
						 .strength = SYMBOL_GLOBAL };
	}
	symbol_table_finish(table);
}
