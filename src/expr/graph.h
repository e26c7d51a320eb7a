/* The graph's storage, for this folder alone. */
#ifndef KUTTA_EXPR_GRAPH_H
#define KUTTA_EXPR_GRAPH_H

#include "expr/expr.h"

struct graph {
    struct expr_node *nodes;
    uint32_t *marks; /* scratch for walks, one for each node; all zero between them */
    expr *buckets;   /* open addressing, twice the capacity; EXPR_NONE is a free one */
    size_t count, capacity;
    bool failed;
};

/* The node that equals this one, which is added if it is new. */
expr graph_intern(struct graph *graph, struct expr_node node);

/* Zeroed memory for a pass, to be freed with free(). If there is none, the graph has failed. */
void *graph_scratch(struct graph *graph, size_t count, size_t size);

#endif
