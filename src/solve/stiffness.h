/* Whether stability, rather than accuracy, limits an explicit method. These use the stepper's
 * scratch, and are not counted as its work. */
#ifndef KUTTA_SOLVE_STIFFNESS_H
#define KUTTA_SOLVE_STIFFNESS_H

#include "method/method.h"

/* The spectral radius of the Jacobian at the stepper's state, roughly; NAN if the equations are not
 * defined all around it. */
double fastest_rate(struct stepper *stepper);

/* Whether stability limited the last step of an adaptive method that does not suit stiff problems.
 */
bool held_back_by_stiffness(struct stepper *stepper);

/* Whether a run with a fixed step, which began at (from, start) and has failed, was undone by
 * stiffness. Its own states are no guide by then, so the solution is followed anew. */
bool undone_by_stiffness(const struct stepper *failed, double from, const double start[],
                         double step);

#endif
