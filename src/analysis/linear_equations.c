/* An equation of the model is a (rates - f) = 0, where the row a holds the coefficients of the
 * highest derivatives. Its linearization is a (rates - J (y - y*) - f(t, y*)) = 0. */
#include "analysis/linear_equations.h"

#include "analysis/forcing.h"
#include "base/symbol.h"
#include "expr/derive.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    struct arena *arena;
    const struct linearization *linear;
    const struct module *module;
    size_t n, count;
    double *rows; /* count by n: the coefficients of the states' derivatives */
    struct signal *forcing;
    bool has_signals;        /* J is constant, and all the forcing is known */
    struct formula *offsets; /* y - y* */
    int highest_order;
};

static struct numeral numeral(double value)
{
    return numeral_of(value, NUMERAL_DIGITS);
}

static int order_of(const struct writer *w, size_t state)
{
    return symbol_split(w->module->states[state].name).dots;
}

static void find_forcing(struct writer *w)
{
    const struct linearization *linear = w->linear;
    w->forcing = forcing_at_point(w->arena, linear, &linear->values, 0);
    w->has_signals = !linear->is_varying;
    for (size_t i = 0; w->forcing && i < w->n; i++)
        w->has_signals &= !w->forcing[i].is_unknown;
}

/* False unless the model's own rows are constant at the point. */
static bool take_model_rows(struct writer *w)
{
    const struct model *model = w->module->model;
    const size_t count = model->equation_count;
    expr *residuals = ARENA_NEW(w->arena, expr, count);
    if (!residuals || count > w->n)
        return false;
    for (size_t i = 0; i < count; i++)
        residuals[i] = expr_sub(model->graph, model->equations[i].left, model->equations[i].right);
    struct partial *partials = NULL;
    const size_t size = expr_jacobian(model->graph, residuals, count, GROUP_RATE, &partials);
    expr *roots = ARENA_NEW(w->arena, expr, size);
    for (size_t i = 0; roots && i < size; i++)
        roots[i] = partials[i].value;
    const struct signal *entries = roots ? forcing_recognise(w->arena, model, &w->linear->values,
                                                             w->linear->point, 0, roots, size)
                                         : NULL;
    bool is_constant = entries && size > 0;
    for (size_t i = 0; is_constant && i < size; i++)
        is_constant = signal_is_constant(entries[i]);
    for (size_t i = 0; is_constant && i < size; i++)
        w->rows[partials[i].row * w->n + partials[i].column] = signal_constant_term(entries[i]);
    free(partials);
    w->count = is_constant ? count : 0;
    return is_constant;
}

static void take_solved_rows(struct writer *w)
{
    for (size_t i = 0; i < w->n; i++)
        if (w->module->rate_state[i] == MODULE_NONE)
            w->rows[w->count++ * w->n + i] = 1;
}

/* Makes the smallest coefficient 1 and the largest positive, and returns the largest's state. */
static size_t scale_row(double row[], size_t n)
{
    size_t largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fabs(row[i]) > fabs(row[largest]) ? i : largest;
    const double size = fabs(row[largest]);
    double unit = size;
    for (size_t i = 0; i < n; i++) {
        row[i] = fabs(row[i]) > 1e-14 * size ? row[i] : 0;
        unit = fabs(row[i]) > 1e-3 * size ? fmin(unit, fabs(row[i])) : unit;
    }
    unit = copysign(unit, row[largest]);
    for (size_t i = 0; size > 0 && i < n; i++)
        row[i] /= unit;
    return largest;
}

/* Adds sign * row * J * (y - y*), with the higher derivatives first. */
static void add_states(const struct writer *w, const double row[], double sign, struct formula *sum)
{
    for (int order = w->highest_order; order >= 0; order--)
        for (size_t j = 0; j < w->n; j++) {
            if (order_of(w, j) != order)
                continue;
            double coefficient = 0, size = 0;
            for (size_t i = 0; i < w->n; i++) {
                coefficient += row[i] * w->linear->jacobian[i * w->n + j];
                size += fabs(row[i] * w->linear->jacobian[i * w->n + j]);
            }
            if (fabs(coefficient) > 1e-12 * size)
                formula_add_term(w->arena, sum, numeral(sign * coefficient), w->offsets[j]);
        }
}

/* One first-order derivative stands alone on the left. Otherwise only the forcing is on the right.
 */
static struct formula write_row(const struct writer *w, double row[])
{
    const size_t main_state = scale_row(row, w->n);
    struct formula left = {0}, right = {0};
    struct signal forcing = {0};
    size_t derivative_count = 0;
    for (size_t i = 0; i < w->n; i++) {
        if (row[i] == 0)
            continue;
        formula_add_term(w->arena, &left, numeral(row[i]),
                         formula_name(w->arena, w->module->states[i].name, 1));
        forcing = signal_add(w->arena, forcing, row[i], w->forcing[i]);
        derivative_count++;
    }
    const bool is_solved = derivative_count == 1 && order_of(w, main_state) == 0;
    add_states(w, row, is_solved ? 1 : -1, is_solved ? &right : &left);
    formula_add_signal(w->arena, &right, forcing, formula_name(w->arena, w->module->time.name, 0),
                       NUMERAL_DIGITS);
    return formula_equation(w->arena, formula_or_zero(left), formula_or_zero(right));
}

static expr put_number(struct graph *graph, expr e, void *context)
{
    const struct linearization *linear = context;
    const struct expr_node node = expr_node(graph, e);
    if (node.op != OP_SYMBOL || node.group == GROUP_TIME)
        return EXPR_NONE;
    return expr_number(graph, node.group == GROUP_STATE ? linear->point[node.index]
                                                        : linear->values.slots[node.index]);
}

/* Adds e * factor, with numbers in `e` for all but the time. False if it is too long to print. */
static bool add_expression(const struct writer *w, expr e, struct formula factor,
                           struct formula *sum)
{
    const struct model *model = w->module->model;
    struct linearization at = *w->linear;
    expr_rewrite(model->graph, &e, 1, put_number, &at);
    double value = 1;
    if (expr_is_number(model->graph, e, &value)) {
        formula_add_term(w->arena, sum, numeral(value), factor);
        return true;
    }
    if (expr_node(model->graph, e).op == OP_NEG) {
        e = expr_node(model->graph, e).args[0];
        value = -1;
    }
    const enum expr_op op = expr_node(model->graph, e).op;
    const bool is_product = (op >= OP_MUL && op <= OP_POW) || op >= OP_IF || op == OP_SYMBOL;
    struct formula term = formula_of_expression(w->arena, model, e);
    if (!term.text)
        return false;
    if (!is_product)
        term = formula_bracket(w->arena, term);
    if (factor.text)
        term = (struct formula){arena_printf(w->arena, "%s*%s", term.text, factor.text),
                                arena_printf(w->arena, "%s\\,%s", term.latex, factor.latex)};
    formula_add_term(w->arena, sum, numeral(value < 0 ? -1 : 1), term);
    return true;
}

/* For any dependence on time: the solved equation, from the model's own expressions. */
static struct formula write_expression_row(const struct writer *w, size_t state)
{
    struct graph *graph = w->module->model->graph;
    const expr rate = w->module->model->rates[state];
    struct formula sum = {0};
    bool fits = true;
    for (size_t j = 0; fits && j < w->n; j++)
        fits = add_expression(w, expr_derive(graph, rate, expr_symbol(graph, GROUP_STATE, j)),
                              w->offsets[j], &sum);
    if (w->forcing[state].is_unknown)
        fits = fits && add_expression(w, rate, (struct formula){0}, &sum);
    else
        formula_add_signal(w->arena, &sum, w->forcing[state],
                           formula_name(w->arena, w->module->time.name, 0), NUMERAL_DIGITS);
    return formula_equation(w->arena, formula_name(w->arena, w->module->states[state].name, 1),
                            fits ? formula_or_zero(sum) : (struct formula){0});
}

kutta_status linear_equations(struct arena *arena, const struct linearization *linearization,
                              const struct formula **out, size_t *count, kutta_error *err)
{
    const struct module *module = linearization->parent;
    const size_t n = module->state_count;
    if (!module->model && (linearization->is_forced || linearization->is_varying))
        return fail(err, "a C module does not give its dependence on %s as a formula",
                    module->time.name);
    struct writer w = {.arena = arena,
                       .linear = linearization,
                       .module = module,
                       .n = n,
                       .rows = ARENA_NEW(arena, double, n *n),
                       .offsets = ARENA_NEW(arena, struct formula, n)};
    struct formula *equations = ARENA_NEW(arena, struct formula, n);
    find_forcing(&w);
    if (arena->failed || !w.forcing)
        return fail_memory(err);
    for (size_t i = 0; i < n; i++) {
        w.offsets[i] =
            formula_offset(arena, module->states[i].name, numeral(linearization->point[i]));
        if (order_of(&w, i) > w.highest_order)
            w.highest_order = order_of(&w, i);
    }
    if (!module->model || !w.has_signals || !take_model_rows(&w))
        take_solved_rows(&w);
    for (size_t i = 0; i < w.count; i++) {
        double *row = w.rows + i * n;
        equations[i] =
            w.has_signals ? write_row(&w, row) : write_expression_row(&w, scale_row(row, n));
        if (!equations[i].text)
            return fail(err, "they are too long to read");
    }
    *out = equations;
    *count = w.count;
    return arena->failed ? fail_memory(err) : KUTTA_OK;
}
