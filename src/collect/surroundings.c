#include "collect/surroundings.h"

/* From this share of the time in the queue on, it is asked who has the CPUs. */
#define NOTABLE_QUEUE 0.1

static struct tie *tie_of(struct ties *ties, enum wall_column state, enum tie_kind kind,
			  const char *name)
{
	uint32_t number = ties_add(ties, (struct tie_key){ state, kind, false, name, "" });

	return &ties->at[number - 1];
}

static uint32_t memory_tie(const struct shortage *shortage, struct ties *ties)
{
	struct tie *tie =
		tie_of(ties, WALL_MEMORY, TIE_CGROUP, shortage->limit > 0 ? shortage->cgroup : "");

	tie->limit = shortage->limit;
	return (uint32_t)(tie - ties->at) + 1;
}

/* A process that is gone leaves all as it was. */
void surroundings_look(struct surroundings *around, pid_t process, const struct tasks *tasks,
		       double queued_seconds, struct ties *ties)
{
	struct quota quota = quota_of(process);
	double now = proc_now();

	if (quota.affinity > 0) {
		around->is_throttled =
			around->quota.affinity > 0 && quota.throttlings > around->quota.throttlings;
		around->quota = quota;
		around->memory_tie = shortage_update(&around->shortage, process)
					     ? memory_tie(&around->shortage, ties)
					     : 0;
	}
	if (around->is_throttled)
		tie_of(ties, WALL_THROTTLED, TIE_CGROUP, around->quota.cgroup)->limit =
			around->quota.limit;
	around->steal_ratio = steal_update(&around->steal);
	if (queued_seconds - around->queued_seconds > NOTABLE_QUEUE * (now - around->looked_at)) {
		rivals_look(&around->rivals, tasks, ties);
		if (around->steal_ratio > 0)
			tie_of(ties, WALL_RUNQUEUE, TIE_HYPERVISOR, "")->elapsed +=
				1e9 * around->steal_ratio *
				(tasks->totals.seconds - around->cpu_seconds);
	}
	around->looked_at = now;
	around->cpu_seconds = tasks->totals.seconds;
	around->queued_seconds = queued_seconds;
}

void surroundings_note_exec(struct surroundings *around, pid_t process)
{
	if (!(around->quota.affinity > 0))
		return;

	struct quota quota = quota_of(process);

	if (quota.affinity > 0) {
		around->quota = quota;
		shortage_update(&around->shortage, process);
	}
}

void surroundings_free(struct surroundings *around)
{
	rivals_free(&around->rivals);
}
