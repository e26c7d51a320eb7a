#include "job/problem.h"

#include "base/number.h"
#include "eval/load.h"
#include "eval/model_module.h"
#include "job/columns.h"
#include "job/path.h"

#include <string.h>

/* A --set, or --to. */
struct setting {
    const char *option, *text;
    size_t slot;
    struct walk formula;
};

/* NAME=TEXT */
struct assignment {
    const char *name, *text;
};

struct assignments {
    struct assignment *items;
    size_t count;
};

static kutta_status read_assignment(struct arena *arena, const char *option, const char *text,
                                    struct assignment *out, kutta_error *err)
{
    const struct words sides = words_split(arena, text, '=');
    if (arena->failed)
        return fail_memory(err);
    if (sides.count < 2 || !*sides.items[0] || !strchr(text, '=')[1])
        return fail_input(err, "%s needs NAME=%s, not \"%s\"", option,
                          strcmp(option, "--vary") == 0 ? "LIST" : "EXPR", text);
    *out = (struct assignment){column_spelling(arena, sides.items[0]), strchr(text, '=') + 1};
    return KUTTA_OK;
}

/* As in a model file, commas separate several. */
static kutta_status read_assignments(struct arena *arena, const char *option, struct words given,
                                     struct assignments *out, kutta_error *err)
{
    struct words all = {0};
    for (size_t i = 0; i < given.count; i++) {
        const struct words pieces = words_split(arena, given.items[i], ',');
        for (size_t j = 0; j < pieces.count; j++)
            words_add(arena, &all, pieces.items[j]);
    }
    *out = (struct assignments){ARENA_NEW(arena, struct assignment, all.count), all.count};
    kutta_status status = arena->failed ? fail_memory(err) : KUTTA_OK;
    for (size_t i = 0; status == KUTTA_OK && i < all.count; i++)
        status = read_assignment(arena, option, all.items[i], &out->items[i], err);
    return status;
}

/* The reader gets the settings that are constants, since they may size arrays. */
static kutta_status load_module(struct problem *problem, struct assignments sets,
                                struct notes *notes, kutta_error *err)
{
    struct read_setting *constants = ARENA_NEW(&problem->arena, struct read_setting, sets.count);
    if (!constants)
        return fail_memory(err);
    struct load_options options = {.engine = problem->request->engine,
                                   .read = {.settings = constants, .notes = notes}};
    for (size_t i = 0; i < sets.count; i++) {
        bool is_overridden = false;
        for (size_t later = i + 1; later < sets.count; later++)
            is_overridden |= strcmp(sets.items[later].name, sets.items[i].name) == 0;
        double value;
        const struct scope no_names = {.option = "--set"};
        if (!is_overridden && scope_number(no_names, sets.items[i].text, &value, NULL) == KUTTA_OK)
            constants[options.read.setting_count++] =
                (struct read_setting){sets.items[i].name, value};
    }
    return module_load(problem->request->argument, &options, &problem->module, err);
}

kutta_status problem_rebuild_module(struct problem *problem, kutta_error *err)
{
    struct model *model = problem->module->model;
    if (model->arena.failed || graph_failed(model->graph))
        return fail_memory(err);
    problem->module->model = NULL; /* it passes to the new module */
    module_free(problem->module);
    problem->module = NULL;
    return module_from_model(model, problem->request->engine, &problem->module, err);
}

static kutta_status prepare_values(struct problem *problem, kutta_error *err)
{
    const struct module *module = problem->module;
    problem->names =
        words_of_quantities(&problem->arena, module->parameters, module->parameter_count);
    for (size_t i = 0; i < module->state_count; i++)
        words_add(&problem->arena, &problem->names, module->states[i].name);
    if (problem->arena.failed)
        return fail_memory(err);
    return values_init(&problem->values, module->parameter_count, module->state_count, err);
}

struct scope problem_scope(const struct problem *problem, const char *option)
{
    return (struct scope){option, problem->names, problem->values.slots};
}

static kutta_status find_slot(struct problem *problem, const char *option, const char *name,
                              size_t *slot, kutta_error *err)
{
    *slot = module_find_slot(problem->module, name);
    if (*slot != MODULE_NONE)
        return KUTTA_OK;
    if (strchr(name, '('))
        return fail_input(err, "%s: an initial value goes by its bare name\nWrite %.*s, not %s.",
                          option, (int)strcspn(name, "("), name, name);
    const struct model *model = problem->module->model;
    for (size_t i = 0; model && i < model->definition_count; i++)
        if (strcmp(model->definitions[i].name, name) == 0)
            return fail_input(err,
                              "%s: %s is a definition, not a parameter\n"
                              "To change it from here, write param %s = ... in the model.",
                              option, name, name);
    return fail_input(err, "%s: %s has no parameter or initial value named %s\n%s", option,
                      problem->module->name, name,
                      words_hint(&problem->arena, name, problem->names, "names"));
}

static bool is_size(const struct problem *problem, size_t slot)
{
    const struct model *model = problem->module->model;
    return model && model->is_size && slot < model->parameter_count && model->is_size[slot];
}

/* ---- --set and --to */

static struct setting *find_setting(const struct problem *problem, size_t slot)
{
    for (size_t i = 0; i < problem->setting_count; i++)
        if (problem->settings[i].slot == slot)
            return &problem->settings[i];
    return NULL;
}

static kutta_status add_setting(struct problem *problem, const char *option, size_t slot,
                                const char *text, kutta_error *err)
{
    struct setting *setting = find_setting(problem, slot);
    if (!setting)
        setting = &problem->settings[problem->setting_count++];
    walk_free(&setting->formula);
    *setting = (struct setting){.option = option, .text = text, .slot = slot};
    const kutta_status status =
        scope_formula(problem_scope(problem, option), text, &setting->formula, err);
    if (status == KUTTA_OK && is_size(problem, slot) &&
        setting->formula.nodes[setting->formula.roots[0]].uses)
        return fail_input(err, "--set: %s sizes the model, so its value cannot use other names",
                          problem->names.items[slot]);
    return status;
}

static kutta_status read_settings(struct problem *problem, struct assignments sets,
                                  kutta_error *err)
{
    problem->settings = ARENA_NEW(&problem->arena, struct setting, sets.count + 1);
    kutta_status status = problem->settings ? KUTTA_OK : fail_memory(err);
    for (size_t i = 0; status == KUTTA_OK && i < sets.count; i++) {
        size_t slot;
        status = find_slot(problem, "--set", sets.items[i].name, &slot, err);
        if (status == KUTTA_OK)
            status = add_setting(problem, "--set", slot, sets.items[i].text, err);
    }
    if (status == KUTTA_OK && problem->request->to)
        status = add_setting(problem, "--to", values_to_slot(&problem->values),
                             problem->request->to, err);
    return status;
}

/* Slots that are still NAN make this fail, and pass their NAN on to whatever depends on them. */
static void propagate(struct problem *problem)
{
    module_resolve(problem->module, &problem->values, NULL);
}

/* What the model itself would give the slot, leaving every other as it is. */
static double own_value(struct problem *problem, size_t slot)
{
    const double kept = problem->values.slots[slot];
    problem->values.is_set[slot] = false;
    propagate(problem);
    const double own = problem->values.slots[slot];
    values_set(&problem->values, slot, kept);
    propagate(problem);
    return own;
}

/* Leaves the slot NAN on failure. In its own setting a name has the model's value: g=g/6. */
static kutta_status apply_setting(struct problem *problem, const struct setting *setting,
                                  kutta_error *err)
{
    double *slot = &problem->values.slots[setting->slot];
    *slot = own_value(problem, setting->slot);
    double value = NAN;
    const kutta_status status = scope_evaluate(problem_scope(problem, setting->option),
                                               setting->text, &setting->formula, &value, err);
    *slot = status == KUTTA_OK ? value : (double)NAN;
    propagate(problem);
    return status;
}

/* Applies each setting once what it uses is known, so that the options' order does not matter. */
static kutta_status settle(struct problem *problem, kutta_error *err)
{
    for (size_t i = 0; i < problem->setting_count; i++)
        values_set(&problem->values, problem->settings[i].slot, NAN);
    for (bool has_advanced = true; has_advanced;) {
        has_advanced = false;
        for (size_t i = 0; i < problem->setting_count; i++)
            if (isnan(problem->values.slots[problem->settings[i].slot]))
                has_advanced |= apply_setting(problem, &problem->settings[i], NULL) == KUTTA_OK;
    }
    /* A setting that is wrong in itself is the cause of those that wait for it. */
    const struct setting *culprit = NULL;
    for (size_t i = 0; i < problem->setting_count; i++) {
        const struct setting *setting = &problem->settings[i];
        if (isnan(problem->values.slots[setting->slot]) &&
            (!culprit || formula_awaits(&setting->formula, problem->values.slots) == SIZE_MAX))
            culprit = setting;
    }
    return culprit ? apply_setting(problem, culprit, err)
                   : module_resolve(problem->module, &problem->values, err);
}

/* ---- --vary */

static kutta_status add_variation(struct problem *problem, const char *name, kutta_error *err)
{
    size_t slot;
    const kutta_status status = find_slot(problem, "--vary", name, &slot, err);
    if (status != KUTTA_OK)
        return status;
    if (is_size(problem, slot))
        return fail_input(err, "--vary: %s sizes the model, so it can be set but not varied", name);
    if (find_setting(problem, slot))
        return fail_input(err, "%s is given by both --set and --vary\nLeave one of them out.",
                          name);
    if (problem->values.is_set[slot])
        return fail_input(err, "--vary: %s is varied twice\nJoin its values in one list.", name);
    values_set(&problem->values, slot, NAN);

    const struct module *module = problem->module;
    struct quantity column = slot < module->parameter_count
                                 ? module->parameters[slot]
                                 : module->states[slot - module->parameter_count];
    if (slot >= module->parameter_count)
        column.name = arena_printf(&problem->arena, "%s_start", name);
    problem->variations[problem->variation_count++] =
        (struct variation){.slot = slot, .column = column};
    return KUTTA_OK;
}

static bool is_sweep(const struct problem *problem)
{
    const struct command *command = problem->request->command;
    return command && (command->options & TAKES_SWEEP);
}

/* A sweep keeps no rows, so only the counting limits it. */
static size_t point_limit(const struct problem *problem)
{
    return is_sweep(problem) ? (size_t)fmin(1e12, (double)(SIZE_MAX / 2)) : LIST_LIMIT;
}

static kutta_status add_axis(struct problem *problem, size_t count, kutta_error *err)
{
    if (count > point_limit(problem) / problem->point_count)
        return fail_input(err, "--vary: a grid may have at most %zu points", point_limit(problem));
    problem->point_count *= count;
    return KUTTA_OK;
}

/* The other varied names have no value here, so a list that depends on them is refused. */
static kutta_status read_variation(struct problem *problem, struct variation *variation,
                                   const char *list, kutta_error *err)
{
    settle(problem, NULL);
    problem->values.slots[variation->slot] = own_value(problem, variation->slot);
    const struct scope scope = problem_scope(problem, "--vary");
    kutta_status status = draw_read(&variation->draw, scope, list, variation->column.name,
                                    problem->request, &problem->arena, err);
    if (status == KUTTA_OK && !variation->draw.law)
        status = scope_ranges(scope, list, point_limit(problem), &problem->arena,
                              &variation->values, err);
    problem->values.slots[variation->slot] = NAN;
    if (status != KUTTA_OK || (variation->draw.law && problem->sample_count))
        return status;
    if (variation->draw.law)
        problem->sample_count = (size_t)problem->request->samples;
    return add_axis(problem, variation->draw.law ? problem->sample_count : variation->values.count,
                    err);
}

static kutta_status read_variations(struct problem *problem, kutta_error *err)
{
    const struct words given = problem->request->vary;
    struct assignment *lists = ARENA_NEW(&problem->arena, struct assignment, given.count);
    problem->variations = ARENA_NEW(&problem->arena, struct variation, given.count);
    kutta_status status = lists && problem->variations ? KUTTA_OK : fail_memory(err);
    for (size_t i = 0; status == KUTTA_OK && i < given.count; i++) {
        status = read_assignment(&problem->arena, "--vary", given.items[i], &lists[i], err);
        if (status == KUTTA_OK)
            status = add_variation(problem, lists[i].name, err);
    }
    for (size_t i = 0; status == KUTTA_OK && i < given.count; i++)
        status = read_variation(problem, &problem->variations[i], lists[i].text, err);
    return status;
}

double problem_varied(const struct problem *problem, size_t point, size_t variation)
{
    const struct variation *wanted = &problem->variations[variation];
    if (wanted->draw.law)
        return draw_value(&wanted->draw, point % problem->sample_count);
    size_t stride = problem->sample_count ? problem->sample_count : 1;
    for (size_t faster = variation + 1; faster < problem->variation_count; faster++)
        if (!problem->variations[faster].draw.law)
            stride *= problem->variations[faster].values.count;
    return list_at(wanted->values, point / stride % wanted->values.count);
}

/* A formula passes a NAN on to what depends on it. A C module's function may not. */
void problem_find_varying(struct problem *problem, bool is_varying[])
{
    for (size_t i = 0; i < problem->variation_count; i++)
        values_set(&problem->values, problem->variations[i].slot, NAN);
    settle(problem, NULL);
    propagate(problem);
    for (size_t slot = 0; slot < values_count(&problem->values); slot++)
        is_varying[slot] = !problem->module->model || isnan(problem->values.slots[slot]);
}

kutta_status problem_share(struct problem *copy, const struct problem *original,
                           const bool is_varying[], kutta_error *err)
{
    *copy = *original;
    copy->arena = (struct arena){0};
    copy->values = (struct values){0};
    copy->settings = ARENA_NEW(&copy->arena, struct setting, original->setting_count);
    copy->setting_count = 0;
    if (!copy->settings)
        return fail_memory(err);
    for (size_t i = 0; i < original->setting_count; i++)
        if (is_varying[original->settings[i].slot])
            copy->settings[copy->setting_count++] = original->settings[i];
    return values_clone(&copy->values, &original->values, err);
}

void problem_unshare(struct problem *copy)
{
    values_free(&copy->values);
    arena_free(&copy->arena);
}

/* ---- --about */

static kutta_status place_about(struct problem *problem, struct arena *arena,
                                struct assignment assignment, kutta_error *err)
{
    const struct module *module = problem->module;
    const size_t state = module_find_state(module, assignment.name);
    if (state != MODULE_NONE)
        return scope_number(problem_scope(problem, "--about"), assignment.text,
                            &problem->about[state], err);
    const struct words states = words_of_quantities(arena, module->states, module->state_count);
    return fail_input(err, "--about: %s has no state named %s\n%s", module->name, assignment.name,
                      words_hint(arena, assignment.name, states, "states"));
}

static kutta_status read_about(struct problem *problem, kutta_error *err)
{
    if (!problem->about)
        problem->about = ARENA_NEW(&problem->arena, double, problem->module->state_count);
    if (!problem->about)
        return fail_memory(err);
    for (size_t i = 0; i < problem->module->state_count; i++)
        problem->about[i] = NAN;
    struct arena arena = {0};
    struct assignments given;
    kutta_status status = read_assignments(&arena, "--about", problem->request->about, &given, err);
    for (size_t i = 0; status == KUTTA_OK && i < given.count; i++)
        status = place_about(problem, &arena, given.items[i], err);
    arena_free(&arena);
    return status;
}

/* ---- The whole */

kutta_status problem_select(struct problem *problem, size_t point, kutta_error *err)
{
    for (size_t i = 0; i < problem->variation_count; i++)
        values_set(&problem->values, problem->variations[i].slot,
                   problem_varied(problem, point, i));
    const kutta_status status = settle(problem, err);
    return status == KUTTA_OK && problem->request->about.count ? read_about(problem, err) : status;
}

kutta_status problem_load(struct problem *problem, const struct request *request,
                          struct notes *notes, kutta_error *err)
{
    *problem = (struct problem){.request = request, .point_count = 1};
    struct assignments sets;
    kutta_status status = read_assignments(&problem->arena, "--set", request->set, &sets, err);
    if (status == KUTTA_OK)
        status = load_module(problem, sets, notes, err);
    if (status == KUTTA_OK)
        status = columns_add_derivatives(problem, err);
    if (status == KUTTA_OK && request->form == FORM_PATH)
        status = path_impose(problem, err);
    if (status == KUTTA_OK)
        status = problem_add_tableaux(problem, notes, err);
    if (status == KUTTA_OK)
        status = prepare_values(problem, err);
    if (status == KUTTA_OK)
        status = read_settings(problem, sets, err);
    if (status == KUTTA_OK)
        status = read_variations(problem, err);
    if (status != KUTTA_OK)
        return status;
    status = problem_select(problem, 0, err);
    return is_sweep(problem) ? KUTTA_OK : status;
}

kutta_status problem_check_solvable(const struct problem *problem, kutta_error *err)
{
    const struct module *module = problem->module;
    if (isnan(values_to(&problem->values)))
        return fail_input(err,
                          "%s does not say where to stop\n"
                          "Give --to T, or add a line such as: span %s = %s .. 10",
                          module->name, module->time.name,
                          number_text(values_from(&problem->values)).chars);
    return module_check_start(module, &problem->values, err);
}

void problem_free(struct problem *problem)
{
    for (size_t i = 0; i < problem->setting_count; i++)
        walk_free(&problem->settings[i].formula);
    values_free(&problem->values);
    module_free(problem->module);
    arena_free(&problem->arena);
    *problem = (struct problem){0};
}
