/* The interpreter: a tape's operations as instructions on registers. */
#ifndef KUTTA_EVAL_BYTECODE_H
#define KUTTA_EVAL_BYTECODE_H

#include "eval/frame.h"
#include "eval/tape.h"

/* Constants and inputs lie in the registers of their steps; the rest are reused. */
struct bytecode {
    const struct tape *tape;
    struct instruction *instructions;
    uint32_t instruction_count, register_count;
    uint32_t *results; /* the register of each */
};

/* The tape must outlive the code. False when out of memory; release the code either way. */
bool bytecode_build(struct bytecode *code, const struct tape *tape);
void bytecode_free(struct bytecode *code);

void bytecode_run(const struct bytecode *code, double t, const double y[], double out[],
                  const struct frame *frame);

#endif
