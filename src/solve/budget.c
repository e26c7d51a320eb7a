#include "solve/budget.h"

#include <math.h>

enum {
    EVALUATIONS_PER_REVIEW = 100000,
    STIFF_REVIEWS = 3,
    SLOW_REVIEWS = 200,
    CORNERED_STEPS = 1000,
};

/* Evaluations times states: a few seconds' work. A stiff run that needs less may finish. */
static const double affordable_work = 1e9;
/* Minutes for the smallest model, and hours for most. */
static const double hopeless_evaluations = 5e9;

static double largest_size(const double values[], size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

/* The Jacobian's spectral radius, by power iteration on differences; 0 if it cannot be had. */
static double fastest_rate(struct stepper *stepper)
{
    enum { SETTLING = 6, MEASURED = 6 };
    const gsl_odeiv2_system *system = &stepper->setup.evaluator->system;
    const size_t n = stepper->size;
    double *rates = stepper->scratch, *moved = rates + n, *image = moved + n;
    if (system->function(stepper->t, stepper->y, rates, system->params) != GSL_SUCCESS)
        return 0;
    const double nudge = 1e-7 * largest_size(stepper->y, n) + stepper->setup.atol;
    for (size_t i = 0; i < n; i++)
        image[i] = sin((double)(i * i + 1)); /* irregular, so that it holds every mode */
    double size = 1, log_growth = 0;
    for (int round = 0; round < SETTLING + MEASURED; round++) {
        for (size_t i = 0; i < n; i++)
            moved[i] = stepper->y[i] + nudge * (image[i] / size);
        if (system->function(stepper->t, moved, image, system->params) != GSL_SUCCESS)
            return 0;
        for (size_t i = 0; i < n; i++)
            image[i] -= rates[i];
        size = largest_size(image, n);
        if (size == 0 || !all_finite(image, n))
            return 0;
        if (round >= SETTLING)
            log_growth += log(size / nudge);
    }
    return exp(log_growth / MEASURED);
}

bool held_back_by_stiffness(struct stepper *stepper)
{
    if (stepper->setup.method->suits_stiff)
        return false;
    /* A fast oscillation also has long steps for its rate, but there the state moves. */
    const double noise = 1000 * stepper->setup.atol;
    for (size_t i = 0; i < stepper->size; i++)
        if (fabs(stepper->y[i] - stepper->y_before[i]) > 0.05 * fabs(stepper->y[i]) + noise)
            return false;
    return fabs(stepper->t - stepper->t_before) * fastest_rate(stepper) > 0.2;
}

static enum budget_verdict review_pace(struct budget *budget, struct stepper *stepper)
{
    const struct work *now = &stepper->work, *then = &budget->reviewed_work;
    const double laps_left = fabs((budget->end - stepper->t) / (stepper->t - budget->reviewed_t));
    const double evaluations_left = laps_left * (double)(now->evaluations - then->evaluations);
    const double work_left = evaluations_left * (double)stepper->size;
    budget->steps_needed = laps_left * (double)(now->steps - then->steps);
    budget->reviewed_t = stepper->t;
    budget->reviewed_work = *now;

    const bool is_stiff = work_left > affordable_work && held_back_by_stiffness(stepper);
    const bool is_slow = evaluations_left > hopeless_evaluations;
    budget->stiff_reviews = is_stiff ? budget->stiff_reviews + 1 : 0;
    budget->slow_reviews = is_slow ? budget->slow_reviews + 1 : 0;
    return budget->stiff_reviews >= STIFF_REVIEWS || budget->slow_reviews >= SLOW_REVIEWS
               ? BUDGET_HOPELESS
               : BUDGET_GO_ON;
}

/* Steps too short to change the state still move the time, so they never underflow. */
static bool is_cornered(struct budget *budget, const struct stepper *stepper)
{
    if (fabs(stepper->t - stepper->t_before) > 1e-9 * fabs(stepper->t))
        budget->cornered_steps = 0;
    else if (stepper->has_fault)
        return ++budget->cornered_steps >= CORNERED_STEPS;
    return false;
}

enum budget_verdict budget_check(struct budget *budget, struct stepper *stepper)
{
    const bool is_default = isnan(budget->max_steps);
    if ((double)stepper->work.steps >= (is_default ? BUDGET_DEFAULT_STEPS : budget->max_steps))
        return BUDGET_SPENT;
    if (!stepper->setup.is_adaptive)
        return BUDGET_GO_ON;
    if (is_cornered(budget, stepper))
        return BUDGET_CORNERED;
    const uint64_t since = stepper->work.evaluations - budget->reviewed_work.evaluations;
    return is_default && since >= EVALUATIONS_PER_REVIEW ? review_pace(budget, stepper)
                                                         : BUDGET_GO_ON;
}
