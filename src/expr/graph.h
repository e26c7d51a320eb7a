/* The graph's storage, for this folder alone. */
#ifndef KUTTA_EXPR_GRAPH_H
#define KUTTA_EXPR_GRAPH_H

#include "expr/expr.h"

struct graph {
    struct expr_node *nodes;
    uint32_t *marks; /* scratch for walks, one for each node; all zero between them */
    /* Where nodes are looked up; EXPR_NONE is a free place. The lists lie in `buckets`' memory. */
    expr *buckets;                /* open addressing, twice the capacity */
    expr *first_user, *next_user; /* lists of the nodes whose newest argument is this one */
    struct leaves {
        expr *by_index;
        size_t count;
    } symbols[EXPR_GROUPS], whole_numbers;
    size_t count, capacity;
    bool failed;
};

/* The node that equals this one, which is added if it is new. */
expr graph_intern(struct graph *graph, struct expr_node node);

/* Zeroed memory for a pass, to be freed with free(). If there is none, the graph has failed. */
void *graph_scratch(struct graph *graph, size_t count, size_t size);

#endif
