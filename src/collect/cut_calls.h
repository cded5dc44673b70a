/*
 * Mends the system call that stopping a thread has cut short, by the thread's registers. Only on
 * x86-64: elsewhere the result has overwritten the first argument, which ptrace cannot get back.
 */
#ifndef COLLECT_CUT_CALLS_H
#define COLLECT_CUT_CALLS_H

#ifdef __x86_64__

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

/* Whether the call was about to wait, and has done nothing. */
bool cut_call_was_waiting(const struct user_regs_struct *call);
/* Turns its EINTR into a restart, unless a signal's handler runs first. False if it had none. */
bool cut_call_restart(struct user_regs_struct *call);
/*
 * Whether the call has moved fewer bytes than it would have, had nothing come between. The thread
 * then goes on with the next of them if it is given the registers "rest".
 */
bool cut_call_rest(pid_t thread, const struct user_regs_struct *call,
		   struct user_regs_struct *rest);
/* Whether moving the same bytes once more would do harm. */
bool cut_call_moves_data(const struct user_regs_struct *call);

#endif

#endif
