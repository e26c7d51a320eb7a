/* The arm of manipulator.model, written by hand in the form that robotics texts use:
 *
 *     M(theta) theta'' + C(theta, theta') theta' + F(theta') + G(theta) = tau
 *
 * s2 is sin(theta2), c23 is cos(theta2 + theta3), and so on. Without a Jacobian, finite differences
 * stand in.
 */
#include <kutta.h>
#include <math.h>

enum { THETA1, THETA2, THETA3, JOINTS };
enum { OMEGA1 = JOINTS, OMEGA2, OMEGA3, STATE_COUNT };
enum { TIP_X = JOINTS, TIP_Y, TIP_Z, OUTPUT_COUNT };
enum { M1, L1, R1, M2, L2, R2, IZ1, IX2, IY2, IZ2, IX3, IY3, IZ3, G, MU, TAU1, TAU2, TAU3 };
enum { PARAMETER_COUNT = TAU3 + 1 };

struct vector {
    double at[JOINTS];
};

struct matrix {
    double at[JOINTS][JOINTS];
};

struct angles {
    double s2, c2, s3, c3, s23, c23;
};

static inline struct angles angles_at(const double y[])
{
    const double s2 = sin(y[THETA2]), c2 = cos(y[THETA2]);
    const double s3 = sin(y[THETA3]), c3 = cos(y[THETA3]);
    return (struct angles){s2, c2, s3, c3, .s23 = s2 * c3 + c2 * s3, .c23 = c2 * c3 - s2 * s3};
}

static inline struct matrix mass_matrix(const double p[], const struct angles *a)
{
    const double reach = p[L1] * a->c2 + p[R2] * a->c23;
    const double upper = p[M1] * p[R1] * p[R1], coupling = p[M2] * p[L1] * p[R2] * a->c3;
    const double m11 = p[IZ1] + p[IY2] * a->s2 * a->s2 + (p[IZ2] + upper) * a->c2 * a->c2 +
                       p[IY3] * a->s23 * a->s23 + p[IZ3] * a->c23 * a->c23 + p[M2] * reach * reach;
    const double m33 = p[IX3] + p[M2] * p[R2] * p[R2];
    const double m22 = p[IX2] + upper + p[M2] * p[L1] * p[L1] + m33 + 2 * coupling;
    return (struct matrix){{{m11, 0, 0}, {0, m22, m33 + coupling}, {0, m33 + coupling, m33}}};
}

/* C[i][j] is the sum over k of beta_ijk theta_k'. Each beta is one of these three, up to sign. */
static inline struct matrix coriolis_matrix(const double p[], const struct angles *a,
                                            const double y[])
{
    const double moment = p[M2] * (p[L1] * a->c2 + p[R2] * a->c23);
    const double beta113 = ((p[IY3] - p[IZ3]) * a->c23 - moment * p[R2]) * a->s23;
    const double beta112 =
        ((p[IY2] - p[IZ2] - p[M1] * p[R1] * p[R1]) * a->c2 - moment * p[L1]) * a->s2 + beta113;
    const double beta223 = -p[L1] * p[M2] * p[R2] * a->s3;
    const double w1 = y[OMEGA1], w2 = y[OMEGA2], w3 = y[OMEGA3];
    return (struct matrix){{
        {beta112 * w2 + beta113 * w3, beta112 * w1, beta113 * w1},
        {-beta112 * w1, beta223 * w3, beta223 * (w2 + w3)},
        {-beta113 * w1, -beta223 * w2, 0},
    }};
}

static inline struct vector friction(const double p[], const double y[])
{
    return (struct vector){{p[MU] * y[OMEGA1], p[MU] * y[OMEGA2], p[MU] * y[OMEGA3]}};
}

static inline struct vector gravity(const double p[], const struct angles *a)
{
    const double forearm = -p[M2] * p[G] * p[R2] * a->c23;
    return (struct vector){{0, forearm - (p[M1] * p[R1] + p[M2] * p[L1]) * p[G] * a->c2, forearm}};
}

static int rhs(double t, const double y[], double dydt[], void *params)
{
    (void)t;
    const double *p = params;
    const struct angles a = angles_at(y);
    const struct matrix m = mass_matrix(p, &a), c = coriolis_matrix(p, &a, y);
    const struct vector f = friction(p, y), g = gravity(p, &a);
    double net[JOINTS];
    for (int i = 0; i < JOINTS; i++) {
        net[i] = p[TAU1 + i] - f.at[i] - g.at[i];
        for (int j = 0; j < JOINTS; j++)
            net[i] -= c.at[i][j] * y[OMEGA1 + j];
        dydt[i] = y[OMEGA1 + i];
    }
    /* M is a 1 by 1 block and a 2 by 2 one. */
    const double determinant = m.at[1][1] * m.at[2][2] - m.at[1][2] * m.at[2][1];
    dydt[OMEGA1] = net[0] / m.at[0][0];
    dydt[OMEGA2] = (m.at[2][2] * net[1] - m.at[1][2] * net[2]) / determinant;
    dydt[OMEGA3] = (m.at[1][1] * net[2] - m.at[2][1] * net[1]) / determinant;
    return GSL_SUCCESS;
}

static int output(double t, const double y[], const double dydt[], double out[], void *params)
{
    (void)t;
    const double *p = params;
    const struct angles a = angles_at(y);
    const double reach = p[L1] * a.c2 + p[L2] * a.c23;
    for (int i = 0; i < JOINTS; i++)
        out[i] = dydt[OMEGA1 + i];
    out[TIP_X] = -reach * sin(y[THETA1]);
    out[TIP_Y] = reach * cos(y[THETA1]);
    out[TIP_Z] = -p[L1] * a.s2 - p[L2] * a.s23;
    return GSL_SUCCESS;
}

static const kutta_quantity states[STATE_COUNT] = {
    [THETA1] = {.name = "theta1", .value = 0.52359877559829887, .unit = "rad"}, /* pi/6 */
    [THETA2] = {.name = "theta2", .value = 0.52359877559829887, .unit = "rad"},
    [THETA3] = {.name = "theta3", .value = 0.17453292519943296, .unit = "rad"}, /* pi/18 */
    [OMEGA1] = {.name = "theta1_dot", .unit = "rad/s"},
    [OMEGA2] = {.name = "theta2_dot", .unit = "rad/s"},
    [OMEGA3] = {.name = "theta3_dot", .unit = "rad/s"},
};

static const kutta_quantity parameters[PARAMETER_COUNT] = {
    [M1] = {.name = "m1", .value = 6, .unit = "kg"},
    [L1] = {.name = "l1", .value = 0.4, .unit = "m"},
    [R1] = {.name = "r1", .value = 0.2, .unit = "m"},
    [M2] = {.name = "m2", .value = 3, .unit = "kg"},
    [L2] = {.name = "l2", .value = 0.25, .unit = "m"},
    [R2] = {.name = "r2", .value = 0.125, .unit = "m"},
    [IZ1] = {.name = "Iz1", .value = 0.075, .unit = "kg·m²"},
    [IX2] = {.name = "Ix2", .value = 0.0806, .unit = "kg·m²"},
    [IY2] = {.name = "Iy2", .value = 0.0012, .unit = "kg·m²"},
    [IZ2] = {.name = "Iz2", .value = 0.0806, .unit = "kg·m²"},
    [IX3] = {.name = "Ix3", .value = 0.0157, .unit = "kg·m²"},
    [IY3] = {.name = "Iy3", .value = 0.00015, .unit = "kg·m²"},
    [IZ3] = {.name = "Iz3", .value = 0.0157, .unit = "kg·m²"},
    [G] = {.name = "g", .value = 9.8, .unit = "m/s²"},
    [MU] = {.name = "mu", .unit = "N·m·s"},
    [TAU1] = {.name = "tau1", .unit = "N·m"},
    [TAU2] = {.name = "tau2", .unit = "N·m"},
    [TAU3] = {.name = "tau3", .unit = "N·m"},
};

static const kutta_quantity outputs[OUTPUT_COUNT] = {
    [THETA1] = {.name = "theta1_ddot", .unit = "rad/s²"},
    [THETA2] = {.name = "theta2_ddot", .unit = "rad/s²"},
    [THETA3] = {.name = "theta3_ddot", .unit = "rad/s²"},
    [TIP_X] = {.name = "tip_x", .unit = "m"},
    [TIP_Y] = {.name = "tip_y", .unit = "m"},
    [TIP_Z] = {.name = "tip_z", .unit = "m"},
};

const kutta_module kutta_export = {
    .version = KUTTA_MODULE_VERSION,
    .title = "Three-link manipulator, written in C",
    .time = {.name = "t", .value = 0, .unit = "s"},
    .end = 1,
    .state_count = STATE_COUNT,
    .states = states,
    .parameter_count = PARAMETER_COUNT,
    .parameters = parameters,
    .rhs = rhs,
    .output_count = OUTPUT_COUNT,
    .outputs = outputs,
    .output = output,
};
