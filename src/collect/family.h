/* Which of the machine's processes are the program's: the polled ones, and their offspring. */
#ifndef COLLECT_FAMILY_H
#define COLLECT_FAMILY_H

#include "collect/sampling.h"
#include "collect/tasks.h"

/* Zeroed, it knows of no fork. */
struct family {
	VECTOR(uint8_t) members; /* a bit for each process ID */
	VECTOR(struct birth) unsorted;
};

/* Takes in the forks since the last call. */
void family_update(struct family *family, struct sampling *forks, const struct tasks *tasks);
bool family_has(const struct family *family, const struct tasks *tasks, pid_t process);
void family_free(struct family *family);

#endif
