#include "collect/usage.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "collect/proc.h"

/* Counted from the field after the command's name in /proc/PID/stat, and after "cpu" in
 * /proc/stat. */
enum { FAULTS = 7, PROCESS_USER = 11, PROCESS_SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM };
enum { MACHINE_USER, MACHINE_NICE, MACHINE_SYSTEM };

/* The sum of the numbers in those places, both included, after the text; NaN if one is missing. */
static double sum_of(const char *text, int first, int last)
{
	struct span rest = span_of(text ? text : "");
	double sum = 0;

	span_word(&rest);
	for (int place = 0; place <= last; place++) {
		struct span word = span_word(&rest);

		sum += place < first ? 0 : word.length ? strtod(word.at, NULL) : NAN;
	}
	return sum;
}

static double seconds_of(const char *text, int first, int last)
{
	return sum_of(text, first, last) / (double)sysconf(_SC_CLK_TCK);
}

struct usage usage_of_machine(void)
{
	char *times = proc_text("/proc/stat"), *memory = proc_text("/proc/vmstat");
	struct usage usage = { NAN,
			       seconds_of(times, MACHINE_USER, MACHINE_NICE),
			       seconds_of(times, MACHINE_SYSTEM, MACHINE_SYSTEM),
			       NAN,
			       sum_of(memory ? strstr(memory, "pgfault ") : NULL, 0, 0),
			       sum_of(times ? strstr(times, "ctxt ") : NULL, 0, 0),
			       NULL };

	free(times);
	free(memory);
	return usage;
}

struct usage usage_so_far(const struct numbers *processes)
{
	struct usage usage = { NAN, 0, 0, NAN, 0, NAN, NULL };

	EACH (process, *processes) {
		char *line = proc_text(PROC_PATH("/proc/%d/stat", *process));
		const char *fields = line ? strrchr(line, ')') : NULL;

		if (fields) {
			usage.user += seconds_of(fields, PROCESS_USER, PROCESS_USER) +
				      seconds_of(fields, CHILDREN_USER, CHILDREN_USER);
			usage.system += seconds_of(fields, PROCESS_SYSTEM, PROCESS_SYSTEM) +
					seconds_of(fields, CHILDREN_SYSTEM, CHILDREN_SYSTEM);
			usage.faults += sum_of(fields, FAULTS, PROCESS_USER - 1);
		}
		free(line);
	}
	return usage;
}

static double count_of(const char *text, const char *key)
{
	return fmax(sum_of(strstr(text, key), 0, 0), 0);
}

struct transfers transfers_of(pid_t process)
{
	char text[256];

	proc_start(PROC_PATH("/proc/%d/io", (int)process), NULL, text, sizeof(text));
	return (struct transfers){ count_of(text, "syscr:"), count_of(text, "syscw:"),
				   count_of(text, "rchar:"), count_of(text, "wchar:") };
}

void transfers_add(struct transfers *sum, struct transfers more, double times)
{
	sum->reads += times * more.reads;
	sum->writes += times * more.writes;
	sum->read_bytes += times * more.read_bytes;
	sum->written_bytes += times * more.written_bytes;
}
