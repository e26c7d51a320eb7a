/* kutta methods: the registry, and one method's properties. */
#include "base/number.h"
#include "job/destination.h"
#include "method/multistep.h"
#include "solve/registry.h"

#include <math.h>

enum property { NAME, FAMILY, ORDER, STEPS, STIFF, SUMMARY, PROPERTY_COUNT };

static void add_properties(struct table *table, const struct method *method)
{
    const size_t row = table->row_count;
    table_add_row(table, NULL);
    table_set_text(table, row, NAME, method->name);
    table_set_text(table, row, FAMILY, method->family);
    table_set_number(table, row, ORDER, method->order);
    table_set_text(table, row, STEPS, method->has_error_estimate ? "adaptive" : "fixed");
    table_set_text(table, row, STIFF, method->suits_stiff ? "yes" : "no");
    table_set_text(table, row, SUMMARY, method->summary);
}

/* `only` is NULL for all of them. */
static void add_list(struct text *out, const struct method *only, struct table_style style)
{
    static const char *const names[PROPERTY_COUNT] = {"name",  "family", "order",
                                                      "steps", "stiff",  "summary"};
    struct table table = {0};
    for (size_t i = 0; i < PROPERTY_COUNT; i++)
        table_add_column(&table, (struct quantity){.name = names[i]});
    for (size_t i = 0; i < registry_count(); i++)
        if (!only || registry_method(i) == only)
            add_properties(&table, registry_method(i));
    table_write(out, &table, style);
    out->failed |= table.arena.failed;
    table_free(&table);
}

/* A fraction if one with a small denominator is exactly this double; else a decimal. */
static const char *coefficient_text(struct arena *arena, double value)
{
    enum { LARGEST_DENOMINATOR = 1000000 };
    for (int below = 2; value != floor(value) && below <= LARGEST_DENOMINATOR; below++) {
        const double above = round(value * below);
        if (above / below == value)
            return arena_printf(arena, "%.0f/%d", above, below);
    }
    return arena_copy(arena, number_text(value).chars);
}

/* Sets a row of the tableau, leaving out the zeros at its end. */
static void add_stage(struct table *table, const char *node, const double weights[], size_t count)
{
    const size_t row = table->row_count;
    while (count > 0 && weights[count - 1] == 0)
        count--;
    table_add_row(table, NULL);
    table_set_text(table, row, 0, node);
    for (size_t i = 1; i < table->column_count; i++)
        table_set_text(table, row, i,
                       i <= count ? coefficient_text(&table->arena, weights[i - 1]) : "");
}

static void add_tableau(struct text *out, const struct tableau *tableau)
{
    const size_t stages = tableau->stages;
    struct table table = {0};
    table_add_column(&table, (struct quantity){.name = "c"});
    for (size_t i = 0; i < stages; i++)
        table_add_column(&table,
                         (struct quantity){.name = arena_printf(&table.arena, "a%zu", i + 1)});
    for (size_t i = 0; i < stages; i++)
        add_stage(&table, coefficient_text(&table.arena, tableau->c[i]), tableau->a + i * stages,
                  stages);
    add_stage(&table, "b", tableau->b, stages);
    if (tableau->embedded)
        add_stage(&table, "embedded", tableau->embedded, stages);
    text_printf(out, "\nButcher tableau (%zu stage%s):\n", stages, stages == 1 ? "" : "s");
    table_write(out, &table, (struct table_style){.format = TABLE_TEXT});
    table_free(&table);
}

static void add_multistep(struct text *out, const struct multistep *formula)
{
    struct table table = {0};
    table_add_column(&table, (struct quantity){.name = "j"});
    for (size_t j = 0; j <= formula->steps; j++)
        table_add_column(&table, (struct quantity){.name = arena_printf(&table.arena, "%zu", j)});
    add_stage(&table, "alpha", formula->alpha, formula->steps + 1);
    add_stage(&table, "beta", formula->beta, formula->steps + 1);
    text_add(out, "\nThe sum of alpha[j] y[n+1-j] is h times the sum of beta[j] f[n+1-j]:\n");
    table_write(out, &table, (struct table_style){.format = TABLE_TEXT});
    table_free(&table);
}

static void add_description(struct text *out, const struct method *method)
{
    text_printf(out, "%s: %s\n\n", method->name, method->summary);
    if (method->alias)
        text_printf(out, "Alias:     %s\n", method->alias);
    text_printf(out, "Family:    %s\n", method->family);
    text_printf(out, "Order:     %s%d\n", method->has_variable_order ? "variable, up to " : "",
                method->order);
    text_printf(out, "Steps:     %s\n",
                method->has_error_estimate ? "adaptive, by its own error estimate"
                : method->needs_fixed_step ? "fixed (--step)"
                                           : "fixed (--step), or by step doubling (--rtol)");
    text_printf(out, "Stiff:     %s\n", method->suits_stiff ? "suitable" : "not suitable");
    text_printf(out, "Jacobian:  %s\n", method->needs & MODULE_JACOBIAN ? "used" : "not used");
    if (method->multistep)
        add_multistep(out, method->multistep);
    if (method->tableau)
        add_tableau(out, method->tableau);
}

static kutta_status list_methods(const struct request *request, struct notes *notes,
                                 kutta_error *err)
{
    const struct method *method = NULL;
    kutta_status status =
        request->argument ? registry_find(request->argument, &method, err) : KUTTA_OK;
    if (status != KUTTA_OK)
        return status;
    if (request->argument && !method) {
        method = registry_automatic(false);
        notes_add(notes, "auto is %s, or %s with --step", method->name,
                  registry_automatic(true)->name);
    }
    struct text text = {0};
    if (method && request->format == FORMAT_TEXT)
        add_description(&text, method);
    else
        add_list(&text, method, request_table_style(request));
    status = destination_write(request, NULL, &text, err);
    text_free(&text);
    return status;
}

const struct command methods_command = {
    .name = "methods",
    .argument = "[NAME]",
    .summary = "The methods, or the properties and tableau of one",
    .description =
        "Lists the methods that --method takes. With a name, describes that method, with "
        "its Butcher tableau where there is one. GSL's methods also answer to their name "
        "with the prefix gsl-.",
    .examples = {{"rk4", "The classical method's tableau."},
                 {"--format csv", "The list, for a script."}},
    .options = TAKES_OUTPUT | TAKES_FORMAT,
    .formats = TABLE_FORMATS,
    .default_format = FORMAT_TEXT,
    .run = list_methods,
};
