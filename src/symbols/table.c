#include "symbols/table.h"

/* As far as the last symbol is taken to reach if it has no size. */
enum { LAST_SYMBOL_BYTES = 4096 };

static int compare_aliases(const struct symbol *first, const struct symbol *second)
{
	if (!first->size != !second->size)
		return COMPARE(second->size, first->size);
	if (first->strength != second->strength)
		return COMPARE(second->strength, first->strength);
	if (strspn(first->name, "_") != strspn(second->name, "_"))
		return COMPARE(strspn(first->name, "_"), strspn(second->name, "_"));
	return strlen(first->name) != strlen(second->name)
		       ? COMPARE(strlen(second->name), strlen(first->name))
		       : strcmp(first->name, second->name);
}

static void set_marks(struct symbol_table *table)
{
	const struct symbol *symbols = table->symbols.at;
	size_t count = table->symbols.count, before = 0;
	/* A kernel's last symbols, those of its modules, lie far from the rest. */
	uint64_t range = symbols[count - 1 - count / 16].start - symbols->start;

	while (range >> table->shift > count)
		table->shift++;
	for (uint64_t mark = 0; mark <= range >> table->shift; mark++) {
		while (before + 1 < count &&
		       symbols[before + 1].start - symbols->start <= mark << table->shift)
			before++;
		*APPEND(table->marks) = (uint32_t)before;
	}
	*APPEND(table->marks) = (uint32_t)count - 1;
}

/* By the digits of their starts, as qsort() would take a tenth of a short report on a large
 * program. */
static void sort_by_start(struct symbol *symbols, size_t count)
{
	enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
	uint32_t *order = xreallocarray(NULL, 2 * count, sizeof(*order)), *from = order,
		 *to = order + count;
	uint64_t *starts = xreallocarray(NULL, count, sizeof(*starts)), varying = 0;

	for (uint32_t i = 0; i < count; i++) {
		varying |= (starts[i] = symbols[i].start) ^ symbols->start;
		from[i] = i;
	}
	for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
		uint32_t places[DIGITS + 1] = { 0 }, *sorted = to;

		for (size_t i = 0; i < count; i++)
			places[(starts[i] >> shift) % DIGITS + 1]++;
		for (size_t digit = 1; digit < DIGITS; digit++)
			places[digit] += places[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[places[(starts[from[i]] >> shift) % DIGITS]++] = from[i];
		to = from;
		from = sorted;
	}
	/* Each cycle of the order is followed once. */
	for (uint32_t first = 0; first < count; first++) {
		struct symbol moved = symbols[first];
		uint32_t place = first;

		for (uint32_t next; (next = from[place]) != first; place = next) {
			symbols[place] = symbols[next];
			from[place] = place;
		}
		symbols[place] = moved;
		from[place] = place;
	}
	free(order);
	free(starts);
}

static bool is_sorted(const struct symbol_table *table)
{
	for (size_t i = 1; i < table->symbols.count; i++)
		if (table->symbols.at[i].start < table->symbols.at[i - 1].start)
			return false;
	return true;
}

static struct symbol better_of(struct symbol a, struct symbol b)
{
	bool is_first = compare_aliases(&a, &b) <= 0;
	struct symbol better = is_first ? a : b;

	better.has_reserved_alias =
		a.has_reserved_alias || !strncmp(is_first ? b.name : a.name, "__", 2);
	return better;
}

void symbol_table_finish(struct symbol_table *table)
{
	size_t kept = 0;

	if (!is_sorted(table))
		sort_by_start(table->symbols.at, table->symbols.count);
	EACH (symbol, table->symbols)
		if (!kept || symbol->start != table->symbols.at[kept - 1].start)
			table->symbols.at[kept++] = *symbol;
		else
			table->symbols.at[kept - 1] =
				better_of(table->symbols.at[kept - 1], *symbol);
	table->symbols.count = kept;
	EACH (symbol, table->symbols)
		if (!symbol->size)
			symbol->size = symbol == &LAST(table->symbols)
					       ? LAST_SYMBOL_BYTES
					       : symbol[1].start - symbol->start;
	if (kept)
		set_marks(table);
}

/* The last that starts at or before the address, or NULL. */
static struct symbol *symbol_before(const struct symbol_table *table, uint64_t address)
{
	if (!table->marks.count || address < table->symbols.at->start)
		return NULL;

	const uint32_t *mark = &table->marks.at[MIN(
		(address - table->symbols.at->start) >> table->shift, table->marks.count - 2)];
	struct symbol *symbol = &table->symbols.at[*mark];

	for (size_t count = mark[1] - mark[0] + 1; count > 1; count -= count / 2)
		symbol += symbol[count / 2].start <= address ? count / 2 : 0;
	return symbol;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	struct symbol *symbol = symbol_before(table, address);

	return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
	free(table->symbols.at);
	free(table->marks.at);
	free(table->text);
	*table = (struct symbol_table){ 0 };
}
