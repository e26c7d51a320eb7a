/* A module's states seen as positions and momenta. */
#ifndef KUTTA_MODULE_PHASE_H
#define KUTTA_MODULE_PHASE_H

#include "base/error.h"

#include <stdint.h>

struct evaluator;
struct module;

struct phase_space {
    const size_t *rate_state; /* from phase_velocities() */
    size_t coordinate_count;  /* the first states, if they are positions that have momenta */

    /* The rest comes with MODULE_CANONICAL. Explicit here means known to be free of the group's own
     * states: the momenta for a kick; the positions and the time for a drift. */
    bool has_explicit_kick, has_explicit_drift;
    /* The same equations with each velocity replaced by its momentum dL/dq'. NULL if there is no
     * Lagrangian, or if the two differ only by a constant matrix, to which methods are blind. */
    const struct evaluator *canonical;
    /* To those variables and back, with canonical->system.params. A momentum that is not linear in
     * the velocities is inverted by a search from the state last entered. Results may be NaN. */
    void (*enter)(double t, const double y[], double canonical[], void *params);
    void (*leave)(double t, const double canonical[], double y[], void *params);
};

static inline bool phase_is_position(const struct phase_space *phase, size_t state)
{
    return state < phase->coordinate_count || phase->rate_state[state] != SIZE_MAX;
}

/* For each state, the one that is its velocity, or MODULE_NONE. */
const size_t *phase_velocities(const struct module *module);

/* Refuses a module that lacks MODULE_SECOND_ORDER or MODULE_POSITIONS, if among the features. */
kutta_status phase_check(const struct module *module, unsigned features, kutta_error *err);

#endif
