/* MODULE_CANONICAL for a model. */
#ifndef KUTTA_EVAL_CANONICAL_EVALUATOR_H
#define KUTTA_EVAL_CANONICAL_EVALUATOR_H

#include "eval/engine.h"
#include "model/model.h"

/* What has been derived so far. Threads may share it. */
struct canonical_kernels;

/* Derives whatever *kernels, at first NULL, still lacks for these features. It grows the model's
 * graph. Release *kernels whatever the status. */
kutta_status canonical_prepare(struct canonical_kernels **kernels, struct model *model,
                               enum engine engine, unsigned features, kutta_error *err);
/* These two accept NULL. */
void canonical_keep_engine(const struct canonical_kernels *kernels);
void canonical_free(struct canonical_kernels *kernels);

/* Fills what MODULE_CANONICAL promises; evaluator_close() releases it. False when out of memory. */
bool canonical_bind(const struct canonical_kernels *kernels, const struct values *values,
                    unsigned features, struct phase_space *phase);

/* As kernel_run_rebind(). */
void canonical_rebind(const struct phase_space *phase, const double slots[]);

#endif
