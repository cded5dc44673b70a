/* What perf script's text says of the scheduler: side-band records, and tracepoints' fields. */
#ifndef READ_SCRIPT_SWITCHES_H
#define READ_SCRIPT_SWITCHES_H

#include "read/sched_records.h"
#include "read/script/head.h"

/* A record of any other kind is passed over. */
int switches_take_record(struct scheduler *scheduler, const struct sample_head *head,
			 struct error *error);
/* From the fields of sched:sched_switch. */
enum prev_state switches_prev_state(struct span fields);
/* From the fields of a wake-up; 0 if they do not tell. */
uint32_t switches_woken(struct span fields);

#endif
