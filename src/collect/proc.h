/*
 * All that the poller learns of the system: the files of /proc and /sys, a program's memory, and
 * the clock. The tests link another implementation, which replays polls with no live program.
 */
#ifndef COLLECT_PROC_H
#define COLLECT_PROC_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "base/memory.h"
#include "base/span.h"
#include "collect/connection.h"

enum { PROC_MOST_MEMORY = 32768 };

/* Process IDs or descriptors. The caller frees .at. */
struct numbers {
	int *at;
	size_t count, room;
};

/* Times are in seconds, of a monotonic clock. */
double proc_now(void);
/* The time of day, by CLOCK_REALTIME. */
double proc_date(void);
/* How long the caller must wait for that time to come. */
double proc_seconds_until(double time);
double proc_own_cpu_seconds(void);
/* The scheduler's tick, by which the run time of a thread that stays on its CPU may lag. */
double proc_tick_seconds(void);
/* Lets a thread run that waits for our CPU. */
void proc_yield(void);

/*
 * The start of a file, with a NUL after it. It is empty, with errno, if it cannot be read. Unless
 * kept is NULL, the file stays open there while descriptors are to spare. *kept is 0 at first.
 */
struct span proc_start(const char *path, int *kept, char *buffer, size_t size);
void proc_close(int kept);
/* A whole file, for the caller to free; NULL with errno. */
char *proc_text(const char *path);
/* The same, but at most so many bytes of it. */
char *proc_head(const char *path, size_t most);
/* A link's target, with a NUL after it. Empty, with errno, if it cannot be read. */
struct span proc_link(const char *path, char *buffer, size_t size);
/* As stat() or lstat(). All is zero if it fails. */
struct stat proc_status(const char *path, bool follows_link);
/* Appends at most so many of a directory's entries that are numbers. False, with errno, if it
 * cannot. */
bool proc_list(const char *path, size_t most, struct numbers *numbers);
/* How many bytes could be read, of PROC_MOST_MEMORY at most. It needs the right to attach. */
size_t proc_memory(pid_t thread, uint64_t address, void *buffer, size_t size);
/* How many CPUs its affinity allows; 0 if it is gone. */
int proc_cpus(pid_t thread);
/* Waits for a child of ours that has ended. */
void proc_reap(pid_t child);
/* Whether a child of ours has been stopped and continued since the last call. */
bool proc_was_continued(pid_t child);
/* The inode of the other end of a UNIX socket in our network namespace, or 0. */
ino_t proc_unix_peer(ino_t inode);
/* In some microseconds. Its role is unknown in another network namespace, and where pidfd_getfd()
 * is refused. */
struct connection proc_connection(pid_t process, int descriptor);

struct proc_path {
	char text[96];
};

static inline PRINTF_LIKE(1, 2) struct proc_path proc_path(const char *format, ...)
{
	struct proc_path path;
	va_list args;

	va_start(args, format);
	vsnprintf(path.text, sizeof(path.text), format, args);
	va_end(args);
	return path;
}

/* These last until the end of the statement. */
#define PROC_PATH(...) (proc_path(__VA_ARGS__).text)
#define TASK_PATH(process, thread, name) \
	PROC_PATH("/proc/%d/task/%d/%s", (int)(process), (int)(thread), name)

#endif
