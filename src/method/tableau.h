/* The coefficients of a Runge-Kutta method, and what follows from them. */
#ifndef KUTTA_METHOD_TABLEAU_H
#define KUTTA_METHOD_TABLEAU_H

#include <stdbool.h>
#include <stddef.h>

struct tableau {
    size_t stages;
    const double *a; /* stages by stages, row-major */
    const double *b, *c;

    /* The weights of a second result, whose gap to the first estimates the error; may be NULL. */
    const double *embedded;
    int embedded_order; /* the lower of the two results' orders */

    /* Those of a third, of lower order still; may be NULL. With the sizes e and g of the two gaps,
     * the estimate is then e^2 / sqrt(e^2 + g^2/100). */
    const double *coarse;
    int coarse_order;

    /* The published dense output of an explicit pair, or NULL; see interpolant.h. */
    const struct interpolant *interpolant;
};

/* Whether each stage uses only those before it. */
bool tableau_is_explicit(const struct tableau *tableau);
/* Whether no stage needs a later one. */
bool tableau_is_triangular(const struct tableau *tableau);

/* Whether the last stage is the slope at the result, and so can start the next step. */
bool tableau_ends_on_result(const struct tableau *tableau);

/* The error estimate of a step h goes as h^(this + 1). */
int tableau_estimate_order(const struct tableau *tableau);

enum { TABLEAU_HIGHEST_ORDER = 12 };

/* The order, up to TABLEAU_HIGHEST_ORDER, of the result that `weights` make of the stages: each
 * condition of that order holds to the relative `tolerance`. The nodes are taken to be the sums of
 * the rows. -1 when out of memory. */
int tableau_order(const struct tableau *tableau, const double weights[], double tolerance);

#endif
