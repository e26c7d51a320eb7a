#include "method/explicit.h"

#include "method/control.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The slopes of the last step are kept apart from those of the next, which may fail. */
struct workspace {
    double *slopes, *last_slopes;
    double *weights;      /* one for each stage */
    bool ends_on_result;  /* the last stage is the slope at the result, and starts the next step */
    bool has_first_slope; /* at the stepper's own state */
    double storage[];
};

static bool last_stage_is_result(const struct tableau *tableau)
{
    const size_t last = tableau->stages - 1;
    bool is_same = tableau->c[last] == 1;
    for (size_t stage = 0; stage <= last; stage++)
        is_same &= tableau->a[last * tableau->stages + stage] == tableau->b[stage];
    return is_same;
}

static bool open_workspace(struct stepper *stepper)
{
    const struct tableau *tableau = stepper->setup.method->tableau;
    const size_t count = tableau->stages * stepper->size;
    struct workspace *own = calloc(1, sizeof *own + (2 * count + tableau->stages) * sizeof(double));
    if (!own)
        return false;
    own->slopes = own->storage;
    own->last_slopes = own->slopes + count;
    own->weights = own->last_slopes + count;
    own->ends_on_result = last_stage_is_result(tableau);
    stepper->own = own;
    return true;
}

static void restart(struct stepper *stepper)
{
    ((struct workspace *)stepper->own)->has_first_slope = false;
}

/* out = y + h * (the weighted sum of the first `count` slopes), where y may be NULL for 0. */
static void advance(size_t n, const double y[], double h, const double weights[],
                    const double *slopes, size_t count, double out[])
{
    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (size_t stage = 0; stage < count; stage++)
            sum += weights[stage] * slopes[stage * n + i];
        out[i] = (y ? y[i] : 0) + h * sum;
    }
}

/* `slopes` already holds the stages before `first`. */
static enum step_result run_stages(struct stepper *stepper, double *slopes, size_t first, double t,
                                   double h, const double y[], double out[])
{
    const struct tableau *tableau = stepper->setup.method->tableau;
    const size_t n = stepper->size, stages = tableau->stages;
    const struct workspace *own = stepper->own;
    for (size_t stage = first; stage < stages; stage++) {
        advance(n, y, h, tableau->a + stage * stages, slopes, stage, out);
        const enum step_result result =
            stepper_rates(stepper, t + tableau->c[stage] * h, out, slopes + stage * n);
        if (result != STEP_TAKEN)
            return result;
    }
    if (!own->ends_on_result)
        advance(n, y, h, tableau->b, slopes, stages, out);
    return all_finite(out, n) ? STEP_TAKEN : STEP_NOT_FINITE;
}

static enum step_result step(struct stepper *stepper, double t, double h, const double y[],
                             double out[])
{
    const struct workspace *own = stepper->own;
    return run_stages(stepper, own->slopes, own->has_first_slope ? 1 : 0, t, h, y, out);
}

const struct stepper_ops explicit_ops = {.open = open_workspace, .close = free, .step = step};

/* ---- Embedded pairs with dense output, which only ever step from the stepper's own state */

static enum step_result keep_if_taken(struct stepper *stepper, enum step_result result)
{
    if (result != STEP_TAKEN)
        return result;
    struct workspace *own = stepper->own;
    const size_t n = stepper->size, last = stepper->setup.method->tableau->stages - 1;
    double *spare = own->last_slopes;
    own->last_slopes = own->slopes;
    own->slopes = spare;
    own->has_first_slope = own->ends_on_result;
    if (own->has_first_slope)
        memcpy(own->slopes, own->last_slopes + last * n, n * sizeof *own->slopes);
    return STEP_TAKEN;
}

static enum step_result step_and_keep(struct stepper *stepper, double t, double h, const double y[],
                                      double out[])
{
    return keep_if_taken(stepper, step(stepper, t, h, y, out));
}

static double attempt(struct stepper *stepper, double h)
{
    const struct tableau *tableau = stepper->setup.method->tableau;
    struct workspace *own = stepper->own;
    if (step(stepper, stepper->t, h, stepper->y, stepper->y_next) != STEP_TAKEN)
        return INFINITY;
    own->has_first_slope = true;
    for (size_t stage = 0; stage < tableau->stages; stage++)
        own->weights[stage] = tableau->b[stage] - tableau->embedded[stage];
    double *error = stepper->scratch;
    advance(stepper->size, NULL, h, own->weights, own->slopes, tableau->stages, error);
    if (!all_finite(error, stepper->size))
        return INFINITY;
    return stepper_norm(stepper, error, stepper->y_next);
}

static enum step_result adapt(struct stepper *stepper, double limit, double *t_next)
{
    const int order = stepper->setup.method->tableau->embedded_order;
    return keep_if_taken(stepper, control_adapt(stepper, limit, t_next, attempt, order));
}

static enum step_result state_at(struct stepper *stepper, double t, double out[])
{
    const struct tableau *tableau = stepper->setup.method->tableau;
    const struct workspace *own = stepper->own;
    const double from = stepper->t_before, h = stepper->t - from, x = (t - from) / h;
    /* Dense output is as good as the embedded result: enough for a tolerance, but short of what a
     * fixed step achieves. */
    if (!stepper->setup.is_adaptive)
        return run_stages(stepper, own->last_slopes, 1, from, t - from, stepper->y_before, out);
    for (size_t stage = 0; stage < tableau->stages; stage++) {
        const double *coefficients = tableau->dense + stage * tableau->dense_degree;
        double weight = 0;
        for (size_t power = tableau->dense_degree; power-- > 0;)
            weight = (weight + coefficients[power]) * x;
        own->weights[stage] = weight;
    }
    advance(stepper->size, stepper->y_before, h, own->weights, own->last_slopes, tableau->stages,
            out);
    return STEP_TAKEN;
}

const struct stepper_ops embedded_ops = {.open = open_workspace,
                                         .close = free,
                                         .step = step_and_keep,
                                         .adapt = adapt,
                                         .state_at = state_at,
                                         .restart = restart};
