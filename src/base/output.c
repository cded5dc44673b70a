#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int cannot_write(struct output *output, struct error *error)
{
	const char *remedy =
		errno == ENOSPC || errno == EDQUOT ? "\nFree some space, or write elsewhere." : "";

	error_format(error, "%s: cannot write: %s%s",
		     output->path ? output->path : "standard output", strerror(errno), remedy);
	output_abandon(output);
	return -1;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_temporary(struct output *output, mode_t mode)
{
	const char *base = basename(output->path);
	char *name =
		xasprintf("%.*s.%.200s.XXXXXX", (int)(base - output->path), output->path, base);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0) {
		free(name);
		return NULL;
	}
	output->temporary = name;
	(void)fchmod(fd, mode); /* some file systems have no modes */
	return allocated(fdopen(fd, "w"));
}

int output_open(struct output *output, const char *path, struct error *error)
{
	struct stat old;

	*output = (struct output){ .file = stdout };
	if (!path || !strcmp(path, "-"))
		return 0;

	bool exists = !stat(path, &old);

	if (exists && !S_ISREG(old.st_mode)) {
		output->path = xstrdup(path);
		output->file = fopen(path, "we");
	} else {
		/* Replace what a symbolic link points to, not the link. */
		output->path = exists ? allocated(realpath(path, NULL)) : xstrdup(path);
		output->file =
			open_temporary(output, exists ? old.st_mode & 0777 : new_file_mode());
	}
	return output->file ? 0 : cannot_write(output, error);
}

int output_commit(struct output *output, struct error *error)
{
	if (fflush(output->file) || ferror(output->file))
		return cannot_write(output, error);
	if (output->temporary) {
		if (fsync(fileno(output->file)) || rename(output->temporary, output->path))
			return cannot_write(output, error);
		free(output->temporary);
		output->temporary = NULL;
	}
	output_abandon(output);
	return 0;
}

void output_abandon(struct output *output)
{
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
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
