#include "solve/batch.h"

#include "solve/member.h"

#include <stdlib.h>

struct batch {
    struct batch_plan plan;
};

struct batch_worker {
    struct member_solver *solver;
};

kutta_status batch_new(const struct batch_plan *plan, struct batch **out, kutta_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return fail_memory(err);
    (*out)->plan = *plan;
    return KUTTA_OK;
}

void batch_free(struct batch *batch)
{
    free(batch);
}

size_t batch_grain(const struct batch *batch)
{
    (void)batch;
    return 1;
}

struct batch_worker *batch_worker_new(const struct batch *batch)
{
    struct batch_worker *worker = calloc(1, sizeof *worker);
    if (worker)
        worker->solver = member_solver_new(&batch->plan);
    if (worker && worker->solver)
        return worker;
    batch_worker_free(worker);
    return NULL;
}

void batch_worker_free(struct batch_worker *worker)
{
    if (!worker)
        return;
    member_solver_free(worker->solver);
    free(worker);
}

kutta_status batch_solve(struct batch_worker *worker, struct member members[], size_t count,
                         kutta_error *err)
{
    (void)err;
    for (size_t i = 0; i < count; i++)
        if (members[i].status == MEMBER_PENDING)
            member_solve(worker->solver, &members[i]);
    return KUTTA_OK;
}
