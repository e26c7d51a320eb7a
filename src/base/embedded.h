/* Files built into the library by scripts/embed. */
#ifndef KUTTA_BASE_EMBEDDED_H
#define KUTTA_BASE_EMBEDDED_H

#include <stddef.h>

/* An array of these ends with a NULL name. */
struct embedded_file {
    const char *name; /* without its folder */
    const char *text; /* ends with a NUL that `length` leaves out */
    size_t length;
};

#endif
