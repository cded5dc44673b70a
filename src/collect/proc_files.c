#include "collect/proc_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

int task_file_open(pid_t process, pid_t thread, const char *name)
{
	char path[80];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", (int)process, (int)thread, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

struct span file_reread(int file, char *buffer, size_t size)
{
	ssize_t length = file < 0 ? 0 : pread(file, buffer, size - 1, 0);

	buffer[MAX(length, 0)] = '\0';
	return (struct span){ buffer, (size_t)MAX(length, 0) };
}

struct span task_file_read(pid_t process, pid_t thread, const char *name, char *buffer, size_t size)
{
	int file = task_file_open(process, thread, name);
	struct span text = file_reread(file, buffer, size);

	if (file >= 0)
		close(file);
	return text;
}

bool task_memory_read(pid_t thread, uint64_t address, void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
	struct iovec local = { buffer, size }, remote = { (void *)(uintptr_t)address, size };

	return process_vm_readv(thread, &local, 1, &remote, 1, 0) == (ssize_t)size;
}
