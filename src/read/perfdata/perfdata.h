/* The reader of what perf record and perf stat record write: a file, a pipe or a directory. */
#ifndef READ_PERFDATA_PERFDATA_H
#define READ_PERFDATA_PERFDATA_H

#include "read/source.h"

bool perfdata_recognises(struct span start);
/* For a directory, source->input is the file "data" in it. */
int perfdata_read(struct source *source, struct error *error);

#endif
