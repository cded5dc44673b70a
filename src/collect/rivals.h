/* The strangers that take the CPUs for which a program queues. */
#ifndef COLLECT_RIVALS_H
#define COLLECT_RIVALS_H

#include "collect/task_list.h"
#include "counts/ties.h"

/* Zeroed, it has not looked yet. */
struct rivals {
	struct keys index; /* of all processes, at the last look */
	VECTOR(double) seconds; /* their CPU time by then */
	double looked_at, next_look;
};

/* Call now and then while the program queues. The tie's time is the CPU time that its peers took.
 */
void rivals_look(struct rivals *rivals, const struct tasks *tasks, struct ties *ties);
void rivals_free(struct rivals *rivals);

#endif
