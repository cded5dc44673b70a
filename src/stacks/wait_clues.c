#include "stacks/wait_clues.h"

/*
 * The first row that any frame matches decides. A name matches with the prefixes and suffixes that
 * kernels and C libraries give it, as in __x64_sys_fsync and __GI___lll_lock_wait_private.
 */
static const struct clue {
	const char *names;
	enum wall_column reason;
	enum { PLAIN, FOR_PEER, POLL } kind;
} clues[] = {
	{ "io_schedule fsync fdatasync sys_sync sys_syncfs msync balance_dirty_pages io_getevents "
	  "folio_wait_bit wait_on_page_bit jbd2_log_wait_commit",
	  WALL_DISK, PLAIN },
	{ "lll_lock_wait pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock "
	  "pthread_rwlock futex_lock_pi lock_contended rwsem_down mutex_lock sys_flock fcntl_setlk",
	  WALL_LOCK, PLAIN },
	{ "accept accept4", WALL_IDLE, PLAIN },
	{ "pipe_read pipe_write pipe_wait fifo_open", WALL_PIPE, PLAIN },
	{ "nanosleep usleep", WALL_SLEEP, PLAIN },
	{ "sock_recvmsg sock_sendmsg sock_read_iter sock_write_iter sk_wait_data sk_stream_wait "
	  "unix_stream recv recvfrom recvmsg send sendto sendmsg connect",
	  WALL_NETWORK, PLAIN },
	{ "poll ppoll select pselect pselect6 epoll_wait epoll_pwait", WALL_NETWORK, POLL },
	{ "futex pthread_cond pthread_join pthread_clockjoin pthread_barrier sem_wait do_wait "
	  "wait4 waitpid waitid sigsuspend kernel_clone vfork",
	  WALL_OTHER, FOR_PEER },
};

static bool has_name(struct span function, struct span name)
{
	for (size_t at = 0; at + name.length <= function.length; at++) {
		size_t end = at + name.length;

		if ((!at || strchr("_:", function.at[at - 1])) &&
		    (end == function.length || strchr("_.@:", function.at[end])) &&
		    !memcmp(function.at + at, name.at, name.length))
			return true;
	}
	return false;
}

static uint8_t clue_of(struct span function)
{
	for (size_t row = 0; row < ARRAY_SIZE(clues); row++) {
		struct span rest = span_of(clues[row].names);

		for (struct span name; (name = span_word(&rest)).length;)
			if (has_name(function, name))
				return (uint8_t)row;
	}
	return ARRAY_SIZE(clues);
}

/* A user's function may have any name, so it is no clue, and nor are its callers. */
struct wait wait_clues_explain(struct wait_clues *waits, struct code *code,
			       const struct stack *stack)
{
	struct wait wait = { .state = WALL_NONE };
	size_t best = ARRAY_SIZE(clues);

	EACH (location, *stack) {
		uint32_t number = code_function_number(code, *location);
		const struct function *function = &code->functions.at[number];

		if (function_is_of_program(function))
			break;
		EXTEND(waits->clues, (size_t)number + 1);
		if (!waits->clues.at[number])
			waits->clues.at[number] = (uint8_t)(1 + clue_of(span_of(function->name)));
		best = MIN(best, waits->clues.at[number] - 1U);
	}
	if (best < ARRAY_SIZE(clues)) {
		wait.state = clues[best].reason;
		wait.is_passive = clues[best].kind == FOR_PEER;
		wait.is_unsure = clues[best].kind == POLL;
	}
	return wait;
}

void wait_clues_free(struct wait_clues *waits)
{
	free(waits->clues.at);
}
