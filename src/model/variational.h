/* The variational equations of a model: how a small change of the state moves. */
#ifndef KUTTA_MODEL_VARIATIONAL_H
#define KUTTA_MODEL_VARIATIONAL_H

#include "model/model.h"

/* Whether the operation jumps, which its derivative in the graph does not show. */
bool variational_is_jump(enum expr_op op);

/* Refuses, by name, what the Jacobian does not describe: constraints, events that assign, and
 * switches at which the rates may jump as the state crosses. Accepts NULL. */
kutta_status variational_check(const struct model *model, kutta_error *err);

/* For a tangent vector v, whose entries are the states that follow the model's own. Gives its rate
 * of growth r = v·Jv / v·v, and fills `rates` with v' = Jv - rv, which keeps its length. */
expr variational_derive(const struct model *model, expr rates[]);

#endif
