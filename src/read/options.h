/* What the user asks of the readers. */
#ifndef READ_OPTIONS_H
#define READ_OPTIONS_H

#include "base/input.h"
#include "counts/recording.h"

struct read_options {
	enum scope by; /* what the parts are; of samples, functions unless it says otherwise */
	enum smt smt;
	const char *time, *work; /* as the user named them, or NULL */
	double window_ms; /* 0 unless given */
	VECTOR(const char *) fields; /* SYSTEM:TRACEPOINT.FIELD */
	const char *symfs, *kallsyms;

	bool keeps_history; /* of trace/history.h */
	bool prompt; /* emit an interval as soon as it seems whole */
	unsigned jobs;
	struct input_hooks hooks;
};

#endif
