#include "base/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Most arenas hold a few names, so their blocks start small and double. */
enum { FIRST_ARENA_BLOCK = 256, ARENA_BLOCK = 32 << 10, ARENA_ALIGNMENT = 8 };

void *allocated(void *memory)
{
	if (!memory) {
		fputs("spire-perf: out of memory\n"
		      "  Raise the memory limit (ulimit -v), or give it less input at a time.\n",
		      stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

/* Where malloc is not glibc's, the block is unmapped again and nothing changes. */
void memory_expect_much(bool on_any_thread)
{
	enum { HUGE_PAGE = 2 << 20, EXPECTED = 12 * HUGE_PAGE };
	static atomic_flag is_done = ATOMIC_FLAG_INIT;
	void *block = NULL;

	if (atomic_flag_test_and_set(&is_done))
		return;
#ifdef M_MMAP_THRESHOLD
	if (on_any_thread)
		mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, EXPECTED + 2 * HUGE_PAGE);
	mallopt(M_TRIM_THRESHOLD, 2 * EXPECTED);
#endif
	if (!posix_memalign(&block, HUGE_PAGE, EXPECTED))
		madvise(block, EXPECTED, MADV_HUGEPAGE);
	free(block);
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, HUGE_PAGE / 2);
#else
	(void)on_any_thread;
#endif
}

void memory_give_back(void)
{
#ifdef M_TRIM_THRESHOLD
	malloc_trim(0);
#endif
}

void memory_drop_pages(char *start, size_t size)
{
	size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)start % page;

	if (size > skipped)
		madvise(start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

void *xmalloc(size_t size)
{
	return allocated(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(MAX(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, MAX(count, 1), size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return allocated(strndup(length ? text : "", length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *vector_grow(void *items, size_t *room, size_t wanted, size_t size)
{
	*room = MAX(wanted, *room + *room / 2 + 4);
	return xreallocarray(items, *room, size);
}

void *vector_extend(void *items, size_t *count, size_t *room, size_t wanted, size_t size)
{
	if (wanted > *room || !items)
		items = vector_grow(items, room, wanted, size);
	memset((char *)items + *count * size, 0, (wanted - *count) * size);
	*count = wanted;
	return items;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	if (count >= ARENA_BLOCK || count * size >= ARENA_BLOCK / 4)
		return *APPEND(arena->blocks) = xcalloc(count, size);

	size_t bytes =
		(MAX(count * size, 1) + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);

	if (bytes > arena->left) {
		arena->block_size = MIN(MAX(2 * arena->block_size, FIRST_ARENA_BLOCK), ARENA_BLOCK);
		arena->left = MAX(arena->block_size, bytes);
		arena->next = *APPEND(arena->blocks) = xcalloc(1, arena->left);
	}
	arena->next += bytes;
	arena->left -= bytes;
	return arena->next - bytes;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
	return count ? memcpy(arena_alloc(arena, count, size), items, count * size) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1, 1), length ? text : "", length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_adopt(struct arena *arena, char *text)
{
	char *copy = arena_strdup(arena, text);

	free(text);
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return arena_adopt(arena, text);
}

void arena_free(struct arena *arena)
{
	EACH (block, arena->blocks)
		free(*block);
	free(arena->blocks.at);
	*arena = (struct arena){ 0 };
}
