/* Quantized state systems: Kofman and Junco (2001) for order 1, and Kofman (2002) for order 2. */
#ifndef KUTTA_METHOD_QUANTIZED_H
#define KUTTA_METHOD_QUANTIZED_H

#include "method/method.h"

/* Ends with a NULL name. */
extern const struct method quantized_methods[];

#endif
