/* Model texts read and evaluated straight from the graph, without an engine. */
#ifndef KUTTA_TESTS_MODELS_H
#define KUTTA_TESTS_MODELS_H

#include "model/model.h"

/* A model named m.model with its own values. Reading must succeed. */
struct sample {
    struct model *model;
    struct values values;
    struct notes notes;
};

struct sample sample_read(const char *text);
void sample_free(struct sample *sample);

/* Expressions of the model at a point; y is NULL for the start. */
void sample_evaluate(const struct sample *sample, const expr *roots, size_t count, double t,
                     const double *y, double out[]);

/* A formula in the model's names, such as x'', at the start. */
double sample_value(const struct sample *sample, const char *formula);

#endif
