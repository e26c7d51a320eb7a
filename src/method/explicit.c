#include "method/explicit.h"

#include <stdlib.h>

/* The workspace holds the slope of each stage. */
static bool open_slopes(struct stepper *stepper)
{
    stepper->own = calloc(stepper->setup.method->tableau->stages * stepper->size, sizeof(double));
    return stepper->own != NULL;
}

/* out = y + h * (the weighted sum of the first `count` slopes) */
static void advance(size_t n, const double y[], double h, const double weights[],
                    const double *slopes, size_t count, double out[])
{
    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (size_t stage = 0; stage < count; stage++)
            sum += weights[stage] * slopes[stage * n + i];
        out[i] = y[i] + h * sum;
    }
}

static enum step_result step(struct stepper *stepper, double t, double h, const double y[],
                             double out[])
{
    const struct tableau *tableau = stepper->setup.method->tableau;
    const size_t n = stepper->size, stages = tableau->stages;
    double *slopes = stepper->own;
    for (size_t stage = 0; stage < stages; stage++) {
        advance(n, y, h, tableau->a + stage * stages, slopes, stage, out);
        const enum step_result result =
            stepper_rates(stepper, t + tableau->c[stage] * h, out, slopes + stage * n);
        if (result != STEP_TAKEN)
            return result;
    }
    advance(n, y, h, tableau->b, slopes, stages, out);
    return STEP_TAKEN;
}

static const struct stepper_ops explicit_ops = {.open = open_slopes, .close = free, .step = step};

/* clang-format off */
static const struct tableau classical = {
    .stages = 4,
    .a = (const double[]){0,   0,   0, 0,
                          0.5, 0,   0, 0,
                          0,   0.5, 0, 0,
                          0,   0,   1, 0},
    .b = (const double[]){1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
    .c = (const double[]){0, 0.5, 0.5, 1},
};
/* clang-format on */

const struct method explicit_methods[] = {
    {.name = "rk4",
     .family = "explicit Runge-Kutta",
     .summary = "the classical method of the textbooks",
     .order = 4,
     .tableau = &classical,
     .ops = &explicit_ops},
    {0},
};
