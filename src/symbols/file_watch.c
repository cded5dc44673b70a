#include "symbols/file_watch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/memory.h"

/* The read is repeated when this returns. Any other SIGBUS ends the program, as it would have. */
static void map_zeros(int number, siginfo_t *fault, void *context)
{
	size_t page = (size_t)getpagesize();
	char *start = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page;

	(void)context;
	if (fault->si_code != BUS_ADRERR ||
	    mmap(start, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

/* A recording of a whole machine has more files than may be open. */
static bool has_spare_descriptors(int latest)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)latest < limit.rlim_cur / 2;
}

void file_watch_start(struct file_watch *watch, int fd, const char *path)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = map_zeros, .sa_flags = SA_SIGINFO },
		  NULL);
	*watch = (struct file_watch){
		.path = xstrdup(path),
		.fd = has_spare_descriptors(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1,
	};
	fstat(fd, &watch->first);
}

/* A file that is deleted, or whose name another has taken, keeps its contents. */
bool file_watch_sees_change(const struct file_watch *watch)
{
	const struct stat *first = &watch->first;
	struct stat now;

	if (!watch->path || (watch->fd >= 0 ? fstat(watch->fd, &now) : stat(watch->path, &now)))
		return false;
	return now.st_dev == first->st_dev && now.st_ino == first->st_ino &&
	       (now.st_size != first->st_size || now.st_mtim.tv_sec != first->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != first->st_mtim.tv_nsec);
}

int file_watch_copy(const struct file_watch *watch)
{
	off_t size = watch->first.st_size;
	int copy = memfd_create("program", MFD_CLOEXEC);

	if (copy < 0 || (sendfile(copy, watch->fd, &(off_t){ 0 }, (size_t)size) == size &&
			 !file_watch_sees_change(watch)))
		return copy;
	close(copy);
	return -1;
}

void file_watch_end(struct file_watch *watch)
{
	if (watch->path && watch->fd >= 0)
		close(watch->fd);
	free(watch->path);
	*watch = (struct file_watch){ 0 };
}
