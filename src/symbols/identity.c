/*
 * A linker makes a new file, which has another inode or another generation of the same inode. cp
 * and strip write into the old file, and only its date shows that. perf's clock counts from the
 * boot, so it dates a mapping. For a recording of an earlier boot that date comes out too late,
 * which never condemns a file that is unchanged.
 */
#include "symbols/identity.h"

#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

/* perf's clock may lag CLOCK_MONOTONIC by these seconds, and by this share of the uptime. */
#define CLOCK_OFFSET_SECONDS 0.05
#define CLOCK_DRIFT 1e-4

static double seconds_of(struct timespec time)
{
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return seconds_of(now);
}

/* The request's number says long, and the file systems write an int. */
static bool has_generation(int fd, uint64_t recorded)
{
	uint32_t generation[2] = { 0 };

	/* The request does not fit into the int that musl's ioctl() takes. */
	return !recorded || syscall(SYS_ioctl, fd, FS_IOC_GETVERSION, generation) ||
	       generation[0] == recorded;
}

static enum likeness compare_dates(const struct stat *file, double mapped_after_boot)
{
	double uptime = seconds_on(CLOCK_MONOTONIC), drift = CLOCK_DRIFT * uptime,
	       mapped = seconds_on(CLOCK_REALTIME) - uptime + mapped_after_boot +
			CLOCK_OFFSET_SECONDS;

	if (seconds_of(file->st_mtim) > mapped + drift)
		return LIKENESS_OTHER;
	/* cp -p sets the date back, but not the time of the inode's last change. */
	return seconds_of(file->st_ctim) > mapped ||
			       mapped_after_boot > uptime + drift + CLOCK_OFFSET_SECONDS
		       ? LIKENESS_UNKNOWN
		       : LIKENESS_SAME;
}

enum likeness identity_compare(const struct file_identity *recorded, int fd,
			       const struct symbol_search *search)
{
	uint64_t mapped_at = MAX(recorded->mapped_at, search->started_at);
	struct stat file;

	/* The user has vouched for these files. */
	if (search->symfs)
		return LIKENESS_SAME;
	if (search->other_host || fstat(fd, &file))
		return LIKENESS_UNKNOWN;
	if (search->recorded_at && file.st_mtime > search->recorded_at)
		return LIKENESS_OTHER;
	if (!recorded->inode)
		return LIKENESS_UNKNOWN;
	/* On another device it may be a copy, or the same file seen through an overlay. */
	if (file.st_ino != recorded->inode || !has_generation(fd, recorded->generation))
		return file.st_dev == recorded->device ? LIKENESS_OTHER : LIKENESS_UNKNOWN;
	return mapped_at ? compare_dates(&file, (double)mapped_at / 1e9) : LIKENESS_UNKNOWN;
}
