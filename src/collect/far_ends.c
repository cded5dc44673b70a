#include "collect/far_ends.h"

#include <stdlib.h>
#include <string.h>

#include "collect/task_look.h"

/* A search that is begun may take so long, and is paid for afterwards. */
#define MOST_SEARCH_SECONDS 0.05

/* glibc's mutex has its owner after the futex and a count. */
enum { OWNER_OFFSET = 8, CONTENDED = 2, FUTEX_OWNER_MASK = 0x3fffffff };

/* The ID is one of the process's own PID namespace. */
static struct far_end thread_known_as(const struct tasks *tasks, pid_t process, uint32_t id)
{
	struct task *leader = tasks_find(tasks, process);

	if (!id || id > FUTEX_OWNER_MASK)
		return (struct far_end){ 0 };
	if (!leader || task_own_id(leader) == process) {
		const struct task *task = tasks_find(tasks, (pid_t)id);
		bool is_there = leader ? task && task->process == process
				       : proc_status(TASK_PATH(process, id, "stat"), true).st_mode;

		return is_there ? (struct far_end){ process, (pid_t)id } : (struct far_end){ 0 };
	}
	EACH (task, tasks->list)
		if (task->process == process && task_own_id(task) == (pid_t)id)
			return (struct far_end){ process, task->thread };
	return (struct far_end){ 0 };
}

/* A thread that joins another waits on that one's ID. Robust and inheriting mutexes hold the
 * owner's. */
static struct far_end futex_holder(const struct tasks *tasks, struct far_end waiter,
				   struct wait wait, const struct awaited *awaited)
{
	uint32_t words[OWNER_OFFSET / sizeof(uint32_t) + 1] = { 0 };

	if (wait.state != WALL_LOCK)
		return thread_known_as(tasks, waiter.process,
				       awaited->value > CONTENDED ? awaited->value : 0);
	proc_memory(waiter.thread, awaited->word, words, sizeof(words));
	return thread_known_as(tasks, waiter.process,
			       words[0] > CONTENDED ? words[0] & FUTEX_OWNER_MASK
			       : words[0]	    ? words[ARRAY_SIZE(words) - 1]
						    : 0);
}

static struct far_end only_child(struct far_end waiter)
{
	char text[32], *rest = text;

	proc_start(TASK_PATH(waiter.process, waiter.thread, "children"), NULL, text, sizeof(text));

	pid_t child = (pid_t)strtol(rest, &rest, 10);

	return (struct far_end){ strtol(rest, NULL, 10) ? 0 : child, 0 };
}

struct far_end far_ends_now(const struct far_ends *ends, struct far_end waiter, struct wait wait,
			    const struct awaited *awaited)
{
	if (awaited->kind == AWAITS_FUTEX)
		return futex_holder(ends->tasks, waiter, wait, awaited);
	return awaited->kind == AWAITS_CHILD ? only_child(waiter) : awaited->far;
}

/* "1: FLOCK ADVISORY WRITE 123 08:01:456 0 EOF". A waiter's line has "->" after its number. */
static pid_t lock_holder(ino_t inode)
{
	char *text = proc_text("/proc/locks"), end[32];
	pid_t holder = 0;

	snprintf(end, sizeof(end), ":%llu ", (unsigned long long)inode);
	for (struct span rest = span_of(text ? text : ""); rest.length && !holder;) {
		struct span line = span_cut(&rest, '\n');

		if (!span_find(line, end) || span_find(line, "->"))
			continue;
		for (int word = 0; word < 4; word++)
			span_word(&line);
		holder = (pid_t)MAX(strtol(line.at, NULL, 10), 0);
	}
	free(text);
	return holder;
}

static struct connection connection_of(struct far_ends *ends, struct far_end waiter, int descriptor,
				       ino_t inode)
{
	struct known_socket *known = &ends->sockets[inode % KNOWN_SOCKETS];

	if (known->inode == inode)
		return known->connection;

	struct connection connection = proc_connection(waiter.process, descriptor);

	if (connection.role || !(ends->allowance > 0))
		return connection;
	*known = (struct known_socket){ inode, sockets_far_end(waiter.thread, inode) };
	return known->connection;
}

/* It has the link of the descriptor as its name so far. */
static void follow_descriptor(struct far_ends *ends, struct far_end waiter, struct awaited *awaited,
			      struct stat file, struct awaited_name *name)
{
	double deadline = ends->allowance > 0 ? proc_now() + MOST_SEARCH_SECONDS : 0;

	awaited->is_for_answer = !awaited->is_write;
	if (S_ISFIFO(file.st_mode)) {
		awaited->far.process =
			holders_find(&ends->holders, span_of(name->text),
				     awaited->is_write ? READING_END : WRITING_END, deadline);
		*name = (struct awaited_name){ TIE_PROCESS, "" };
	} else if (S_ISSOCK(file.st_mode)) {
		struct connection connection =
			connection_of(ends, waiter, awaited->descriptor, file.st_ino);

		name->kind = TIE_SOCKET;
		snprintf(name->text, sizeof(name->text), "%s", connection.address);
		awaited->is_for_answer &= connection.turn != TURN_OURS;
		awaited->sent = (struct sent_so_far){ file.st_ino, connection.sent };
		if (connection.peer)
			awaited->far.process = holders_find(
				&ends->holders,
				span_of(PROC_PATH("socket:[%llu]",
						  (unsigned long long)connection.peer)),
				EITHER_END, deadline);
	} else if (awaited->kind == AWAITS_FILE_LOCK && ends->allowance > 0) {
		awaited->far.process = lock_holder(file.st_ino);
	}
}

struct awaited_name far_ends_find(struct far_ends *ends, struct far_end waiter, struct wait wait,
				  struct awaited *awaited)
{
	struct awaited_name name = { wait.state == WALL_NETWORK ? TIE_SOCKET
				     : wait.state == WALL_PIPE	? TIE_PROCESS
				     : wait.state == WALL_DISK	? TIE_FILE
								: TIE_THREAD,
				     "" };
	struct proc_path path =
		proc_path("/proc/%d/fd/%d", (int)waiter.thread, awaited->descriptor);
	double start = proc_now();

	if ((awaited->kind != AWAITS_DESCRIPTOR && awaited->kind != AWAITS_FILE_LOCK) ||
	    !proc_link(path.text, name.text, sizeof(name.text)).length)
		return name;
	name.kind = TIE_FILE;
	if (wait.state != WALL_DISK)
		follow_descriptor(ends, waiter, awaited, proc_status(path.text, true), &name);
	ends->allowance -= proc_now() - start;
	return name;
}
