/* libperf can neither go on without a thread that has ended, nor read a whole group at once. */
#include "pmu/group.h"

#include <errno.h>

const struct target target_self = { (const pid_t[]){ 0 }, 1, false, false };

#ifdef HAVE_PERF
#include <perf/cpumap.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/input.h"

/* Beside other users' events, a group may have to wait for its turn. */
#define TURN_SECONDS 0.012

/* What a read gives: these, and then a value and an id for each member. */
enum { READ_COUNT, READ_ENABLED, READ_RUNNING, READ_VALUES };

enum { MOST_READS = 4 };

struct counted_group {
	size_t count;
	size_t clock; /* the member that is not opened, but read as the group's time; or count */
	VECTOR(struct opening {
		int cpu;
		size_t files; /* the place of its leader's */
	}) openings;
	VECTOR(int) files;
	bool from_exec;
};

static int open_member(const struct spec *spec, int leader, pid_t thread, int cpu,
		       const struct target *target)
{
	struct perf_event_attr attr = spec->attr;
	bool leads = leader < 0, per_task = cpu < 0;

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			   PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	attr.disabled = leads;
	attr.pinned = attr.pinned && leads;
	attr.exclusive = attr.exclusive && leads;
	attr.enable_on_exec = leads && per_task && target->from_exec;
	attr.inherit = per_task && target->with_children;
	return (int)syscall(SYS_perf_event_open, &attr, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

/* 0, or why not. */
static int add_opening(struct counted_group *group, const struct spec *const *members, pid_t thread,
		       int cpu, const struct target *target)
{
	size_t first = group->files.count;

	for (size_t i = 0; i < group->count; i++) {
		if (i == group->clock)
			continue;

		int leader = group->files.count > first ? group->files.at[first] : -1,
		    file = open_member(members[i], leader, thread, cpu, target), failure = errno;

		if (file >= 0) {
			*APPEND(group->files) = file;
			continue;
		}
		while (group->files.count > first)
			close(group->files.at[--group->files.count]);
		/* That is what a member is told if its thread has ended since the leader was
		 * opened. */
		return failure == ENODEV && leader >= 0 && thread > 0 ? ESRCH : failure;
	}
	*APPEND(group->openings) = (struct opening){ cpu, first };
	return 0;
}

/* A thread may swap its events with a new child's, and a member then fails to join its leader. */
static int open_on_thread(struct counted_group *group, const struct spec *const *members,
			  pid_t thread, const struct target *target)
{
	enum { TRIES = 8 };
	int failure = EINVAL;

	for (int left = target->with_children && !target->from_exec ? TRIES : 1;
	     left && failure == EINVAL; left--)
		failure = add_opening(group, members, thread, -1, target);
	return failure;
}

static int open_on_threads(struct counted_group *group, const struct spec *const *members,
			   const struct target *target)
{
	int failure = 0;

	for (size_t i = 0; i < target->thread_count && (!failure || failure == ESRCH); i++)
		failure = open_on_thread(group, members, target->threads[i], target);
	return failure == ESRCH && group->openings.count ? 0 : failure;
}

/* An Arm PMU lists its CPUs whether they are online or not. libperf's indexes were signed once, and
 * a short one suits both. */
static int open_on_cpus(struct counted_group *group, const struct spec *const *members,
			const struct target *target, size_t most)
{
	struct perf_cpu_map *online = allocated(perf_cpu_map__new(NULL)),
			    *own = members[0]->cpus ? perf_cpu_map__new(members[0]->cpus) : NULL;
	int failure = 0;

	for (uint16_t i = 0;
	     i < perf_cpu_map__nr(online) && !failure && group->openings.count < most; i++)
		if (!own || perf_cpu_map__has(own, perf_cpu_map__cpu(online, i)))
			failure = add_opening(group, members, -1, perf_cpu_map__cpu(online, i).cpu,
					      target);
	perf_cpu_map__put(online);
	perf_cpu_map__put(own);
	return failure || group->openings.count ? failure : ENODEV;
}

/* A task's clock is the time for which its other events run, and opened it would slow each
 * switch. */
static size_t spare_clock(const struct spec *const *members, size_t count)
{
	size_t clock = count;

	for (size_t i = 0; i < count && count > 1; i++) {
		if (!spec_is_plain_software(members[i]))
			return count;
		clock = members[i]->attr.config == PERF_COUNT_SW_TASK_CLOCK ? i : clock;
	}
	return clock;
}

static struct counted_group *open_some(const struct spec *const *members, size_t count,
				       const struct target *target, size_t most_cpus)
{
	struct counted_group *group = xcalloc(1, sizeof(*group));
	bool per_task = target->thread_count && !members[0]->is_uncore;

	group->count = count;
	group->clock = per_task ? spare_clock(members, count) : count;
	group->from_exec = per_task && target->from_exec;

	int failure = per_task ? open_on_threads(group, members, target)
			       : open_on_cpus(group, members, target, most_cpus);

	if (!failure)
		return group;
	group_close(group);
	errno = failure;
	return NULL;
}

struct counted_group *group_open(const struct spec *const *members, size_t count,
				 const struct target *target)
{
	return open_some(members, count, target, SIZE_MAX);
}

void group_enable(struct counted_group *group)
{
	EACH (opening, group->openings)
		if (!group->from_exec)
			ioctl(group->files.at[opening->files], PERF_EVENT_IOC_ENABLE, 0);
}

static size_t read_size(const struct counted_group *group)
{
	return (READ_VALUES + 2 * (group->count - (group->clock < group->count))) *
	       sizeof(uint64_t);
}

/* A pinned group that has lost its counters cannot be read, nor can any while a child takes it
 * down. */
static bool read_opening(const struct counted_group *group, const struct opening *opening,
			 uint64_t *words)
{
	ssize_t size;
	int tries = 0;

	do
		size = read(group->files.at[opening->files], words, read_size(group));
	while (size < 0 && errno == ECHILD && ++tries < MOST_READS && !sched_yield());
	return size == (ssize_t)read_size(group);
}

bool thread_move_to(const char *list, cpu_set_t *before)
{
	struct perf_cpu_map *map = list ? perf_cpu_map__new(list) : NULL;
	cpu_set_t wanted;

	CPU_ZERO(&wanted);
	for (uint16_t i = 0; map && i < perf_cpu_map__nr(map); i++)
		CPU_SET((size_t)perf_cpu_map__cpu(map, i).cpu, &wanted);
	perf_cpu_map__put(map);
	return !sched_getaffinity(0, sizeof(*before), before) &&
	       !sched_setaffinity(0, sizeof(wanted), &wanted);
}

/* The kernel opens a group that needs the watchdog's counter too, and then never runs it. */
static bool gets_a_turn(struct counted_group *group, const char *list)
{
	uint64_t *words = xcalloc(read_size(group), 1);
	cpu_set_t before;
	bool has_moved = thread_move_to(list, &before), can_tell = has_moved || !list;
	double deadline = monotonic_seconds() + TURN_SECONDS;

	group_enable(group);
	while (can_tell && read_opening(group, group->openings.at, words) && !words[READ_RUNNING] &&
	       monotonic_seconds() < deadline)
		;

	bool has_run = words[READ_RUNNING] || !can_tell;

	if (has_moved)
		sched_setaffinity(0, sizeof(before), &before);
	free(words);
	return has_run;
}

int group_try(const struct spec *const *members, size_t count, const struct target *target)
{
	struct counted_group *group =
		open_some(members, count, target->thread_count ? &target_self : target, 1);
	int failure = !group						   ? errno
		      : count > 1 && !gets_a_turn(group, members[0]->cpus) ? ENOSPC
									   : 0;

	group_close(group);
	return failure;
}

static uint64_t value_of(const struct counted_group *group, const uint64_t *words, size_t member)
{
	return member == group->clock ? words[READ_RUNNING]
				      : words[READ_VALUES + 2 * (member - (member > group->clock))];
}

int group_read(const struct counted_group *group, struct counter_deltas *deltas,
	       uint32_t first_column, const uint32_t *events, struct error *error)
{
	uint64_t *words = xmalloc(read_size(group));
	int status = 0;

	EACH (opening, group->openings) {
		if (status || !read_opening(group, opening, words))
			continue;
		for (uint32_t i = 0; i < group->count && !status; i++)
			status = counter_deltas_add(
				deltas,
				(struct counter_key){ first_column + i, (uint32_t)opening->cpu,
						      (uint32_t)(opening - group->openings.at) },
				events[i],
				(struct reading){ value_of(group, words, i), words[READ_ENABLED],
						  words[READ_RUNNING] },
				error);
	}
	free(words);
	return status;
}

void group_close(struct counted_group *group)
{
	if (!group)
		return;
	while (group->files.count)
		close(group->files.at[--group->files.count]);
	free(group->files.at);
	free(group->openings.at);
	free(group);
}

#else

struct counted_group *group_open(const struct spec *const *members, size_t count,
				 const struct target *target)
{
	(void)members, (void)count, (void)target;
	errno = ENOSYS;
	return NULL;
}

int group_try(const struct spec *const *members, size_t count, const struct target *target)
{
	(void)members, (void)count, (void)target;
	return ENOSYS;
}

void group_enable(struct counted_group *group)
{
	(void)group;
}

bool thread_move_to(const char *list, cpu_set_t *before)
{
	(void)list, (void)before;
	return false;
}

int group_read(const struct counted_group *group, struct counter_deltas *deltas,
	       uint32_t first_column, const uint32_t *events, struct error *error)
{
	(void)group, (void)deltas, (void)first_column, (void)events, (void)error;
	return 0;
}

void group_close(struct counted_group *group)
{
	(void)group;
}

#endif
