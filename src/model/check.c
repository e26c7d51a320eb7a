/* Looking at the equations at one point: is the mass matrix singular, and what is not finite? */
#include "model/check.h"

#include "model/assembly.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>

/* Scales each row, then each column, to a largest entry of 1, so that units do not matter. */
static bool equilibrate(gsl_matrix *matrix)
{
    for (size_t i = 0; i < 2 * matrix->size1; i++) {
        gsl_vector_view line = i < matrix->size1 ? gsl_matrix_row(matrix, i)
                                                 : gsl_matrix_column(matrix, i - matrix->size1);
        const double largest = fmax(gsl_vector_max(&line.vector), -gsl_vector_min(&line.vector));
        if (!isfinite(largest))
            return false;
        if (largest > 0)
            gsl_vector_scale(&line.vector, 1 / largest);
    }
    return true;
}

/* A column that the others can stand in for, or MODULE_NONE. `work` has room for 2n numbers. */
static size_t dependent_column(double *entries, size_t n, double *work)
{
    enum { LARGEST_FACTORED = 300 };
    gsl_matrix_view matrix = gsl_matrix_view_array(entries, n, n);
    if (!equilibrate(&matrix.matrix))
        return MODULE_NONE;
    for (size_t j = 0; j < n; j++) {
        const gsl_vector_view column = gsl_matrix_column(&matrix.matrix, j);
        if (gsl_vector_isnull(&column.vector))
            return j;
    }
    if (n == 1 || n > LARGEST_FACTORED)
        return MODULE_NONE;
    size_t order[LARGEST_FACTORED];
    gsl_permutation permutation = {.size = n, .data = order};
    gsl_vector_view tau = gsl_vector_view_array(work, n),
                    norms = gsl_vector_view_array(work + n, n);
    int sign;
    gsl_linalg_QRPT_decomp(&matrix.matrix, &tau.vector, &permutation, &sign, &norms.vector);
    return fabs(entries[n * n - 1]) > 1e-14 * fabs(entries[0]) ? MODULE_NONE : order[n - 1];
}

struct singularity {
    size_t state, equation; /* MODULE_NONE if there is none */
};

static struct singularity find_singularity(const struct model *model, const struct values *values,
                                           double t, const double y[])
{
    const struct model_checks *checks = model->checks;
    const struct walk *walk = &checks->matrices;
    struct singularity found = {MODULE_NONE, MODULE_NONE};
    double *entries = calloc(3 * walk->root_count + walk->count + 1, sizeof *entries);
    if (!entries)
        return found;
    double *work = entries + walk->root_count;
    const double *const inputs[EXPR_GROUPS] = {
        [GROUP_TIME] = &t, [GROUP_STATE] = y, [GROUP_VALUE] = values->slots};
    walk_evaluate(walk, inputs, work, entries);
    for (size_t i = 0, at = 0; i < checks->block_count && found.state == MODULE_NONE; i++) {
        const struct coefficients *block = &checks->blocks[i];
        const size_t column = dependent_column(entries + at, block->size, work);
        if (column != MODULE_NONE)
            found = (struct singularity){block->symbols[column], block->equations[column]};
        at += block->size * block->size;
    }
    free(entries);
    return found;
}

static void describe_singularity(const struct model *model, struct singularity found,
                                 const char *when, struct text *out)
{
    const struct expr_style style = model_style(model, false);
    text_printf(out, "the mass matrix is singular%s: the equations do not determine ", when);
    style.name(out, GROUP_RATE, found.state, false, style.context);
}

kutta_status model_check_start(const struct model *model, const struct values *values,
                               kutta_error *err)
{
    const struct singularity found =
        find_singularity(model, values, values_from(values), values_start(values));
    if (found.state == MODULE_NONE)
        return KUTTA_OK;
    struct text message = {0};
    describe_singularity(model, found, " at the start", &message);
    const kutta_status status =
        fail_at(err, model->equations[found.equation].place,
                "%s\nLook for a mass or coefficient that is zero, or start away from this point.",
                text_string(&message));
    text_free(&message);
    return status;
}

void model_equilibrium_hint(const struct model *model, const struct values *values, double y[])
{
    const double *const inputs[EXPR_GROUPS] = {[GROUP_VALUE] = values->slots};
    double *scratch = calloc(model->checks->equilibrium.count, sizeof *scratch);
    if (scratch)
        walk_evaluate(&model->checks->equilibrium, inputs, scratch, y);
    free(scratch);
}

/* Follows what is not finite down to the operation that made it so from finite arguments. */
static size_t first_failure(const struct walk *walk, const double *nodes, size_t at)
{
    for (;;) {
        const struct expr_node *node = &walk->nodes[at];
        int k = 0;
        if (node->op == OP_IF && !isnan(nodes[node->args[0]]))
            k = nodes[node->args[0]] != 0 ? 1 : 2;
        while (k < expr_ops[node->op].arity && isfinite(nodes[node->args[k]]))
            k++;
        if (k == expr_ops[node->op].arity)
            return at;
        at = node->args[k];
    }
}

static void describe_failure(struct model *model, const struct walk *walk, const double *nodes,
                             size_t at, struct text *why)
{
    enum { LONGEST_SHOWN = 120 };
    const struct expr_node *node = &walk->nodes[at];
    const struct expr_style style = model_style(model, false);
    const double a = nodes[node->args[0]], b = nodes[node->args[1]];
    struct text formula = {0};
    if (expr_print(&formula, model->graph, walk->ids[at], &style) &&
        formula.length <= LONGEST_SHOWN)
        text_add(why, text_string(&formula));
    else
        text_add(why, "a term");
    text_free(&formula);

    const struct entries *origins = &model->checks->origins;
    for (size_t i = 0; i < origins->count; i++) {
        const struct entry *origin = &origins->items[i];
        if (origin->right == walk->ids[at] ||
            expr_neg(model->graph, origin->right) == walk->ids[at]) {
            text_printf(why, " (%s:%d)", origin->place.source->path, place_line(origin->place));
            break;
        }
    }
    text_add(why, isnan(nodes[at]) ? " is not a real number" : " is infinite");
    if (expr_ops[node->op].arity == 1)
        text_printf(why, ": it is %s(%g)", expr_ops[node->op].name, a);
    else if (node->op > OP_IF)
        text_printf(why, ": it is %s(%g, %g)", expr_ops[node->op].name, a, b);
    else if (expr_ops[node->op].arity == 2)
        text_printf(why, a < 0 ? ": it is (%g)%s%g" : ": it is %g%s%g", a, expr_ops[node->op].name,
                    b);
}

bool model_explain(struct model *model, const struct values *values, double t, const double y[],
                   struct text *why)
{
    const struct singularity singular = find_singularity(model, values, t, y);
    if (singular.state != MODULE_NONE) {
        describe_singularity(model, singular, "", why);
        return true;
    }
    struct walk walk;
    walk_collect(&walk, model->graph, model->rates, model->state_count);
    double *nodes = calloc(walk.count + 1, sizeof *nodes);
    const double *const inputs[EXPR_GROUPS] = {
        [GROUP_TIME] = &t, [GROUP_STATE] = y, [GROUP_VALUE] = values->slots};
    bool found = false;
    if (nodes)
        walk_evaluate(&walk, inputs, nodes, NULL);
    for (size_t i = 0; nodes && !found && i < walk.root_count; i++) {
        found = !isfinite(nodes[walk.roots[i]]);
        if (found)
            describe_failure(model, &walk, nodes, first_failure(&walk, nodes, walk.roots[i]), why);
    }
    free(nodes);
    walk_free(&walk);
    return found;
}
