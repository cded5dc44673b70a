#include "symbols/roots.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each holds the mounts of a namespace, and a test suite may make thousands. */
enum { MOST_ROOTS = 64 };

struct root {
	ino_t mounts_inode, inode;
	dev_t device;
	int directory, mounts;
};

/* Its descriptors are not open yet, and all is zero if the process is gone. */
static struct root identify(int process)
{
	struct stat mounts, directory;

	if (fstatat(process, "ns/mnt", &mounts, 0) || fstatat(process, "root", &directory, 0))
		return (struct root){ 0 };
	return (struct root){ mounts.st_ino, directory.st_ino, directory.st_dev, 0, 0 };
}

static int open_process(pid_t thread)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", (int)thread);
	return open(path, O_PATH | O_CLOEXEC);
}

static int find(struct roots *roots, int process, bool is_ours)
{
	struct root root = identify(process);

	EACH (known, *roots)
		if (known->mounts_inode == root.mounts_inode && known->inode == root.inode &&
		    known->device == root.device)
			return MAX(known->directory, 0);
	if (!is_ours && (!root.inode || roots->count == MOST_ROOTS))
		return 0;
	root.directory = is_ours ? -1 : openat(process, "root", O_PATH | O_CLOEXEC);
	root.mounts = is_ours ? -1 : openat(process, "ns/mnt", O_RDONLY | O_CLOEXEC);
	*APPEND(*roots) = root;
	return MAX(root.directory, 0);
}

static int find_of(struct roots *roots, pid_t thread, bool is_ours)
{
	int process = open_process(thread), directory = find(roots, process, is_ours);

	if (process >= 0)
		close(process);
	return directory;
}

int roots_find(struct roots *roots, pid_t thread)
{
	if (!roots->count)
		find_of(roots, getpid(), true);
	return find_of(roots, thread, false);
}

void roots_free(struct roots *roots)
{
	EACH (root, *roots) {
		if (root->directory >= 0)
			close(root->directory);
		if (root->mounts >= 0)
			close(root->mounts);
	}
	free(roots->at);
}
