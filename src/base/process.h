/* Other programs, started without a shell. */
#ifndef KUTTA_BASE_PROCESS_H
#define KUTTA_BASE_PROCESS_H

#include "base/error.h"

#include <sys/types.h>

struct process {
    pid_t id;
    int output; /* a pipe from its standard output and standard error */
};

/* Puts in `path` the absolute place of the program that PATH gives for `name`, if there is one. */
bool process_find(const char *name, struct text *path);

/* Starts argv[0], found on PATH, with no standard input. `argv` ends with NULL; `folder` is the
 * working directory, or NULL for ours. A started process must be finished. */
kutta_status process_start(struct process *process, const char *const argv[], const char *folder,
                           kutta_error *err);

/* Waits for the end and adds what it printed to `output`, which may be NULL. Returns the exit
 * status, or 128 plus the signal that ended it. */
int process_finish(struct process *process, struct text *output);

/* The number of cores that this process may run on; at least 1. */
size_t process_core_count(void);

/* How many threads leave room for the work under `ulimit -v`; SIZE_MAX without it. */
size_t process_thread_limit(void);

/* From arbitrary origins: the time on the clock, and the processor time of this thread. */
double process_clock_seconds(void);
double process_thread_seconds(void);

#endif
