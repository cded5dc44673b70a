#include "collect/family.h"

#include <limits.h>

bool family_has(const struct family *family, const struct tasks *tasks, pid_t process)
{
	size_t byte = (size_t)process / CHAR_BIT;

	return (byte < family->members.count &&
		family->members.at[byte] >> process % CHAR_BIT & 1) ||
	       tasks_have(tasks, process);
}

/* A stranger may get the ID of a member that has ended. */
static void set_member(struct family *family, pid_t process, bool is_member)
{
	size_t byte = (size_t)process / CHAR_BIT;
	uint8_t bit = (uint8_t)(1U << process % CHAR_BIT);

	EXTEND(family->members, byte + 1);
	if (is_member)
		family->members.at[byte] |= bit;
	else
		family->members.at[byte] &= (uint8_t)~bit;
}

/* A new thread is its own process's child, and what is outside our namespace has no ID. */
static void take_birth(void *context, const struct birth *birth)
{
	struct family *family = context;

	if (birth->child > 0 && birth->child != birth->parent)
		*APPEND(family->unsorted) = *birth;
}

static int by_time(const void *a, const void *b)
{
	return COMPARE(((const struct birth *)a)->time, ((const struct birth *)b)->time);
}

/* Each CPU has a buffer of its own, so a child may come before its parent. */
void family_update(struct family *family, struct sampling *forks, const struct tasks *tasks)
{
	sampling_drain_births(forks, take_birth, family);
	SORT(family->unsorted, by_time);
	EACH (birth, family->unsorted)
		set_member(family, birth->child, family_has(family, tasks, birth->parent));
	family->unsorted.count = 0;
}

void family_free(struct family *family)
{
	free(family->members.at);
	free(family->unsorted.at);
	*family = (struct family){ 0 };
}
