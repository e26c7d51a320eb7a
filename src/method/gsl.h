/* The steppers of the GNU Scientific Library. */
#ifndef KUTTA_METHOD_GSL_H
#define KUTTA_METHOD_GSL_H

#include "method/method.h"

/* Ends with a NULL name. Each `data` is the address of GSL's gsl_odeiv2_step_* pointer. */
extern const struct method methods_of_gsl[];

#endif
