#include "collect/usage.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "collect/proc.h"

/* Counted from the field after the command's name in /proc/PID/stat, and after "cpu" in
 * /proc/stat. */
enum { FAULTS = 7, PROCESS_USER = 11, PROCESS_SYSTEM, CHILDREN_USER, CHILDREN_SYSTEM, FIELDS };
enum { MACHINE_USER, MACHINE_NICE, MACHINE_SYSTEM };

struct usage usage_so_far(pid_t process)
{
	char *path = process ? xasprintf("/proc/%d/stat", (int)process) : xstrdup("/proc/stat");
	char *line = proc_text(path);
	const char *start = !line ? NULL : process ? strrchr(line, ')') : strchr(line, ' ');
	struct span rest = span_of(start ? start + 1 : "");
	double seconds[FIELDS], faults = 0;

	for (size_t i = 0; i < FIELDS; i++) {
		struct span word = span_word(&rest);

		seconds[i] =
			word.length ? strtod(word.at, NULL) / (double)sysconf(_SC_CLK_TCK) : NAN;
		faults += i >= FAULTS && i < PROCESS_USER
				  ? (word.length ? strtod(word.at, NULL) : NAN)
				  : 0;
	}
	free(line);
	free(path);
	if (!process)
		return (struct usage){ NAN,
				       seconds[MACHINE_USER] + seconds[MACHINE_NICE],
				       seconds[MACHINE_SYSTEM],
				       NAN,
				       NAN,
				       NAN,
				       NULL };
	return (struct usage){ NAN,
			       seconds[PROCESS_USER] + seconds[CHILDREN_USER],
			       seconds[PROCESS_SYSTEM] + seconds[CHILDREN_SYSTEM],
			       NAN,
			       faults,
			       NAN,
			       NULL };
}
