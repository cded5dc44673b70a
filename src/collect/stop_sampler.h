/* Samples a running program by stopping its threads at polls: where perf events cannot be had, and
 * where a runtime's frames must be read at the very moment. */
#ifndef COLLECT_STOP_SAMPLER_H
#define COLLECT_STOP_SAMPLER_H

#include "collect/live_samples.h"
#include "collect/stops.h"

/* Zero it and set the first two, which it borrows. */
struct stop_sampler {
	struct live_samples *samples;
	struct tasks *tasks;

	struct stops *stops; /* NULL unless it is open */
	bool is_busy; /* there were threads for it at the last poll */
	struct taken_stop {
		const struct stop *stop;
		struct walk walk;
	} taken[MOST_STOPS];
	size_t taken_count;
	size_t next; /* the place in the list of tasks at which the next round begins */
	double count; /* of stops so far, each of which is a context switch */
	double released_at; /* when the latest of them ended */
	double accounted; /* the CPU seconds that were sampled or refused */
};

/* The command is our child, or 0. */
void stop_sampler_open(struct stop_sampler *sampler, pid_t command);
/* Call after each poll, before its findings are used. */
void stop_sampler_note_poll(struct stop_sampler *sampler);
/* Call at the very end of a poll, as threads may then stand still until the next is called. */
void stop_sampler_ask(struct stop_sampler *sampler);
/* Adds the samples of the threads that have stopped. Call after each SIGCHLD. */
int stop_sampler_take(struct stop_sampler *sampler, struct error *error);
void stop_sampler_close(struct stop_sampler *sampler);

#endif
