/* A model's events and switches, made ready to evaluate. */
#ifndef KUTTA_EVAL_SWITCHED_H
#define KUTTA_EVAL_SWITCHED_H

#include "eval/engine.h"
#include "model/model.h"

#include <pthread.h>

/* Threads may share one. */
struct switched;

/* Derives *switched unless that has been done. `lock` is the one over the model's graph; it is not
 * held. Release it with switched_free(), which like the next accepts NULL. */
kutta_status switched_prepare(struct switched **switched, const struct module *module,
                              enum engine engine, pthread_mutex_t *lock, kutta_error *err);
void switched_free(struct switched *switched);
void switched_keep_engine(const struct switched *switched);

/* Whether the model has any event or switch. */
bool switched_is_needed(const struct switched *switched);

struct switched_run;

/* Gives `plain` its events, whose evaluators have these features. Close *out even on failure;
 * closing accepts NULL. */
kutta_status switched_open(struct switched *switched, const struct values *values,
                           unsigned features, struct evaluator *plain, struct switched_run **out,
                           kutta_error *err);
void switched_close(struct switched_run *run);

#endif
