/* libkutta: derives and solves ordinary differential equations. GPL-3.0-or-later.
 *
 * The library never prints, exits or keeps global state. Call gsl_set_error_handler_off() before
 * using it: GSL's default handler aborts on conditions that Kutta recovers from. */
#ifndef KUTTA_H
#define KUTTA_H

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define KUTTA_API __attribute__((visibility("default")))
#else
#define KUTTA_API
#endif

/* The values are the exit statuses of the kutta program. */
typedef enum kutta_status {
    KUTTA_OK = 0,
    KUTTA_FAILED = 1,   /* a computation or a write failed */
    KUTTA_BAD_INPUT = 2 /* the model or a request is wrong */
} kutta_status;

/* Filled when a function fails. Every function accepts NULL in its place. */
typedef struct kutta_error {
    int line, column; /* from 1 if the message starts with FILE:LINE:COLUMN, else 0 */
    char message[2048];
} kutta_error;

/* ---- Modules: models written by hand in C */

#define KUTTA_MODULE_VERSION 1

typedef struct kutta_quantity {
    const char *name; /* the derivative of the state "x" is the state "x_dot" */
    double value;     /* a parameter's default, or a state's initial value */
    const char *unit; /* optional, as is the label */
    const char *label;
} kutta_quantity;

/* Each function returns GSL_SUCCESS, and gets as `params` the parameters' values, an array of
 * double that it must not change. Only `version`, the states and `rhs` are required. Use
 * designated initializers: later versions add members at the end. */
typedef struct kutta_module {
    int version; /* KUTTA_MODULE_VERSION */
    const char *title;

    kutta_quantity time; /* the independent variable ("t" by default); its value is the start */
    double end;          /* equal to the start if the model has no span */

    size_t state_count;
    const kutta_quantity *states;
    size_t parameter_count;
    const kutta_quantity *parameters;

    int (*rhs)(double t, const double y[], double dydt[], void *params);
    /* dfdy is row-major. Without this function, finite differences stand in. */
    int (*jacobian)(double t, const double y[], double *dfdy, double dfdt[], void *params);

    size_t output_count;
    const kutta_quantity *outputs;
    int (*output)(double t, const double y[], const double dydt[], double out[], void *params);

    size_t invariant_count;
    const kutta_quantity *invariants;
    int (*invariant)(double t, const double y[], const double dydt[], double out[], void *params);

    /* Where to look for the point to linearize about: a value for each state, NAN for "any". */
    const double *equilibrium;

    /* Recomputes the values that follow from others. `values` holds the parameters, the initial
     * state, the start and the end, in that order; those marked in `is_set` must be kept. */
    void (*derive)(double values[], const bool is_set[]);
} kutta_module;

/* A module file defines this object. */
KUTTA_API extern const kutta_module kutta_export;

#ifdef __cplusplus
}
#endif

#endif
