/* Exponential methods. They write the equations as y' = L y + N(t, y), where L is the Jacobian at
 * the start, and solve the linear part exactly. */
#ifndef KUTTA_METHOD_EXPONENTIAL_H
#define KUTTA_METHOD_EXPONENTIAL_H

#include "method/method.h"

/* Ends with a NULL name. */
extern const struct method exponential_methods[];

bool method_is_exponential(const struct method *method);

#endif
