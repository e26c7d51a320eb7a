/* What every command on a model starts from: the model, and the options read in its names. */
#ifndef KUTTA_JOB_PROBLEM_H
#define KUTTA_JOB_PROBLEM_H

#include "job/job.h"
#include "module/module.h"

struct numbers {
    double *items;
    size_t count;
};

struct problem {
    struct arena arena;
    const struct request *request;
    struct module *module;
    struct values values; /* resolved, with --set and --to; the end is NAN if nothing gives it */
    const double *about;  /* as linearize() takes it; NULL without --about */

    /* The rest is for the functions below. */
    const char **names; /* of the parameters and initial values, by slot */
    struct setting *settings;
    size_t setting_count;
};

/* Loads the request's model and applies --set, --to and --about. The request must outlive the
 * problem. Release it with problem_free(), also after a failure. */
kutta_status problem_load(struct problem *problem, const struct request *request,
                          struct notes *notes, kutta_error *err);
void problem_free(struct problem *problem);

/* Refuses a problem that has no end, or a start from which it cannot be solved. */
kutta_status problem_check_solvable(const struct problem *problem, kutta_error *err);

/* Reads an option's finite number, or its LIST into the problem's arena, with the current values.
 * `option` names it in messages. */
kutta_status problem_number(const struct problem *problem, const char *option, const char *text,
                            double *out, kutta_error *err);
kutta_status problem_list(struct problem *problem, const char *option, const char *text,
                          struct numbers *out, kutta_error *err);

#endif
