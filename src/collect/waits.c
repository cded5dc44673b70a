#include "collect/waits.h"

#include <elf.h>
#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <time.h>

#include "collect/descriptors.h"
#include "collect/proc.h"
#include "collect/syscalls.h"
#include "stacks/runtimes/table.h"
#include "stacks/wait_clues.h"

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

enum { ARGUMENTS = 6, OWN_ELF_CLASS = sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32 };

/* What a call waits for, unless its arguments or wchan tell better. */
static const struct wait usual_waits[CALL_KINDS] = {
	[CALL_DISK] = { .state = WALL_DISK },
	[CALL_SYNC] = { .state = WALL_DISK, .is_sync = true },
	[CALL_SEND] = { .state = WALL_NETWORK },
	[CALL_RECEIVE] = { .state = WALL_NETWORK },
	[CALL_ACCEPT] = { .state = WALL_IDLE },
	[CALL_SLEEP] = { .state = WALL_SLEEP },
	[CALL_FILE_LOCK] = { .state = WALL_LOCK },
	/* A semaphore of System V may guard something, or count work. */
	[CALL_SEMAPHORE] = { .state = WALL_LOCK, .is_unsure = true },
	[CALL_MESSAGE] = { .state = WALL_PIPE },
	[CALL_CHILD] = { .state = WALL_OTHER, .is_passive = true },
	[CALL_PASSIVE] = { .state = WALL_OTHER, .is_passive = true },
	[CALL_MEMORY] = { .state = WALL_LOCK },
	[CALL_FILE_SYSTEM] = { .state = WALL_DISK, .is_unsure = true },
	[CALL_RESTART] = { .state = WALL_SLEEP },
	[CALL_OTHER] = { .state = WALL_OTHER, .is_unsure = true },
};

/*
 * By the kernel's function that the thread sleeps in, or else the usual wait of such a call. wchan
 * is often 0 in a brief wait, as the kernel names no function while the thread is on a run queue.
 */
static struct wait wait_by_wchan(const struct waiter *waiter, enum call_kind kind)
{
	char name[128];

	proc_start(TASK_PATH(waiter->process, waiter->thread, "wchan"), NULL, name, sizeof(name));

	struct wait wait = wait_clues_of_function(name);

	return wait.state ? wait : usual_waits[kind];
}

/* Here and below, the files are the thread's, as those of the process go with its main thread. */
bool has_other_call_numbers(pid_t thread, struct known_process *known)
{
	char ident[EI_NIDENT + 1];

	if (!known->elf_class &&
	    proc_start(PROC_PATH("/proc/%d/exe", (int)thread), NULL, ident, sizeof(ident)).length ==
		    EI_NIDENT) {
		known->elf_class = (unsigned char)ident[EI_CLASS];
		known->elf_abi = (unsigned char)ident[EI_OSABI];
	}
	return known->elf_class && known->elf_class != OWN_ELF_CLASS;
}

/* glibc has indirect functions, for which the linker marks a static program as GNU's. */
static unsigned runtimes_of(const struct waiter *waiter)
{
	struct known_process *known = waiter->known;

	if (known->has_read_maps)
		return known->runtimes;

	char *maps = proc_text(PROC_PATH("/proc/%d/maps", (int)waiter->thread));
	struct span rest = span_of(maps ? maps : "");
	bool is_static_without_glibc =
		known->elf_class && known->elf_abi != ELFOSABI_GNU && !span_find(rest, ".so");

	known->has_read_maps = rest.length;
	while (rest.length) {
		struct span line = span_cut(&rest, '\n');
		const char *path = span_find(line, "/"), *deleted = span_find(line, " (deleted)");

		if (path && (!deleted || deleted > path))
			known->runtimes |= runtimes_of_file(
				span_between(path, deleted ? deleted : span_end(line)),
				is_static_without_glibc);
	}
	free(maps);
	return known->runtimes;
}

/* FUTEX_WAIT takes a length of time, and FUTEX_WAIT_BITSET a deadline. */
static double seconds_left(const struct waiter *waiter, const struct futex_wait *futex,
			   uint64_t address)
{
	struct timespec timeout;

	if (!address || !waiter->wakes_often ||
	    proc_memory(waiter->thread, address, &timeout, sizeof(timeout)) != sizeof(timeout))
		return INFINITY;

	double start = !futex->has_bitset ? 0 : futex->is_realtime ? proc_date() : proc_now();

	return (double)timeout.tv_sec + (double)timeout.tv_nsec / 1e9 - start;
}

static struct wait wait_on_futex(const struct waiter *waiter, uint32_t operation, uint32_t value,
				 uint64_t timeout)
{
	uint32_t command = operation & (uint32_t)FUTEX_CMD_MASK;
	struct futex_wait futex = { .value = value,
				    .has_bitset = command == FUTEX_WAIT_BITSET,
				    .is_realtime = operation & FUTEX_CLOCK_REALTIME,
				    .is_timed = timeout };
	struct wait wait = passive_wait(futex.is_timed);

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) {
		wait = (struct wait){ .state = WALL_LOCK };
	} else if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
		futex.seconds_left = seconds_left(waiter, &futex, timeout);
		wait = runtimes_classify_futex(runtimes_of(waiter), &futex);
	}
	wait.is_on_futex = true;
	return wait;
}

/* The call futex_wait() is FUTEX_WAIT_BITSET with its arguments in another order. */
static struct wait wait_in_futex_wait(const struct waiter *waiter, const uint64_t *arguments)
{
	uint32_t clock = arguments[5] == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0;

	return wait_on_futex(waiter, FUTEX_WAIT_BITSET | clock, (uint32_t)arguments[1],
			     arguments[4]);
}

static struct wait wait_on_poll(const struct waiter *waiter, enum poll_form form,
				const uint64_t *arguments, bool has_timeout,
				struct awaited *awaited)
{
	return descriptors_poll_wait(&(struct poll_call){ waiter->process, waiter->thread, form,
							  arguments, has_timeout },
				     &waiter->known->sockets, awaited);
}

/* A server that reads from a connection which it has accepted awaits a request. */
static struct wait wait_to_read(const struct waiter *waiter, int descriptor, struct wait wait)
{
	if (wait.state == WALL_NETWORK &&
	    sockets_look_up(
		    &waiter->known->sockets, waiter->process, waiter->thread, descriptor,
		    proc_status(PROC_PATH("/proc/%d/fd/%d", (int)waiter->thread, descriptor), true)
			    .st_ino)
			    .role == SOCKET_ACCEPTED)
		return (struct wait){ .state = WALL_IDLE, .is_unsure = true };
	return wait;
}

static struct awaited awaited_in(enum call_kind kind, const uint64_t *arguments)
{
	static const enum awaited_kind kinds[CALL_KINDS] = {
		[CALL_DISK] = AWAITS_DESCRIPTOR,     [CALL_SYNC] = AWAITS_DESCRIPTOR,
		[CALL_SEND] = AWAITS_DESCRIPTOR,     [CALL_RECEIVE] = AWAITS_DESCRIPTOR,
		[CALL_READ] = AWAITS_DESCRIPTOR,     [CALL_WRITE] = AWAITS_DESCRIPTOR,
		[CALL_FILE_LOCK] = AWAITS_FILE_LOCK, [CALL_CHILD] = AWAITS_CHILD,
		[CALL_FUTEX] = AWAITS_FUTEX,
	};

	return (struct awaited){ kinds[kind],
				 (int)MIN(arguments[0], INT_MAX),
				 arguments[0],
				 (uint32_t)arguments[2],
				 .is_write = kind == CALL_WRITE || kind == CALL_SEND,
				 .is_timed = kind == CALL_FUTEX && arguments[3] };
}

/* Of its two descriptors, a pipe or a socket is waited for in state S, and a file in state D. */
static struct wait wait_on_copy(const struct waiter *waiter, int first)
{
	if (waiter->is_uninterruptible)
		return wait_by_wchan(waiter, CALL_FILE_SYSTEM);

	struct wait wait = descriptor_wait(waiter->thread, first, false);

	return wait.state == WALL_DISK ? wait_by_wchan(waiter, CALL_OTHER) : wait;
}

/* A timeout is an int of milliseconds, which is negative for none, or else it is a pointer. */
static struct wait wait_in_call(const struct waiter *waiter, enum call_kind kind,
				const uint64_t *arguments, struct awaited *awaited)
{
	switch (kind) {
	case CALL_MEMORY:
	case CALL_RESTART:
	case CALL_OTHER:
		return wait_by_wchan(waiter, kind);
	case CALL_FILE_SYSTEM:
		return wait_by_wchan(waiter, waiter->is_uninterruptible ? kind : CALL_OTHER);
	case CALL_RECEIVE:
		return wait_to_read(waiter, (int)arguments[0], usual_waits[kind]);
	case CALL_READ:
		return wait_to_read(waiter, (int)arguments[0],
				    descriptor_wait(waiter->thread, (int)arguments[0], false));
	case CALL_WRITE:
		return descriptor_wait(waiter->thread, (int)arguments[0], true);
	case CALL_COPY:
		return wait_on_copy(waiter, (int)arguments[0]);
	case CALL_POLL:
		return wait_on_poll(waiter, BY_POLL, arguments, (int)arguments[2] >= 0, awaited);
	case CALL_PPOLL:
		return wait_on_poll(waiter, BY_POLL, arguments, arguments[2], awaited);
	case CALL_SELECT:
		return wait_on_poll(waiter, BY_SELECT, arguments, arguments[4], awaited);
	case CALL_EPOLL:
		return wait_on_poll(waiter, BY_EPOLL, arguments, (int)arguments[3] >= 0, awaited);
	case CALL_EPOLL2:
		return wait_on_poll(waiter, BY_EPOLL, arguments, arguments[3], awaited);
	case CALL_RING:
		return descriptor_ring_wait(waiter->thread, (int)arguments[0]);
	case CALL_FUTEX:
		return wait_on_futex(waiter, (uint32_t)arguments[1], (uint32_t)arguments[2],
				     arguments[3]);
	case CALL_FUTEX_WAIT:
		return wait_in_futex_wait(waiter, arguments);
	case CALL_FUTEX_WAITV:
		return passive_wait(arguments[3]);
	default:
		return usual_waits[kind];
	}
}

static struct polled_wait guess(const struct waiter *waiter, bool is_refused)
{
	struct wait wait = wait_by_wchan(waiter, CALL_OTHER);

	wait.is_unsure = true;
	return (struct polled_wait){ .wait = wait, .is_refused = is_refused };
}

/*
 * The file has the call's number, its arguments unless that is -1, and the two registers. A worker
 * of io_uring has no registers, and shows the call of the thread that started it.
 */
struct polled_wait wait_of(const struct waiter *waiter)
{
	char text[256], *rest = text;
	uint64_t words[ARGUMENTS + 2] = { 0 };

	if (!proc_start(TASK_PATH(waiter->process, waiter->thread, "syscall"), NULL, text,
			sizeof(text))
		     .length)
		return guess(waiter, true);

	long number = strtol(text, &rest, 10);

	if (rest == text)
		return (struct polled_wait){ 0 };
	if (has_other_call_numbers(waiter->thread, waiter->known))
		return guess(waiter, false);
	for (size_t i = number < 0 ? ARGUMENTS : 0; i < ARRAY_SIZE(words); i++)
		words[i] = strtoull(rest, &rest, 16);

	uint64_t sp = words[ARGUMENTS], pc = words[ARGUMENTS + 1];
	enum call_kind kind = pc ? syscall_kind(number) : CALL_OTHER;
	struct polled_wait found = { .sp = sp, .pc = pc, .awaited = awaited_in(kind, words) };

	found.wait = wait_in_call(waiter, kind, words, &found.awaited);
	return found;
}
