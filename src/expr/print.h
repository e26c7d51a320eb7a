/* Expressions as text that the model reader takes back, or as LaTeX mathematics. */
#ifndef KUTTA_EXPR_PRINT_H
#define KUTTA_EXPR_PRINT_H

#include "base/text.h"
#include "expr/expr.h"

enum { EXPR_PRINT_LIMIT = 4000 };

struct expr_style {
    /* Adds a symbol's name, as LaTeX if asked. */
    void (*name)(struct text *out, int group, size_t index, bool latex, const void *context);
    const void *context;
    bool latex;
    int digits; /* 0 for numbers that read back exactly */
};

/* Shared nodes are written out each time, so the text can be exponentially long. With more than
 * EXPR_PRINT_LIMIT operations it adds nothing and returns false. */
bool expr_print(struct text *out, struct graph *graph, expr e, const struct expr_style *style);

#endif
