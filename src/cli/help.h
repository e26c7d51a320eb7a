#ifndef KUTTA_CLI_HELP_H
#define KUTTA_CLI_HELP_H

#include "job/job.h"

/* Adds the help for one command, or with NULL for the program. */
void help_write(struct text *out, const struct command *command);

#endif
