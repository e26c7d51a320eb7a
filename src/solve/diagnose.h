/* Puts into words when and why a run failed. */
#ifndef KUTTA_SOLVE_DIAGNOSE_H
#define KUTTA_SOLVE_DIAGNOSE_H

#include "solve/budget.h"
#include "solve/solve.h"

struct failed_run {
    const struct module *module;
    const struct values *values;
    struct stepper *stepper;
    struct solve_report *report; /* gets the short reason */
};

/* Whether a step failed because a state grows without bound. */
bool diagnose_is_blow_up(struct failed_run run, enum step_result result);

/* Both return KUTTA_FAILED. */
kutta_status diagnose_step(struct failed_run run, enum step_result result, kutta_error *err);
kutta_status diagnose_budget(struct failed_run run, const struct budget *budget,
                             enum budget_verdict verdict, kutta_error *err);

#endif
