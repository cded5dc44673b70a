#include "method/stalls/loops.h"

#include <string.h>

#include "base/statistics.h"

enum { LATENCY_LOAD = 4, LINE_BYTES = 64, WARMING_ROUNDS = 3, TIMED_ROUNDS = 4 };
/* A longer one is an interpreter's or a parser's, of which little runs in a round. One without
 * branches has been unrolled, and runs whole. */
enum { MOST_LOOP_INSTRUCTIONS = 256, MOST_UNROLLED_INSTRUCTIONS = 2048 };

#define ALL_REGISTERS ((1ULL << NO_REGISTER) - 1)
/* By the System V ABI: rbx, rbp, rsp and r12 to r15. */
#define KEPT_BY_CALLS 0xf000c2ULL

static struct loop unrolled_around(const struct routine *routine, size_t number)
{
	const struct instruction *code = routine->code.at;
	size_t last = number;

	while (last + 1 < MIN(routine->code.count, number + MOST_UNROLLED_INSTRUCTIONS) &&
	       code[last].flow == FLOW_ON)
		last++;

	size_t first = routine_find(routine, code[last].target);

	if (first > number || last - first >= MOST_UNROLLED_INSTRUCTIONS)
		return (struct loop){ 0 };
	for (size_t i = first; i < number; i++)
		if (code[i].flow != FLOW_ON)
			return (struct loop){ 0 };
	return (struct loop){ code + first, last - first + 1 };
}

struct loop loop_around(const struct routine *routine, size_t number)
{
	const struct instruction *code = routine->code.at;
	struct loop best = { 0 };

	for (size_t last = number; last < MIN(routine->code.count, number + MOST_LOOP_INSTRUCTIONS);
	     last++) {
		size_t first = code[last].target && code[last].target <= code[number].address
				       ? routine_find(routine, code[last].target)
				       : SIZE_MAX;

		if (first <= number &&
		    last - first < (best.count ? best.count - 1 : MOST_LOOP_INSTRUCTIONS))
			best = (struct loop){ code + first, last - first + 1 };
	}
	return best.count ? best : unrolled_around(routine, number);
}

static bool is_near(struct linear a, struct linear b, uint64_t bytes)
{
	return a.base == b.base && a.index == b.index && a.scale == b.scale &&
	       (uint64_t)MAX(a.constant, b.constant) - (uint64_t)MIN(a.constant, b.constant) <
		       bytes;
}

static bool stores_within(struct loop loop, struct linear operand, uint64_t bytes)
{
	EACH (each, loop)
		if (each->stores && each->has_operand && is_near(each->operand, operand, bytes))
			return true;
	return false;
}

bool loop_stores_at(struct loop loop, struct linear operand)
{
	return stores_within(loop, operand, LINE_BYTES);
}

static uint64_t scrambled(uint64_t value)
{
	return random_next(&value);
}

/*
 * A result that is no sum is made up from its inputs. So it stays the same from round to round if
 * they do, and else jumps about, as what a call returns and what the loop has stored always do.
 */
static void execute(struct loop loop, const struct instruction *own, uint64_t round,
		    uint64_t *values)
{
	bool is_call = own->flow == FLOW_CALL;
	uint64_t result = is_call || (own->loads && stores_within(loop, own->operand, 1)) ? round
											  : 0,
		 writes = is_call ? ALL_REGISTERS & ~KEPT_BY_CALLS : own->writes;

	for (uint64_t rest = own->reads | linear_reads(own->operand); rest; rest &= rest - 1)
		result = scrambled(result + values[__builtin_ctzll(rest)]);
	result = own->is_linear ? linear_value(own->result, values)
				: scrambled(result + own->address);
	for (uint64_t rest = writes & ~bit(STACK_POINTER); rest; rest &= rest - 1)
		values[__builtin_ctzll(rest)] = result;
}

uint64_t loop_step(struct loop loop, const struct instruction *access, const uint64_t *registers)
{
	uint64_t values[REGISTERS], before = 0, now = 0;

	if (!loop.count)
		return UINT64_MAX;
	for (unsigned i = 0; i < REGISTERS; i++)
		values[i] = registers && i < SPOT_REGISTERS ? registers[i] : scrambled(i);
	for (uint64_t round = 0; round < WARMING_ROUNDS; round++) {
		before = now;
		EACH (each, loop) {
			now = each == access ? linear_value(each->operand, values) : now;
			execute(loop, each, round, values);
		}
	}
	return MIN(now - before, before - now);
}

bool loop_chases(struct loop loop, const struct instruction *load)
{
	uint64_t carried = load->writes & linear_reads(load->operand);

	EACH (each, loop)
		if (each != load && each->writes & carried &&
		    !(each->is_linear && linear_reads(each->result) & carried))
			return false;
	return loop.count && carried;
}

static unsigned latest(const unsigned *ready, uint64_t registers)
{
	unsigned time = 0;

	for (; registers; registers &= registers - 1)
		time = MAX(time, ready[__builtin_ctzll(registers)]);
	return time;
}

double loop_latency(struct loop loop)
{
	unsigned ready[REGISTERS] = { 0 }, start = 0;

	for (int round = 0; round < WARMING_ROUNDS + TIMED_ROUNDS; round++) {
		start = round == WARMING_ROUNDS ? latest(ready, ALL_REGISTERS) : start;
		EACH (each, loop) {
			unsigned loaded = each->loads ? latest(ready, linear_reads(each->operand)) +
								LATENCY_LOAD
						      : 0,
				 inputs = latest(ready, each->reads),
				 done = MAX(loaded, inputs) + each->latency;

			for (uint64_t rest = each->writes; rest; rest &= rest - 1)
				ready[__builtin_ctzll(rest)] = done;
		}
	}
	return (double)(latest(ready, ALL_REGISTERS) - start) / TIMED_ROUNDS;
}
