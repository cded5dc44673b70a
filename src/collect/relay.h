/* Our signals while a command runs: each reaches the command once, as if we were not there. */
#ifndef COLLECT_RELAY_H
#define COLLECT_RELAY_H

#include <signal.h>
#include <stdbool.h>

struct relay {
	sigset_t taken, mask_before;
	bool ignored_children; /* SIGCHLD, as we were started */
	pid_t witness; /* 0 for none */
	int channel; /* to it */
	int stop; /* the first signal that asked for an end, or 0 */
	bool stop_was_shared; /* it went to our whole process group */
};

/* From here to relay_close(), signals wait for relay_wait(). */
void relay_open(struct relay *relay);
void relay_close(struct relay *relay);
/* In a child of ours: sets its signals back to what we were started with. */
void relay_leave(const struct relay *relay);
/* Call once the command has been forked, and before it runs. */
void relay_start_witness(struct relay *relay);
void relay_end_witness(struct relay *relay);
/* Waits at most that long for a signal, which the command, unless 0, gets too. Returns it, or 0. */
int relay_wait(struct relay *relay, pid_t command, double seconds);
/* Takes the signals that are left once that command has ended, or between two if it is -1. */
void relay_finish(struct relay *relay, pid_t command);
/* Does not return. A shell ends its loop only if its child died of the signal. */
void die_of_signal(int number);

#endif
