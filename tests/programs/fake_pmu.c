/*
 * Preloaded into perf, this stands in for a PMU. Each hardware event is opened as the task clock,
 * and its readings are scaled to the rate that FAKE_PMU gives it:
 *   FAKE_PMU="PMU:CONFIG:RATE:RUNNING ..."
 * PMU is the type of the attr, or that in the upper half of a generic event's config. RATE is in
 * events a nanosecond, and RUNNING is the share of the time in which the event has a counter.
 *
 * With FAKE_COUNTERS="PMU:COUNT ..." every event opens that Linux 6.12 would take on a PMU with
 * that many general counters, by the rules of arch/x86/events. FAKE_RULES has the words that apply:
 *   fixed         cycles and instructions have counters of their own, as on Intel
 *   slots         PMU 4 has the metrics register
 *   pairs         event 3 takes two counters, as on AMD
 *   watchdog      one count of cycles is pinned already
 *   unprivileged  events of both threads of a core are refused
 *   guests        events must exclude guests, as on Apple's cores
 * FAKE_LOG names a file for a line on each event that opens: file, leader, PMU, type, config,
 * and whether it waits for an exec.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_FILES = 1024, MAX_MEMBERS = 32, SYSCALL_ARGUMENTS = 6 };
enum { SLOTS = 0x400, FIRST_METRIC = 0x8000, LAST_METRIC = 0x8700, ANY_THREAD = 1 << 21 };

static struct group {
	uint64_t format;
	size_t count;
	double running, rates[MAX_MEMBERS];
	uint64_t pmu, general;
	bool is_led_by_slots, has_fixed[2];
} groups[MAX_FILES];

static bool is_generic(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static uint64_t pmu_of(const struct perf_event_attr *attr)
{
	return is_generic(attr) && attr->config >> 32 ? attr->config >> 32 : attr->type;
}

static bool has_rule(const char *word)
{
	const char *rules = getenv("FAKE_RULES");

	return rules && strstr(rules, word);
}

static uint64_t counters_of(uint64_t pmu)
{
	for (char *at = getenv("FAKE_COUNTERS"); at && *at;) {
		uint64_t own = strtoull(at, &at, 0), count = strtoull(at + 1, &at, 0);

		if (own == pmu)
			return count;
	}
	return 0;
}

/* Adds the event to its group, or says why not. */
static int admit(struct group *group, const struct perf_event_attr *attr, bool leads)
{
	uint64_t pmu = is_generic(attr) && !(attr->config >> 32) ? PERF_TYPE_RAW : pmu_of(attr),
		 code = is_generic(attr) ? (uint32_t)attr->config : attr->config;
	bool has_register = has_rule("slots") && attr->type == PERF_TYPE_RAW;

	if (!counters_of(pmu))
		return ENOENT;
	if (has_rule("guests") && !attr->exclude_guest)
		return EOPNOTSUPP;
	if (has_rule("unprivileged") && !is_generic(attr) && code & ANY_THREAD)
		return EACCES;
	if (!leads && group->pmu != pmu)
		return EINVAL;
	group->pmu = pmu;
	if (has_register && !(code & 0xff) && code >= FIRST_METRIC && code <= LAST_METRIC)
		return group->is_led_by_slots && !attr->sample_period ? 0 : EINVAL;
	if (has_register && code == SLOTS)
		group->is_led_by_slots = leads;
	else if (has_rule("fixed") && attr->type == PERF_TYPE_HARDWARE && code < 2 &&
		 !group->has_fixed[code])
		group->has_fixed[code] = true;
	else
		group->general +=
			1 + (has_rule("pairs") && !is_generic(attr) && (code & 0xf000000ff) == 3);
	return group->general > counters_of(pmu) ? EINVAL : 0;
}

static bool is_crowded_out(const struct group *group)
{
	return has_rule("watchdog") && group->general == counters_of(group->pmu) &&
	       (!has_rule("fixed") || group->has_fixed[PERF_COUNT_HW_CPU_CYCLES]);
}

static void log_event(long fd, int leader, const struct perf_event_attr *attr)
{
	const char *path = getenv("FAKE_LOG");
	FILE *log = path ? fopen(path, "a") : NULL;

	if (!log)
		return;
	fprintf(log, "%ld %d %llu %u %llu %d\n", fd, leader, (unsigned long long)pmu_of(attr),
		attr->type, (unsigned long long)attr->config, (int)attr->enable_on_exec);
	fclose(log);
}

static bool look_up(const struct perf_event_attr *attr, double *rate, double *running)
{
	uint64_t pmu = pmu_of(attr);
	bool generic = attr->type == PERF_TYPE_HARDWARE;

	for (char *at = getenv("FAKE_PMU"); at && *at;) {
		uint64_t own_pmu = strtoull(at, &at, 0), config = strtoull(at + 1, &at, 0);

		*rate = strtod(at + 1, &at);
		*running = strtod(at + 1, &at);
		if (own_pmu == pmu && config == (generic ? attr->config & 0xff : attr->config))
			return true;
	}
	*rate = 0.1;
	*running = 1;
	return false;
}

long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	long words[SYSCALL_ARGUMENTS];
	double rate, running;
	va_list args;

	va_start(args, number);
	const struct perf_event_attr *asked = va_arg(args, const struct perf_event_attr *);
	for (int i = 1; i < SYSCALL_ARGUMENTS; i++)
		words[i] = va_arg(args, long);
	va_end(args);
	if (number != SYS_perf_event_open || asked->type == PERF_TYPE_SOFTWARE)
		return real(number, asked, words[1], words[2], words[3], words[4], words[5]);

	int leader = (int)words[3];
	struct group grown =
		leader >= 0 && leader < MAX_FILES ? groups[leader] : (struct group){ 0 };
	bool is_listed = look_up(asked, &rate, &running);
	int refusal = getenv("FAKE_COUNTERS") ? admit(&grown, asked, leader < 0)
		      : is_listed	      ? 0
					      : ENOENT;

	if (refusal) {
		errno = refusal;
		return -1;
	}

	struct perf_event_attr attr = *asked;

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_TASK_CLOCK;

	long fd = real(number, &attr, words[1], words[2], words[3], words[4]);

	if (fd < 0 || fd >= MAX_FILES)
		return fd;
	log_event(fd, leader, asked);
	groups[fd] = (struct group){
		.format = attr.read_format, .count = 1, .running = running, .rates = { rate }
	};
	if (leader < 0) {
		grown.format = attr.read_format;
		grown.running = running;
	}
	if (grown.count < MAX_MEMBERS)
		grown.rates[grown.count++] = rate;
	grown.running = is_crowded_out(&grown) ? 0 : grown.running;
	groups[leader < 0 ? fd : leader] = grown;
	return fd;
}

int close(int fd)
{
	if (fd >= 0 && fd < MAX_FILES)
		groups[fd].count = 0;
	return ((int (*)(int))dlsym(RTLD_NEXT, "close"))(fd);
}

/* value, enabled, running; or for a group: n, enabled, running, and n times value, id. */
ssize_t read(int fd, void *buffer, size_t size)
{
	ssize_t got = ((ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read"))(fd, buffer, size);
	uint64_t *words = buffer;

	if (got <= 0 || fd >= MAX_FILES || !groups[fd].count)
		return got;

	const struct group *group = &groups[fd];
	bool whole = group->format & PERF_FORMAT_GROUP;

	words[2] = (uint64_t)((double)words[1] * group->running);
	for (size_t i = 0; i < (whole ? group->count : 1); i++)
		words[whole ? 3 + 2 * i : 0] = (uint64_t)((double)words[2] * group->rates[i]);
	return got;
}
