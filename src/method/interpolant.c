#include "method/interpolant.h"

#include <gsl/gsl_linalg.h>

size_t interpolant_end_slope(const struct tableau *tableau)
{
    return tableau->stages - tableau_ends_on_result(tableau);
}

double interpolant_weight(const struct interpolant *interpolant, const struct tableau *tableau,
                          size_t term, size_t slope)
{
    const size_t end = interpolant_end_slope(tableau), width = end + 1 + interpolant->extra_stages;
    if (term >= CUBIC_TERMS)
        return interpolant->weights[(term - CUBIC_TERMS) * width + slope];
    const double b = slope < tableau->stages ? tableau->b[slope] : 0;
    const double cubic[CUBIC_TERMS] = {b, (slope == 0) - b, 2 * b - (slope == 0) - (slope == end)};
    return cubic[term];
}

double interpolant_basis(size_t term, double x)
{
    double product = x;
    for (size_t i = 1; i <= term; i++)
        product *= i % 2 ? 1 - x : x;
    return product;
}

/* For 0 < x < 1. */
static double basis_slope(size_t term, double x)
{
    const size_t zeros_at_end = (term + 1) / 2, zeros_at_start = term + 1 - zeros_at_end;
    return interpolant_basis(term, x) *
           ((double)zeros_at_start / x - (double)zeros_at_end / (1 - x));
}

/* Sets the terms after the cubic's so that the polynomial has the slopes of the extra stages from
 * `first` on, one for each such term. */
static void match_slopes(struct interpolant *made, const struct tableau *tableau, size_t first,
                         double weights[])
{
    enum { MOST = TABLEAU_HIGHEST_ORDER - CUBIC_TERMS };
    const size_t count = made->degree - CUBIC_TERMS, extra = interpolant_end_slope(tableau) + 1;
    const size_t width = extra + made->extra_stages;
    double entries[MOST * MOST];
    size_t pivots[MOST];
    for (size_t i = 0; i < count; i++) {
        const double x = made->c[first + i];
        for (size_t j = 0; j < count; j++)
            entries[i * count + j] = basis_slope(CUBIC_TERMS + j, x);
        for (size_t slope = 0; slope < width; slope++) {
            double *rest = &weights[i * width + slope];
            *rest = slope == extra + first + i;
            for (size_t term = 0; term < CUBIC_TERMS; term++)
                *rest -= basis_slope(term, x) * interpolant_weight(made, tableau, term, slope);
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(entries, count, count);
    gsl_permutation permutation = {.size = count, .data = pivots};
    int sign;
    gsl_linalg_LU_decomp(&matrix.matrix, &permutation, &sign);
    for (size_t slope = 0; slope < width; slope++) {
        gsl_vector_view column = gsl_vector_view_array_with_stride(weights + slope, width, count);
        gsl_linalg_LU_svx(&matrix.matrix, &permutation, &column.vector);
    }
}

/* Slopes taken on an interpolant give another of one order more: Enright, Jackson, Norsett and
 * Thomsen (1986). Each round, from the cubic on, takes one more than the last. */
struct interpolant interpolant_of(struct arena *arena, const struct tableau *tableau, int order)
{
    if (tableau->interpolant)
        return *tableau->interpolant;
    const size_t rounds = order > CUBIC_TERMS ? (size_t)order - CUBIC_TERMS : 0;
    const size_t extra_stages = rounds * (rounds + 1) / 2;
    const size_t width = interpolant_end_slope(tableau) + 1 + extra_stages;
    double *a = ARENA_NEW(arena, double, (extra_stages * width));
    double *c = ARENA_NEW(arena, double, extra_stages);
    double *weights = ARENA_NEW(arena, double, (rounds * width));
    struct interpolant made = {extra_stages, a, c, CUBIC_TERMS, weights};
    for (size_t count = 1, first = 0; !arena->failed && count <= rounds; first += count++) {
        /* An odd number of nodes must not be symmetric, or their slopes leave a term open. */
        const size_t parts = count + 1 + count % 2;
        for (size_t stage = first; stage < first + count; stage++) {
            c[stage] = (double)(stage - first + 1) / (double)parts;
            for (size_t term = 0; term < made.degree; term++)
                for (size_t slope = 0; slope < width; slope++)
                    a[stage * width + slope] += interpolant_basis(term, c[stage]) *
                                                interpolant_weight(&made, tableau, term, slope);
        }
        made.degree++;
        match_slopes(&made, tableau, first, weights);
    }
    return made;
}
