/* Usage: dynamics MODEL STATES
 * STATES holds numbers: for each state of a mechanical model, the coordinates and then their rates.
 * Prints the nanoseconds that the compiled right-hand side takes, and then every acceleration. */
#include "contender.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 100, NUMBER_LIMIT = 100000 };

static size_t read_numbers(const char *path, double numbers[NUMBER_LIMIT])
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    size_t count = 0;
    for (char word[64]; count < NUMBER_LIMIT && fscanf(file, "%63s", word) == 1;)
        numbers[count++] = strtod(word, NULL);
    fclose(file);
    return count;
}

static kutta_status measure(const gsl_odeiv2_system *system, const char *path, kutta_error *err)
{
    static double states[NUMBER_LIMIT], rates[NUMBER_LIMIT];
    const size_t size = system->dimension, count = read_numbers(path, states) / size;
    if (count == 0)
        return fail_input(err, "%s holds no state", path);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double started = nanoseconds_now();
        for (size_t i = 0; i < count; i++)
            system->function(0, states + i * size, rates + i * size, system->params);
        best = fmin(best, (nanoseconds_now() - started) / (double)count);
    }
    printf("%.3f\n", best);
    for (size_t i = 0; i < count * size; i++)
        if (i % size >= size / 2)
            printf("%.17g\n", rates[i]);
    return KUTTA_OK;
}

int main(int argc, char *argv[])
{
    if (argc != 3) {
        fputs("usage: dynamics MODEL STATES\n", stderr);
        return KUTTA_BAD_INPUT;
    }
    gsl_set_error_handler_off();
    struct contender contender = {0};
    kutta_error err;
    kutta_status status = contender_enter(&contender, argv[1], ENGINE_NATIVE, &err);
    if (status == KUTTA_OK)
        status = measure(&contender.evaluator.system, argv[2], &err);
    if (status != KUTTA_OK)
        fprintf(stderr, "dynamics: %s\n", err.message);
    contender_leave(&contender);
    return (int)status;
}
