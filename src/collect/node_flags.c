#include "collect/node_flags.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "collect/task_look.h"
#include "symbols/owner.h"

#define FLAGS "--perf-basic-prof-only-functions --interpreted-frames-native-stack"

static bool asks_for_map(struct span options)
{
	return span_find(options, "--perf-basic-prof") || span_find(options, "--perf_basic_prof");
}

static const char *own_options(void)
{
	const char *options = getenv("NODE_OPTIONS");

	return options ? options : "";
}

void node_flags_add(void)
{
	if (asks_for_map(span_of(own_options())))
		return;

	char *options = xasprintf("%s%s" FLAGS, own_options(), *own_options() ? " " : "");

	setenv("NODE_OPTIONS", options, 1);
	free(options);
}

void node_files_note(struct node_files *files, struct task *leader, struct roots *roots)
{
	char text[4096];

	if (!text_matches_any(NODE_PROGRAMS,
			      path_base(proc_link(PROC_PATH("/proc/%d/exe", (int)leader->process),
						  text, sizeof(text))
						.at)) ||
	    asks_for_map(span_of(own_options())) ||
	    asks_for_map(proc_start(PROC_PATH("/proc/%d/cmdline", (int)leader->process), NULL, text,
				    sizeof(text))) ||
	    keys_add(&files->processes, (uint32_t)leader->process) < files->of.count)
		return;
	*APPEND(files->of) = (struct node_process){
		roots_find(roots, leader->process), task_own_id(leader),
		xstrdup(proc_link(PROC_PATH("/proc/%d/cwd", (int)leader->process), text,
				  sizeof(text))
				.at)
	};
}

/* Some versions write a log of V8's too. A process in another root keeps it, as its links may lead
 * anywhere. */
static void remove_files(const struct node_process *process)
{
	int temporary = openat(process->root, process->root ? "tmp" : "/tmp",
			       O_PATH | O_DIRECTORY | O_CLOEXEC | (process->root ? O_NOFOLLOW : 0));
	DIR *folder = process->root ? NULL : opendir(process->folder);

	if (temporary >= 0) {
		unlinkat(temporary, PROC_PATH("perf-%d.map", (int)process->own_id), 0);
		close(temporary);
	}
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (text_matches_any(PROC_PATH("isolate-0x*-%d-v8.log", (int)process->own_id),
				     entry->d_name))
			unlinkat(dirfd(folder), entry->d_name, 0);
	closedir(folder);
}

void node_files_remove(struct node_files *files, struct recording *recording)
{
	if (files->of.count)
		RECORDING_LIMIT(recording, LIMIT_RUNTIME_FLAGS,
				"NODE_OPTIONS had " FLAGS
				" added, to name the functions. That slows Node's start a little; "
				"--no-runtime-flags leaves it out");
	EACH (process, files->of) {
		remove_files(process);
		free(process->folder);
	}
	free(files->of.at);
	keys_free(&files->processes);
	*files = (struct node_files){ 0 };
}
