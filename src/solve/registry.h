/* The methods by name. */
#ifndef KUTTA_SOLVE_REGISTRY_H
#define KUTTA_SOLVE_REGISTRY_H

#include "method/method.h"

size_t registry_count(void);
/* NULL past the last. */
const struct method *registry_method(size_t index);

/* Accepts the prefix "gsl-" on all of GSL's methods. For "auto" *out is NULL, which leaves the
 * choice to the solver. An unknown name is bad input, with the nearest name suggested. */
kutta_status registry_find(const char *name, const struct method **out, kutta_error *err);

/* What "auto" stands for. */
const struct method *registry_automatic(bool has_fixed_step);

/* The methods to recommend, between which auto switches. */
const struct method *registry_for_smooth(void);
const struct method *registry_for_stiff(void);
const struct method *registry_for_tight_stiff(void);

/* The method that comes nearest to the limit of double precision. */
const struct method *registry_for_reference(bool is_stiff);

#endif
