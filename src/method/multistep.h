/* Linear multistep methods with a fixed step, each no more than its coefficients. */
#ifndef KUTTA_METHOD_MULTISTEP_H
#define KUTTA_METHOD_MULTISTEP_H

#include "method/method.h"

enum { MULTISTEP_MOST_STEPS = 6 };

/* The sum of alpha[j] y[n+1-j] is h times the sum of beta[j] f[n+1-j], over j = 0 .. steps.
 * alpha[0] is 1. */
struct multistep {
    size_t steps;
    double alpha[MULTISTEP_MOST_STEPS + 1], beta[MULTISTEP_MOST_STEPS + 1];
};

/* Ends with a NULL name. */
extern const struct method multistep_methods[];

extern const struct stepper_ops multistep_ops;

#endif
