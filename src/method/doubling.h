/* Step doubling: error control for a one-step method with no estimate of its own. One step is
 * compared with two of half the size, and the two are kept. */
#ifndef KUTTA_METHOD_DOUBLING_H
#define KUTTA_METHOD_DOUBLING_H

#include "method/method.h"

/* These keep the contracts of `step` and `adapt` in struct stepper_ops. */
enum step_result doubling_halves(struct stepper *stepper, double t, double h, const double y[],
                                 double out[]);
enum step_result doubling_adapt(struct stepper *stepper, double limit, double *t_next);

#endif
