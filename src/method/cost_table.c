#include "method/cost_table.h"

#include <float.h>

/* Where only one of cycles and CPU time is known, the other follows from a clock of this many
 * Hz. */
static const struct range clock_rate = { 2e9, 3e9, 4.5e9 };

/*
 * From 10 to 20 long misses in 1,000 instructions, the core's window of a few hundred comes to hold
 * several at all times. Nothing is left to hide them behind, so most lost cycles are theirs.
 */
#define DENSE_FROM 0.01
#define DENSE_AT 0.02
#define DENSE_SHARE 0.6
/* Misses of level 1 are as bad at three times that density, if nothing says that they are short. */
#define L1_DENSITY 3
#define NOTABLE_OF_SYS 0.2

struct costing {
	const struct selection *selection;
	const struct totals *totals;
	const struct event *cycles; /* or NULL */
	double cycle_count, instructions;
	struct range all_cycles, all_seconds;
	double own[CHARGE_COUNT]; /* events, less those that another charge has */
	struct cost_row lines[CHARGE_COUNT];
};

static struct range over(struct range a, struct range b)
{
	return (struct range){ a.low / b.high, a.usual / b.usual, a.high / b.low };
}

/* A count that missed some intervals is scaled up over them. NaN if it was never counted. */
static double count_of(const struct costing *costing, const struct event *event)
{
	const struct sums *all = costing->selection->sums;
	const struct event_sums *sums = sums_event(
		all, event ? selection_event_number(costing->selection, event) : NO_EVENT);

	if (!sums->rows || event_has_only_samples(event) || event_was_blind(event, sums->total))
		return NAN;
	if (costing->totals->sampled)
		return sums->total;
	if (sums->time > 0 && all->time > 0)
		return sums->metric * all->time / sums->time;
	return sums->valid_rows ? sums->valid : NAN;
}

/* Counts of the kernel alone say nothing of cycles that are not, and the other way round. */
static bool is_comparable(const struct costing *costing, const struct event *event)
{
	return !costing->cycles || event_category(event) == CATEGORY_SYSTEM ||
	       (event->privilege == PRIVILEGE_KERNEL) ==
		       (costing->cycles->privilege == PRIVILEGE_KERNEL);
}

static const struct event *event_named(const struct costing *costing, const char *canonical)
{
	enum privilege wanted = costing->cycles ? costing->cycles->privilege : PRIVILEGE_ALL;
	const struct event *best = NULL;

	EACH (row, costing->totals->events)
		if (canonical && !strcmp(row->event->canonical, canonical) &&
		    count_of(costing, row->event) > 0 &&
		    (!best || event_fitness(row->event, wanted) > event_fitness(best, wanted)))
			best = row->event;
	return best;
}

static void find_wholes(struct costing *costing)
{
	costing->cycles = event_named(costing, "cycles");
	costing->instructions = count_of(costing, event_named(costing, "instructions"));
	costing->cycle_count = count_of(costing, costing->cycles);
	/* Only where both were counted, so that the cost table has the report's IPC. */
	if (costing->totals->is_ipc && !costing->totals->sampled && costing->cycles &&
	    costing->selection->sums->time > 0 &&
	    !strcmp(costing->totals->time, costing->cycles->name)) {
		costing->cycle_count = costing->selection->sums->time;
		costing->instructions = costing->selection->sums->work;
	}

	double cycles = costing->cycle_count, seconds = costing->totals->cpu_seconds;

	costing->all_cycles = cycles > 0 ? range_exactly(cycles)
					 : range_times(clock_rate, seconds > 0 ? seconds : NAN);
	costing->all_seconds =
		seconds > 0 ? range_exactly(seconds) : over(range_exactly(cycles), clock_rate);
}

static struct range share_of(const struct costing *costing, const struct event_cost *cost,
			     double count)
{
	if (charges[cost->charge].category == CATEGORY_SYSTEM)
		return over(range_times(cost->each, count * 1e-6), costing->all_seconds);
	return over(range_times(cost->each, count), costing->all_cycles);
}

/* The kernel's time for a function's faults is sampled in the kernel's own functions. */
static bool applies(const struct costing *costing, const struct event *event)
{
	enum scope by = selection_recording(costing->selection)->by;
	bool is_code =
		costing->selection->whole && !costing->selection->blocks.count && scope_is_code(by);

	return event->cost && is_comparable(costing, event) &&
	       !(is_code && charges[event->cost->charge].category == CATEGORY_SYSTEM);
}

static int rank_of(const struct event_cost *cost)
{
	return cost->note == COST_LAST_RESORT ? -1 : cost->note == COST_COUNTED;
}

/* Of the events for one charge, and of one rank, the costliest tells most. */
static void offer(struct costing *costing, const struct event *event)
{
	const struct event_cost *cost = event->cost;
	struct cost_row *line = &costing->lines[cost->charge];
	double count = count_of(costing, event);
	struct range share = share_of(costing, cost, count);

	if (!isfinite(share.usual) || (cost->note == COST_LAST_RESORT && share.low > 1))
		return;
	if (line->event && (rank_of(cost) != rank_of(line->event->cost)
				    ? rank_of(cost) < rank_of(line->event->cost)
				    : share.usual <= line->share.usual))
		return;
	*line = (struct cost_row){
		.event = event,
		.charge = cost->charge,
		.category = charges[cost->charge].category,
		.share = share,
		.per_instruction = count / costing->instructions,
		.per_cycle = count / costing->cycle_count,
		.miss_rate = count / count_of(costing, event_named(costing, cost->accesses)),
		.per_second = count / costing->totals->cpu_seconds,
	};
	costing->own[cost->charge] = count;
}

static bool counts_cycles(const struct cost_row *line)
{
	return line->event && line->event->cost->note == COST_COUNTED;
}

static void charge_once(struct costing *costing, struct cost_row *line)
{
	double *own = &costing->own[line->charge];

	for (int other = 0; other < CHARGE_COUNT; other++)
		if (charges[line->charge].inner >> other & 1 &&
		    counts_cycles(line) == counts_cycles(&costing->lines[other]))
			*own = fmax(*own - costing->own[other], 0);
	line->share = share_of(costing, line->event->cost, *own);
	line->at_cost = line->share.usual;
}

/* The front end also idles after each misprediction, and on old Intel cores in any stall. */
static bool is_within(const struct cost_row *line, const struct cost_row *total)
{
	if (total->category != CATEGORY_FRONT_END)
		return line->category == total->category ||
		       (total->category == CATEGORY_BACK_END &&
			categories_agree(line->category, total->category));
	return line->category == CATEGORY_FRONT_END || line->category == CATEGORY_SPECULATION ||
	       (total->event->cost->note == COST_AMBIGUOUS &&
		categories_agree(line->category, CATEGORY_BACK_END));
}

/* Stalls that may be of either end are the front end's only as far as its misses bear that out. */
static void leave_rest(const struct cost_table *cost_table, struct cost_row *total)
{
	struct range rest = total->share;
	double borne_out = 0;

	for (const struct cost_row *line = cost_table->at; line < total; line++) {
		if (!is_within(line, total))
			continue;
		rest = (struct range){ rest.low - line->share.high, rest.usual - line->share.usual,
				       rest.high - line->share.low };
		borne_out += line->category == CATEGORY_FRONT_END     ? line->share.usual
			     : line->category == CATEGORY_SPECULATION ? line->share.usual / 2
								      : 0;
	}
	if (total->event->cost->note == COST_AMBIGUOUS)
		rest.usual = fmin(rest.usual, borne_out);
	total->share = (struct range){ fmax(rest.low, 0), fmax(rest.usual, 0), fmax(rest.high, 0) };
	total->at_cost = total->share.usual;
}

static struct range sum_of(const struct cost_table *cost_table, bool of_kernel)
{
	struct range sum = { 0 };

	EACH (line, *cost_table)
		if ((line->category == CATEGORY_SYSTEM) == of_kernel)
			sum = (struct range){ sum.low + line->share.low,
					      sum.usual + line->share.usual,
					      sum.high + line->share.high };
	return sum;
}

/* Misses that would take more than there is must overlap, so each comes nearer its low figure. */
static void fit(const struct cost_table *cost_table, bool of_kernel, struct range room)
{
	struct range sum = sum_of(cost_table, of_kernel);
	double least = sum.low > room.usual ? room.usual / sum.low : 1,
	       more = sum.usual > room.usual
			      ? fmax(room.usual - sum.low, 0) / (sum.usual - sum.low + DBL_MIN)
			      : 1;

	EACH (line, *cost_table) {
		struct range *share = &line->share;

		if ((line->category == CATEGORY_SYSTEM) != of_kernel)
			continue;
		share->usual = least * share->low + more * (share->usual - share->low);
		share->high = fmax(fmin(share->high, room.high - least * (sum.low - share->low)),
				   share->usual);
		share->low *= least;
	}
}

/* From 0 to 1. */
static double density_of(const struct cost_row *line, double thinning)
{
	double density = (line->per_instruction / thinning - DENSE_FROM) / (DENSE_AT - DENSE_FROM);

	return density > 0 && !counts_cycles(line) ? fmin(density, 1) : 0;
}

static void raise_dense(const struct cost_table *cost_table, struct cost_row *line, double density,
			double room)
{
	line->share.usual +=
		density * fmax(fmin(line->share.high - line->share.usual,
				    DENSE_SHARE * (room - sum_of(cost_table, false).usual)),
			       0);
}

/* With no count of level 2's misses, those of level 1 may be waits for level 3. */
static void raise_all_dense(const struct costing *costing, const struct cost_table *cost_table,
			    double room)
{
	EACH (line, *cost_table) {
		double density = density_of(line, L1_DENSITY);

		if (charges[line->charge].is_long)
			raise_dense(cost_table, line, density_of(line, 1), room);
		if (line->charge != CHARGE_L1D || costing->lines[CHARGE_L2].event || density == 0)
			continue;
		line->share.high = fmax(
			line->share.high,
			fmin(L1_MOST_CYCLES * costing->own[CHARGE_L1D] / costing->all_cycles.usual,
			     room - sum_of(cost_table, false).usual + line->share.usual));
		raise_dense(cost_table, line, density, room);
	}
}

/* Faults and switches cost several times as much in a virtual machine, which the sys time shows. */
static void raise_to_sys_time(const struct cost_table *cost_table, double in_kernel)
{
	double usual = sum_of(cost_table, true).usual;

	EACH (line, *cost_table)
		if (line->category == CATEGORY_SYSTEM && usual > NOTABLE_OF_SYS * in_kernel)
			line->share.usual = fmin(
				line->share.usual * (1 + DENSE_SHARE * (in_kernel / usual - 1)),
				line->share.high);
}

static struct range work_of(const struct costing *costing, double ipc)
{
	const struct recording *recording = selection_recording(costing->selection);
	struct range work =
		over(range_exactly(ipc),
		     core_width(recording->vendor,
				recording->cpu ? cpu_core(recording->cpu, costing->totals->pmu)
					       : CORE_NONE));

	return isnan(ipc) ? work
			  : (struct range){ fmin(work.low, 1), fmin(work.usual, 1),
					    fmin(work.high, 1) };
}

/* The kernel's share comes off the top, as its cycles are among the others too. */
static void balance(const struct costing *costing, struct cost_table *cost_table)
{
	const struct footer *times = &costing->totals->times;
	double in_kernel = times->system / (times->user + times->system);
	struct range room = { 0, 1 - fmax(cost_table->work.usual, 0),
			      1 - fmax(cost_table->work.low, 0) };

	fit(cost_table, true, range_exactly(fmin(in_kernel, 1)));
	raise_to_sys_time(cost_table, in_kernel);
	fit(cost_table, false, room);
	raise_all_dense(costing, cost_table, room.usual);

	struct range kernel = sum_of(cost_table, true);

	cost_table->work = range_times(cost_table->work, 1 - kernel.usual);
	EACH (line, *cost_table)
		if (line->category != CATEGORY_SYSTEM)
			line->share = range_times(line->share, 1 - kernel.usual);

	struct range stalls = sum_of(cost_table, false);

	cost_table->unexplained = (struct range){
		fmax(1 - kernel.high - stalls.high - fmax(cost_table->work.high, 0), 0),
		fmax(1 - kernel.usual - stalls.usual - fmax(cost_table->work.usual, 0), 0),
		fmax(1 - kernel.low - stalls.low - fmax(cost_table->work.low, 0), 0),
	};
}

struct cost_table cost_table_of(const struct selection *selection, const struct totals *totals,
				struct arena *arena)
{
	struct costing costing = { .selection = selection, .totals = totals };
	struct cost_row lines[CHARGE_COUNT];
	struct cost_table cost_table = { .at = lines, .cpu_seconds = totals->cpu_seconds };

	find_wholes(&costing);
	cost_table.cycles = costing.cycle_count;
	cost_table.instructions = costing.instructions;
	cost_table.ipc = costing.instructions / cost_table.cycles;
	cost_table.work = work_of(&costing, cost_table.ipc);
	EACH (row, totals->events)
		if (applies(&costing, row->event))
			offer(&costing, row->event);
	for (struct cost_row *line = costing.lines; line < costing.lines + CHARGE_COUNT; line++) {
		if (!line->event)
			continue;
		charge_once(&costing, line);
		cost_table.at[cost_table.count++] = *line;
		if (charges[line->charge].is_total)
			leave_rest(&cost_table, &LAST(cost_table));
	}
	/* Some CPUs and hypervisors take the event and never count it. */
	cost_table.front_end_stalls = costing.lines[CHARGE_FRONT_END_STALLS].per_cycle > 0
					      ? costing.lines[CHARGE_FRONT_END_STALLS].per_cycle
					      : NAN;
	balance(&costing, &cost_table);
	cost_table.at = arena_copy(arena, lines, cost_table.count, sizeof(*lines));
	return cost_table;
}
