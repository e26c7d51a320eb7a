#include "expr/copy.h"

#include "expr/graph.h"

struct graph *graph_copy(const struct graph *graph)
{
    struct graph *copy = graph_new();
    if (!copy)
        return NULL;
    for (size_t i = copy->count; i < graph->count; i++)
        graph_intern(copy, graph->nodes[i]);
    if (copy->count == graph->count)
        return copy;
    graph_free(copy);
    return NULL;
}
