/* The peers' functions and Jacobians, written by hand. */
#include "stiff.h"

#include <gsl/gsl_errno.h>
#include <string.h>

static int robertson(double t, const double y[], double f[], void *params)
{
    (void)t, (void)params;
    const double first = -0.04 * y[0] + 1e4 * y[1] * y[2], third = 3e7 * y[1] * y[1];
    f[0] = first;
    f[1] = -first - third;
    f[2] = third;
    return GSL_SUCCESS;
}

static int robertson_jacobian(double t, const double y[], double *dfdy, double dfdt[], void *params)
{
    (void)t, (void)params;
    const double rows[3][3] = {{-0.04, 1e4 * y[2], 1e4 * y[1]},
                               {0.04, -1e4 * y[2] - 6e7 * y[1], -1e4 * y[1]},
                               {0, 6e7 * y[1], 0}};
    memcpy(dfdy, rows, sizeof rows);
    memset(dfdt, 0, sizeof rows[0]);
    return GSL_SUCCESS;
}

static int hires(double t, const double y[], double f[], void *params)
{
    (void)t, (void)params;
    const double binding = 280 * y[5] * y[7];
    f[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    f[1] = 1.71 * y[0] - 8.75 * y[1];
    f[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    f[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    f[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    f[5] = -binding + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    f[6] = binding - 1.81 * y[6];
    f[7] = -f[6];
    return GSL_SUCCESS;
}

static int hires_jacobian(double t, const double y[], double *dfdy, double dfdt[], void *params)
{
    (void)t, (void)params;
    const double a = 280 * y[7], b = 280 * y[5];
    const double rows[8][8] = {{-1.71, 0.43, 8.32},
                               {1.71, -8.75},
                               {0, 0, -10.03, 0.43, 0.035},
                               {0, 8.32, 1.71, -1.12},
                               {0, 0, 0, 0, -1.745, 0.43, 0.43},
                               {0, 0, 0, 0.69, 1.71, -0.43 - a, 0.69, -b},
                               {0, 0, 0, 0, 0, a, -1.81, b},
                               {0, 0, 0, 0, 0, -a, 1.81, -b}};
    memcpy(dfdy, rows, sizeof rows);
    memset(dfdt, 0, sizeof rows[0]);
    return GSL_SUCCESS;
}

#define MU 1000

static int van_der_pol(double t, const double y[], double f[], void *params)
{
    (void)t, (void)params;
    f[0] = y[1];
    f[1] = MU * (1 - y[0] * y[0]) * y[1] - y[0];
    return GSL_SUCCESS;
}

static int van_der_pol_jacobian(double t, const double y[], double *dfdy, double dfdt[],
                                void *params)
{
    (void)t, (void)params;
    const double rows[2][2] = {{0, 1}, {-2 * MU * y[0] * y[1] - 1, MU * (1 - y[0] * y[0])}};
    memcpy(dfdy, rows, sizeof rows);
    memset(dfdt, 0, sizeof rows[0]);
    return GSL_SUCCESS;
}

const struct stiff_problem stiff_problems[] = {
    {.name = "Robertson to 40",
     .model = "robertson",
     .end = 40,
     .smallest = 1e-5,
     .by_hand = {robertson, robertson_jacobian, 3, NULL},
     .start = {1},
     .reference = {0.71582706871940509, 9.1855347645577639e-6, 0.28416374574583035}},
    {.name = "Robertson to 1e11",
     .model = "robertson",
     .end = 1e11,
     .smallest = 1e-13,
     .by_hand = {robertson, robertson_jacobian, 3, NULL},
     .start = {1},
     .reference = {2.0833401497012942e-8, 8.3333607703347834e-14, 0.99999997916651517}},
    {.name = "HIRES",
     .model = "hires",
     .end = 321.8122,
     .smallest = 1e-4,
     .by_hand = {hires, hires_jacobian, 8, NULL},
     .start = {1, 0, 0, 0, 0, 0, 0, 0.0057},
     .reference = {0.00073713125733256678, 0.00014424857263161847, 5.8887297409675750e-5,
                   0.0011756513432831491, 0.0023863561988313305, 0.0062389682527427958,
                   0.0028499983951857687, 0.0028500016048142313}},
    {.name = "Van der Pol",
     .model = "van_der_pol",
     .mu = MU,
     .end = 2000,
     .smallest = 1e-3,
     .by_hand = {van_der_pol, van_der_pol_jacobian, 2, NULL},
     .start = {2},
     .reference = {1.7061677321704650, -0.00089280970102481655}},
    {0},
};
