#include "method/shifted.h"

#include "method/lu.h"

#include <stdlib.h>
#include <string.h>

struct shifted {
    struct stepper *stepper;
    size_t size, real_count;
    double *jacobian, *dfdt, *factors;
    const struct lu_routines *lu;
    double *spare;  /* a complex vector */
    size_t *orders; /* of the real factorisations, then of the complex ones */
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
        .lu = lu_routines_for(n),
        .dfdt = calloc(3 * n + matrices * n * n, sizeof(double)),
        .orders = calloc(matrices * n * LU_INDICES_PER_ROW, sizeof(size_t)),
    };
    if (!shifted->dfdt || !shifted->orders) {
        shifted_free(shifted);
        return NULL;
    }
    shifted->spare = shifted->dfdt + n;
    shifted->jacobian = shifted->spare + 2 * n;
    shifted->factors = shifted->jacobian + n * n;
    return shifted;
}

void shifted_free(struct shifted *shifted)
{
    if (!shifted)
        return;
    free(shifted->dfdt);
    free(shifted->orders);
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

static size_t *order_of(const struct shifted *shifted, size_t index)
{
    return shifted->orders + index * shifted->size * LU_INDICES_PER_ROW;
}

static double *real_factors(const struct shifted *shifted, size_t which)
{
    return shifted->factors + which * shifted->size * shifted->size;
}

static double *complex_factors(const struct shifted *shifted, size_t which)
{
    return real_factors(shifted, shifted->real_count + 2 * which);
}

static void write_shifted(const struct shifted *shifted, double shift, double *out)
{
    const size_t n = shifted->size;
    for (size_t i = 0; i < n * n; i++)
        out[i] = -shifted->jacobian[i];
    for (size_t i = 0; i < n; i++)
        out[i * n + i] += shift;
}

bool shifted_factor(struct shifted *shifted, size_t which, double shift)
{
    double *factors = real_factors(shifted, which);
    write_shifted(shifted, shift, factors);
    return shifted->lu->factor(shifted->size, factors, order_of(shifted, which));
}

bool shifted_factor_complex(struct shifted *shifted, size_t which, double real, double imaginary)
{
    const size_t n = shifted->size;
    double *factors = complex_factors(shifted, which), *imaginary_part = factors + n * n;
    write_shifted(shifted, real, factors);
    memset(imaginary_part, 0, n * n * sizeof *imaginary_part);
    for (size_t i = 0; i < n; i++)
        imaginary_part[i * n + i] = imaginary;
    return shifted->lu->factor_complex(n, factors, order_of(shifted, shifted->real_count + which));
}

void shifted_solve(const struct shifted *shifted, size_t which, double b[])
{
    shifted->lu->solve(shifted->size, real_factors(shifted, which), order_of(shifted, which), b,
                       shifted->spare);
}

void shifted_solve_complex(const struct shifted *shifted, size_t which, double real[],
                           double imaginary[])
{
    shifted->lu->solve_complex(shifted->size, complex_factors(shifted, which),
                               order_of(shifted, shifted->real_count + which), real, imaginary,
                               shifted->spare);
}
