#include "method/shifted.h"

#include <gsl/gsl_complex_math.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>

struct shifted {
    struct stepper *stepper;
    size_t size, real_count;
    double *jacobian, *dfdt, *factors;
    double *pairs;  /* a complex vector, as GSL lays it out */
    size_t *pivots; /* of the real factorisations, then of the complex ones */
};

struct shifted *shifted_new(struct stepper *stepper, size_t real_count, size_t complex_count)
{
    const size_t n = stepper->size, matrices = 1 + real_count + 2 * complex_count;
    struct shifted *shifted = calloc(1, sizeof *shifted);
    if (!shifted)
        return NULL;
    *shifted = (struct shifted){
        .stepper = stepper,
        .size = n,
        .real_count = real_count,
        .dfdt = calloc(3 * n + matrices * n * n, sizeof(double)),
        .pivots = calloc(matrices * n, sizeof(size_t)),
    };
    if (!shifted->dfdt || !shifted->pivots) {
        shifted_free(shifted);
        return NULL;
    }
    shifted->pairs = shifted->dfdt + n;
    shifted->jacobian = shifted->pairs + 2 * n;
    shifted->factors = shifted->jacobian + n * n;
    return shifted;
}

void shifted_free(struct shifted *shifted)
{
    if (!shifted)
        return;
    free(shifted->dfdt);
    free(shifted->pivots);
    free(shifted);
}

enum step_result shifted_update(struct shifted *shifted, double t, const double y[])
{
    return stepper_jacobian(shifted->stepper, t, y, shifted->jacobian, shifted->dfdt);
}

const double *shifted_dfdt(const struct shifted *shifted)
{
    return shifted->dfdt;
}

void shifted_multiply(const struct shifted *shifted, const double x[], double out[])
{
    const size_t n = shifted->size;
    for (size_t row = 0; row < n; row++) {
        double sum = 0;
        for (size_t column = 0; column < n; column++)
            sum += shifted->jacobian[row * n + column] * x[column];
        out[row] = sum;
    }
}

static gsl_permutation pivots_of(const struct shifted *shifted, size_t index)
{
    return (gsl_permutation){shifted->size, shifted->pivots + index * shifted->size};
}

static gsl_matrix_view real_factors(const struct shifted *shifted, size_t which)
{
    const size_t n = shifted->size;
    return gsl_matrix_view_array(shifted->factors + which * n * n, n, n);
}

static gsl_matrix_complex_view complex_factors(const struct shifted *shifted, size_t which)
{
    const size_t n = shifted->size;
    return gsl_matrix_complex_view_array(
        shifted->factors + (shifted->real_count + 2 * which) * n * n, n, n);
}

static bool is_pivot(double magnitude)
{
    return magnitude > 0 && isfinite(magnitude);
}

bool shifted_factor(struct shifted *shifted, size_t which, double shift)
{
    const size_t n = shifted->size;
    gsl_matrix_view factors = real_factors(shifted, which);
    double *entries = factors.matrix.data;
    for (size_t i = 0; i < n * n; i++)
        entries[i] = -shifted->jacobian[i];
    for (size_t i = 0; i < n; i++)
        entries[i * n + i] += shift;
    gsl_permutation pivots = pivots_of(shifted, which);
    int sign = 0;
    gsl_linalg_LU_decomp(&factors.matrix, &pivots, &sign);
    bool is_regular = true;
    for (size_t i = 0; i < n; i++)
        is_regular &= is_pivot(fabs(entries[i * n + i]));
    return is_regular;
}

bool shifted_factor_complex(struct shifted *shifted, size_t which, double real, double imaginary)
{
    const size_t n = shifted->size;
    gsl_matrix_complex_view factors = complex_factors(shifted, which);
    double *entries = factors.matrix.data;
    for (size_t i = 0; i < n * n; i++) {
        const bool is_diagonal = i % (n + 1) == 0;
        entries[2 * i] = (is_diagonal ? real : 0) - shifted->jacobian[i];
        entries[2 * i + 1] = is_diagonal ? imaginary : 0;
    }
    gsl_permutation pivots = pivots_of(shifted, shifted->real_count + which);
    int sign = 0;
    gsl_linalg_complex_LU_decomp(&factors.matrix, &pivots, &sign);
    bool is_regular = true;
    for (size_t i = 0; i < n; i++)
        is_regular &= is_pivot(gsl_complex_abs(gsl_matrix_complex_get(&factors.matrix, i, i)));
    return is_regular;
}

void shifted_solve(const struct shifted *shifted, size_t which, double b[])
{
    const gsl_matrix_view factors = real_factors(shifted, which);
    const gsl_permutation pivots = pivots_of(shifted, which);
    gsl_vector_view x = gsl_vector_view_array(b, shifted->size);
    gsl_linalg_LU_svx(&factors.matrix, &pivots, &x.vector);
}

void shifted_solve_complex(const struct shifted *shifted, size_t which, double real[],
                           double imaginary[])
{
    const gsl_matrix_complex_view factors = complex_factors(shifted, which);
    const gsl_permutation pivots = pivots_of(shifted, shifted->real_count + which);
    for (size_t i = 0; i < shifted->size; i++) {
        shifted->pairs[2 * i] = real[i];
        shifted->pairs[2 * i + 1] = imaginary[i];
    }
    gsl_vector_complex_view x = gsl_vector_complex_view_array(shifted->pairs, shifted->size);
    gsl_linalg_complex_LU_svx(&factors.matrix, &pivots, &x.vector);
    for (size_t i = 0; i < shifted->size; i++) {
        real[i] = shifted->pairs[2 * i];
        imaginary[i] = shifted->pairs[2 * i + 1];
    }
}
