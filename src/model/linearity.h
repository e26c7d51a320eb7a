#ifndef KUTTA_MODEL_LINEARITY_H
#define KUTTA_MODEL_LINEARITY_H

#include "model/model.h"

/* Whether the rates are built as linear functions of the states, once the terms that these values
 * make zero are dropped. It never says so of a model that is not linear. */
bool model_is_linear(struct model *model, const struct values *values);

/* Whether any rate depends on the time itself. False for NULL. */
bool model_is_forced(const struct model *model);

#endif
