/* A second graph, for a thread that must add to one. */
#ifndef KUTTA_EXPR_COPY_H
#define KUTTA_EXPR_COPY_H

#include "expr/expr.h"

/* Each expression has the same number in the copy. NULL when out of memory. */
struct graph *graph_copy(const struct graph *graph);

#endif
