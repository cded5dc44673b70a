#include "collect/holders.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What nobody had is sought again after this time. */
#define RETRY_SECONDS 1.0

enum { MOST_KNOWN = 4096, MOST_DESCRIPTORS = 2048, MOST_LINK_BYTES = 256 };

struct search {
	struct span link;
	enum pipe_end end;
	double deadline;
	struct holder found;
};

/* A link's permissions are those that it was opened with. */
static bool holds(const struct search *search, pid_t process, int descriptor)
{
	struct proc_path path = proc_path("/proc/%d/fd/%d", (int)process, descriptor);
	char target[MOST_LINK_BYTES];

	return span_equal(proc_link(path.text, target, sizeof(target)), search->link) &&
	       (search->end == EITHER_END ||
		(proc_status(path.text, false).st_mode & (S_IRUSR | S_IWUSR)) ==
			(search->end == READING_END ? S_IRUSR : S_IWUSR));
}

/* Returns whether the search is over. */
static bool look_in(struct search *search, pid_t process)
{
	struct numbers descriptors = { 0 };

	if (search->found.process || proc_now() > search->deadline)
		return true;
	if (process && process != getpid())
		proc_list(PROC_PATH("/proc/%d/fd", (int)process), MOST_DESCRIPTORS, &descriptors);
	for (size_t i = descriptors.count; i-- && !search->found.process;)
		if (holds(search, process, descriptors.at[i]))
			search->found = (struct holder){ process, descriptors.at[i], 0 };
	free(descriptors.at);
	return search->found.process;
}

/* The newest come first, as a parent may still have what it gave to the child that uses it. */
static void look_everywhere(struct holders *holders, struct search *search)
{
	const struct tasks *tasks = holders->tasks;
	struct numbers all = { 0 };

	for (size_t i = tasks->list.count; i--;)
		if (task_is_leader(&tasks->list.at[i]) &&
		    look_in(search, tasks->list.at[i].process))
			return;
	for (size_t i = 0; i < RECENT_HOLDERS; i++)
		if (look_in(search, holders->recent[i]))
			return;
	proc_list("/proc", SIZE_MAX, &all);
	for (size_t i = all.count;
	     i-- && (tasks_find(tasks, all.at[i]) || !look_in(search, all.at[i]));)
		;
	free(all.at);
	if (!search->found.process)
		return;
	memmove(holders->recent + 1, holders->recent, sizeof(holders->recent) - sizeof(pid_t));
	holders->recent[0] = search->found.process;
}

pid_t holders_find(struct holders *holders, struct span link, enum pipe_end end, double deadline)
{
	struct search search = { link, end, .deadline = deadline };
	char key[MOST_LINK_BYTES + 2];
	double now = proc_now();

	if (holders->known.count == MOST_KNOWN) {
		holders_free(holders);
		*holders = (struct holders){ .tasks = holders->tasks };
	}
	snprintf(key, sizeof(key), "%d%.*s", end, (int)link.length, link.at);

	uint32_t number = names_add(&holders->index, span_of(key));

	EXTEND(holders->known, (size_t)number + 1);

	struct holder *known = &holders->known.at[number];

	if (known->process ? holds(&search, known->process, known->descriptor)
			   : now < known->sought_at + RETRY_SECONDS)
		return known->process;
	look_everywhere(holders, &search);
	*known = search.found;
	known->sought_at = now < deadline ? now : 0;
	return known->process;
}

void holders_free(struct holders *holders)
{
	names_free(&holders->index);
	free(holders->known.at);
}
