/*
 * Opening a file that a recording, a program or a link names. Whoever wrote that name may have
 * fewer rights than we do, so the file is opened only if each of them could read it.
 */
#ifndef BASE_NAMED_FILE_H
#define BASE_NAMED_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MAX_AUTHORS = 6 };

/* The users who had a say in a path, other than root and we. Zeroed, there are none. */
struct authors {
	uid_t at[MAX_AUTHORS];
	unsigned count;
};

void authors_add(struct authors *authors, uid_t user);

/*
 * Opens a regular file, or returns -1; errno is then EPERM if it is there but barred. The path
 * starts at root, a directory that our own user chose, unless that is NULL. On success the owners
 * of the file and of the links to it join the authors, as they have a say in what it names.
 */
int named_file_open(const char *root, const char *path, struct authors *authors);
/* The same within another process's root directory, which no link leaves; 0 stands for ours. */
int named_file_open_in(int root, const char *path, struct authors *authors);
/* For a file that a library will open by itself, if it exists. */
bool named_file_is_barred(const char *path, struct authors authors);
/* For a path that our own user or the kernel chose. Anything but a regular file gives -1. */
int open_regular(const char *path);

#endif
