/* When to give up on a run that still moves. A user's limit on the steps is kept to the letter.
 * Without one, the pace is watched: a long run may finish, and a hopeless one ends early. */
#ifndef KUTTA_SOLVE_BUDGET_H
#define KUTTA_SOLVE_BUDGET_H

#include "method/method.h"

#define BUDGET_DEFAULT_STEPS 1e9

enum budget_verdict {
    BUDGET_GO_ON,
    BUDGET_SPENT,
    BUDGET_HOPELESS, /* at its pace the run would never end */
    BUDGET_CORNERED  /* it creeps along the edge of where the equations are defined */
};

struct budget {
    double max_steps; /* NAN for the default */
    double end;
    double steps_needed; /* at the latest pace; known for BUDGET_HOPELESS */

    double reviewed_t;
    struct work reviewed_work;
    uint64_t reviews, held_back_reviews;
    unsigned stiff_reviews, slow_reviews, cornered_steps; /* each in a row */
};

/* Call it before each step. */
enum budget_verdict budget_check(struct budget *budget, struct stepper *stepper);

/* Whether most of a long run's work was due to stiffness that its method does not suit. */
bool budget_went_on_stiffness(const struct budget *budget);

#endif
