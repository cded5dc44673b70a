#include "collect/rivals.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/task_look.h"

/* Reading all processes may take this share of a CPU. */
#define RIVALS_LOAD 0.005

static bool shares_cpus(const struct task_summary *rival, const struct keys *cpus)
{
	return rival->threads > 1 || keys_find(cpus, rival->cpu) != NO_NAME;
}

static void add_rival(struct ties *ties, pid_t process, const struct task_summary *rival, double ns)
{
	uint32_t number =
		ties_add(ties, (struct tie_key){ WALL_RUNQUEUE, TIE_PROCESS, false, "", "" });
	struct tie *tie = &ties->at[number - 1];
	uint32_t peer = actors_add(&tie->peers, span_of(rival->name), span_of(rival->name),
				   (uint32_t)process);

	tie->peers.at[peer].thread_ns[WALL_RUNNING] += ns;
	tie->elapsed += ns;
}

/* A parent gets the whole time of a child when it reaps it, and cannot have taken all that now. */
void rivals_look(struct rivals *rivals, const struct tasks *tasks, struct ties *ties)
{
	struct rivals now = { .looked_at = proc_now() };
	struct numbers all = { 0 };
	struct keys cpus = { 0 };

	if (now.looked_at < rivals->next_look)
		return;

	double cpu_before = proc_own_cpu_seconds();

	EACH (task, tasks->list)
		keys_add(&cpus, task->cpu);
	proc_list("/proc", SIZE_MAX, &all);
	EACH (process, all) {
		if (tasks_find(tasks, *process) || *process == getpid())
			continue;

		struct task_summary rival = task_summary_of(*process, 0);
		uint32_t known = keys_find(&rivals->index, (uint32_t)*process);
		double ran =
			fmin(rival.seconds - (known == NO_NAME ? 0 : rivals->seconds.at[known]),
			     (double)rival.threads * (now.looked_at - rivals->looked_at));

		keys_add(&now.index, (uint32_t)*process);
		*APPEND(now.seconds) = rival.seconds;
		if (rivals->looked_at > 0 && ran > 0 && shares_cpus(&rival, &cpus))
			add_rival(ties, *process, &rival, 1e9 * ran);
	}
	/* The first look tells nothing without a second. */
	if (rivals->looked_at > 0)
		now.next_look = now.looked_at + (proc_own_cpu_seconds() - cpu_before) / RIVALS_LOAD;
	free(all.at);
	keys_free(&cpus);
	rivals_free(rivals);
	*rivals = now;
}

void rivals_free(struct rivals *rivals)
{
	keys_free(&rivals->index);
	free(rivals->seconds.at);
}
