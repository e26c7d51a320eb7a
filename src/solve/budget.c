#include "solve/budget.h"

#include "solve/stiffness.h"

#include <math.h>

enum {
    EVALUATIONS_PER_REVIEW = 100000,
    STIFF_REVIEWS = 3,
    SLOW_REVIEWS = 200,
    CORNERED_STEPS = 1000,
};

/* Evaluations times states: a few seconds' work. A stiff run that needs less may finish. */
static const double affordable_work = 2e8;
/* Minutes for the smallest model, and hours for most. */
static const double hopeless_evaluations = 5e9;

static enum budget_verdict review_pace(struct budget *budget, struct stepper *stepper)
{
    const struct work *now = &stepper->work, *then = &budget->reviewed_work;
    const double laps_left = fabs((budget->end - stepper->t) / (stepper->t - budget->reviewed_t));
    const double evaluations_left = laps_left * (double)(now->evaluations - then->evaluations);
    const double work_left = evaluations_left * (double)stepper->size;
    budget->steps_needed = laps_left * (double)(now->steps - then->steps);
    budget->reviewed_t = stepper->t;
    budget->reviewed_work = *now;

    const bool is_held_back = held_back_by_stiffness(stepper);
    const bool is_stiff = is_held_back && work_left > affordable_work;
    budget->reviews++;
    budget->held_back_reviews += is_held_back;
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

bool budget_went_on_stiffness(const struct budget *budget)
{
    return budget->held_back_reviews >= STIFF_REVIEWS &&
           budget->held_back_reviews > budget->reviews / 2;
}
