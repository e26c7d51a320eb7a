/* The double pendulum of double_pendulum.model, written by hand: an example of a C module.
 * Copy it, change it, and run the copy with `kutta run copy.c`.
 *
 * With d = theta1 - theta2 and m = m1 + m2, Lagrange's equations are
 *
 *     | m L1        m2 L2 cos d | | theta1'' |   | -m2 L2 theta2'^2 sin d - m g sin theta1 |
 *     | L1 cos d    L2          | | theta2'' | = |     L1 theta1'^2 sin d -   g sin theta2 |
 */
#include <kutta.h>
#include <math.h>

enum { THETA1, THETA2, OMEGA1, OMEGA2, STATE_COUNT };
enum { M1, M2, L1, L2, G, PARAMETER_COUNT };

struct pair {
    double first, second;
};

struct angles {
    double sin1, cos1, sin2, cos2, sin_d, cos_d;
};

/* The compiler turns each sine and cosine of one angle into one call. */
static inline struct angles angles_at(const double y[])
{
    const double sin1 = sin(y[THETA1]), cos1 = cos(y[THETA1]);
    const double sin2 = sin(y[THETA2]), cos2 = cos(y[THETA2]);
    return (struct angles){
        .sin1 = sin1,
        .cos1 = cos1,
        .sin2 = sin2,
        .cos2 = cos2,
        .sin_d = sin1 * cos2 - cos1 * sin2,
        .cos_d = cos1 * cos2 + sin1 * sin2,
    };
}

/* Solves the 2 by 2 system above for any right side. */
static inline struct pair solve(const double p[], const struct angles *a, struct pair right)
{
    const double pivot = p[M1] + p[M2] * a->sin_d * a->sin_d;
    return (struct pair){
        (right.first - p[M2] * a->cos_d * right.second) / (p[L1] * pivot),
        ((p[M1] + p[M2]) * right.second - a->cos_d * right.first) / (p[L2] * pivot),
    };
}

static inline struct pair accelerations(const double p[], const struct angles *a, const double y[])
{
    const struct pair forces = {
        -p[M2] * p[L2] * y[OMEGA2] * y[OMEGA2] * a->sin_d - (p[M1] + p[M2]) * p[G] * a->sin1,
        p[L1] * y[OMEGA1] * y[OMEGA1] * a->sin_d - p[G] * a->sin2,
    };
    return solve(p, a, forces);
}

static int rhs(double t, const double y[], double dydt[], void *params)
{
    (void)t;
    const struct angles a = angles_at(y);
    const struct pair acceleration = accelerations(params, &a, y);
    dydt[THETA1] = y[OMEGA1];
    dydt[THETA2] = y[OMEGA2];
    dydt[OMEGA1] = acceleration.first;
    dydt[OMEGA2] = acceleration.second;
    return GSL_SUCCESS;
}

/* Differentiating A x = b gives A dx = db - dA x: the same system, once for each state. */
static int jacobian(double t, const double y[], double *dfdy, double dfdt[], void *params)
{
    (void)t;
    const double *p = params;
    const struct angles a = angles_at(y);
    const struct pair x = accelerations(p, &a, y);
    const struct pair by_d = {
        p[M2] * p[L2] * (a.sin_d * x.second - a.cos_d * y[OMEGA2] * y[OMEGA2]),
        p[L1] * (a.sin_d * x.first + a.cos_d * y[OMEGA1] * y[OMEGA1]),
    };
    const struct pair right[STATE_COUNT] = {
        [THETA1] = {by_d.first - (p[M1] + p[M2]) * p[G] * a.cos1, by_d.second},
        [THETA2] = {-by_d.first, -by_d.second - p[G] * a.cos2},
        [OMEGA1] = {0, 2 * p[L1] * y[OMEGA1] * a.sin_d},
        [OMEGA2] = {-2 * p[M2] * p[L2] * y[OMEGA2] * a.sin_d, 0},
    };
    for (int by = 0; by < STATE_COUNT; by++) {
        const struct pair change = solve(p, &a, right[by]);
        dfdy[THETA1 * STATE_COUNT + by] = by == OMEGA1;
        dfdy[THETA2 * STATE_COUNT + by] = by == OMEGA2;
        dfdy[OMEGA1 * STATE_COUNT + by] = change.first;
        dfdy[OMEGA2 * STATE_COUNT + by] = change.second;
        dfdt[by] = 0;
    }
    return GSL_SUCCESS;
}

static int energy(double t, const double y[], const double dydt[], double out[], void *params)
{
    (void)t;
    (void)dydt;
    const double *p = params;
    const struct angles a = angles_at(y);
    const double m = p[M1] + p[M2], v1 = p[L1] * y[OMEGA1], v2 = p[L2] * y[OMEGA2];
    const double kinetic = m * v1 * v1 / 2 + p[M2] * v2 * (v2 / 2 + v1 * a.cos_d);
    const double potential = -p[G] * (m * p[L1] * a.cos1 + p[M2] * p[L2] * a.cos2);
    out[0] = kinetic + potential;
    return GSL_SUCCESS;
}

static const kutta_quantity states[STATE_COUNT] = {
    [THETA1] = {.name = "theta1", .value = 1, .unit = "rad"},
    [THETA2] = {.name = "theta2", .value = -1, .unit = "rad"},
    [OMEGA1] = {.name = "theta1_dot", .value = 0, .unit = "rad/s"},
    [OMEGA2] = {.name = "theta2_dot", .value = 0, .unit = "rad/s"},
};

static const kutta_quantity parameters[PARAMETER_COUNT] = {
    [M1] = {.name = "m1", .value = 3, .unit = "slug"},
    [M2] = {.name = "m2", .value = 1, .unit = "slug"},
    [L1] = {.name = "L1", .value = 16, .unit = "ft"},
    [L2] = {.name = "L2", .value = 16, .unit = "ft"},
    [G] = {.name = "g", .value = 32, .unit = "ft/s²"},
};

static const kutta_quantity invariants[] = {{.name = "energy", .unit = "ft·lbf"}};

const kutta_module kutta_export = {
    .version = KUTTA_MODULE_VERSION,
    .title = "Double pendulum, written in C",
    .time = {.name = "t", .value = 0, .unit = "s"},
    .end = 30,
    .state_count = STATE_COUNT,
    .states = states,
    .parameter_count = PARAMETER_COUNT,
    .parameters = parameters,
    .rhs = rhs,
    .jacobian = jacobian,
    .invariant_count = 1,
    .invariants = invariants,
    .invariant = energy,
};
