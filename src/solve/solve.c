#include "solve/solve.h"

#include "method/shifted.h"
#include "solve/diagnose.h"
#include "solve/events.h"
#include "solve/options.h"
#include "solve/pole.h"

#include <stdlib.h>
#include <string.h>

/* With no absolute tolerance at all, a state that is 0 fails every test of the error. */
static const double least_atol = 1e-100;

struct run {
    const struct module *module;
    struct values values;
    struct evaluator evaluator;
    struct events *events; /* NULL without events and switches */
    struct stepper *stepper;
    struct stepper *idle; /* sliding has equations, and so a stepper, of its own */
    struct schedule schedule;
    struct budget budget;
    struct solve_report report;

    struct grid steps; /* of a fixed-step run */
    uint64_t step_index;
    enum step_result start; /* whether the equations can be evaluated there */
    bool has_given_a_row, has_ended;
    double clear_of_poles;
    double longest_step;
    step_watcher *watcher;
    void *watcher_context;
    step_observer *observer;
    void *observer_context;

    size_t output_count, invariant_count, column_count;
    struct quantity *columns;
    double *row, *rates;
};

static struct quantity *append(struct quantity *to, const struct quantity *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *to++ = from[i];
    return to;
}

static kutta_status lay_columns(struct run *run, unsigned wanted, kutta_error *err)
{
    const struct module *module = run->module;
    run->output_count = wanted & MODULE_OUTPUTS ? module->output_count : 0;
    run->invariant_count = wanted & MODULE_INVARIANTS ? module->invariant_count : 0;
    run->column_count = 1 + module->state_count + run->output_count + run->invariant_count;
    run->columns = calloc(run->column_count, sizeof *run->columns);
    run->row = calloc(run->column_count + module->state_count, sizeof *run->row);
    if (!run->columns || !run->row)
        return fail_memory(err);
    run->rates = run->row + run->column_count;
    struct quantity *next = append(run->columns, &module->time, 1);
    next = append(next, module->states, module->state_count);
    next = append(next, module->outputs, run->output_count);
    append(next, module->invariants, run->invariant_count);
    return KUTTA_OK;
}

static kutta_status start_stepper(struct run *run, const struct solve_options *options,
                                  kutta_error *err)
{
    struct schedule *schedule = &run->schedule;
    const bool is_fixed = run->report.stepping == STEPPING_FIXED;
    if (is_fixed) {
        run->steps = grid_with_spacing(schedule->from, schedule->to, run->report.step);
        schedule->follows_steps |= options->times.kind == TIMES_DEFAULT;
    }
    run->longest_step = options->longest_step;
    run->budget = (struct budget){
        .max_steps = options->max_steps, .end = schedule->to, .reviewed_t = schedule->from};
    const struct stepper_setup setup = {
        .method = run->report.method,
        .evaluator = run->events ? events_evaluator(run->events) : &run->evaluator,
        .rtol = is_fixed ? SOLVE_DEFAULT_RTOL : run->report.rtol,
        .atol = is_fixed ? SOLVE_DEFAULT_ATOL : fmax(run->report.atol, least_atol),
        .is_adaptive = !is_fixed,
    };
    if ((setup.method->needs & MODULE_JACOBIAN) && !shifted_fits(setup.evaluator))
        return fail_input(
            err,
            "%s needs the Jacobian, and that of %s is too large: it has %zu states and "
            "no narrow band\nLeave --method out, or choose an explicit method.",
            setup.method->name, run->module->name, run->module->state_count);
    run->stepper = stepper_new(setup);
    if (!run->stepper)
        return fail_memory(err);
    run->start = stepper_restart(run->stepper, schedule->from, values_start(&run->values));
    return KUTTA_OK;
}

static kutta_status check_size(const struct method *method, const struct module *module,
                               kutta_error *err)
{
    if (!method->most_states || module->state_count <= method->most_states)
        return KUTTA_OK;
    return fail_input(
        err,
        "%s works with full matrices, so it takes at most %zu states, and %s has %zu\n"
        "Leave --method out, or choose another.",
        method->name, method->most_states, module->name, module->state_count);
}

static kutta_status check_needs(const struct method *method, const struct module *module,
                                kutta_error *err)
{
    const char *lacking = module_lacks(module, method->needs);
    if (!lacking)
        return KUTTA_OK;
    return fail_input(err, "%s needs the %s of the model, which %s does not give\n%s", method->name,
                      lacking, module->name,
                      module->model ? "Choose another method."
                                    : "Choose another method, or solve a .model file, from whose "
                                      "equations Kutta can derive more.");
}

static kutta_status check_projection(const struct run *run, kutta_error *err)
{
    const struct method *method = run->report.method;
    if (!run->evaluator.projector.apply || run->report.stepping != STEPPING_FIXED ||
        !method->is_multistep || !method->has_error_estimate)
        return KUTTA_OK;
    return fail_input(err,
                      "%s cannot keep to constraints at a fixed step\n"
                      "Leave --step out, or use a method such as ab4 or bdf4.",
                      method->name);
}

static kutta_status prepare(struct run *run, const struct values *values,
                            const struct solve_options *options, kutta_error *err)
{
    const struct module *module = run->module;
    const unsigned columns =
        options->columns & module->features & (MODULE_OUTPUTS | MODULE_INVARIANTS);
    kutta_status status = schedule_init(&run->schedule, module, values, &options->times, err);
    if (status == KUTTA_OK)
        status = options_settle(options, run->schedule.from, run->schedule.to, &run->report, err);
    if (status == KUTTA_OK)
        status = check_size(run->report.method, module, err);
    if (status == KUTTA_OK)
        status = check_needs(run->report.method, module, err);
    if (status == KUTTA_OK)
        status = module_check_start(module, values, err);
    if (status == KUTTA_OK)
        status = values_clone(&run->values, values, err);
    if (status == KUTTA_OK)
        status = module_open(module, values, columns | run->report.method->needs | MODULE_EVENTS,
                             &run->evaluator, err);
    if (status == KUTTA_OK)
        status = check_projection(run, err);
    if (status == KUTTA_OK && run->evaluator.events)
        status = events_open(module, run->evaluator.events, &run->schedule, values_start(values),
                             &run->report, &run->events, err);
    if (status == KUTTA_OK && run->events && !isnan(options->max_steps))
        events_allow_crowds(run->events);
    if (status == KUTTA_OK)
        status = lay_columns(run, columns, err);
    return status == KUTTA_OK ? start_stepper(run, options, err) : status;
}

kutta_status run_open(const struct module *module, const struct values *values,
                      const struct solve_options *options, struct run **out, kutta_error *err)
{
    *out = NULL;
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return fail_memory(err);
    run->module = module;
    const kutta_status status = prepare(run, values, options, err);
    if (status == KUTTA_OK)
        *out = run;
    else
        run_close(run);
    return status;
}

void run_close(struct run *run)
{
    if (!run)
        return;
    stepper_free(run->stepper);
    stepper_free(run->idle);
    events_close(run->events);
    evaluator_close(&run->evaluator);
    schedule_free(&run->schedule);
    values_free(&run->values);
    free(run->columns);
    free(run->row);
    free(run);
}

size_t run_column_count(const struct run *run)
{
    return run->column_count;
}

const struct quantity *run_columns(const struct run *run)
{
    return run->columns;
}

/* How far the motion is known. */
static double reached(const struct run *run)
{
    return run->events ? events_time(run->events) : run->stepper->t;
}

struct solve_report run_report(const struct run *run)
{
    struct solve_report report = run->report;
    report.work = run->stepper->work;
    report.switches = automatic_switches(run->stepper);
    report.was_held_back = budget_went_on_stiffness(&run->budget);
    report.reached = reached(run);
    return report;
}

double run_end(const struct run *run)
{
    return run->schedule.to;
}

void run_watch(struct run *run, step_watcher *watcher, void *context)
{
    run->watcher = watcher;
    run->watcher_context = context;
}

void run_observe(struct run *run, step_observer *observer, void *context)
{
    run->observer = observer;
    run->observer_context = context;
}

struct stepper *run_stepper(struct run *run)
{
    return run->stepper;
}

void run_listen(struct run *run, firing_sink *sink, void *context)
{
    if (run->events)
        events_listen(run->events, sink, context);
}

static struct failed_run failed(struct run *run)
{
    return (struct failed_run){run->module, &run->values, run->stepper, &run->report};
}

static bool comes_before(const struct run *run, double a, double b)
{
    return run->schedule.direction > 0 ? a < b : a > b;
}

static double within_longest_step(const struct run *run, double limit)
{
    const double t = run->stepper->t, longest = run->longest_step;
    /* With some slack, so that no sliver of a step is left. */
    return longest > 0 && fabs(limit - t) > 1.5 * longest ? t + copysign(longest, limit - t)
                                                          : limit;
}

/* Whether a fixed step has yet to get to its end, because of an instant inside it. */
static bool is_off_grid(const struct run *run)
{
    return run->report.stepping == STEPPING_FIXED &&
           comes_before(run, reached(run), grid_point(&run->steps, run->step_index));
}

/* How far the next step may go. A method that cannot look inside a step stops at each row. */
static double step_limit(struct run *run, double row_time)
{
    const bool must_stop = method_stops_at_rows(run->report.method);
    if (run->report.stepping != STEPPING_FIXED) {
        const double end = must_stop ? row_time : run->schedule.to;
        return within_longest_step(run, run->events ? events_limit(run->events, end) : end);
    }
    if (run->events && is_off_grid(run))
        return grid_point(&run->steps, run->step_index);
    const double point = grid_point(&run->steps, run->step_index + 1);
    /* A sliver of a step between a point and a row would ruin the method's history. */
    const bool is_at_row = must_stop && fabs(point - row_time) < 1e-6 * run->report.step;
    if (must_stop && !is_at_row && comes_before(run, row_time, point))
        return row_time;
    run->step_index++;
    return is_at_row ? row_time : point;
}

static kutta_status take_step(struct run *run, double row_time, kutta_error *err)
{
    if (run->start != STEP_TAKEN)
        return diagnose_step(failed(run), run->start, err);
    if (run->watcher && !run->watcher(run->watcher_context, run->stepper))
        return fail(err, "the run was called off");
    const enum budget_verdict verdict = budget_check(&run->budget, run->stepper);
    if (verdict != BUDGET_GO_ON)
        return diagnose_budget(failed(run), &run->budget, verdict, err);
    const enum step_result result = stepper_step(run->stepper, step_limit(run, row_time));
    return result == STEP_TAKEN ? KUTTA_OK : diagnose_step(failed(run), result, err);
}

static kutta_status restart_after_instant(struct run *run, kutta_error *err)
{
    struct stepper *last = run->stepper;
    struct stepper_setup setup = last->setup;
    setup.evaluator = events_evaluator(run->events);
    if (setup.evaluator != last->setup.evaluator) {
        struct stepper *next = run->idle ? run->idle : stepper_new(setup);
        if (!next)
            return fail_memory(err);
        next->work = last->work;
        run->stepper = next;
        run->idle = last;
    }
    run->start = stepper_restart(run->stepper, reached(run), events_state(run->events));
    return KUTTA_OK;
}

static kutta_status observed(struct run *run, double from, kutta_status status)
{
    if (status == KUTTA_OK && run->observer && reached(run) != from)
        run->observer(run->observer_context, from, reached(run));
    return status;
}

/* Goes to the end of a step, or to the next instant, or through that. */
static kutta_status advance(struct run *run, double row_time, kutta_error *err)
{
    struct events *events = run->events;
    const double from = reached(run);
    if (!events)
        return observed(run, from, take_step(run, row_time, err));
    if (events_are_due(events)) {
        bool must_restart = false;
        const kutta_status status = events_happen(events, &must_restart, err);
        return status == KUTTA_OK && must_restart ? restart_after_instant(run, err) : status;
    }
    if (events_time(events) == run->stepper->t && take_step(run, row_time, err) != KUTTA_OK)
        return events_review_failure(events, run->stepper, err);
    const struct failed_run searched = failed(run);
    return observed(run, from, events_search(events, &searched, err));
}

/* Goes on until the row at *t can be built. If the run stops first, *t becomes that time. */
static kutta_status reach(struct run *run, double *t, double row_time, kutta_error *err)
{
    kutta_status status = KUTTA_OK;
    while (status == KUTTA_OK && !run->report.has_stopped &&
           (comes_before(run, reached(run), *t) ||
            (run->events && events_are_due(run->events) && reached(run) == *t)))
        status = advance(run, row_time, err);
    if (run->report.has_stopped)
        *t = reached(run);
    return status;
}

/* Outputs may be undefined where the motion is not, as a ratio is at 0/0. */
static void add_outputs(struct run *run)
{
    const struct evaluator *evaluator = &run->evaluator;
    void *params = evaluator->system.params;
    const size_t first = 1 + run->module->state_count;
    const double t = run->row[0], *y = run->row + 1;
    double *outputs = run->row + first, *invariants = outputs + run->output_count;
    const gsl_odeiv2_system *equations = &run->stepper->setup.evaluator->system;
    int code = equations->function(t, y, run->rates, equations->params);
    if (code == GSL_SUCCESS && run->output_count)
        code = evaluator->outputs(t, y, run->rates, outputs, params);
    if (code == GSL_SUCCESS && run->invariant_count)
        code = evaluator->invariants(t, y, run->rates, invariants, params);
    for (size_t column = first; column < run->column_count; column++) {
        if (code != GSL_SUCCESS)
            run->row[column] = NAN;
        if (!isfinite(run->row[column]) && !run->report.undefined_column) {
            run->report.undefined_column = run->columns[column].name;
            run->report.undefined_at = t;
        }
    }
}

static kutta_status build_row(struct run *run, double t, kutta_error *err)
{
    const double *after = run->events && t == reached(run) ? events_state(run->events) : NULL;
    if (after)
        memcpy(run->row + 1, after, run->module->state_count * sizeof *after);
    const enum step_result result =
        after ? STEP_TAKEN : stepper_state_at(run->stepper, t, run->row + 1);
    if (result != STEP_TAKEN)
        return diagnose_step(failed(run), result, err);
    const struct failed_run suspect = failed(run);
    const kutta_status status =
        pole_check_row(&suspect, t, run->row + 1, &run->clear_of_poles, err);
    if (status != KUTTA_OK)
        return status;
    run->row[0] = t;
    if (run->output_count || run->invariant_count)
        add_outputs(run);
    run->has_given_a_row = true;
    return KUTTA_OK;
}

/* These two step until the last step holds the time of the next row, or else end the run. */
static kutta_status reach_scheduled_row(struct run *run, double *t, kutta_error *err)
{
    run->has_ended = !schedule_next(&run->schedule, t);
    return run->has_ended ? KUTTA_OK : reach(run, t, *t, err);
}

/* An instant ends an adaptive step, and so has a row. Fixed steps keep to their grid. */
static kutta_status reach_step_row(struct run *run, double *t, kutta_error *err)
{
    const struct schedule *schedule = &run->schedule;
    *t = reached(run);
    run->has_ended = run->has_given_a_row && *t == schedule->to;
    if (run->has_ended)
        return KUTTA_OK;
    kutta_status status = reach(run, t, schedule->to, err);
    while (status == KUTTA_OK && !run->report.has_stopped &&
           ((run->has_given_a_row && *t == run->row[0]) || comes_before(run, *t, schedule->after) ||
            (run->events && is_off_grid(run)))) {
        status = advance(run, schedule->to, err);
        *t = reached(run);
        if (status == KUTTA_OK)
            status = reach(run, t, schedule->to, err);
    }
    return status;
}

kutta_status run_next(struct run *run, const double **row, kutta_error *err)
{
    *row = NULL;
    if (run->has_ended || run->report.has_stopped)
        return KUTTA_OK;
    double t = NAN;
    kutta_status status = run->schedule.follows_steps ? reach_step_row(run, &t, err)
                                                      : reach_scheduled_row(run, &t, err);
    /* A stop that is found only after the row at its time was given needs no second one. */
    run->has_ended |= run->report.has_stopped && run->has_given_a_row && t == run->row[0];
    if (status == KUTTA_OK && !run->has_ended)
        status = build_row(run, t, err);
    run->has_ended |= status != KUTTA_OK;
    if (!run->has_ended)
        *row = run->row;
    return status;
}

kutta_status run_reach(struct run *run, double t, const double **row, kutta_error *err)
{
    kutta_status status = reach(run, &t, t, err);
    if (status == KUTTA_OK)
        status = build_row(run, t, err);
    *row = status == KUTTA_OK ? run->row : NULL;
    return status;
}

kutta_status run_stream(struct run *run, row_sink *sink, void *context, kutta_error *err)
{
    for (;;) {
        const double *row = NULL;
        kutta_status status = run_next(run, &row, err);
        if (row)
            status = sink(context, row, err);
        if (!row || status != KUTTA_OK)
            return status;
    }
}

static kutta_status add_to_table(void *context, const double row[], kutta_error *err)
{
    struct table *table = context;
    table_add_row(table, row);
    return table->arena.failed ? fail_memory(err) : KUTTA_OK;
}

kutta_status solve_table(const struct module *module, const struct values *values,
                         const struct solve_options *options, struct table *table,
                         struct solve_report *report, kutta_error *err)
{
    if (report)
        *report = (struct solve_report){.method = options->method, .reason = "could not start"};
    struct run *run = NULL;
    kutta_status status = run_open(module, values, options, &run, err);
    if (status != KUTTA_OK)
        return status;
    for (size_t column = 0; column < run->column_count; column++)
        table_add_column(table, run->columns[column]);
    status = run_stream(run, add_to_table, table, err);
    if (report)
        *report = run_report(run);
    run_close(run);
    return status;
}
