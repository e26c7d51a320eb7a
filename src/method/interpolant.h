/* Dense output of an explicit Runge-Kutta step.
 *
 * At the fraction x of a step the state is
 *     y + x (D1 + (1 - x) (D2 + x (D3 + (1 - x) (D4 + ...)))),
 * where each term D is h times a weighted sum of slopes. The slopes are the step's stages, then the
 * slope at the result unless the last stage is that, then any extra stages. D1 to D3 make the cubic
 * that has the right values and slopes at both ends, and the others leave those alone. */
#ifndef KUTTA_METHOD_INTERPOLANT_H
#define KUTTA_METHOD_INTERPOLANT_H

#include "base/arena.h"
#include "method/tableau.h"

enum { CUBIC_TERMS = 3 };

/* Each row has an entry for every slope. */
struct interpolant {
    size_t extra_stages;
    const double *a, *c;   /* a row and a node for each extra stage */
    size_t degree;         /* the number of terms, from CUBIC_TERMS up */
    const double *weights; /* a row for each term after the cubic's */
};

/* The index of the slope at the result. The extra stages follow it. */
size_t interpolant_end_slope(const struct tableau *tableau);

/* The tableau's own interpolant, or else one of this order, made in the arena. Check the arena. */
struct interpolant interpolant_of(struct arena *arena, const struct tableau *tableau, int order);

/* The weight of a slope in a term; both count from 0. */
double interpolant_weight(const struct interpolant *interpolant, const struct tableau *tableau,
                          size_t term, size_t slope);

/* What a term, counted from 0, is multiplied by at the fraction x. */
double interpolant_basis(size_t term, double x);

#endif
