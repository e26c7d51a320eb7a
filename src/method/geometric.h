/* Methods for equations of motion, which treat positions apart from velocities or momenta. */
#ifndef KUTTA_METHOD_GEOMETRIC_H
#define KUTTA_METHOD_GEOMETRIC_H

#include "method/method.h"

/* Ends with a NULL name. */
extern const struct method geometric_methods[];

extern const struct stepper_ops nystrom_ops;

#endif
