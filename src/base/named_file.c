/*
 * The path is walked one name at a time, by descriptors, so that nothing can be exchanged between
 * a check and its use. Links are followed by their text, so those of /proc skip no directory.
 */
#include "base/named_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/permissions.h"
#include "base/span.h"

enum { MAX_LINKS = 40 };

#define READING (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

struct walk {
	struct authors authors;
	int directory;
	int jail; /* where an absolute link leads; 0 for our own root directory */
	int depth; /* below the walk's root, which ".." does not leave; -1 if there is none */
	int links;
	char *text; /* that .rest is in */
	struct span rest;
	int file;
};

/* Root and we are always among them. */
static bool authors_have(const struct authors *authors, uid_t user)
{
	for (unsigned i = 0; i < authors->count; i++)
		if (authors->at[i] == user)
			return true;
	return !user || user == geteuid();
}

/* Too many to list are stood for by a user who owns nothing. */
void authors_add(struct authors *authors, uid_t user)
{
	if (authors_have(authors, user) || authors->count == MAX_AUTHORS)
		return;
	authors->at[authors->count] = authors->count == MAX_AUTHORS - 1 ? (uid_t)-1 : user;
	authors->count++;
}

static bool all_may(const struct authors *authors, int wanted, int fd)
{
	struct stat status;

	if (authors->count && fstat(fd, &status))
		return false;
	for (unsigned i = 0; i < authors->count; i++)
		if (!user_may(authors->at[i], wanted, fd, &status))
			return false;
	return true;
}

/* This and the next two return 0 or an errno. */
static int follow_link(struct walk *walk, int link, uid_t owner)
{
	char target[PATH_MAX], *before = walk->text;
	ssize_t length = readlinkat(link, "", target, sizeof(target));

	if (length <= 0 || ++walk->links > MAX_LINKS)
		return ELOOP;
	authors_add(&walk->authors, owner);
	walk->text = xasprintf("%.*s%s%s", (int)length, target, walk->rest.length ? "/" : "",
			       walk->rest.at);
	walk->rest = span_of(walk->text);
	free(before);
	if (*target == '/') {
		close(walk->directory);
		walk->directory = openat(walk->jail, walk->jail ? "." : "/", O_PATH | O_CLOEXEC);
		walk->depth = walk->jail ? 0 : -1;
	}
	return 0;
}

/* The files of /proc have no size, and what they hold depends on who reads them. */
static int open_last(struct walk *walk, const char *name, const struct stat *seen)
{
	struct stat opened;

	if (!S_ISREG(seen->st_mode) || walk->rest.length)
		return EPERM;
	if (!seen->st_size)
		return ENODATA;

	int file = openat(walk->directory, name, READING | O_NOFOLLOW);

	if (file < 0)
		return errno;
	if (fstat(file, &opened) || !S_ISREG(opened.st_mode) ||
	    !all_may(&walk->authors, R_OK, file)) {
		close(file);
		return EPERM;
	}
	authors_add(&walk->authors, opened.st_uid);
	walk->file = file;
	return 0;
}

static int step(struct walk *walk, const char *name)
{
	bool is_up = !strcmp(name, "..");
	struct stat status;

	if (!*name || !strcmp(name, ".") || (is_up && !walk->depth))
		return 0;

	int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC, code = 0,
	    next = openat(walk->directory, name, flags | O_DIRECTORY);
	bool is_directory = next >= 0;

	if (!is_directory &&
	    (errno != ENOTDIR || (next = openat(walk->directory, name, flags)) < 0))
		return errno;
	if ((!is_directory && fstat(next, &status)) ||
	    (walk->depth && !all_may(&walk->authors, X_OK, walk->directory))) {
		code = EPERM;
	} else if (is_directory) {
		int left = walk->directory;

		walk->directory = next;
		next = left;
		walk->depth += walk->depth < 0 ? 0 : is_up ? -1 : 1;
	} else if (S_ISLNK(status.st_mode)) {
		code = follow_link(walk, next, status.st_uid);
	} else {
		code = open_last(walk, name, &status);
	}
	close(next);
	return code;
}

static int open_from(struct walk walk, const char *path, struct authors *authors)
{
	int code = 0;

	walk.authors = *authors;
	walk.text = xstrdup(path);
	walk.file = -1;
	for (walk.rest = span_of(walk.text); !code && walk.file < 0;) {
		bool has_more = walk.rest.length;
		struct span taken = span_cut(&walk.rest, '/');
		char *name = xstrndup(taken.at, taken.length);

		code = has_more ? step(&walk, name) : EISDIR;
		free(name);
	}
	if (walk.directory >= 0)
		close(walk.directory);
	free(walk.text);
	if (!code)
		*authors = walk.authors;
	errno = code;
	return walk.file;
}

int named_file_open(const char *root, const char *path, struct authors *authors)
{
	const char *start = root ? root : *path == '/' ? "/" : ".";
	char *whole = xasprintf("%s/%s", start, path);
	/* Most places that are tried have no file. Other authors may not learn even that. */
	bool is_missing = !authors->count && access(whole, F_OK) && errno == ENOENT;

	free(whole);
	if (is_missing) {
		errno = ENOENT;
		return -1;
	}
	return open_from((struct walk){ .directory = open(start, O_PATH | O_CLOEXEC),
					.depth = root ? 0 : -1 },
			 path, authors);
}

int named_file_open_in(int root, const char *path, struct authors *authors)
{
	if (!root)
		return named_file_open(NULL, path, authors);
	return open_from(
		(struct walk){ .directory = openat(root, ".", O_PATH | O_CLOEXEC), .jail = root },
		path, authors);
}

bool named_file_is_barred(const char *path, struct authors authors)
{
	int file = named_file_open(NULL, path, &authors);

	if (file >= 0)
		close(file);
	return file < 0 && !access(path, F_OK);
}

int open_regular(const char *path)
{
	struct stat status;

	return stat(path, &status) || !S_ISREG(status.st_mode) ? -1 : open(path, READING);
}
