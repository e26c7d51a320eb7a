/* The figures of a comparison that judge the methods: error and drift. Both show the largest value
 * so far, since the value itself passes through zero too often to be read on a logarithmic axis. */
#include "job/compare.h"

#include <string.h>

enum { INVARIANTS_SHOWN = 3 };

/* `values` is overwritten by its running maximum. */
static struct curve method_curve(const struct comparison *comparison, size_t method,
                                 double values[], size_t count)
{
    for (size_t row = 1; values && row < count; row++)
        values[row] = fmax(values[row], values[row - 1]);
    return (struct curve){.x = {.values = comparison->times.list},
                          .y = {.values = values},
                          .count = values ? count : 0,
                          .style = method,
                          .legend = comparison->nonlinear.trials[method].run.method->name};
}

static struct panel methods_panel(struct arena *arena, const struct comparison *comparison,
                                  const struct curve curves[], const char *label, const char *unit)
{
    return (struct panel){
        .x = compare_time_axis(arena, comparison),
        .y = {.label = unit ? arena_printf(arena, "%s (%s)", label, unit) : label, .is_log = true},
        .curves = curves,
        .curve_count = curves ? comparison->method_count : 0};
}

/* NULL unless every unknown has the same. */
static const char *common_unit(const struct module *module)
{
    const char *unit = module->states[0].unit;
    for (size_t i = 1; unit && i < module->state_count; i++) {
        const char *own = module->states[i].unit;
        if (!state_is_rate(module, i) && (!own || strcmp(own, unit) != 0))
            return NULL;
    }
    return unit;
}

static struct panel error_panel(struct arena *arena, const struct comparison *comparison,
                                const struct compared_form *form, const char *label)
{
    struct curve *curves = ARENA_NEW(arena, struct curve, comparison->method_count);
    for (size_t i = 0; curves && i < comparison->method_count; i++) {
        const struct trial *trial = &form->trials[i];
        double *errors = ARENA_NEW(arena, double, trial->error_count + 1);
        if (errors)
            memcpy(errors, trial->errors, trial->error_count * sizeof *errors);
        curves[i] = method_curve(comparison, i, errors, trial->error_count);
    }
    return methods_panel(arena, comparison, curves, label, common_unit(comparison->module));
}

static struct panel drift_panel(struct arena *arena, const struct comparison *comparison,
                                size_t invariant)
{
    const struct module *module = comparison->module;
    struct curve *curves = ARENA_NEW(arena, struct curve, comparison->method_count);
    for (size_t i = 0; curves && i < comparison->method_count; i++) {
        const struct trial *trial = &comparison->nonlinear.trials[i];
        double *drifts = ARENA_NEW(arena, double, trial->rows.row_count + 1);
        for (size_t row = 0; drifts && row < trial->rows.row_count; row++)
            drifts[row] = trial_drift(module, trial, invariant, row);
        curves[i] = method_curve(comparison, i, drifts, trial->rows.row_count);
    }
    const struct quantity quantity = module->invariants[invariant];
    const char *name =
        quantity.label ? quantity.label : arena_printf(arena, SYMBOL("%s"), quantity.name);
    return methods_panel(arena, comparison, curves, arena_printf(arena, "Drift of %s", name),
                         quantity.unit);
}

static void draw_drift(struct report *report, struct arena *arena,
                       const struct comparison *comparison)
{
    struct panel panels[INVARIANTS_SHOWN];
    size_t count = 0;
    for (; count < comparison->module->invariant_count && count < INVARIANTS_SHOWN; count++)
        panels[count] = drift_panel(arena, comparison, count);
    report_figure(report, "drift", &(struct figure){.panels = panels, .panel_count = count},
                  "What the model conserves, and the methods do not: the largest change so far.");
}

void compare_draw_errors(struct report *report, struct arena *arena,
                         const struct comparison *comparison)
{
    const bool has_both = comparison->linearization && !comparison->is_linear;
    struct panel panels[2];
    size_t count = 0;
    if (has_both)
        panels[count++] = error_panel(arena, comparison, &comparison->linear, "Error, linearized");
    panels[count++] = error_panel(arena, comparison, &comparison->nonlinear,
                                  has_both ? "Error, nonlinear" : "Error");
    report_figure(report, "error", &(struct figure){.panels = panels, .panel_count = count},
                  "Each method's largest error so far, in any unknown. A curve ends where the "
                  "method failed or the reference can no longer be trusted.");
    if (comparison->module->invariant_count > 0)
        draw_drift(report, arena, comparison);
    else
        report_paragraph(report, "The model has no invariant, so there is no drift to show.");
}
