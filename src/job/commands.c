#include "config.h"
#include "job/job.h"

const struct command *const commands[] = {
    &run_command,    &show_command, &compare_command, &animate_command, &methods_command,
    &models_command, NULL,
};

const char program_version[] = "kutta " PACKAGE_VERSION;
