/* Has each Node that a command starts write its perf map, and removes what that leaves behind. */
#ifndef COLLECT_NODE_FLAGS_H
#define COLLECT_NODE_FLAGS_H

#include "collect/task_list.h"
#include "counts/recording.h"
#include "symbols/roots.h"

/* Zeroed, it has seen no Node. */
struct node_files {
	struct keys processes;
	VECTOR(struct node_process {
		int root; /* as in struct module */
		pid_t own_id;
		char *folder; /* its working one */
	}) of; /* numbered like the processes */
};

/* In the child, before its exec. It leaves alone a user who has asked for the map already. */
void node_flags_add(void);
/* Call for each process that is new or has a new name. */
void node_files_note(struct node_files *files, struct task *leader, struct roots *roots);
/* Once the names have been read. It says in the recording what was added. */
void node_files_remove(struct node_files *files, struct recording *recording);

#endif
