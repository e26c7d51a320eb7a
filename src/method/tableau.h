/* The coefficients of a Runge-Kutta method. */
#ifndef KUTTA_METHOD_TABLEAU_H
#define KUTTA_METHOD_TABLEAU_H

#include <stddef.h>

struct tableau {
    size_t stages;
    const double *a; /* stages by stages, row-major */
    const double *b, *c;

    /* The weights of a second result, whose gap to the first estimates the error; may be NULL. */
    const double *embedded;
    int embedded_order;

    /* Dense output, or NULL: at the fraction x of a step, a stage's weight is the polynomial in its
     * row, which holds the coefficients of x, x^2 and so on. */
    const double *dense;
    size_t dense_degree;
};

#endif
