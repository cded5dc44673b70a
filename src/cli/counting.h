/* What stat and calibrate share. */
#ifndef CLI_COUNTING_H
#define CLI_COUNTING_H

#include "cli/cli.h"
#include "collect/watch.h"

/* The events of -e, or else those that are planned for this machine. */
int counting_specs(const struct options *options, struct specs *specs, struct error *error);
struct watch counting_watch(const struct options *options);

#endif
