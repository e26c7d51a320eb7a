/* Methods that use higher derivatives of the solution. */
#ifndef KUTTA_METHOD_MULTIDERIVATIVE_H
#define KUTTA_METHOD_MULTIDERIVATIVE_H

#include "method/method.h"

/* Each ends with a NULL name. The second has taylor1, taylor2 and so on: too many to list. */
extern const struct method multiderivative_methods[], taylor_orders[];

extern const struct stepper_ops taylor_ops, obreschkoff_ops;

#endif
