#include "read/script/switches.h"

int switches_take_record(struct scheduler *scheduler, const struct sample_head *head,
			 struct error *error)
{
	struct sample_id at = { head->time, head->pid, head->tid, head->cpu };
	/* A head's event lacks the last byte of its word, which for a sample is a colon. */
	struct span kind = { head->event.at, head->event.length + 1 }, rest = head->rest;
	struct span first = span_word(&rest);

	if (!head->has_thread || !head->time)
		return 0;
	scheduler->trace->is_of_machine |= span_is(kind, "PERF_RECORD_SWITCH_CPU_WIDE");
	if (span_starts(kind, "PERF_RECORD_EXIT"))
		return scheduler_exit(scheduler, &at, error);
	if (span_is(kind, "PERF_RECORD_COMM") && span_is(first, "exec:"))
		return scheduler_see(scheduler, &at, error);
	if (!span_is(kind, "PERF_RECORD_SWITCH"))
		return 0;
	return span_is(first, "IN")
		       ? scheduler_switch_in(scheduler, &at, error)
		       : scheduler_switch_out(scheduler, &at, span_find(rest, "preempt") != NULL,
					      error);
}

/* The kernel's form is "prev_state=S ==>", and that of libtraceevent's plugin "[120] S ==>". */
enum prev_state switches_prev_state(struct span fields)
{
	const char *arrow = span_find(fields, " ==> "), *state = arrow;

	if (!arrow)
		return PREV_STATE_UNTOLD;
	while (state > fields.at && state[-1] != '=' && state[-1] != ' ')
		state--;
	if (*state == 'R')
		return PREV_STATE_RUNNABLE;
	if (*state == 'T' || *state == 't')
		return PREV_STATE_STOPPED;
	return *state == 'D' ? PREV_STATE_UNINTERRUPTIBLE : PREV_STATE_ASLEEP;
}

/* "comm=app pid=12 prio=120", or "app:12 [120]". */
uint32_t switches_woken(struct span fields)
{
	const char *end = span_find(fields, " prio=");

	if (!end)
		end = span_find(fields, " [");

	const char *start = end;

	while (start && start > fields.at && is_digit(start[-1]))
		start--;
	return start && start != end ? (uint32_t)strtoul(start, NULL, 10) : 0;
}
