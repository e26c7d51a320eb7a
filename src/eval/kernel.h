/* A list of expressions made ready to evaluate, by either engine. */
#ifndef KUTTA_EVAL_KERNEL_H
#define KUTTA_EVAL_KERNEL_H

#include "eval/engine.h"
#include "eval/frame.h"
#include "model/model.h"

/* Threads may share one. */
struct kernel;

/* The roots are in the groups of enum model_group. Release *out with kernel_free(). */
kutta_status kernel_new(struct graph *graph, const expr *roots, size_t count, enum engine engine,
                        struct kernel **out, kutta_error *err);
/* Accepts NULL. */
void kernel_free(struct kernel *kernel);

/* Runs opened from now on keep the engine that is in use. */
void kernel_keep_engine(struct kernel *kernel);

/* A kernel bound to values, for one thread. */
struct kernel_run {
    struct frame frame; /* first, so that compiled code takes the run itself for its frame */
    struct kernel *kernel;
    frame_function *native; /* NULL while it is interpreted */
    uint64_t calls, calls_per_report;
};

/* False when out of memory. Closing accepts a run that is zeroed or failed to open. */
bool kernel_run_open(struct kernel_run *run, struct kernel *kernel, const double slots[]);
void kernel_run_close(struct kernel_run *run);

/* Takes up new values. Accepts a zeroed run. */
void kernel_run_rebind(struct kernel_run *run, const double slots[]);

/* Evaluates the roots into `out`, which must not overlap the inputs. Set run->frame.rates first if
 * they use rates. This is a frame_function, for which run->native, once there, can stand in. */
int kernel_evaluate(double t, const double y[], double out[], void *run);

#endif
