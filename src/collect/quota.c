#include "collect/quota.h"

#include <dirent.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "collect/proc.h"

#define MOUNTS "/sys/fs/cgroup"
/* Fewer pages than this come back from the disk with no shortage. */
#define LEAST_REFAULTS_A_SECOND 500
/* Version 1 has a huge number for no limit. */
#define MOST_LIMIT 1e18

/* A cgroup's folder, which is cut to those above it one by one. */
struct folder {
	char text[1024];
	size_t mount_length;
};

/* NaN if the file has no such line. The empty key is its start. */
static double number_in(const struct folder *folder, const char *name, const char *key,
			double *second)
{
	char *path = xasprintf("%s/%s", folder->text, name), text[4096], *rest = text;
	const char *line = span_find(proc_start(path, NULL, text, sizeof(text)), key);
	double number =
		line && is_digit(line[strlen(key)]) ? strtod(line + strlen(key), &rest) : NAN;

	if (second && !isnan(number))
		*second = strtod(rest, NULL);
	free(path);
	return number;
}

static bool names(struct span controllers, const char *controller)
{
	while (controllers.length)
		if (span_is(span_cut(&controllers, ','), controller))
			return true;
	return false;
}

/* That of version 1, if the controller is there, and else that of version 2. */
static struct folder folder_of(pid_t process, const char *controller)
{
	struct folder folder = { "", 0 };
	char text[4096];

	for (struct span rest =
		     proc_start(TASK_PATH(process, process, "cgroup"), NULL, text, sizeof(text));
	     rest.length;) {
		struct span path = span_cut(&rest, '\n');

		span_cut(&path, ':');

		struct span controllers = span_cut(&path, ':');

		if (controllers.length ? !names(controllers, controller) : *folder.text)
			continue;
		folder.mount_length =
			(size_t)snprintf(folder.text, sizeof(folder.text),
					 controllers.length ? MOUNTS "/%s" : MOUNTS, controller);
		snprintf(folder.text + folder.mount_length,
			 sizeof(folder.text) - folder.mount_length, "%.*s",
			 span_is(path, "/") ? 0 : (int)path.length, path.at);
	}
	return folder;
}

/* A container may see its own cgroup as the root, so the folders above count too. */
static void go_up(struct folder *folder)
{
	char *slash = strrchr(folder->text + folder->mount_length, '/');

	*(slash ? slash : folder->text) = '\0';
}

static void copy_name(const struct folder *folder, char *name, size_t size)
{
	const char *path = folder->text + folder->mount_length;

	snprintf(name, size, "%.*s", (int)size - 1, *path ? path : "/");
}

struct quota quota_of(pid_t process)
{
	struct quota quota = { proc_cpus(process), INFINITY, 0, "" };

	for (struct folder folder = folder_of(process, "cpu"); *folder.text; go_up(&folder)) {
		double period = NAN, limit = number_in(&folder, "cpu.max", "", &period);

		limit = isnan(limit) ? number_in(&folder, "cpu.cfs_quota_us", "", NULL) : limit;
		if (isnan(limit))
			continue;
		limit /= isnan(period) ? number_in(&folder, "cpu.cfs_period_us", "", NULL) : period;
		if (limit < quota.limit) {
			quota.limit = limit;
			quota.throttlings = number_in(&folder, "cpu.stat", "nr_throttled ", NULL);
			copy_name(&folder, quota.cgroup, sizeof(quota.cgroup));
		}
	}
	return quota;
}

/* Only version 1 counts the hits of a limit here. */
static void find_memory_limit(struct shortage *shortage, struct folder folder)
{
	static const char *const files[] = { "memory.max", "memory.high", "memory.limit_in_bytes" };

	for (shortage->limit = 0; *folder.text; go_up(&folder)) {
		for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
			double limit = number_in(&folder, files[i], "", NULL);

			if (!(limit < (shortage->limit > 0 ? shortage->limit : MOST_LIMIT)))
				continue;
			shortage->limit = limit;
			shortage->hits = number_in(&folder, "memory.failcnt", "", NULL);
			copy_name(&folder, shortage->cgroup, sizeof(shortage->cgroup));
		}
	}
}

/* The sum of the lines that begin with any of those keys. */
static double sum_in(const char *text, const char *keys)
{
	double sum = 0;

	for (struct span rest = span_of(text ? text : ""); rest.length;) {
		struct span line = span_cut(&rest, '\n');

		sum += span_is_any(span_word(&line), keys) ? strtod(line.at, NULL) : 0;
	}
	return sum;
}

/* A single scan evicts pages too, and a cold start finds some that were evicted long ago. */
bool shortage_update(struct shortage *shortage, pid_t process)
{
	struct folder folder = folder_of(process, "memory");
	char *text = NULL;

	while (*folder.text && !text) {
		char *path = xasprintf("%s/memory.stat", folder.text);

		text = proc_text(path);
		free(path);
		if (!text)
			go_up(&folder);
	}

	bool has_evictions = text && strstr(text, "\npgsteal_direct ");
	char *machine = has_evictions ? NULL : proc_text("/proc/vmstat");
	struct shortage before = *shortage;

	shortage->refaulted =
		sum_in(text ? text : machine,
		       "workingset_refault workingset_refault_file workingset_refault_anon");
	shortage->evicted = sum_in(has_evictions ? text : machine, "pgsteal_kswapd pgsteal_direct");
	shortage->looked_at = proc_now();
	free(text);
	free(machine);

	double refaulted = shortage->refaulted - before.refaulted,
	       evicted = shortage->evicted - before.evicted;

	if (!(before.looked_at > 0 &&
	      refaulted > LEAST_REFAULTS_A_SECOND * (shortage->looked_at - before.looked_at)))
		return false;
	find_memory_limit(shortage, folder);
	return evicted > 0 ? refaulted > evicted / 4 : shortage->hits > before.hits;
}

static bool list_folder(const char *folder, struct numbers *processes)
{
	char *pattern = xasprintf("%s/cgroup.procs", folder), *text = proc_text(pattern),
	     *rest = text;
	bool is_there = text;

	for (long process; text && (process = strtol(rest, &rest, 10)) > 0;)
		*APPEND(*processes) = (int)process;
	free(text);
	free(pattern);

	DIR *directory = is_there ? opendir(folder) : NULL;

	for (const struct dirent *entry; directory && (entry = readdir(directory));) {
		char *below = xasprintf("%s/%s", folder, entry->d_name);

		if (entry->d_type == DT_DIR && !span_is_any(span_of(entry->d_name), ". .."))
			list_folder(below, processes);
		free(below);
	}
	if (directory)
		closedir(directory);
	return is_there;
}

/* With version 1, it is in the hierarchy of any controller. */
bool cgroup_list(const char *name, struct numbers *processes)
{
	static const char *const mounts[] = { "",	 "/unified", "/perf_event", "/cpu",
					      "/memory", "/pids",    "/systemd" };
	size_t before = processes->count;
	bool is_there = false;

	name += span_starts(span_of(name), MOUNTS "/") ? strlen(MOUNTS) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(mounts) && processes->count == before; i++) {
		char *folder = xasprintf(MOUNTS "%s/%s", mounts[i], name + (*name == '/'));

		is_there |= list_folder(folder, processes);
		free(folder);
	}
	return is_there;
}

struct span cgroup_of(pid_t process, char *buffer, size_t size)
{
	struct span longest = { buffer, 0 };

	for (struct span rest =
		     proc_start(TASK_PATH(process, process, "cgroup"), NULL, buffer, size);
	     rest.length;) {
		struct span path = span_cut(&rest, '\n');

		span_cut(&path, ':');
		span_cut(&path, ':');
		longest = path.length > longest.length ? path : longest;
	}
	return longest;
}

/* In ticks. Returns whether /proc tells. */
static bool read_machine(double *busy, double *stolen)
{
	enum { IDLE = 3, IO_WAIT, STEAL = 7 };
	char text[160], *rest = text + strlen("cpu");

	if (!span_starts(proc_start("/proc/stat", NULL, text, sizeof(text)), "cpu "))
		return false;
	*busy = 0;
	for (int field = 0; field < STEAL; field++)
		*busy += strtod(rest, &rest) * (field != IDLE && field != IO_WAIT);
	*stolen = strtod(rest, NULL);
	return *busy > 0;
}

double machine_taken_seconds(void)
{
	double busy, stolen;

	return read_machine(&busy, &stolen) ? (busy + stolen) / (double)sysconf(_SC_CLK_TCK) : NAN;
}

/* The ticks are too coarse for one call, so each weighs half as much as the next. */
double steal_update(struct steal *steal)
{
	double busy, stolen;

	if (!read_machine(&busy, &stolen))
		return 0;
	if (steal->busy > 0) {
		steal->recently_stolen =
			steal->recently_stolen / 2 + fmax(stolen - steal->stolen, 0);
		steal->recently_busy = steal->recently_busy / 2 + fmax(busy - steal->busy, 0);
	}
	steal->stolen = stolen;
	steal->busy = busy;
	return steal->recently_stolen / fmax(steal->recently_busy, 1);
}
