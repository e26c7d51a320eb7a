/* Problems written by hand, for testing the solvers without the model reader. */
#ifndef KUTTA_TESTS_PROBLEMS_H
#define KUTTA_TESTS_PROBLEMS_H

#include "solve/solve.h"

typedef int rates_function(double t, const double y[], double dydt[], void *params);

/* The states are y1, y2 and so on. Finite differences stand in for a missing Jacobian. */
struct problem {
    rates_function *rates;
    int (*jacobian)(double t, const double y[], double *dfdy, double dfdt[], void *params);
    size_t size;
    double start[4], from, to;
};

/* y' = -2*t*y^2 on 0 .. 2: nonlinear and not autonomous, and solved by bell(). */
extern const struct problem bell_problem;
double bell(double t);

extern const struct problem robertson_problem; /* to 1e11 */

/* These end the program if they fail. */
void problem_open(struct problem problem, struct module **module, struct values *values);
struct solve_options options_for(const char *method);

/* The registry's methods that can solve such a problem, which has no formulas to derive from. */
size_t problem_method_count(void);
const struct method *problem_method(size_t index);

struct solution {
    kutta_status status;
    kutta_error err;
    struct solve_report report;
    struct table rows; /* valid until the test ends */
};

struct solution problem_solve(struct problem problem, struct solve_options options);

/* NAN if there are no rows. */
double last_value(const struct solution *solution, size_t column);

/* The largest error of the first state in any row; NAN if the run failed. */
double largest_error(const struct solution *solution, double (*exact)(double t));

#endif
