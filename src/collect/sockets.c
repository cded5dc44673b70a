#include "collect/sockets.h"

#include <dirent.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/names.h"

/* A server opens the socket that it listens on early, and the kernel lists those first. */
enum { MAX_DESCRIPTORS = 256, MAX_ROWS = 1024 };

static const struct socket_table {
	const char *name;
	int state_column, inode_column;
	const char *listening;
} tables[] = { { "tcp", 3, 9, "0A" }, { "tcp6", 3, 9, "0A" }, { "unix", 3, 6, "00010000" } };

static void find_inodes(pid_t process, struct names *inodes)
{
	char *path = xasprintf("/proc/%d/fd", (int)process), target[64];
	DIR *descriptors = opendir(path);
	const struct dirent *entry;

	for (int seen = 0; descriptors && seen < MAX_DESCRIPTORS && (entry = readdir(descriptors));
	     seen++) {
		ssize_t length =
			readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target));
		struct span link = { target, (size_t)MAX(length, 0) };

		if (span_starts(link, "socket:["))
			names_add(inodes,
				  span_between(target + strlen("socket:["), span_end(link) - 1));
	}
	if (descriptors)
		closedir(descriptors);
	free(path);
}

static struct span column_of(const char *row, int column)
{
	struct span rest = span_of(row), word = span_word(&rest);

	while (column--)
		word = span_word(&rest);
	return word;
}

static bool listens(pid_t process, const struct socket_table *table, const struct names *inodes)
{
	char *path = xasprintf("/proc/%d/net/%s", (int)process, table->name), row[512];
	FILE *file = fopen(path, "re");
	bool found = false;

	for (int rows = 0; file && !found && rows < MAX_ROWS && fgets(row, sizeof(row), file);
	     rows++) {
		row[strcspn(row, "\n")] = '\0';
		found = span_is(column_of(row, table->state_column), table->listening) &&
			names_find(inodes, column_of(row, table->inode_column)) != NO_NAME;
	}
	if (file)
		fclose(file);
	free(path);
	return found;
}

enum sockets sockets_of(pid_t process, size_t few)
{
	struct names inodes = { 0 };

	find_inodes(process, &inodes);

	enum sockets sockets = inodes.count > few ? SOCKETS_MANY
			       : inodes.count	  ? SOCKETS_FEW
						  : SOCKETS_NONE;

	for (size_t i = 0; i < ARRAY_SIZE(tables) && sockets && sockets != SOCKETS_LISTENING; i++)
		sockets = listens(process, &tables[i], &inodes) ? SOCKETS_LISTENING : sockets;
	names_free(&inodes);
	return sockets;
}
