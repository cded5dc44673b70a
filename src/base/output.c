#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/permissions.h"
#include "base/text.h"

/* What descriptor_named() returns if the path is none of our own descriptors. */
enum { NO_DESCRIPTOR = -1, OTHERS_DESCRIPTOR = -2 };
enum { MAX_LINKS = 40 };

static const char *remedy_for(int code)
{
	switch (code) {
	case ENOSPC:
	case EDQUOT:
		return "\nFree some space, or write elsewhere.";
	case ENOENT:
	case ENOTDIR:
		return "\nCreate its directory first, or write elsewhere.";
	case EISDIR:
		return "\nName a file in it.";
	case EACCES:
	case EPERM:
	case EROFS:
		return "\nWrite to a directory in which you may create files.";
	default:
		return "";
	}
}

static int cannot_write(struct output *output, struct error *error)
{
	error_format(error, "%s: cannot write: %s%s",
		     output->path ? output->path : "standard output", strerror(errno),
		     remedy_for(errno));
	output_abandon(output);
	return -1;
}

/* In a directory such as /tmp, only its owner or the file's may replace a file. */
static bool is_held_by_sticky_bit(const char *path, const struct stat *file)
{
	char *name = xstrndup(path, (size_t)(path_base(path) - path));
	struct stat directory;
	bool held = !stat(name, &directory) && directory.st_mode & S_ISVTX && geteuid() != 0 &&
		    geteuid() != file->st_uid && geteuid() != directory.st_uid;

	free(name);
	return held;
}

/* A rename would replace a file whatever its mode, and root may write to any. */
static int check_replaceable(struct output *output, const struct stat *old, struct error *error)
{
	if (!(old->st_mode & 0222) || (eaccess(output->path, W_OK) && errno != EROFS))
		error_format(error,
			     "%s: cannot write: the file is read-only, and is left as it is\n"
			     "Make it writable, or name another.",
			     output->path);
	else if (is_held_by_sticky_bit(output->path, old))
		error_format(error,
			     "%s: cannot write: the file is another user's, in a directory "
			     "with the sticky bit\nName another.",
			     output->path);
	else
		return 0;
	output_abandon(output);
	return -1;
}

/* The text waits in a file with no name, so that not even a kill leaves anything behind. */
static FILE *open_nameless(struct output *output)
{
	const char *base = path_base(output->path);
	char *directory = xasprintf("%.*s.", (int)(base - output->path), output->path);
	int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);

	output->temporary = xasprintf("%s%.200s.%d.tmp", directory, base, (int)getpid());
	free(directory);
	/* NFS and some others have no such files. */
	output->is_named = fd < 0;
	if (output->is_named)
		fd = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
	output->is_named &= fd >= 0;
	return fd < 0 ? NULL : allocated(fdopen(fd, "w"));
}

static int name_temporary(struct output *output)
{
	char own[32];

	snprintf(own, sizeof(own), "/proc/self/fd/%d", fileno(output->file));
	if (!output->is_named &&
	    linkat(AT_FDCWD, own, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW))
		return -1;
	output->is_named = true;
	return 0;
}

static int put_in_place(struct output *output)
{
	output->is_named = rename(output->temporary, output->path) != 0;
	return output->is_named ? -1 : 0;
}

static int descriptor_in(const char *directory, const char *name)
{
	struct stat found, own;
	struct statfs system;

	if (*name < '0' || *name > '9' || statfs(directory, &system) ||
	    system.f_type != PROC_SUPER_MAGIC)
		return NO_DESCRIPTOR;
	return !stat(directory, &found) && !stat("/proc/self/fd", &own) &&
			       is_same_file(&found, &own)
		       ? (int)strtol(name, NULL, 10)
		       : OTHERS_DESCRIPTOR;
}

/* Links are followed one by one, as the last, in /proc, would lead on to the descriptor's file. */
static int descriptor_named(const char *start)
{
	char *path = xstrdup(start), target[PATH_MAX];
	int fd = NO_DESCRIPTOR;

	for (int links = 0; path && links < MAX_LINKS && fd == NO_DESCRIPTOR; links++) {
		char *directory = xasprintf("%.*s.", (int)(path_base(path) - path), path);
		ssize_t length = readlink(path, target, sizeof(target));

		fd = descriptor_in(directory, path_base(path));
		free(path);
		path = length <= 0 ? NULL
				   : xasprintf("%s/%.*s", *target == '/' ? "" : directory,
					       (int)length, target);
		free(directory);
	}
	free(path);
	return fd;
}

/* The file that standard output or error goes to is theirs under any name. */
static int descriptor_for(const char *path)
{
	struct stat file, open;

	if (!path || !strcmp(path, "-"))
		return STDOUT_FILENO;

	int named = descriptor_named(path);

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && named == NO_DESCRIPTOR; fd++)
		if (!stat(path, &file) && S_ISREG(file.st_mode) && !fstat(fd, &open) &&
		    is_same_file(&file, &open))
			return fd;
	return named;
}

bool output_is_standard(const char *path)
{
	return descriptor_for(path) == STDOUT_FILENO;
}

bool output_replaces(const char *path)
{
	struct stat file;

	return descriptor_for(path) == NO_DESCRIPTOR && !stat(path, &file) && S_ISREG(file.st_mode);
}

static FILE *open_descriptor(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	FILE *file = copy < 0 ? NULL : fdopen(copy, "w");

	if (copy >= 0 && !file) {
		close(copy);
		errno = EBADF;
	}
	return file;
}

/* Only root can give a file away, and some file systems have neither owners nor modes. */
static void inherit(int fd, const struct stat *old)
{
	bool has_group =
		!fchown(fd, old->st_uid, old->st_gid) || !fchown(fd, (uid_t)-1, old->st_gid);

	(void)fchmod(fd, old->st_mode & (has_group || old->st_mode & S_IROTH ? 0777 : 0707));
}

int output_open(struct output *output, const char *path, struct error *error)
{
	int fd = descriptor_for(path);
	struct stat old;

	*output = (struct output){ .file = stdout };
	if (fd == STDOUT_FILENO)
		return 0;

	bool exists = !stat(path, &old);

	/* Where stat() could not even look, as with too long a name, opening fails for that
	 * cause. */
	if (fd != NO_DESCRIPTOR || (exists ? !S_ISREG(old.st_mode) : errno != ENOENT)) {
		output->path = xstrdup(path);
		output->file = fd >= 0 ? open_descriptor(fd)
				       : fopen(path, fd == OTHERS_DESCRIPTOR ? "ae" : "we");
	} else {
		/* Replace what a symbolic link points to, not the link. */
		output->path = exists ? allocated(realpath(path, NULL)) : xstrdup(path);
		if (exists && check_replaceable(output, &old, error))
			return -1;
		output->file = open_nameless(output);
		if (output->file && exists)
			inherit(fileno(output->file), &old);
	}
	return output->file ? 0 : cannot_write(output, error);
}

void output_keep_private(struct output *output, const char *input)
{
	int to = fileno(output->file),
	    from = strcmp(input, "-") ? open(input, O_PATH | O_CLOEXEC) : dup(STDIN_FILENO);
	struct stat source, file;

	/* The mode of a pipe says nothing of what comes through it. */
	if (output->temporary && !fstat(from, &source) && !fstat(to, &file) &&
	    (S_ISREG(source.st_mode) || S_ISDIR(source.st_mode))) {
		bool group_may = source.st_mode & S_IRGRP && source.st_gid == file.st_gid;

		if (!user_may(file.st_uid, R_OK, from, &source))
			(void)!fchown(to, geteuid(), (gid_t)-1);
		if (!(source.st_mode & S_IROTH))
			(void)fchmod(to, file.st_mode & (group_may ? 0770 : 0700));
	}
	if (from >= 0)
		close(from);
}

int output_publish(struct output *output, struct error *error)
{
	if (fflush(output->file) || ferror(output->file))
		return cannot_write(output, error);
	if (!output->temporary || output->is_published)
		return 0;
	if (name_temporary(output))
		return cannot_write(output, error);
	output->old = xasprintf("%s.%d.old", output->path, (int)getpid());
	if (rename(output->path, output->old)) {
		free(output->old);
		output->old = NULL;
	}
	output->is_published = !put_in_place(output);
	return output->is_published ? 0 : cannot_write(output, error);
}

int output_check(const char *path, struct error *error)
{
	struct output output;
	struct stat file;

	/* Closing a named pipe would end its reader's input. */
	if (path && !stat(path, &file) && S_ISFIFO(file.st_mode) && !eaccess(path, W_OK))
		return 0;
	if (output_open(&output, path, error))
		return -1;
	output_abandon(&output);
	return 0;
}

int output_commit(struct output *output, struct error *error)
{
	if (fflush(output->file) || ferror(output->file) ||
	    (output->temporary && fsync(fileno(output->file))) ||
	    (output->temporary && !output->is_published &&
	     (name_temporary(output) || put_in_place(output))))
		return cannot_write(output, error);
	if (output->old)
		unlink(output->old);
	output_abandon(output);
	return 0;
}

void output_abandon(struct output *output)
{
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->is_named && output->temporary)
		unlink(output->temporary);
	/* After a commit there is none. */
	if (output->old)
		rename(output->old, output->path);
	free(output->old);
	free(output->temporary);
	free(output->path);
	*output = (struct output){ 0 };
}

int output_finish(struct output *output, int status, struct error *error)
{
	if (!status)
		return output_commit(output, error);
	output_abandon(output);
	return -1;
}
