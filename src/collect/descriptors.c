#include "collect/descriptors.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "collect/proc.h"
#include "collect/sockets.h"

enum { TERMINAL_MAJOR = 4, CONSOLE_MAJOR = 5, PTY_MAJOR = 136, SELECT_SETS = 3 };

#define DESCRIPTOR_PATH(thread, descriptor) PROC_PATH("/proc/%d/fd/%d", (int)(thread), descriptor)

/* Zeroed if it is not open. */
static struct stat file_of(pid_t thread, int descriptor)
{
	return proc_status(DESCRIPTOR_PATH(thread, descriptor), true);
}

static enum wall_column state_of_file(const struct stat *file)
{
	if (S_ISFIFO(file->st_mode) || S_ISSOCK(file->st_mode))
		return S_ISFIFO(file->st_mode) ? WALL_PIPE : WALL_NETWORK;
	if (S_ISREG(file->st_mode) || S_ISBLK(file->st_mode))
		return WALL_DISK;

	unsigned device = S_ISCHR(file->st_mode) ? major(file->st_rdev) : 0;

	return device == TERMINAL_MAJOR || device == CONSOLE_MAJOR || device == PTY_MAJOR
		       ? WALL_IDLE
		       : WALL_OTHER;
}

enum wall_column descriptor_state(pid_t thread, int descriptor)
{
	struct stat file = file_of(thread, descriptor);

	return state_of_file(&file);
}

static bool add(struct polled *polled, int descriptor)
{
	if (polled->count == MAX_POLLED)
		return false;
	polled->at[polled->count++] = descriptor;
	return true;
}

bool polled_by_poll(pid_t thread, const uint64_t *arguments, struct polled *polled)
{
	struct pollfd entries[MAX_POLLED];
	size_t count = (unsigned)arguments[1];

	if (count > MAX_POLLED || proc_memory(thread, arguments[0], entries,
					      count * sizeof(*entries)) != count * sizeof(*entries))
		return false;
	for (size_t i = 0; i < count; i++)
		if (entries[i].fd >= 0)
			add(polled, entries[i].fd);
	return true;
}

bool polled_by_select(pid_t thread, const uint64_t *arguments, struct polled *polled)
{
	unsigned count = (unsigned)arguments[0];
	size_t size = ((size_t)count + LONG_BIT - 1) / LONG_BIT * sizeof(long);

	for (size_t i = 1; i <= SELECT_SETS; i++) {
		fd_set set;

		FD_ZERO(&set);
		if (count > FD_SETSIZE ||
		    (arguments[i] && proc_memory(thread, arguments[i], &set, size) != size))
			return false;
		for (int descriptor = 0; descriptor < (int)count; descriptor++)
			if (FD_ISSET(descriptor, &set) && !add(polled, descriptor))
				return false;
	}
	return true;
}

bool polled_by_epoll(pid_t thread, const uint64_t *arguments, struct polled *polled)
{
	char name[32], text[4096];

	snprintf(name, sizeof(name), "fdinfo/%d", (int)arguments[0]);
	if (!proc_start(TASK_PATH(thread, thread, name), NULL, text, sizeof(text)).length)
		return false;
	for (char *at = text; (at = strstr(at, "\ntfd:"));)
		if (!add(polled, (int)strtol(at + strlen("\ntfd:"), &at, 10)))
			return false;
	return true;
}

/* The link's permissions are those that it was opened with. */
static bool is_written(pid_t thread, int descriptor)
{
	return proc_status(DESCRIPTOR_PATH(thread, descriptor), false).st_mode & S_IWUSR;
}

/* Whether the process has the other end too, where pipe() and socketpair() as a rule put it. */
static bool is_own_end(pid_t thread, int descriptor, const struct stat *file)
{
	for (int other = descriptor - 1; other <= descriptor + 1; other += 2) {
		struct stat end = file_of(thread, other);

		if (S_ISFIFO(file->st_mode) && S_ISFIFO(end.st_mode) &&
		    end.st_ino == file->st_ino &&
		    is_written(thread, other) != is_written(thread, descriptor))
			return true;
		if (S_ISSOCK(file->st_mode) && S_ISSOCK(end.st_mode) &&
		    proc_unix_peer(file->st_ino) == end.st_ino)
			return true;
	}
	return false;
}

static enum wall_column state_of_anonymous(pid_t thread, int descriptor)
{
	char target[32];
	struct span link = proc_link(DESCRIPTOR_PATH(thread, descriptor), target, sizeof(target));

	if (span_is_any(link, "anon_inode:[eventfd] anon_inode:[signalfd]"))
		return WALL_NONE;
	return span_is(link, "anon_inode:[timerfd]") ? WALL_SLEEP : WALL_OTHER;
}

static enum wall_column state_of_one(pid_t thread, int descriptor)
{
	struct stat file = file_of(thread, descriptor);
	enum wall_column state = state_of_file(&file);

	if (state == WALL_PIPE || state == WALL_NETWORK)
		return is_own_end(thread, descriptor, &file) ? WALL_NONE : state;
	return state == WALL_IDLE ? state : state_of_anonymous(thread, descriptor);
}

enum wall_column polled_state(pid_t thread, const struct polled *polled)
{
	static const int ranks[WALL_COUNT] = { [WALL_NETWORK] = 5,
					       [WALL_PIPE] = 4,
					       [WALL_IDLE] = 3,
					       [WALL_OTHER] = 2,
					       [WALL_SLEEP] = 1 };
	enum wall_column found = WALL_NONE;

	for (size_t i = 0; i < polled->count && found != WALL_NETWORK; i++) {
		enum wall_column state = state_of_one(thread, polled->at[i]);

		found = ranks[state] > ranks[found] ? state : found;
	}
	return found;
}
