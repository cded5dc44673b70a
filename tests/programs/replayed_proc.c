/*
 * Stands in for src/collect/proc.c. The file $SPIRE_POLLS says what /proc holds as time goes by,
 * and the clock moves only when spire-perf waits or yields. Each line has, with tabs between,
 * a time, a kind, a path and the content in hex, in order of time for each path. The kinds are:
 *   file    the content of a file. "memory/TID/ADDRESS" is a piece of memory, "cpus/TID" the
 *           number of CPUs allowed, "peer/INODE" a socket's peer, "stat/PATH" and "lstat/PATH"
 *           a mode, an inode and a device, and "link/PATH" a link's target;
 *           "connection/PID/FD" has the members of struct connection
 *   gone    the path is no more
 *   denied  it may not be read
 * The file "held_until_ms" keeps spire-perf from waking before then, "own_cpu_ms" has its CPU time,
 * and "signal" has the number of one that it gets. A directory has the entries that its files'
 * paths imply.
 */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "collect/proc.h"

#define START_SECONDS 1000.0
#define BOOT_DATE 1e9
#define WAKING_SECONDS 11e-6
#define YIELD_SECONDS 37e-6

struct version {
	double time;
	int failure;
	struct span content;
};

static struct names paths;
static VECTOR(VECTOR(struct version)) histories;
static struct arena contents;
static double now = START_SECONDS;

static struct span unhexed(struct span hex)
{
	char *bytes = arena_alloc(&contents, hex.length / 2 + 1, 1);

	for (size_t i = 0; i < hex.length / 2; i++)
		bytes[i] = (char)strtol((char[]){ hex.at[2 * i], hex.at[2 * i + 1], 0 }, NULL, 16);
	return (struct span){ bytes, hex.length / 2 };
}

__attribute__((constructor)) static void load(void)
{
	FILE *file = allocated(fopen(allocated(getenv("SPIRE_POLLS")), "re"));
	char *line = NULL;

	for (size_t room = 0; getline(&line, &room, file) > 0;) {
		struct span rest = span_of(line), time = span_cut(&rest, '\t'),
			    kind = span_cut(&rest, '\t');
		uint32_t number = names_add(&paths, span_cut(&rest, '\t'));

		EXTEND(histories, (size_t)number + 1);
		*APPEND(histories.at[number]) =
			(struct version){ START_SECONDS + strtod(time.at, NULL),
					  span_is(kind, "file")	  ? 0
					  : span_is(kind, "gone") ? ENOENT
								  : EACCES,
					  unhexed(rest) };
	}
	free(line);
	fclose(file);
}

/* Its text is NULL, with errno, if it is not to be had. */
static struct span content_of(uint32_t number)
{
	size_t low = 0, high = number == NO_NAME ? 0 : histories.at[number].count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (histories.at[number].at[middle].time <= now)
			low = middle + 1;
		else
			high = middle;
	}
	errno = low ? histories.at[number].at[low - 1].failure : ENOENT;
	return errno ? (struct span){ 0 } : histories.at[number].at[low - 1].content;
}

static struct span content_at(const char *path)
{
	return content_of(names_find(&paths, span_of(path)));
}

static unsigned long long number_at(const char *path)
{
	struct span content = content_at(path);

	return content.at ? strtoull(content.at, NULL, 10) : 0;
}

double proc_now(void)
{
	return now;
}

double proc_date(void)
{
	return BOOT_DATE + now;
}

double proc_seconds_until(double time)
{
	now = fmax(now, time) + WAKING_SECONDS;
	now = fmax(now, START_SECONDS + (double)number_at("held_until_ms") / 1000);
	if (number_at("signal"))
		raise((int)number_at("signal"));
	return 0;
}

double proc_own_cpu_seconds(void)
{
	return (double)number_at("own_cpu_ms") / 1000;
}

double proc_tick_seconds(void)
{
	return 0.004;
}

void proc_yield(void)
{
	now += YIELD_SECONDS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the interface has it so */
struct span proc_start(const char *path, int *kept, char *buffer, size_t size)
{
	struct span content = content_at(path);
	size_t length = MIN(content.length, size - 1);

	(void)kept;
	*(char *)mempcpy(buffer, length ? content.at : "", length) = '\0';
	return (struct span){ buffer, length };
}

void proc_close(int kept)
{
	(void)kept;
}

char *proc_text(const char *path)
{
	return proc_head(path, SIZE_MAX);
}

char *proc_head(const char *path, size_t most)
{
	struct span content = content_at(path);

	return content.at ? xstrndup(content.at, MIN(content.length, most)) : NULL;
}

struct span proc_link(const char *path, char *buffer, size_t size)
{
	return proc_start(PROC_PATH("link%s", path), NULL, buffer, size);
}

struct stat proc_status(const char *path, bool follows_link)
{
	char text[80], *rest = text;
	struct stat file = { 0 };

	proc_start(PROC_PATH("%s%s", follows_link ? "stat" : "lstat", path), NULL, text,
		   sizeof(text));
	file.st_mode = (mode_t)strtoul(rest, &rest, 10);
	file.st_ino = strtoull(rest, &rest, 10);
	file.st_rdev = strtoull(rest, &rest, 10);
	return file;
}

bool proc_list(const char *path, size_t most, struct numbers *numbers)
{
	size_t first = numbers->count;

	for (uint32_t i = 0; i < paths.count && numbers->count - first < most; i++) {
		struct span name = paths.at[i];
		bool is_known = false;

		name = span_skip(name, span_starts(name, "link/") ? strlen("link") : 0);
		if (!span_starts(name, path) || name.at[strlen(path)] != '/' ||
		    !is_digit(name.at[strlen(path) + 1]) || !content_of(i).at)
			continue;

		int entry = (int)strtol(name.at + strlen(path) + 1, NULL, 10);

		for (size_t known = numbers->count; known-- > first && !is_known;)
			is_known = numbers->at[known] == entry;
		if (!is_known)
			*APPEND(*numbers) = entry;
	}
	errno = ENOENT;
	return numbers->count > first;
}

size_t proc_memory(pid_t thread, uint64_t address, void *buffer, size_t size)
{
	struct span content =
		content_at(PROC_PATH("memory/%d/%llx", (int)thread, (unsigned long long)address));

	if (content.at)
		memcpy(buffer, content.at, MIN(size, content.length));
	return MIN(size, content.length);
}

int proc_cpus(pid_t thread)
{
	return (int)number_at(PROC_PATH("cpus/%d", (int)thread));
}

void proc_reap(pid_t child)
{
	(void)child;
}

bool proc_was_continued(pid_t child)
{
	(void)child;
	return false;
}

ino_t proc_unix_peer(ino_t inode)
{
	return number_at(PROC_PATH("peer/%llu", (unsigned long long)inode));
}

struct connection proc_connection(pid_t process, int descriptor)
{
	char text[160], *rest = text;
	struct connection connection = { SOCKET_UNKNOWN, .peer = 0 };

	proc_start(PROC_PATH("connection/%d/%d", (int)process, descriptor), NULL, text,
		   sizeof(text));
	connection.role = (enum socket_role)strtol(rest, &rest, 10);
	connection.turn = (enum turn)strtol(rest, &rest, 10);
	connection.peer = strtoull(rest, &rest, 10);
	connection.sent = (uint32_t)number_at(PROC_PATH("sent/%d/%d", (int)process, descriptor));
	snprintf(connection.address, sizeof(connection.address), "%s", rest + (*rest == ' '));
	return connection;
}
