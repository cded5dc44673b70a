/*
 * The reader of tables with a header row: the SPIRE sample file, and a plain table with a column
 * for each event and a row for each interval.
 */
#ifndef READ_TABLE_H
#define READ_TABLE_H

#include "read/source.h"

/* The layout is judged from at least this many lines, where the text has them. */
enum { TABLE_PROBE_LINES = 16 };

bool table_recognises(const struct source *source);
int table_read(struct source *source, struct error *error);

#endif
