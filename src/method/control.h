/* Step size control, for any one-step method that can tell the error of a step. */
#ifndef KUTTA_METHOD_CONTROL_H
#define KUTTA_METHOD_CONTROL_H

#include "method/method.h"

/* Builds y_next by a step of size h, and returns its error as a multiple of the tolerance: infinite
 * if it failed. */
typedef double attempt_function(struct stepper *stepper, double h);

/* Keeps the contract of `adapt` in struct stepper_ops. The error goes as h^(order + 1). */
enum step_result control_adapt(struct stepper *stepper, double limit, double *t_next,
                               attempt_function *attempt, int order);

#endif
