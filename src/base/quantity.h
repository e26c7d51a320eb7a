#ifndef KUTTA_BASE_QUANTITY_H
#define KUTTA_BASE_QUANTITY_H

/* Something with a column of its own. The label and the unit are users' text, and may be NULL. */
struct quantity {
    const char *name;
    const char *label;
    const char *unit;
};

#endif
