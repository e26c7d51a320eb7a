/* The explicit Runge-Kutta methods, as data. */
#include "method/explicit.h"

static const char family[] = "explicit Runge-Kutta";

/* clang-format off */
static const struct tableau classical = {
    .stages = 4,
    .a = (const double[]){0,   0,   0, 0,
                          0.5, 0,   0, 0,
                          0,   0.5, 0, 0,
                          0,   0,   1, 0},
    .b = (const double[]){1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
    .c = (const double[]){0, 0.5, 0.5, 1},
};

/* Dormand and Prince (1980), with Shampine's interpolant of order 4 (1986). */
static const struct tableau dormand_prince_54 = {
    .stages = 7,
    .a = (const double[]){
        0,              0,               0,              0,            0,               0,         0,
        1.0 / 5,        0,               0,              0,            0,               0,         0,
        3.0 / 40,       9.0 / 40,        0,              0,            0,               0,         0,
        44.0 / 45,      -56.0 / 15,      32.0 / 9,       0,            0,               0,         0,
        19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729, 0,               0,         0,
        9017.0 / 3168,  -355.0 / 33,     46732.0 / 5247, 49.0 / 176,   -5103.0 / 18656, 0,         0,
        35.0 / 384,     0,               500.0 / 1113,   125.0 / 192,  -2187.0 / 6784,  11.0 / 84, 0},
    .b = (const double[]){35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84, 0},
    .c = (const double[]){0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1},
    .embedded = (const double[]){5179.0 / 57600, 0, 7571.0 / 16695, 393.0 / 640,
                                 -92097.0 / 339200, 187.0 / 2100, 1.0 / 40},
    .embedded_order = 4,
    .dense = (const double[]){1, -183.0 / 64,   37.0 / 12,     -145.0 / 128,
                              0, 0,             0,             0,
                              0, 1500.0 / 371,  -1000.0 / 159, 1000.0 / 371,
                              0, -125.0 / 32,   125.0 / 12,    -375.0 / 64,
                              0, 9477.0 / 3392, -729.0 / 106,  25515.0 / 6784,
                              0, -11.0 / 7,     11.0 / 3,      -55.0 / 28,
                              0, 3.0 / 2,       -4,            5.0 / 2},
    .dense_degree = 4,
};
/* clang-format on */

const struct method explicit_methods[] = {
    {.name = "rk4",
     .family = family,
     .summary = "the classical method of the textbooks",
     .order = 4,
     .tableau = &classical,
     .ops = &explicit_ops},
    {.name = "dopri5",
     .alias = "ode45",
     .family = family,
     .summary = "the pair of Dormand and Prince, as in MATLAB's ode45",
     .order = 5,
     .has_error_estimate = true,
     .tableau = &dormand_prince_54,
     .ops = &embedded_ops},
    {0},
};
