#include "method/stalls/addresses.h"

#include <math.h>

#include "trace/observation.h"

/* Addresses at random rise in half of their steps. */
#define ORDERLY_SHARE 0.75
/* The samples of threads that run side by side alternate about half of the time, and of those that
 * take turns seldom. */
#define LEAST_ALTERNATION 0.25

enum { LINE_BITS = 6, PAGE_BITS = 12, COARSER_BITS = 4, MOST_BITS = 32 };
/* A line that is caught so often is in the cache. With fewer pairs, a size is mere chance. */
enum { HOT_LINE = 3, ENOUGH_PAIRS = 4, GOOD_PAIRS = 30, LEAST_SHARED_ACCESSES = 8 };

static int compare_spots(const void *a, const void *b)
{
	return COMPARE(((const struct access *)a)->spot, ((const struct access *)b)->spot);
}

static int compare_blocks(const struct access *first, const struct access *second, int bits)
{
	return first->spot->pid != second->spot->pid
		       ? COMPARE(first->spot->pid, second->spot->pid)
		       : COMPARE(first->address >> bits, second->address >> bits);
}

static int compare_lines(const void *a, const void *b)
{
	int order = compare_blocks(a, b, LINE_BITS);

	return order ? order : compare_spots(a, b);
}

/* How many from that one on are in one block of 2^bits bytes. */
static size_t run_length(struct accesses sorted, size_t first, int bits)
{
	size_t end = first + 1;

	while (end < sorted.count && !compare_blocks(&sorted.at[first], &sorted.at[end], bits))
		end++;
	return end - first;
}

static double pairs_of(size_t count)
{
	return (double)count * ((double)count - 1) / 2;
}

static double pairs_within(struct accesses sorted, int bits)
{
	double pairs = 0;

	for (size_t i = 0, length; i < sorted.count; i += length)
		pairs += pairs_of(length = run_length(sorted, i, bits));
	return pairs;
}

/* Two addresses of a range of n blocks are in the same block once in n times. */
static double size_by(struct accesses sorted, int bits)
{
	return ldexp(pairs_of(sorted.count) / (pairs_within(sorted, bits) + 1), bits);
}

static bool is_in_order(struct accesses accesses)
{
	double rises = 0, steps = 0;

	EACH (access, accesses) {
		if (access->spot->tid != accesses.at->spot->tid || access == accesses.at)
			continue;

		const struct access *before = access - 1;

		while (before->spot->tid != access->spot->tid)
			before--;
		rises += access->address > before->address;
		steps += access->address != before->address;
	}
	return fmax(rises, steps - rises) > ORDERLY_SHARE * steps + 1;
}

struct footprint footprint_of(struct accesses accesses)
{
	struct footprint footprint = { .is_in_order = is_in_order(accesses) };
	struct accesses cold = { 0 };

	SORT(accesses, compare_lines);
	for (size_t i = 0, length; i < accesses.count; i += length) {
		length = run_length(accesses, i, LINE_BITS);
		for (size_t each = i; each < i + length && length < HOT_LINE; each++)
			*APPEND(cold) = accesses.at[each];
	}

	int bits = pairs_within(cold, LINE_BITS) >= ENOUGH_PAIRS ? LINE_BITS : PAGE_BITS;

	footprint.least = size_by(cold, bits);
	while (bits < MOST_BITS && pairs_within(cold, bits) < GOOD_PAIRS)
		bits = MAX(bits + COARSER_BITS, PAGE_BITS);
	footprint.bytes = fmax(size_by(cold, bits), footprint.least);
	footprint.share = (double)cold.count / (double)MAX(accesses.count, 1);
	free(cold.at);
	return footprint;
}

static bool is_shared(const struct access *first, size_t count)
{
	bool is_written = first->is_written;
	double turns = 0;

	for (const struct access *each = first + 1; each < first + count; each++) {
		const struct spot *now = each->spot, *before = each[-1].spot;

		is_written |= each->is_written;
		turns += now->tid != before->tid && (now->cpu != before->cpu || now->cpu == NO_CPU);
	}
	return is_written && count >= LEAST_SHARED_ACCESSES &&
	       turns > LEAST_ALTERNATION * (double)count;
}

void accesses_keep_shared(struct accesses *accesses)
{
	size_t kept = 0;

	SORT(*accesses, compare_lines);
	for (size_t i = 0, length; i < accesses->count; i += length) {
		length = run_length(*accesses, i, LINE_BITS);
		if (!is_shared(&accesses->at[i], length))
			continue;
		for (size_t each = i; each < i + length; each++)
			accesses->at[kept++] = accesses->at[each];
	}
	accesses->count = kept;
	SORT(*accesses, compare_spots);
}

bool accesses_have(const struct accesses *shared, const struct spot *spot)
{
	return shared->count && bsearch(&(struct access){ .spot = spot }, shared->at, shared->count,
					sizeof(*shared->at), compare_spots);
}
