/* The bundled manipulator, in text and in C, and the pendulum of N links. */
#include "support/command.h"
#include "support/reference.h"

#include <math.h>

static void check_follows(struct table seen, const char *name, const char *model)
{
    struct table reference = reference_load(name);
    const double gap = reference_gap(&seen, &reference, NULL);
    check(seen.column_count == reference.column_count && gap < 1e-8, "%s is %g from %s", model, gap,
          name);
    table_free(&reference);
}

static void both_manipulators_follow_every_reference(void)
{
    static const struct {
        const char *reference, *options;
    } cases[] = {
        {"manipulator_exp1", "--every 0.01 --set theta1=-pi/2,theta2=0,theta3=0"},
        {"manipulator_exp2", "--every 0.01"},
        {"manipulator_exp3", "--every 0.01 --set theta1=-pi/2,theta2=0,theta3=0,mu=0.5"},
        {"manipulator_exp4", "--every 0.01 --set mu=0.5"},
        {"manipulator_exp4_long", "--every 0.05 --to 10 --set mu=0.5"},
        {"manipulator_spin", "--every 0.01 --set mu=0.5,theta1_dot=2,tau1=1,tau2=-2,tau3=0.5"},
    };
    static const char *const models[] = {"manipulator", "manipulator_c"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t m = 0; m < COUNT_OF(models); m++)
            check_follows(kutta_table("run %s %s --method ode45 --rtol 1e-13 --atol 1e-13",
                                      models[m], cases[i].options),
                          cases[i].reference, models[m]);
}

/* The frequencies solve det(K - w^2 M) = 0 for the two hinges, with the arm straight down. */
static void the_arm_is_linearized_hanging_with_its_base_free(void)
{
    const double m22 = 1.163175, m23 = 0.212575, m33 = 0.062575, k22 = 27.195, k33 = 3.675;
    const double a = m22 * m33 - m23 * m23, b = k22 * m33 + k33 * m22 - 2 * k33 * m23;
    const double w2 = (b - sqrt(b * b - 4 * a * k33 * (k22 - k33))) / (2 * a);
    const double shape = (w2 * m22 - k22) / (k33 - w2 * m23);
    const struct table mode =
        kutta_table("run manipulator --form analytic --at 1 --set theta1=0.3,theta2=pi/2+0.01,"
                    "theta3=%.17g",
                    0.01 * shape);
    check(fabs(cell(&mode, 0, "theta1") - 0.3) < 1e-12, "the base stays where it starts");
    check(fabs(cell(&mode, 0, "theta2") - M_PI / 2 - 0.01 * cos(sqrt(w2))) < 1e-10,
          "the slow mode swings about the vertical");
}

static void two_links_are_the_double_pendulum(void)
{
    struct table seen =
        kutta_table("run n_pendulum --set N=2,m_1=3,L_1=16,L_2=16,g=32,theta_1=1,theta_2=-1 "
                    "--to 30 --every 0.1 --rtol 1e-12");
    struct table reference = reference_load("double_pendulum_nonlinear");
    if (check(seen.column_count == reference.column_count, "two angles and their rates")) {
        seen.columns = reference.columns;
        check(reference_gap(&seen, &reference, NULL) < 1e-8, "the same motion");
    }
    table_free(&reference);
}

static void seven_links_keep_their_energy(void)
{
    const struct table seen =
        kutta_table("run n_pendulum --set N=7 --at 0,2 --columns theta_7,energy");
    const double energy = -9.81 * cos(0.5) * (1 + 2 + 3 + 4 + 5 + 6 + 7) / 7;
    check(fabs(cell(&seen, -1, "energy") - energy) < 1e-7, "the energy is that of the start");
    check(fabs(cell(&seen, -1, "theta_7") - 0.5) > 0.01, "the last link has moved");
}

static void a_link_that_is_not_there_is_a_located_error(void)
{
    write_file("long.model", "include \"n_pendulum\"\noutput x[N+1]\n");
    check_refused(kutta("run long.model"), "long.model:2:8: error: ");
}

int main(void)
{
    const struct test tests[] = {
        TEST(both_manipulators_follow_every_reference),
        TEST(the_arm_is_linearized_hanging_with_its_base_free),
        TEST(two_links_are_the_double_pendulum),
        TEST(seven_links_keep_their_energy),
        TEST(a_link_that_is_not_there_is_a_located_error),
    };
    return tap_run(tests, COUNT_OF(tests));
}
