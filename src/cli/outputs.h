/* Where a command's results go, and what they must not replace. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "base/output.h"
#include "cli/command.h"

/* Before any work is done, refuses an output that cannot be written or would destroy something. */
int cli_check_output(const struct options *options, struct error *error);
/* The output is no more readable than the command's inputs. */
int cli_open_output(const struct options *options, struct output *output, struct error *error);

#endif
