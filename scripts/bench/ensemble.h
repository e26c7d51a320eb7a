/* The ensembles of bench_sweep.py, for its programs in C and C++. Each program is run as
 *     PROGRAM... pendulum|lorenz|chain EVERY ROUNDS TOLERANCE...
 * and solves every EVERY-th member. For each tolerance it prints a line: the least CPU time of
 * ROUNDS, a count of floating-point operations or 0, and the final states of some members. */
#ifndef KUTTA_BENCH_ENSEMBLE_H
#define KUTTA_BENCH_ENSEMBLE_H

#include <stdio.h>
#include <string.h>

enum { LINKS = 7, MOST_STATES = 2 * LINKS, END = 10, PRINTED_MEMBERS = 500 };
enum ensemble_kind { PENDULUM, LORENZ, CHAIN };

struct ensemble {
    enum ensemble_kind kind;
    size_t states, count, every;
};

static inline struct ensemble ensemble_named(const char *name, size_t every)
{
    struct ensemble e = {PENDULUM, 4, 65536, every};
    if (strcmp(name, "lorenz") == 0)
        e.kind = LORENZ, e.states = 3, e.count = 100000;
    if (strcmp(name, "chain") == 0)
        e.kind = CHAIN, e.states = MOST_STATES, e.count = 4096;
    e.count /= every;
    return e;
}

/* Fills in a member's start, and returns its rho. */
static inline double ensemble_start(struct ensemble e, size_t member, double y[])
{
    const size_t index = member * e.every, row = index / 256;
    for (size_t i = 0; i < e.states; i++)
        y[i] = e.kind == LORENZ;
    if (e.kind == PENDULUM) {
        y[0] = -3 + 6 * (double)row / 255;
        y[1] = -3 + 6 * (double)(index % 256) / 255;
    }
    for (size_t i = 0; e.kind == CHAIN && i < LINKS; i++)
        y[i] = 0.1 + 0.9 * (double)index / 4095;
    return 20 + 40 * (double)index / 99999;
}

static inline void ensemble_print(struct ensemble e, double seconds, double operations,
                                  const double finals[])
{
    printf("%g %g", seconds, operations);
    for (size_t member = 0; member < e.count; member += 1 + e.count / PRINTED_MEMBERS)
        for (size_t i = 0; i < e.states; i++)
            printf(" %.17g", finals[member * e.states + i]);
    printf("\n");
}

#endif
