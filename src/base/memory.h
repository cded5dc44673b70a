/*
 * Allocation, growable vectors and arenas.
 *
 * No allocation here returns NULL. Nothing useful can follow a failed one in a short-lived
 * command, so it ends the process with a message and status 1; base/output.h sees to it that no
 * file of the user's is half written at that moment.
 */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* Negative, zero or positive, for qsort(). */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Passes on the result of any library's allocator, unless it is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));
/*
 * Puts the main thread's next megabytes into huge pages, as page faults would take a quarter of a
 * large report. on_any_thread makes all threads share that heap, and its lock.
 */
void memory_expect_much(bool on_any_thread);
/* Returns what has been freed to the system, before something large is read. */
void memory_give_back(void);
/* Of the pages that lie wholly within. Those of a file are read again; what was written is lost. */
void memory_drop_pages(char *start, size_t size);
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text);
/* Here and in arena_strndup(), a text of no length may be NULL, as that of an empty span is. */
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* A zeroed vector is empty. Its owner frees .at. */
#define VECTOR(...)                 \
	struct {                    \
		__VA_ARGS__ *at;    \
		size_t count, room; \
	}

void *vector_grow(void *items, size_t *room, size_t wanted, size_t size)
	__attribute__((returns_nonnull));
void *vector_extend(void *items, size_t *count, size_t *room, size_t wanted, size_t size)
	__attribute__((returns_nonnull));

/* NOLINTBEGIN(bugprone-sizeof-expression): the items may well be pointers */
#define RESERVE(v, wanted)                                                                  \
	((wanted) > (v).room || !(v).at                                                     \
		 ? (void)((v).at = vector_grow((v).at, &(v).room, wanted, sizeof(*(v).at))) \
		 : (void)0)
/* Adds zeroed items until there are that many. */
#define EXTEND(v, wanted)                                                               \
	((wanted) > (v).count || !(v).at                                                \
		 ? (void)((v).at = vector_extend((v).at, &(v).count, &(v).room, wanted, \
						 sizeof(*(v).at)))                      \
		 : (void)0)
#define SORT(v, compare) ((v).count ? qsort((v).at, (v).count, sizeof(*(v).at), compare) : (void)0)
/* NOLINTEND(bugprone-sizeof-expression) */
/* Makes room for one more item and points to it. */
#define APPEND(v) (RESERVE(v, (v).count + 1), &(v).at[(v).count++])
#define LAST(v) ((v).at[(v).count - 1])
/* Sets place to that of the first item of a sorted vector for which is_before, an expression of
 * place, is false. */
#define BISECT(place, v, is_before)                                                       \
	for (size_t low_ = 0, high_ = (v).count; ((place) = (low_ + high_) / 2) < high_;) \
	(is_before) ? (low_ = (place) + 1) : (high_ = (place))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): item is being declared */
#define EACH(item, v) \
	for (__typeof__(*(v).at) *item = (v).at; item && item < (v).at + (v).count; item++)

/* Many small objects with one lifetime. A zeroed arena is empty. */
struct arena {
	VECTOR(char *) blocks;
	char *next;
	size_t left, block_size;
};

/* The memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Moves a string from the heap into the arena. */
char *arena_adopt(struct arena *arena, char *text);
void arena_free(struct arena *arena);

#endif
