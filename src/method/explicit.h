/* Explicit Runge-Kutta methods, each no more than its tableau. */
#ifndef KUTTA_METHOD_EXPLICIT_H
#define KUTTA_METHOD_EXPLICIT_H

#include "method/method.h"

/* Ends with a NULL name. */
extern const struct method explicit_methods[];

#endif
