#include "eval/jacobian.h"

#include <stdlib.h>
#include <string.h>

static expr time_rate(struct graph *graph, expr symbol, void *context)
{
    (void)context;
    return expr_node(graph, symbol).group == GROUP_TIME ? EXPR_ONE : EXPR_NONE;
}

kutta_status jacobian_derive(struct jacobian *jacobian, struct model *model, kutta_error *err)
{
    const size_t n = model->state_count;
    *jacobian = (struct jacobian){0};
    const size_t count =
        expr_jacobian(model->graph, model->rates, n, GROUP_STATE, &jacobian->partials);
    jacobian->roots = calloc(count + n, sizeof *jacobian->roots);
    if (!jacobian->roots)
        return fail_memory(err);
    jacobian->partial_count = count;
    jacobian->root_count = count + n;
    for (size_t i = 0; i < count; i++)
        jacobian->roots[i] = jacobian->partials[i].value;
    expr_derive_along(model->graph, model->rates, n, time_rate, NULL, jacobian->roots + count);
    if (graph_failed(model->graph))
        return fail(err, "the Jacobian of %s is too large to derive", model->name);
    return KUTTA_OK;
}

void jacobian_spread(const struct jacobian *jacobian, const double values[], double *dfdy,
                     double dfdt[])
{
    const size_t n = jacobian->root_count - jacobian->partial_count;
    memset(dfdy, 0, n * n * sizeof *dfdy);
    for (size_t i = 0; i < jacobian->partial_count; i++)
        dfdy[jacobian->partials[i].row * n + jacobian->partials[i].column] = values[i];
    memcpy(dfdt, values + jacobian->partial_count, n * sizeof *dfdt);
}

void jacobian_free(struct jacobian *jacobian)
{
    free(jacobian->partials);
    free(jacobian->roots);
    *jacobian = (struct jacobian){0};
}
