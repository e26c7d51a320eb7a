/* What the stiff benchmark asks of each solver. */
#ifndef KUTTA_BENCH_STIFF_H
#define KUTTA_BENCH_STIFF_H

#include <gsl/gsl_odeiv2.h>
#include <stdbool.h>

enum { MOST_STATES = 8, MOST_STEPS = 200000 };

struct stiff_problem {
    const char *name;
    const char *model;    /* bundled */
    double mu;            /* for the model that has this parameter, else 0 */
    double end, smallest; /* every solver's atol is its rtol times `smallest` */
    gsl_odeiv2_system by_hand;
    double start[MOST_STATES], reference[MOST_STATES];
};

/* Only `solve` is timed. It goes from the start to the end, and leaves the state there in y. */
struct stiff_solver {
    void *(*open)(const struct stiff_problem *, const void *method, double rtol);
    bool (*solve)(void *solver, const struct stiff_problem *, double y[]);
    void (*close)(void *solver);
};

extern const struct stiff_problem stiff_problems[];

#endif
