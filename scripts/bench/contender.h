/* What the benchmarks' C programs share: a model that is ready to be timed, and the clock. */
#ifndef KUTTA_BENCH_CONTENDER_H
#define KUTTA_BENCH_CONTENDER_H

#include "eval/load.h"

#include <math.h>
#include <time.h>

struct contender {
    struct module *module;
    struct values values;
    struct evaluator evaluator;
    double nanoseconds; /* its best so far */
};

/* Takes a zeroed contender, which must leave also after a failure. */
static inline kutta_status contender_enter(struct contender *contender, const char *model,
                                           enum engine engine, kutta_error *err)
{
    contender->nanoseconds = INFINITY;
    const struct load_options options = {.engine = engine};
    kutta_status status = module_load(model, &options, &contender->module, err);
    if (status == KUTTA_OK)
        status = module_default_values(contender->module, &contender->values, err);
    if (status == KUTTA_OK)
        status = module_open(contender->module, &contender->values, 0, &contender->evaluator, err);
    return status;
}

static inline void contender_leave(struct contender *contender)
{
    evaluator_close(&contender->evaluator);
    values_free(&contender->values);
    module_free(contender->module);
}

/* Of this thread's CPU time. */
static inline double nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

#endif
