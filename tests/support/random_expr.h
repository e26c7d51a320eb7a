/* Random expressions for property tests. */
#ifndef KUTTA_TESTS_RANDOM_EXPR_H
#define KUTTA_TESTS_RANDOM_EXPR_H

#include "expr/expr.h"

/* A tree at most `depth` deep over the given leaves and small numbers, drawing on every operation.
 * It may be NaN or jump at a given point: a test must allow for that, and count its real checks. */
expr random_expr(struct graph *graph, uint64_t *seed, const expr leaves[], size_t leaf_count,
                 int depth);

#endif
