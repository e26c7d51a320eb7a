/* Expressions as a straight line of steps: what the interpreter runs and the C writers print. */
#ifndef KUTTA_EVAL_TAPE_H
#define KUTTA_EVAL_TAPE_H

#include "model/model.h"

/* Each step's `args` are earlier steps. First come the constants (numbers, values, and whatever
 * follows from them alone), then the inputs (time, states and rates), then the operations. */
struct tape {
    struct expr_node *steps;
    uint32_t count, first_input, first_operation;
    uint32_t *results; /* the step of each root */
    size_t result_count;
};

/* The roots are in the groups of enum model_group. False when out of memory; release the tape
 * either way. */
bool tape_build(struct tape *tape, struct graph *graph, const expr *roots, size_t count);
void tape_free(struct tape *tape);

/* Whether this operation and the next are the sine and cosine of one argument. */
bool tape_is_sincos(const struct tape *tape, uint32_t step);

/* For each step, how often it is an argument or a result. The caller frees it; NULL when out of
 * memory. */
uint32_t *tape_count_uses(const struct tape *tape);

/* Puts the value of each constant step in constants[step]. */
void tape_evaluate_constants(const struct tape *tape, const double slots[], double constants[]);

#endif
