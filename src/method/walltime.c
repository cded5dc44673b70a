#include "method/walltime.h"

#include "method/side_costs.h"
#include "method/walltime_advice.h"
#include "profile/wall_times.h"

/* A wait, or the kernel, is named from this share on: unlike user code, it could go altogether. */
#define LEAST_SHARE 0.25
/* Where only the CPU time is known, starting the program counts as blocked too. */
#define LEAST_UNSEEN_SHARE 0.5
#define LEAST_UNSEEN_SECONDS 0.05
#define MOSTLY_IDLE 0.75
/* A fault takes so many times as long where a virtual machine's host has yet to supply the page. */
#define COSTLY_FAULT 10
/* The fault of a huge page. What samples show beyond it is the time of interrupts. */
#define MOST_FAULT_SECONDS 500e-6
/* The trap and the misses after it count as user time: this share of a fault, on our virtual
 * machines. */
#define FAULT_USER_SHARE 0.15
/* System time up to this multiple of the disk waits counts as the disk's. */
#define MOST_DISK_CALLS 2
/* A thread that is woken queues while its waker finishes. In timeslices this short, that is the
 * wait. */
#define HAND_OVER_SECONDS 30e-6
#define FEW_POLLS_SECONDS 0.1
/* Sums of the same time differ by less than this share. */
#define ROUNDING 1e-6
/* From this share of the time on, what was not observed matters, and so does one thing that is
 * waited for. */
#define NOTABLE_SHARE 0.1
/* Threads that wake each other this often may be passing a lock of their own making. */
#define MANY_HAND_OVERS_A_SECOND 300
/* Something is left of every run. */
#define MOST_TRIP_SAVING 0.96

static double or_zero(double value)
{
	return isnan(value) ? 0 : value;
}

/* Threads cannot have run for longer than their CPU time, which is NaN if unknown. */
static void share_watched(struct walltime_rows *rows, const double *columns, double cpu)
{
	double *shares = rows->shares;

	rows->seconds = columns[WALL_TIME];
	rows->idle = or_zero(columns[WALL_IDLE]) / rows->seconds;
	rows->throttled = or_zero(columns[WALL_THROTTLED]) / rows->seconds;
	rows->cpus_available = columns[WALL_CPUS] / rows->seconds;
	rows->cpus_taken = columns[WALL_TAKEN] / rows->seconds;
	rows->sync = or_zero(columns[WALL_SYNC]) / rows->seconds;
	rows->unsure = or_zero(columns[WALL_UNSURE]) / rows->seconds;
	shares[NODE_RUNNING] = fmin(or_zero(columns[WALL_RUNNING]), cpu) / rows->seconds;
	shares[NODE_WAITING_FOR_CPU] =
		or_zero(columns[WALL_RUNQUEUE]) / rows->seconds + rows->throttled;
	double unobserved =
		(or_zero(columns[WALL_UNOBSERVED]) + fmax(columns[WALL_RUNNING] - cpu, 0)) /
		rows->seconds;

	shares[NODE_STOPPED] =
		columns[WALL_STOPPED] > 0 ? columns[WALL_STOPPED] / rows->seconds : NAN;
	shares[NODE_UNOBSERVED] = unobserved > ROUNDING ? unobserved : NAN;
	shares[NODE_BLOCKED] =
		fmax(1 - shares[NODE_RUNNING] - shares[NODE_WAITING_FOR_CPU] -
			     or_zero(shares[NODE_STOPPED]) - or_zero(shares[NODE_UNOBSERVED]),
		     0);
	for (int node = NODE_DISK; node <= NODE_OTHER; node++)
		shares[node] = columns[wall_nodes[node].column] / rows->seconds;
	if (rows->idle > 0)
		shares[NODE_NETWORK] = or_zero(shares[NODE_NETWORK]) + rows->idle;
}

/* Block by block, so that a burst of many threads does not hide a wait at another time. */
static double running_seconds(const struct selection *selection, const struct totals *totals,
			      double cpu)
{
	double running = 0;

	for (size_t i = 0; i < selection->blocks.count; i++) {
		const struct sums *block = &selection->blocks.at[i];

		if (block->all.count)
			running +=
				MIN(wall_times_of(selection_recording(selection), block).task_clock,
				    block->seconds);
	}
	return totals->timed && selection->blocks.count && !selection->pmu && running > 0 ? running
											  : cpu;
}

static void share_running(struct walltime_rows *rows, const struct wall_times *times, double cpu)
{
	double *shares = rows->shares, all = times->user + times->system;

	/* The times of a parent alone say little of its children. */
	if (!(all > 0) || all < cpu / 2)
		return;
	shares[NODE_USER] = shares[NODE_RUNNING] * times->user / all;
	shares[NODE_KERNEL] = shares[NODE_RUNNING] * times->system / all;
	rows->library = fmin(shares[NODE_RUNNING] * or_zero(times->columns[WALL_LIBRARY]) / all,
			     shares[NODE_USER]);
	rows->has_guessed_faults = isnan(times->columns[WALL_FAULTS]);

	double faults = rows->has_guessed_faults ? times->faults * FAULT_SECONDS
						 : MIN(times->columns[WALL_FAULTS],
						       times->faults * MOST_FAULT_SECONDS);

	shares[NODE_PAGE_FAULTS] = shares[NODE_RUNNING] * MIN(times->system, faults) / all;
	shares[NODE_SYSTEM_CALLS] = shares[NODE_KERNEL] - shares[NODE_PAGE_FAULTS];
	rows->disk_calls =
		fmin(shares[NODE_RUNNING] * or_zero(times->columns[WALL_DISK_CALLS]) / all,
		     fmin(shares[NODE_SYSTEM_CALLS], MOST_DISK_CALLS * or_zero(shares[NODE_DISK])));
}

/* Which of the kernel's samples are of page faults is seen in their stacks, and needs no guess. */
static void share_sampled(struct walltime_rows *rows, const struct sampled_time *time)
{
	double *shares = rows->shares, each = shares[NODE_RUNNING] / time->cpu;

	shares[NODE_USER] = each * time->user;
	shares[NODE_KERNEL] = each * time->system;
	shares[NODE_PAGE_FAULTS] = each * time->faults;
	shares[NODE_SYSTEM_CALLS] = each * (time->system - time->faults);
	rows->library = each * time->library;
	rows->cpus_used = time->cpu / rows->seconds;
	rows->was_sampled = true;
	rows->omits_kernel = time->omits_kernel;
}

/* Counts for each CPU, or of a whole machine, include its idle time. */
static bool is_of_machine(const struct selection *selection, const struct totals *totals)
{
	if (totals->is_of_machine)
		return true;
	return selection->whole && scope_is_ranked(selection_recording(selection)->by) &&
	       !selection->blocks.count && selection_recording(selection)->by != BY_THREAD;
}

static struct walltime_rows measure(const struct selection *selection, const struct totals *totals)
{
	struct wall_times times = wall_times_of(selection_recording(selection), selection->sums);
	struct walltime_rows rows = { .seconds = totals->seconds,
				      .cpus_available = NAN,
				      .cpus_taken = NAN,
				      .was_watched = times.columns[WALL_TIME] > 0 };
	double cpu = isnan(times.task_clock) || totals->is_of_machine ? totals->cpu_seconds
								      : times.task_clock;
	const struct sampled_time *sampled = &selection_recording(selection)->sampled_time;
	bool has_samples = !selection->whole && sampled->running > 0;

	for (int node = 0; node < WALL_NODE_COUNT; node++)
		rows.shares[node] = NAN;
	if (!isnan(totals->times.user + totals->times.system)) {
		times.user = totals->times.user;
		times.system = totals->times.system;
	}
	if (isnan(rows.seconds))
		rows.seconds = totals->times.elapsed;
	if (rows.was_watched) {
		share_watched(&rows, times.columns,
			      selection->whole || totals->sampled || isnan(times.task_clock)
				      ? NAN
				      : fmax(times.task_clock, times.user + times.system));
	} else if (has_samples) {
		rows.seconds = sampled->span;
		rows.shares[NODE_RUNNING] = sampled->running / sampled->span;
		rows.shares[NODE_BLOCKED] = 1 - rows.shares[NODE_RUNNING];
	} else if (rows.seconds > 0 && cpu >= 0 && !totals->sampled &&
		   !is_of_machine(selection, totals)) {
		rows.shares[NODE_RUNNING] =
			fmin(running_seconds(selection, totals, cpu) / rows.seconds, 1);
		rows.shares[NODE_BLOCKED] = 1 - rows.shares[NODE_RUNNING];
	}
	if (isnan(cpu) && !selection->whole && selection_recording(selection)->switched_seconds > 0)
		cpu = selection_recording(selection)->switched_seconds;
	rows.cpus_used = cpu / rows.seconds;
	rows.timeslice_seconds = cpu / times.switches;
	if (has_samples)
		share_sampled(&rows, sampled);
	else
		share_running(&rows, &times, or_zero(cpu));
	if (isnan(rows.cpus_available) && selection_recording(selection)->cpus_seen &&
	    rows.was_watched)
		rows.cpus_available = selection_recording(selection)->cpus_seen;
	side_costs_of_queue(&rows, selection_recording(selection));
	if (!selection->whole && rows.was_watched)
		side_costs_of_run(&rows, selection_recording(selection));
	return rows;
}

/* Its threads that queue behind each other wait for what the running ones do. */
static double with_queue(const struct walltime_rows *rows, double running)
{
	return running *
	       (rows->own_queue > 0 ? 1 + rows->own_queue / rows->shares[NODE_RUNNING] : 1);
}

/* Waiting to be given work is no cause. A fast disk takes less time than asking it does. */
static double blame_of(const struct walltime_rows *rows, enum wall_node node)
{
	double share = or_zero(rows->shares[node]), kernel = or_zero(rows->shares[NODE_KERNEL]),
	       trips = rows->trips.tie && node == rows->trips.node
			       ? with_queue(rows, rows->trips.calls) + rows->trips.queue
			       : 0;

	if (node == NODE_NETWORK || node == NODE_BLOCKED)
		return share - rows->idle + trips;
	if (node == NODE_DISK || node == NODE_MEMORY)
		return share + (node == NODE_DISK ? rows->disk_calls : rows->reclaim);
	if (node == NODE_WAITING_FOR_CPU)
		return share - rows->own_queue - rows->trips.queue;
	if (node > NODE_WAITING_FOR_CPU)
		return share + trips;
	if (node >= NODE_KERNEL && node <= NODE_PAGE_FAULTS && kernel > 0)
		share *= 1 - rows->reclaim / kernel;
	return trips + with_queue(rows, node == NODE_SYSTEM_CALLS
						? share - rows->disk_calls - rows->trips.calls
						: share);
}

static bool is_leaf(const struct walltime_rows *rows, enum wall_node node)
{
	for (size_t child = node + 1;
	     child < WALL_NODE_COUNT && wall_nodes[child].level > wall_nodes[node].level; child++)
		if (!isnan(rows->shares[child]))
			return false;
	return !isnan(rows->shares[node]);
}

/* A compiler mostly runs beside the program, which waits for it only where little else runs. */
static bool may_be_loss(const struct walltime_rows *rows, enum wall_node node)
{
	return is_leaf(rows, node) &&
	       (node != NODE_COMPILER || 2 * rows->shares[node] > rows->shares[NODE_USER]);
}

/* The largest leaf that is not the program's own work, leaving one out; NODE_RUNNING for none. */
static enum wall_node largest_loss(const struct walltime_rows *rows, enum wall_node except)
{
	enum wall_node best = NODE_RUNNING;

	for (enum wall_node node = NODE_COLLECTOR; node < NODE_UNOBSERVED; node++)
		if (node != except && may_be_loss(rows, node) &&
		    (!best || blame_of(rows, node) > blame_of(rows, best)))
			best = node;
	return best;
}

/* The share of the time in which it was observed, and had work to do. */
static double share_at_work(const struct walltime_rows *rows)
{
	return 1 - rows->idle - or_zero(rows->shares[NODE_UNOBSERVED]);
}

/*
 * A cause takes more along than its own share: a wait for the disk the system calls that start it,
 * a fault the call that unmaps the page, and a system call its way in and out of the C library.
 */
static double saving_of(const struct walltime_rows *rows, enum wall_node node)
{
	double own = blame_of(rows, node), calls = or_zero(rows->shares[NODE_SYSTEM_CALLS]);

	if (rows->trips.tie && node == rows->trips.node)
		return fmin(own + with_queue(rows, rows->trips.user) +
				    (node == NODE_SYSTEM_CALLS
					     ? or_zero(rows->shares[wall_node_of(
						       rows->trips.tie->of.state)]) -
						       rows->idle
					     : 0),
			    fmax(own, MOST_TRIP_SAVING));
	if (node == NODE_DISK)
		return rows->shares[NODE_DISK] +
		       fmin(fmax(calls - rows->copying, 0) + rows->library,
			    fmax(rows->shares[NODE_DISK], rows->disk_calls + rows->library));
	if (node == NODE_PAGE_FAULTS)
		return own + fmin(calls, own) +
		       fmin(FAULT_USER_SHARE * own, or_zero(rows->shares[NODE_USER]) / 2);
	return own + (node == NODE_SYSTEM_CALLS ? fmin(rows->library, own) : 0);
}

static bool is_large(const struct walltime_rows *rows, enum wall_node node)
{
	double share = node == NODE_PAGE_FAULTS ? saving_of(rows, node) : blame_of(rows, node);

	if (node == NODE_BLOCKED && !rows->was_watched)
		return share >= LEAST_UNSEEN_SHARE && share * rows->seconds >= LEAST_UNSEEN_SECONDS;
	/* User and sys time are told apart by a tick of some milliseconds. */
	if (node < NODE_WAITING_FOR_CPU &&
	    rows->shares[NODE_RUNNING] * rows->seconds < LEAST_UNSEEN_SECONDS)
		return false;
	return share > 0 && share >= LEAST_SHARE * share_at_work(rows);
}

/* On a fast disk, copying can take longer than the waits for memory, but no limit changes it. */
static bool copying_hides_memory(const struct walltime_rows *rows)
{
	return is_large(rows, NODE_MEMORY) &&
	       blame_of(rows, NODE_MEMORY) > blame_of(rows, NODE_SYSTEM_CALLS) - rows->copying;
}

/* Threads that queue behind each other count as running. */
static double share_busy(const struct walltime_rows *rows)
{
	return rows->shares[NODE_RUNNING] + rows->own_queue;
}

/* Where the waits are told apart, running need only take longer than any one of them. */
static bool mainly_runs(const struct walltime_rows *rows, enum wall_node loss)
{
	double running = share_busy(rows);

	return running > 0.5 * share_at_work(rows) ||
	       (rows->was_watched && running > 0 && running >= blame_of(rows, loss));
}

static enum outcome decide(struct walltime_rows *rows)
{
	enum wall_node cause = largest_loss(rows, NODE_RUNNING);

	if (cause == NODE_SYSTEM_CALLS && copying_hides_memory(rows))
		cause = NODE_MEMORY;
	if (rows->idle > 0 && rows->idle >= MOSTLY_IDLE * (rows->idle + share_at_work(rows)))
		return OUTCOME_NO_WORK;
	if (share_at_work(rows) < NOTABLE_SHARE &&
	    share_at_work(rows) * rows->seconds < FEW_POLLS_SECONDS)
		return OUTCOME_NO_COUNTS;
	if (!cause || !is_large(rows, cause)) {
		if (rows->seconds < LEAST_UNSEEN_SECONDS)
			return OUTCOME_TOO_SHORT;
		if (mainly_runs(rows, cause))
			cause = rows->shares[NODE_USER] > rows->shares[NODE_KERNEL] ? NODE_USER
										    : NODE_RUNNING;
		else if (!rows->was_watched || !cause || !(blame_of(rows, cause) > 0))
			return OUTCOME_NO_COUNTS;
	}
	rows->found = cause;
	return OUTCOME_BOUND;
}

static enum wall_node found_without_disk_calls(struct walltime_rows rows)
{
	rows.disk_calls = 0;
	rows.found = NODE_RUNNING;
	decide(&rows);
	return rows.found;
}

static doubt_set doubts_of(const struct walltime_rows *rows, const struct selection *selection)
{
	enum wall_node found = rows->found, rival = largest_loss(rows, found);
	bool is_split =
		found == NODE_PAGE_FAULTS ||
		(found == NODE_SYSTEM_CALLS &&
		 COSTLY_FAULT * rows->shares[NODE_PAGE_FAULTS] > rows->shares[NODE_KERNEL] / 2);
	const bool *limits = selection_recording(selection)->limits;
	bool is_guessed = found > NODE_BLOCKED && found < NODE_OTHER &&
			  rows->unsure > rows->shares[found] / 2;
	bool is_small = found > NODE_USER ? !is_large(rows, found)
					  : share_busy(rows) < LEAST_SHARE * share_at_work(rows);
	double unobserved = rows->shares[NODE_UNOBSERVED];

	return doubt_if(found == NODE_BLOCKED || found == NODE_OTHER || found == NODE_RUNNING ||
				is_guessed,
			DOUBT_REASON_UNSEEN) |
	       doubt_if(unobserved > 0.5, DOUBT_MOSTLY_UNOBSERVED) |
	       doubt_if(unobserved > NOTABLE_SHARE && unobserved <= 0.5, DOUBT_PARTLY_UNOBSERVED) |
	       doubt_if(limits[LIMIT_WAITS_UNSEEN] || limits[LIMIT_MANY_THREADS] ||
				limits[LIMIT_HIDDEN_FILES] ||
				(rows->misses_waits && !walltime_fills_cpus(rows)),
			DOUBT_BLIND_SPOT) |
	       doubt_if(found == NODE_WAITING_FOR_CPU &&
				rows->throttled < rows->shares[found] / 2 &&
				rows->timeslice_seconds < HAND_OVER_SECONDS,
			DOUBT_HAND_OVERS) |
	       doubt_if(!selection->whole && (found < NODE_STARTING || found == NODE_DISK) &&
				found != NODE_COLLECTOR && !walltime_finds_trips(rows) &&
				rows->cpus_used < rows->cpus_available - 0.25 &&
				selection_recording(selection)->ties.hand_overs >
					MANY_HAND_OVERS_A_SECOND * rows->seconds,
			DOUBT_HIDDEN_LOCK) |
	       doubt_if(is_split && rows->has_guessed_faults, DOUBT_FAULT_COST) |
	       doubt_if(rows->rests_on_disk_calls, DOUBT_DISK_COST) |
	       doubt_if(is_small, DOUBT_SMALL_SHARE) |
	       doubt_if(rival && CLEAR_LEAD * blame_of(rows, rival) > blame_of(rows, found),
			DOUBT_CLOSE_RIVAL) |
	       doubt_if(!selection->whole && rows->seconds < FEW_POLLS_SECONDS, DOUBT_BRIEF);
}

static const struct event *faults_event(const struct totals *totals)
{
	EACH (row, totals->events)
		if (row->total > 0 && row->event->cost && row->event->cost->charge == CHARGE_FAULTS)
			return row->event;
	return NULL;
}

static const struct tie *tie_of_cause(const struct walltime_rows *rows, const struct ties *ties)
{
	enum wall_node found = rows->found;

	if (walltime_finds_trips(rows))
		return rows->trips.tie;
	if (found == NODE_WAITING_FOR_CPU)
		return ties_largest(ties, rows->throttled > rows->shares[found] / 2
						  ? WALL_THROTTLED
						  : WALL_RUNQUEUE);

	const struct tie *tie = ties_largest(ties, wall_nodes[found].column);

	return tie && tie->elapsed / 1e9 > NOTABLE_SHARE * rows->shares[found] * rows->seconds
		       ? tie
		       : NULL;
}

static void add_tie(struct breakdown *breakdown, const struct walltime_rows *rows,
		    const struct ties *ties)
{
	const struct tie *on = breakdown->on = tie_of_cause(rows, ties);

	breakdown->waits = on && on->waits > 0 ? on->waits : NAN;
	breakdown->seconds_each =
		!on ? NAN
		    : fmax(on->thread_ns / 1e9,
			   walltime_finds_trips(rows) ? blame_of(rows, rows->found) * rows->seconds
						      : 0) /
				breakdown->waits;
}

/* Code that only runs could at best be spread over the CPUs that are free. */
static struct range saving_of_found(const struct walltime_rows *rows)
{
	struct range saving = NO_SAVING;

	if (rows->found == NODE_COLLECTOR || rows->found == NODE_COMPILER)
		return (struct range){ NAN, NAN, rows->blame };
	if (rows->found > NODE_USER)
		return range_exactly(saving_of(rows, rows->found));
	if (rows->cpus_available > 0 && !walltime_fills_cpus(rows) && !rows->misses_waits)
		saving.high = share_busy(rows) - rows->cpus_used / rows->cpus_available;
	return saving;
}

static struct cause cause_of(const struct walltime_rows *rows, enum wall_node node,
			     const struct tie *on, const struct totals *totals)
{
	const struct wall_node_row *row = &wall_nodes[node];
	const struct event *event = node == NODE_PAGE_FAULTS ? faults_event(totals) : NULL;

	return (struct cause){ .node = row->path,
			       .name = event ? event->name : row->path,
			       .title = row->state,
			       .advice = walltime_advice(rows, node, on),
			       .event = event,
			       .category = node <= NODE_USER ? CATEGORY_UNKNOWN : CATEGORY_SYSTEM,
			       .share = isnan(rows->shares[node]) ? NAN
								  : fmin(rows->shares[node], 1),
			       .low = NAN,
			       .high = NAN };
}

struct breakdown walltime_run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct walltime_rows *rows = arena_alloc(inputs->arena, 1, sizeof(*rows));
	struct breakdown breakdown = {
		.of = OF_ELAPSED, .standing = STANDING_OUTER, .saving = NO_SAVING, .rows = rows
	};

	*rows = measure(selection, inputs->totals);
	if (isnan(rows->shares[NODE_RUNNING])) {
		if (inputs->totals->machine_use == MACHINE_IDLE)
			breakdown.outcome = OUTCOME_IDLE_MACHINE;
		return breakdown;
	}
	rows->misses_waits = selection_recording(selection)->limits[LIMIT_RUNTIME_WAITS];
	if (!selection->whole && inputs->calls)
		side_costs_of_services(rows, selection_recording(selection), inputs->calls);
	breakdown.outcome = decide(rows);
	rows->blame = fmin(blame_of(rows, rows->found), 1);
	rows->rests_on_disk_calls = rows->found != found_without_disk_calls(*rows);
	if (breakdown.outcome == OUTCOME_BOUND && !selection->whole)
		add_tie(&breakdown, rows, &selection_recording(selection)->ties);
	RESERVE(breakdown.causes, WALL_NODE_COUNT);
	for (enum wall_node node = 0; node < WALL_NODE_COUNT; node++) {
		if (isnan(rows->shares[node]))
			continue;
		*APPEND(breakdown.causes) = cause_of(
			rows, node, node == rows->found ? breakdown.on : NULL, inputs->totals);
		if (breakdown.outcome == OUTCOME_BOUND && node == rows->found)
			breakdown.found = &LAST(breakdown.causes);
	}
	if (breakdown.found) {
		breakdown.doubts = doubts_of(rows, selection);
		breakdown.saving = saving_of_found(rows);
	}
	return breakdown;
}
