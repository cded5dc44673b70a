#include "collect/quota.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>

#include "base/text.h"
#include "collect/proc.h"

/* NaN if the file has no such line. The empty key is its start. */
static double number_in(const char *folder, const char *name, const char *key, double *second)
{
	char *path = xasprintf("%s/%s", folder, name), text[512], *rest = text;
	const char *line = span_find(proc_start(path, NULL, text, sizeof(text)), key);
	double number =
		line && is_digit(line[strlen(key)]) ? strtod(line + strlen(key), &rest) : NAN;

	if (second && !isnan(number))
		*second = strtod(rest, NULL);
	free(path);
	return number;
}

static void take_folder(struct quota *quota, const char *folder)
{
	double period = NAN, limit = number_in(folder, "cpu.max", "", &period);

	limit = isnan(limit) ? number_in(folder, "cpu.cfs_quota_us", "", NULL) : limit;
	if (isnan(limit))
		return;
	limit /= isnan(period) ? number_in(folder, "cpu.cfs_period_us", "", NULL) : period;
	if (limit < quota->limit) {
		quota->limit = limit;
		quota->throttlings = number_in(folder, "cpu.stat", "nr_throttled ", NULL);
	}
}

/* A container may see its own cgroup as the root, so the folders above count too. */
static void take_cgroup(struct quota *quota, const char *mount, struct span path)
{
	char *folder =
		xasprintf("%s%.*s", mount, span_is(path, "/") ? 0 : (int)path.length, path.at);

	for (char *end = folder + strlen(folder); end && end >= folder + strlen(mount);
	     end = strrchr(folder, '/')) {
		*end = '\0';
		take_folder(quota, folder);
	}
	free(folder);
}

static bool names_cpu(struct span controllers)
{
	while (controllers.length)
		if (span_is(span_cut(&controllers, ','), "cpu"))
			return true;
	return false;
}

struct quota quota_of(pid_t process)
{
	struct quota quota = { proc_cpus(process), INFINITY, 0 };
	char text[4096];
	for (struct span rest =
		     proc_start(TASK_PATH(process, process, "cgroup"), NULL, text, sizeof(text));
	     rest.length;) {
		struct span path = span_cut(&rest, '\n');

		span_cut(&path, ':');

		struct span controllers = span_cut(&path, ':');

		if (!controllers.length || names_cpu(controllers))
			take_cgroup(&quota,
				    controllers.length ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup",
				    path);
	}
	return quota;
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

/* The ticks are too coarse for one call, so each weighs half as much as the next. */
double steal_update(struct steal *steal)
{
	enum { IDLE = 3, IO_WAIT, STEAL = 7 };
	char text[160], *rest = text + strlen("cpu");
	double busy = 0;

	if (!span_starts(proc_start("/proc/stat", NULL, text, sizeof(text)), "cpu "))
		return 0;
	for (int field = 0; field < STEAL; field++)
		busy += strtod(rest, &rest) * (field != IDLE && field != IO_WAIT);

	double stolen = strtod(rest, NULL);

	if (steal->busy > 0) {
		steal->recently_stolen =
			steal->recently_stolen / 2 + fmax(stolen - steal->stolen, 0);
		steal->recently_busy = steal->recently_busy / 2 + fmax(busy - steal->busy, 0);
	}
	steal->stolen = stolen;
	steal->busy = busy;
	return steal->recently_stolen / fmax(steal->recently_busy, 1);
}
