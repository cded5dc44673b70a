#include "method/side_costs.h"

#include <string.h>

/* The kernel's time to fork, execute and end a program is at most this, and the user time about
 * that: the loader's, and all of a process that no clock tick met. */
#define MOST_START_SECONDS 3e-3
#define START_USER_SECONDS 0.6e-3
/* To fork and reap a brief process takes its parent up to this share of the child's time. */
#define PARENT_SHARE 0.5
/* With more time than this to each wait, what the other end does matters more than the trip. */
#define MOST_TRIP_SECONDS 500e-6
/* The system calls of a trip and its wake-up each take up to this. */
#define TRIP_CALL_SECONDS 40e-6
/* User code up to this share of those calls is the way into them. The rest is work that stays. */
#define TRIP_USER_SHARE 0.3
/* With more bytes to each wait, the data flows one way. */
#define MOST_TRIP_BYTES 8192
/* System time up to this multiple of the waits for memory counts as reclaim. */
#define MOST_RECLAIM 4
/* For a byte, from the page cache or into it. */
#define COPY_SECONDS 0.1e-9
/* Reads and writes matter if they could take half of the system time, at these costs. */
#define MOST_CALL_SECONDS 10e-6
#define MOST_BYTE_SECONDS 1e-9
/* From this size on, a call itself costs little beside its data. */
#define LARGE_CALL_BYTES 32768

enum { LEAST_STARTS = 10, LEAST_TRIPS = 200 };

static double share(const struct walltime_rows *rows, enum wall_node node)
{
	return fmax(rows->shares[node], 0);
}

/*
 * Others can have taken only what it did not use of its CPUs, and only what they did use. Where no
 * record names a CPU, it has as many as it ever used at once.
 */
void side_costs_of_queue(struct walltime_rows *rows, const struct recording *recording)
{
	double usable = isnan(rows->cpus_available) && recording->most_running
				? recording->most_running
				: rows->cpus_available,
	       queue = share(rows, NODE_WAITING_FOR_CPU) - rows->throttled,
	       runnable = share(rows, NODE_RUNNING) + queue,
	       unused = runnable - rows->cpus_used / usable,
	       taken = runnable * rows->cpus_taken / (rows->cpus_taken + rows->cpus_used);

	if (!isnan(unused) && queue > 0 && share(rows, NODE_RUNNING) > 0)
		rows->own_queue = queue - fmax(fmin(fmin(unused, taken), queue), 0);
}

/* The share of the elapsed time that so much CPU time stands for. */
static double share_of_cpu(const struct walltime_rows *rows, double seconds)
{
	return share(rows, NODE_RUNNING) * seconds / (rows->cpus_used * rows->seconds);
}

/* The CPU seconds of processes that did more than start: each program's busiest, at least. */
static double lasting_seconds(const struct actors *programs)
{
	double all = 0;

	EACH (program, *programs) {
		double busiest = program->most_cpu_ns / 1e9 - MOST_START_SECONDS,
		       beyond_starts = program->thread_ns[WALL_RUNNING] / 1e9 -
				       fmax(program->starts, 1) * MOST_START_SECONDS;

		if (strcmp(program->name, UNPOLLED_NAME) != 0)
			all += fmax(fmax(busiest, beyond_starts), 0);
	}
	return all;
}

static void take_out_starts(struct walltime_rows *rows, const struct actors *programs)
{
	double *shares = rows->shares, kernel = share(rows, NODE_KERNEL),
	       starts = actors_starts(programs),
	       brief = fmax(rows->cpus_used * rows->seconds - lasting_seconds(programs), 0),
	       most = share_of_cpu(rows, (1 + PARENT_SHARE) * brief),
	       user = fmin(fmin(share(rows, NODE_USER), fmax(most / 2, most - kernel)),
			   share_of_cpu(rows, starts * START_USER_SECONDS)),
	       system = fmin(fmin(kernel, most - user),
			     share_of_cpu(rows, starts * MOST_START_SECONDS));

	if (starts < LEAST_STARTS || !(kernel > 0))
		return;
	for (enum wall_node node = NODE_KERNEL; node <= NODE_PAGE_FAULTS; node++)
		shares[node] *= 1 - system / kernel;
	rows->disk_calls = fmin(rows->disk_calls, share(rows, NODE_SYSTEM_CALLS));
	shares[NODE_USER] -= user;
	shares[NODE_STARTING] = system + user;
}

/* Only a pipe's bytes are always among those that are read and written. */
static bool is_stream(const struct tie *tie, const struct transfers *moved)
{
	return tie->answers < tie->waits / 2 ||
	       (tie->of.kind == TIE_PROCESS && moved->read_bytes > MOST_TRIP_BYTES * tie->waits);
}

/* Between processes of its own one side always runs, so the trips show only as system calls. */
static void find_trips(struct walltime_rows *rows, const struct recording *recording)
{
	const struct tie *most = NULL;
	double trips = 0;

	EACH (tie, recording->ties) {
		if ((tie->of.state != WALL_NETWORK && tie->of.state != WALL_PIPE) ||
		    is_stream(tie, &recording->transfers) ||
		    tie->thread_ns / 1e9 > MOST_TRIP_SECONDS * tie->waits)
			continue;
		trips += tie->waits;
		most = !most || tie->waits > most->waits ? tie : most;
	}
	if (!most || trips < LEAST_TRIPS)
		return;

	double calls = fmin(share(rows, NODE_SYSTEM_CALLS) - rows->disk_calls,
			    share_of_cpu(rows, trips * TRIP_CALL_SECONDS));

	rows->trips = (struct round_trips){
		most, most->of.is_inner ? NODE_SYSTEM_CALLS : wall_node_of(most->of.state), calls,
		fmin(share(rows, NODE_WAITING_FOR_CPU) - rows->throttled - rows->own_queue,
		     trips * TRIP_CALL_SECONDS / rows->seconds),
		fmin(share(rows, NODE_USER), TRIP_USER_SHARE * calls)
	};
	if (most->of.is_inner && calls < share(rows, NODE_SYSTEM_CALLS) / 2)
		rows->trips = (struct round_trips){ 0 };
}

static void judge_transfers(struct walltime_rows *rows, const struct transfers *moved)
{
	double calls = moved->reads + moved->writes,
	       bytes = moved->read_bytes + moved->written_bytes;

	rows->transfers.matter = calls * MOST_CALL_SECONDS + bytes * MOST_BYTE_SECONDS >
				 rows->shares[NODE_SYSTEM_CALLS] * rows->seconds / 2;
	rows->transfers.are_large = rows->transfers.matter && bytes > LARGE_CALL_BYTES * calls;
}

/* Samples share the running time. */
void side_costs_of_services(struct walltime_rows *rows, const struct recording *recording,
			    struct calls *calls)
{
	double sums[ACTIVITY_COUNT] = { 0 }, all = 0;
	uint32_t column = NO_NAME;

	EACH (number, calls->events) {
		const struct event *event =
			*number == NO_EVENT ? NULL : &recording->events.at[*number];

		if (event && (event->wall == WALL_RUNNING || (column == NO_NAME && !event->wall &&
							      event->meaning->role == ROLE_CLOCK)))
			column = (uint32_t)(number - calls->events.at);
	}
	EACH (weight, calls->weights) {
		double value = weight->column != column ? 0
			       : rows->was_watched	? weight->value
							: calls_elapsed(calls, weight);

		sums[calls->frames.at[weight->frame].activity] += value;
		all += value;
	}
	for (enum service service = 0;
	     service < SERVICE_COUNT && all > 0 && !isnan(rows->shares[NODE_USER]); service++) {
		if (!calls->servers[service])
			continue;
		rows->shares[NODE_COLLECTOR + service] = fmin(
			share(rows, NODE_RUNNING) * sums[ACTIVITY_COLLECTOR + service] / all,
			share(rows, NODE_USER) -
				(service == SERVICE_COMPILER ? share(rows, NODE_COLLECTOR) : 0));
		rows->service_advice[service] = calls->servers[service]->services[service].advice;
	}
}

void side_costs_of_run(struct walltime_rows *rows, const struct recording *recording)
{
	const struct transfers *moved = &recording->transfers;
	double memory = share(rows, NODE_MEMORY);

	if (!(rows->cpus_used > 0))
		return;
	rows->copying =
		fmin(share(rows, NODE_SYSTEM_CALLS),
		     share_of_cpu(rows, COPY_SECONDS * (moved->read_bytes + moved->written_bytes)));
	if (memory > 0)
		rows->reclaim = fmin((share(rows, NODE_KERNEL) - rows->copying) * memory /
					     (memory + share(rows, NODE_DISK)),
				     MOST_RECLAIM * memory);
	take_out_starts(rows, &recording->programs);
	judge_transfers(rows, moved);
	find_trips(rows, recording);
}
