/* Usage: orbit MODEL METHOD ROUNDS TOLERANCE...
 * Solves MODEL with a row at each 0.01. For each tolerance it prints a line: the least seconds that
 * a round took, then the states of each row. The METHOD "gsl" is rk8pd under GSL's own driver. */
#include "eval/load.h"
#include "solve/registry.h"
#include "solve/solve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROWS_PER_UNIT = 100 };

struct orbit {
    struct module *module;
    struct values values;
    size_t row_count;
    double *states;
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static kutta_status solve_by_gsl(const struct orbit *orbit, double tolerance, kutta_error *err)
{
    const size_t n = orbit->module->state_count;
    struct evaluator evaluator;
    kutta_status status = module_open(orbit->module, &orbit->values, 0, &evaluator, err);
    if (status != KUTTA_OK)
        return status;
    gsl_odeiv2_driver *driver = gsl_odeiv2_driver_alloc_y_new(
        &evaluator.system, gsl_odeiv2_step_rk8pd, 1.0 / ROWS_PER_UNIT, tolerance, tolerance);
    double t = 0;
    for (size_t i = 0; status == KUTTA_OK && i < orbit->row_count; i++) {
        double *y = orbit->states + i * n;
        memcpy(y, i ? y - n : values_start(&orbit->values), n * sizeof *y);
        if (!driver || gsl_odeiv2_driver_apply(driver, &t, (double)i / ROWS_PER_UNIT, y))
            status = fail(err, "GSL failed");
    }
    if (driver)
        gsl_odeiv2_driver_free(driver);
    evaluator_close(&evaluator);
    return status;
}

static kutta_status solve(const struct orbit *orbit, const char *method, double tolerance,
                          kutta_error *err)
{
    if (strcmp(method, "gsl") == 0)
        return solve_by_gsl(orbit, tolerance, err);
    const size_t n = orbit->module->state_count;
    struct solve_options options = solve_defaults();
    options.rtol = options.atol = tolerance;
    options.times = (struct output_times){.kind = TIMES_EVERY, .every = 1.0 / ROWS_PER_UNIT};
    options.columns = 0;
    struct run *run = NULL;
    kutta_status status = registry_find(method, &options.method, err);
    if (status == KUTTA_OK)
        status = run_open(orbit->module, &orbit->values, &options, &run, err);
    for (size_t i = 0; status == KUTTA_OK && i < orbit->row_count; i++) {
        const double *row = NULL;
        status = run_next(run, &row, err);
        if (row)
            memcpy(orbit->states + i * n, row + 1, n * sizeof *row);
    }
    run_close(run);
    return status;
}

static kutta_status measure(const struct orbit *orbit, const char *method, long rounds,
                            double tolerance, kutta_error *err)
{
    double best = INFINITY;
    for (long round = 0; round < rounds; round++) {
        const double started = seconds_now();
        const kutta_status status = solve(orbit, method, tolerance, err);
        if (status != KUTTA_OK)
            return status;
        best = fmin(best, seconds_now() - started);
    }
    printf("%g", best);
    for (size_t i = 0; i < orbit->row_count * orbit->module->state_count; i++)
        printf(" %.17g", orbit->states[i]);
    putchar('\n');
    return KUTTA_OK;
}

int main(int argc, char *argv[])
{
    if (argc < 5) {
        fputs("usage: orbit MODEL METHOD ROUNDS TOLERANCE...\n", stderr);
        return KUTTA_BAD_INPUT;
    }
    gsl_set_error_handler_off();
    struct orbit orbit = {0};
    kutta_error err;
    const struct load_options options = {.engine = ENGINE_NATIVE};
    kutta_status status = module_load(argv[1], &options, &orbit.module, &err);
    if (status == KUTTA_OK)
        status = module_default_values(orbit.module, &orbit.values, &err);
    if (status == KUTTA_OK) {
        orbit.row_count = 1 + (size_t)(values_to(&orbit.values) * ROWS_PER_UNIT);
        orbit.states = calloc(orbit.row_count, orbit.module->state_count * sizeof(double));
        status = orbit.states ? KUTTA_OK : fail_memory(&err);
    }
    for (int i = 4; status == KUTTA_OK && i < argc; i++)
        status = measure(&orbit, argv[2], strtol(argv[3], NULL, 10), strtod(argv[i], NULL), &err);
    if (status != KUTTA_OK)
        fprintf(stderr, "orbit: %s\n", err.message);
    free(orbit.states);
    values_free(&orbit.values);
    module_free(orbit.module);
    return (int)status;
}
