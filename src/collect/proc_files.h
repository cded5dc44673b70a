/* The small files of /proc and /sys, and a program's memory, which are read many times a second. */
#ifndef COLLECT_PROC_FILES_H
#define COLLECT_PROC_FILES_H

#include <stdint.h>
#include <sys/types.h>

#include "base/memory.h"
#include "base/span.h"

/* -1 if it cannot be opened. */
int task_file_open(pid_t process, pid_t thread, const char *name);
/* From its start, with a NUL after it. Empty if it cannot be read. */
struct span file_reread(int file, char *buffer, size_t size);
struct span task_file_read(pid_t process, pid_t thread, const char *name, char *buffer,
			   size_t size);
/* Returns whether all of it could be read. It takes the same permission as the file syscall. */
bool task_memory_read(pid_t thread, uint64_t address, void *buffer, size_t size);

#endif
