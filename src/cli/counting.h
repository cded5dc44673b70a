/* What the commands that count share. */
#ifndef CLI_COUNTING_H
#define CLI_COUNTING_H

#include "cli/cli.h"
#include "collect/run_target.h"

#define OWN_TIMERS "duration_time user_time system_time"

/* Adds those of the events, which have blanks between them, that are not there yet. */
int counting_add_missing(struct specs *specs, const char *events, struct error *error);
/* The events of -e, or else those that are planned for this machine. */
int counting_specs(const struct options *options, struct specs *specs, struct error *error);
struct run_target counting_target(const struct options *options);

#endif
