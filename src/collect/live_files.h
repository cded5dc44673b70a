/* Finds and opens the files that a running process has mapped: the very ones, or none. */
#ifndef COLLECT_LIVE_FILES_H
#define COLLECT_LIVE_FILES_H

#include "trace/machine.h"

/* Gives the machine the map. Its file is opened at once, as it may soon be gone or rewritten.
 * Returns it, or NULL. */
const struct map *live_files_map(struct machine *machine, struct observation map);

#endif
