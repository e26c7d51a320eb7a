/* Usage: rhs MODEL MODULE
 * Prints the nanoseconds that one right-hand side takes: of MODEL compiled, of MODEL interpreted,
 * and of MODULE, which is the same model written in C. All are timed on the states of one orbit. */
#include "contender.h"
#include "solve/solve.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONTENDERS = 3, ROUNDS = 200, PASSES = 10 };

/* Returns the sum of the squares of the last rates, by which the contenders are checked. */
static double take_turn(struct contender *contender, const struct table *orbit, double rates[])
{
    const gsl_odeiv2_system *system = &contender->evaluator.system;
    const double started = nanoseconds_now();
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t i = 0; i < orbit->row_count; i++) {
            const double *row = orbit->numbers + i * orbit->column_count;
            system->function(row[0], row + 1, rates, system->params);
        }
    const double each = (nanoseconds_now() - started) / (PASSES * (double)orbit->row_count);
    contender->nanoseconds = fmin(contender->nanoseconds, each);

    double sum = 0;
    for (size_t i = 0; i < system->dimension; i++)
        sum += rates[i] * rates[i];
    return sum;
}

static kutta_status race(struct contender contenders[CONTENDERS], kutta_error *err)
{
    const size_t size = contenders[0].module->state_count;
    if (contenders[CONTENDERS - 1].module->state_count != size)
        return fail_input(err, "the two models differ in size");
    struct table orbit = {0};
    const struct solve_options options = solve_defaults();
    kutta_status status =
        solve_table(contenders[0].module, &contenders[0].values, &options, &orbit, NULL, err);
    double *rates = ARENA_NEW(&orbit.arena, double, size);
    if (!rates)
        status = fail_memory(err);
    for (int round = 0; status == KUTTA_OK && round < ROUNDS; round++) {
        const double expected = take_turn(&contenders[0], &orbit, rates);
        for (int i = 1; i < CONTENDERS; i++)
            if (!(fabs(take_turn(&contenders[i], &orbit, rates) - expected) <= 1e-12 * expected))
                status = fail(err, "the right-hand sides disagree");
    }
    table_free(&orbit);
    return status;
}

int main(int argc, char *argv[])
{
    if (argc != 3) {
        fputs("usage: rhs MODEL MODULE\n", stderr);
        return KUTTA_BAD_INPUT;
    }
    gsl_set_error_handler_off();
    struct contender contenders[CONTENDERS] = {0};
    kutta_error err;
    kutta_status status = contender_enter(&contenders[0], argv[1], ENGINE_NATIVE, &err);
    if (status == KUTTA_OK)
        status = contender_enter(&contenders[1], argv[1], ENGINE_INTERPRET, &err);
    if (status == KUTTA_OK)
        status = contender_enter(&contenders[2], argv[2], ENGINE_AUTO, &err);
    if (status == KUTTA_OK)
        status = race(contenders, &err);
    if (status != KUTTA_OK)
        fprintf(stderr, "rhs: %s\n", err.message);

    for (int i = 0; i < CONTENDERS; i++) {
        if (status == KUTTA_OK)
            printf("%.3f\n", contenders[i].nanoseconds);
        contender_leave(&contenders[i]);
    }
    return (int)status;
}
