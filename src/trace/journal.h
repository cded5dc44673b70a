/*
 * The saved form of a trace: comment lines among the rows of perf stat's CSV, written as the trace
 * grows. spire-perf(5) specifies them. Rows are summed over blocks of time, which grow with the run
 * as the steps of the threads' timeline do. The names of the code come at the end, as symbols are
 * too costly to read while the program runs.
 */
#ifndef TRACE_JOURNAL_H
#define TRACE_JOURNAL_H

#include "base/output.h"
#include "counts/recording.h"
#include "trace/calls.h"
#include "trace/machine.h"
#include "trace/row.h"

#define SAVED_MARK "# spire-perf "

enum { SAVED_VERSION = 3 };

/* Zero it and set the first four, which it borrows. */
struct journal {
	const struct output *output; /* nothing is written while it has no file */
	const struct recording *recording;
	struct machine *machine;
	struct calls *calls;

	VECTOR(struct trace_row) rows; /* that are not written yet, numbered by the index */
	struct names index;
	uint64_t block, flushed_at; /* in ns */
	size_t modules, locations, frames; /* how many of each have been written */
	VECTOR(bool) cpus; /* whether each has been */
};

void journal_add(struct journal *journal, const struct trace_row *row);
/* Writes the rows so far, if a block has passed since it last did. */
void journal_flush(struct journal *journal, uint64_t time);
/* Call before a thread may get another name, so that its rows so far keep the old one. */
void journal_rename(struct journal *journal, const struct observation *seen);
/* Writes the rest of the rows, and the sums that they do not give. The samples have been weighed.
 */
void journal_write_sums(struct journal *journal);
/* Writes the names. */
void journal_finish(struct journal *journal);
void journal_free(struct journal *journal);

/* The words of the saved form. */
const char *journal_column_word(uint32_t column);
const char *journal_watched_word(enum watched watched);
const char *journal_owner_word(enum owner owner);
const char *journal_state_word(enum module_state state);

#endif
