#include "collect/commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/command_line.h"
#include "base/text.h"
#include "base/utf8.h"
#include "trace/programs.h"

/* A process that has held the run up for less is not asked for its file. */
#define LEAST_NAMED_NS 20e6
/* No process takes less CPU time. */
#define LEAST_PROCESS_SECONDS 200e-6

enum { MOST_ARGUMENTS = 256 };

void commands_note_starts(struct commands *commands)
{
	if (commands->has_records || !commands->tasks->has_started)
		return;
	EACH (task, commands->tasks->list) {
		bool is_started = task->is_new && (task->run_ns == 0 || task->ran > 0);

		commands->unseen -= is_started;
		if (is_started && task_is_leader(task))
			trace_observe(commands->trace,
				      &(struct observation){ OBSERVED_FORK, task_id(task),
							     .parent = { (uint32_t)task->process,
									 (uint32_t)task->process,
									 false } },
				      NULL);
	}
}

/* The first source file that is neither written nor only included. Other names may be secrets. */
static void find_file(pid_t process, char *file, size_t size)
{
	char text[16384];
	struct span rest = proc_start(PROC_PATH("/proc/%d/cmdline", (int)process), NULL, text,
				      sizeof(text)),
		    before = span_cut(&rest, '\0');

	for (int left = MOST_ARGUMENTS; rest.length && left && !*file; left--) {
		struct span word = span_cut(&rest, '\0');

		if (command_line_is_source(word.at) && !span_is_any(before, "-o -include")) {
			char *path = xasprintf("/proc/%d/%s/%s", (int)process,
					       *word.at == '/' ? "root" : "cwd", word.at);

			if (S_ISREG(proc_status(path, true).st_mode))
				snprintf(file, size, "%.*s", (int)size - 1, path_base(word.at));
			free(path);
		}
		before = word;
	}
}

static void keep_file(struct recording *recording, const char **kept, const char *file)
{
	char *text = text_printable(span_of(file));

	if (strcmp(*kept ? *kept : "", text) != 0)
		*kept = *text ? arena_strdup(&recording->arena, text) : NULL;
	free(text);
}

void commands_note_files(struct commands *commands)
{
	struct recording *recording = commands->trace->recording;

	EACH (task, commands->tasks->list) {
		if (!task_is_leader(task) || !task->process_has_run ||
		    !tasks_find(commands->tasks, task->parent))
			continue;

		const struct thread *process =
			machine_thread_of(&commands->trace->machine, (uint32_t)task->process);
		struct actor *program = program_named(recording, span_of(process->name));

		if (process->elapsed < LEAST_NAMED_NS)
			continue;

		struct lane *lane =
			thread_timeline_lane(&recording->timeline, (uint32_t)task->thread);

		if (!task->has_read_arguments)
			find_file(task->process, task->file, sizeof(task->file));
		task->has_read_arguments = true;
		if (lane)
			keep_file(recording, &lane->file, task->file);
		if (program->longest.pid == (uint32_t)task->process)
			keep_file(recording, &program->file, task->file);
	}
}

/* "0.20 0.18 0.12 1/80 11206". The IDs wrap around. */
void commands_count_ids(struct commands *commands)
{
	char text[80];
	const char *last =
		commands->has_records
			? NULL
			: strrchr(proc_start("/proc/loadavg", NULL, text, sizeof(text)).at, ' ');
	long id = last ? strtol(last, NULL, 10) : 0;

	commands->unseen += commands->last_id ? fmax((double)(id - commands->last_id), 0) : 0;
	commands->last_id = id;
}

/* Strangers take IDs too. */
void commands_finish(struct commands *commands, double unpolled_seconds)
{
	struct recording *recording = commands->trace->recording;

	commands_count_ids(commands);

	double unseen = floor(fmin(commands->unseen, unpolled_seconds / LEAST_PROCESS_SECONDS));

	recording->misses_starts = unseen > 0;
	if (unseen > 0)
		program_named(recording, span_of(UNPOLLED_NAME))->starts += unseen;
}
