/* A module that evaluates a symbolic model. */
#ifndef KUTTA_EVAL_MODEL_MODULE_H
#define KUTTA_EVAL_MODEL_MODULE_H

#include "eval/engine.h"
#include "model/model.h"

/* Takes the model over, even on failure. Release *out with module_free(). */
kutta_status module_from_model(struct model *model, enum engine engine, struct module **out,
                               kutta_error *err);

#endif
