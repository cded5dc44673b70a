#include "collect/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/input.h"

enum { PAGE_BYTES = 4096 };

double proc_now(void)
{
	return monotonic_seconds();
}

double proc_date(void)
{
	struct timespec date = { 0 };

	clock_gettime(CLOCK_REALTIME, &date);
	return (double)date.tv_sec + (double)date.tv_nsec / 1e9;
}

double proc_seconds_until(double time)
{
	return fmax(time - monotonic_seconds(), 0);
}

double proc_own_cpu_seconds(void)
{
	return own_cpu_seconds();
}

double proc_tick_seconds(void)
{
	struct timespec tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return (double)tick.tv_nsec / 1e9;
}

void proc_yield(void)
{
	sched_yield();
}

/* Descriptors are handed out from the lowest, and half of them are left for all other files. */
static bool is_to_spare(int file)
{
	struct rlimit files;

	return !getrlimit(RLIMIT_NOFILE, &files) && (rlim_t)file < files.rlim_cur / 2;
}

struct span proc_start(const char *path, int *kept, char *buffer, size_t size)
{
	bool was_kept = kept && *kept;
	int file = was_kept ? *kept : open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = file < 0 ? 0 : pread(file, buffer, size - 1, 0);

	if (file >= 0 && !was_kept && kept && is_to_spare(file))
		*kept = file;
	else if (file >= 0 && !was_kept)
		close(file);
	buffer[MAX(length, 0)] = '\0';
	return (struct span){ buffer, (size_t)MAX(length, 0) };
}

void proc_close(int kept)
{
	if (kept)
		close(kept);
}

char *proc_text(const char *path)
{
	return proc_head(path, SIZE_MAX);
}

char *proc_head(const char *path, size_t most)
{
	VECTOR(char) text = { 0 };
	int file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return NULL;
	for (ssize_t length = 1; length > 0; text.count += (size_t)MAX(length, 0)) {
		RESERVE(text, text.count + PAGE_BYTES + 1);
		length = read(file, text.at + text.count, MIN(PAGE_BYTES, most - text.count));
	}
	close(file);
	text.at[text.count] = '\0';
	return text.at;
}

struct span proc_link(const char *path, char *buffer, size_t size)
{
	ssize_t length = readlink(path, buffer, size - 1);

	buffer[MAX(length, 0)] = '\0';
	return (struct span){ buffer, (size_t)MAX(length, 0) };
}

struct stat proc_status(const char *path, bool follows_link)
{
	struct stat file;

	return (follows_link ? stat : lstat)(path, &file) ? (struct stat){ 0 } : file;
}

bool proc_list(const char *path, size_t most, struct numbers *numbers)
{
	DIR *directory = opendir(path);

	if (!directory)
		return false;
	for (const struct dirent *entry; most && (entry = readdir(directory));) {
		if (!is_digit(entry->d_name[0]))
			continue;
		*APPEND(*numbers) = (int)strtol(entry->d_name, NULL, 10);
		most--;
	}
	closedir(directory);
	return true;
}

/* Page by page, as a stack may end within the range. */
size_t proc_memory(pid_t thread, uint64_t address, void *buffer, size_t size)
{
	struct iovec remote[PROC_MOST_MEMORY / PAGE_BYTES + 1], local = { buffer, size };
	size_t count = 0;

	for (size_t left = MIN(size, PROC_MOST_MEMORY); left; count++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
		remote[count].iov_base = (void *)(uintptr_t)address;
		remote[count].iov_len = MIN(PAGE_BYTES - (size_t)(address % PAGE_BYTES), left);
		address += remote[count].iov_len;
		left -= remote[count].iov_len;
	}

	ssize_t length = process_vm_readv(thread, &local, 1, remote, count, 0);

	return (size_t)MAX(length, 0);
}

int proc_cpus(pid_t thread)
{
	cpu_set_t allowed;

	return sched_getaffinity(thread, sizeof(allowed), &allowed) ? 0 : CPU_COUNT(&allowed);
}

void proc_reap(pid_t child)
{
	waitpid(child, NULL, WNOHANG);
}

bool proc_was_continued(pid_t child)
{
	siginfo_t change = { 0 };

	return !waitid(P_PID, (id_t)child, &change, WCONTINUED | WNOHANG) && change.si_pid &&
	       change.si_code == CLD_CONTINUED;
}
