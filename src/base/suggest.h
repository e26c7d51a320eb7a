/* "Did you mean": offer each known name, then read `best`. */
#ifndef KUTTA_BASE_SUGGEST_H
#define KUTTA_BASE_SUGGEST_H

#include <stddef.h>

struct suggestion {
    const char *typed;
    const char *best; /* NULL until a name is near enough */
    size_t distance;
};

/* Start from (struct suggestion){.typed = name}. */
void suggestion_offer(struct suggestion *suggestion, const char *known);

#endif
