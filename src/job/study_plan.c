/* From a study's lines to checked jobs. All that is known of commands and options here comes from
 * their tables, through the request's grammar. */
#include "job/problem.h"
#include "job/study.h"

#include <string.h>
#include <strings.h>

/* The command, one of its arguments, or an option with its value. */
struct item {
    const char *option; /* NULL if it is none */
    const char *value;  /* as typed; NULL if there is none */
    const char *path;   /* for an input: where it lies, seen from the working directory */
    struct option_facts facts;
    struct place place;
    bool is_default;
    const char *leader; /* the default option that this default follows and belongs to */
};

struct items {
    struct item *at;
    size_t count;
};

struct planner {
    struct study *study;
    struct arena *arena;
    const struct grammar *grammar;
    struct items defaults;
    struct study_job *job; /* the one being planned */
    bool has_unmade_input;
};

enum spelling { AS_TYPED, FROM_HERE, FROM_ANYWHERE };

static void add_item(struct planner *planner, struct items *items, struct item item)
{
    struct item *grown = arena_grow(planner->arena, items->at, items->count, sizeof item);
    if (!grown)
        return;
    items->at = grown;
    items->at[items->count++] = item;
}

static struct items group_words(struct planner *planner, const struct study_line *line)
{
    struct items items = {0};
    for (size_t i = 0; i < line->word_count; i++) {
        const char *word = line->words[i].text, *equals = strchr(word, '=');
        struct item item = {.value = word, .place = line->words[i].place};
        if (word[0] == '-' && word[1]) {
            item.option = arena_copy_bytes(planner->arena, word, strcspn(word, "="));
            item.facts = planner->grammar->describe(item.option);
            item.value = equals ? equals + 1 : NULL;
            const char *next = i + 1 < line->word_count ? line->words[i + 1].text : "--";
            if (!equals && !item.facts.is_flag && strncmp(next, "--", 2) != 0)
                item.value = line->words[++i].text;
        }
        if (i > 0 || strcmp(word, "kutta") != 0)
            add_item(planner, &items, item);
    }
    return items;
}

static kutta_status parse(struct planner *planner, struct items items, enum spelling spelling,
                          struct request *request, kutta_error *err)
{
    struct arena *arena = planner->arena;
    struct words words = {0};
    for (size_t i = 0; i < items.count; i++) {
        const struct item *item = &items.at[i];
        const char *value = item->path && spelling != AS_TYPED ? item->path : item->value;
        if (item->path && spelling == FROM_ANYWHERE && *value != '/')
            value = arena_printf(arena, "%s%s", planner->study->here, value);
        const bool is_joined =
            item->option && value && (item->facts.is_flag || strncmp(value, "--", 2) == 0);
        if (is_joined)
            words_add(arena, &words, arena_printf(arena, "%s=%s", item->option, value));
        if (!is_joined && item->option)
            words_add(arena, &words, item->option);
        if (!is_joined && value)
            words_add(arena, &words, value);
    }
    return arena->failed ? fail_memory(err)
                         : planner->grammar->parse(arena, words.items, words.count, request, err);
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; name && commands[i]; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

static bool is_option(const struct item *item, const char *name)
{
    return item->option && strcmp(item->option, name) == 0;
}

/* ---- Defaults */

/* A default must make sense to some command; the first that takes it says why it does not. */
static kutta_status check_default(struct planner *planner, struct item item, kutta_error *err)
{
    if (!item.option)
        return fail_at(err, item.place, "defaults are options, and %s is none", item.value);
    kutta_error refusal = {0}, other;
    for (size_t i = 0; commands[i]; i++) {
        if (item.facts.sets && !(commands[i]->options & item.facts.sets))
            continue;
        struct items trial = {0};
        struct request request;
        add_item(planner, &trial, (struct item){.value = commands[i]->name});
        if (commands[i]->argument)
            add_item(planner, &trial, (struct item){.value = commands[i]->argument});
        if (item.facts.leader)
            add_item(planner, &trial, (struct item){.option = item.facts.leader, .value = "-"});
        add_item(planner, &trial, item);
        if (parse(planner, trial, AS_TYPED, &request, *refusal.message ? &other : &refusal) ==
            KUTTA_OK)
            return KUTTA_OK;
    }
    return fail_at(err, item.place, "%s", *refusal.message ? refusal.message : "no job takes this");
}

/* Whether `item` says anew what `earlier` says; a repeatable one does so for its NAME= only. */
static bool overrides(const struct item *item, const struct item *earlier)
{
    if (!is_option(item, earlier->leader ? earlier->leader : earlier->option))
        return false;
    if (!item->facts.is_repeatable || earlier->facts.leader)
        return true;
    return item->value && strchr(earlier->value, '=') == strrchr(earlier->value, '=') &&
           strncmp(item->value, earlier->value, strcspn(earlier->value, "=") + 1) == 0;
}

static bool is_overridden(const struct item *earlier, const struct item *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (overrides(&items[i], earlier))
            return true;
    return false;
}

static kutta_status read_defaults(struct planner *planner, const struct study_line *line,
                                  kutta_error *err)
{
    const struct items given = group_words(planner, line), earlier = planner->defaults;
    for (size_t i = 0; i < given.count; i++) {
        const kutta_status status = check_default(planner, given.at[i], err);
        if (status != KUTTA_OK)
            return status;
        struct item *item = &given.at[i];
        item->is_default = true;
        for (size_t k = 0; k < i && item->facts.leader; k++)
            if (is_option(&given.at[k], item->facts.leader)) {
                item->leader = item->facts.leader;
                item->facts.leader = NULL;
            }
    }
    planner->defaults = (struct items){0};
    for (size_t i = 0; given.count > 0 && i < earlier.count; i++)
        if (!is_overridden(&earlier.at[i], given.at, given.count))
            add_item(planner, &planner->defaults, earlier.at[i]);
    for (size_t i = 0; i < given.count; i++)
        add_item(planner, &planner->defaults, given.at[i]);
    return KUTTA_OK;
}

/* Puts a default before the item at `index`, unless the parser then refuses the job: the command
 * does not take it, or the job has chosen something that excludes it. */
static bool offer_default(struct planner *planner, struct items *items, size_t index,
                          struct item item)
{
    struct items trial = {0};
    for (size_t i = 0; i <= items->count; i++)
        add_item(planner, &trial, i == index ? item : items->at[i - (i > index)]);
    struct request request;
    const bool is_taken = parse(planner, trial, AS_TYPED, &request, NULL) == KUTTA_OK;
    if (is_taken)
        *items = trial;
    return is_taken;
}

/* An option of a figure goes to the end of each of the job's figures that does not have its own.
 * The options before the first leader make a figure only if no leader follows. */
static void offer_to_figures(struct planner *planner, struct items *items, struct item item)
{
    bool has_own = false, has_figure = false;
    for (size_t i = 0; i < items->count; i++) {
        const struct item other = items->at[i];
        if (is_option(&other, item.facts.leader)) {
            if (has_figure && !has_own)
                i += offer_default(planner, items, i, item);
            has_own &= !has_figure;
            has_figure = true;
        }
        has_own |= is_option(&other, item.option) && (!other.is_default || other.leader);
    }
    if (!has_own)
        offer_default(planner, items, items->count, item);
}

/* The job's own options come after the defaults, and so win. */
static struct items with_defaults(struct planner *planner, const struct items own)
{
    struct items items = own;
    size_t index = 0;
    while (index < own.count && !own.at[index].option)
        index++;
    for (size_t i = 0; i < planner->defaults.count; i++) {
        const struct item item = planner->defaults.at[i];
        if (!item.facts.leader && !is_overridden(&item, own.at, own.count))
            index += offer_default(planner, &items, index, item);
    }
    for (size_t i = 0; i < planner->defaults.count; i++)
        if (planner->defaults.at[i].facts.leader)
            offer_to_figures(planner, &items, planner->defaults.at[i]);
    return items;
}

/* ---- Files */

static bool is_among(struct words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.items[i], word) == 0)
            return true;
    return false;
}

static bool names_job(const char *path, const char *name)
{
    const size_t length = strcspn(path, "/");
    return strlen(name) == length && strncmp(path, name, length) == 0;
}

/* A command without --format may write files that no option names, and a figure has companions. */
static bool may_write(struct planner *planner, const struct study_job *job, const char *file)
{
    if (job->is_refused || !job->request.command->formats)
        return true;
    for (size_t i = 0; i < job->outputs.count; i++) {
        const char *stem = path_stem(planner->arena, job->outputs.items[i]);
        if (strcmp(path_base(file), arena_printf(planner->arena, "%s.plot.csv", stem)) == 0 ||
            names_job(file, job->outputs.items[i]))
            return true;
    }
    return is_among(job->outputs, file);
}

static kutta_status use_result(struct planner *planner, struct item *item,
                               const struct study_job *maker, kutta_error *err)
{
    const char *slash = strchr(item->value, '/');
    const char *file = slash ? slash + 1 : maker->is_refused ? "" : maker->table;
    if (!file || !may_write(planner, maker, file))
        return fail_at(err, item->place, "the job %s writes no %s\n%s", maker->name,
                       file ? file : "table",
                       file ? words_hint(planner->arena, file, maker->outputs, "files")
                            : "Name one of its files, as in JOB/summary.csv.");
    item->path = study_path(planner->study, maker->folder, file);
    planner->job->needs[maker - planner->study->jobs] = true;
    planner->has_unmade_input = true;
    return KUTTA_OK;
}

static kutta_status refuse_missing(const struct planner *planner, const struct item *item,
                                   const char *path, kutta_error *err)
{
    const struct study *study = planner->study;
    for (size_t i = 0; i < study->line_count; i++)
        if (names_job(item->value, study->lines[i].name.text) &&
            study->lines[i].name.place.offset > planner->job->place.offset)
            return fail_at(err, item->place, "the job %s comes later\nMove it above this one.",
                           study->lines[i].name.text);
    return fail_at(err, item->place,
                   "there is no file %s\nA path starts at the study file, or at an earlier job.",
                   path);
}

/* `may_be_name`: a bare word may stand for a bundled model or a method, and never for a job. */
static kutta_status find_input(struct planner *planner, struct item *item, bool may_be_name,
                               kutta_error *err)
{
    struct study *study = planner->study;
    const char *beside = path_beside(planner->arena, study->request->argument, item->value);
    const char *slash = strchr(item->value, '/');
    for (const struct study_job *job = study->jobs; job < planner->job; job++) {
        if (!names_job(item->value, job->name) || (may_be_name && !slash))
            continue;
        if (!file_exists(beside) || (slash && is_among(job->outputs, slash + 1)) ||
            (slash && file_same(beside, study_path(study, job->folder, slash + 1))))
            return use_result(planner, item, job, err);
    }
    if (may_be_name && !strpbrk(item->value, "./"))
        return KUTTA_OK;
    item->path = beside;
    words_add(planner->arena, &planner->job->sources, beside);
    return file_exists(beside) ? KUTTA_OK : refuse_missing(planner, item, beside, err);
}

static kutta_status add_output(struct planner *planner, const char *file, struct place place,
                               kutta_error *err)
{
    struct study_job *job = planner->job;
    while (strncmp(file, "./", 2) == 0)
        file += 1 + strspn(file + 1, "/");
    if (*file == '/' || is_among(words_split(planner->arena, file, '/'), ".."))
        return fail_at(err, place, "%s lies outside the job's folder\nResults go to %s.", file,
                       job->folder);
    if (is_among(job->outputs, file) || strcmp(file, JOB_MESSAGES) == 0)
        return fail_at(err, place, "two results would both be written to %s", file);
    words_add(planner->arena, &job->outputs, file);
    return KUTTA_OK;
}

static kutta_status find_inputs(struct planner *planner, const struct command *command,
                                struct items items, kutta_error *err)
{
    const bool takes_name = (command->options & TAKES_MODEL) ||
                            (command->argument && strstr(command->argument, "NAME"));
    kutta_status status = KUTTA_OK;
    for (size_t i = 1; status == KUTTA_OK && i < items.count; i++) {
        struct item *item = &items.at[i];
        if (!item->option || item->facts.is_input)
            status = find_input(planner, item, takes_name && !item->option, err);
        if (item->path)
            words_add(planner->arena, &planner->job->inputs, item->path);
        if (!item->option && takes_name && planner->has_unmade_input)
            planner->job->has_unread_model = true;
    }
    return status;
}

static kutta_status find_outputs(struct planner *planner, struct items items, kutta_error *err)
{
    struct study_job *job = planner->job;
    const char *output = job->request.output;
    const bool prints_result = !output || strcmp(output, "-") == 0;
    bool prints_figure = false;
    kutta_status status = KUTTA_OK;
    for (size_t i = 0; status == KUTTA_OK && i < items.count; i++) {
        const struct item *item = &items.at[i];
        if (item->facts.is_output && strcmp(item->value, "-") == 0)
            prints_figure |= item->value != output;
        else if (item->facts.is_output)
            status = add_output(planner, item->value, item->place, err);
    }
    const enum format format = prints_result && !prints_figure ? job->request.format : FORMAT_NONE;
    job->printed = arena_printf(planner->arena, "%s%s", job->name, format_extension(format));
    if (is_among(job->outputs, job->printed))
        job->printed =
            arena_printf(planner->arena, "%s-printed%s", job->name, format_extension(format));
    if (job->request.format == FORMAT_CSV && !(prints_result && prints_figure))
        job->table = prints_result ? job->printed : output;
    return status == KUTTA_OK && prints_result ? add_output(planner, job->printed, job->place, err)
                                               : status;
}

kutta_status study_check_output(const struct study *study, const char *path, kutta_error *err)
{
    bool is_input = file_same(path, study->request->argument);
    for (size_t i = 0; i < study->job_count; i++) {
        const struct study_job *job = &study->jobs[i];
        for (size_t j = 0; j < job->sources.count; j++)
            is_input |= file_same(path, job->sources.items[j]);
    }
    return is_input
               ? fail_input(err, "writing %s would replace an input\nChoose another name.", path)
               : KUTTA_OK;
}

/* ---- Checks */

static kutta_status check_model(struct planner *planner, const struct request *request,
                                kutta_error *err)
{
    struct problem problem;
    struct methods methods;
    struct solve_options options;
    kutta_status status = problem_load(&problem, request, NULL, err);
    for (size_t i = 0; status == KUTTA_OK && i < problem.module->input_count; i++)
        if (!is_among(planner->job->inputs, problem.module->inputs[i])) {
            const char *path = arena_copy(planner->arena, problem.module->inputs[i]);
            words_add(planner->arena, &planner->job->inputs, path);
            words_add(planner->arena, &planner->job->sources, path);
        }
    if (status == KUTTA_OK && !request->command->check && request->methods)
        status = problem_methods(&problem, "auto", &methods, err);
    if (status == KUTTA_OK && !request->command->check)
        status = problem_solve_options(&problem, &problem.arena, &options, err);
    problem_free(&problem);
    return status;
}

static kutta_status check_words(struct planner *planner, struct items items, kutta_error *err)
{
    struct request request;
    return parse(planner, items, AS_TYPED, &request, err);
}

/* A computation that fails here will fail when it runs, which should not stop the others. */
static kutta_status check_meaning(struct planner *planner, struct items items, kutta_error *err)
{
    struct request request;
    kutta_status status = parse(planner, items, FROM_HERE, &request, err);
    request.engine = ENGINE_INTERPRET;
    if (status == KUTTA_OK && (request.command->options & TAKES_MODEL) && request.argument &&
        !planner->job->has_unread_model)
        status = check_model(planner, &request, err);
    if (status == KUTTA_OK && request.command->check && !planner->has_unmade_input)
        status = request.command->check(&request, err);
    return status == KUTTA_BAD_INPUT ? status : KUTTA_OK;
}

typedef kutta_status check_function(struct planner *planner, struct items items, kutta_error *err);

/* Messages about options have no place, so this blames the first item with which the check gives
 * the same message. */
static kutta_status check_located(struct planner *planner, struct items items,
                                  check_function *check, kutta_error *err)
{
    const kutta_status status = check(planner, items, err);
    if (status == KUTTA_OK)
        return status;
    struct items part = {items.at, 1};
    for (kutta_error again; part.count < items.count; part.count++)
        if (check(planner, part, &again) != KUTTA_OK && strcmp(again.message, err->message) == 0)
            break;
    const struct item *culprit = &items.at[part.count - 1];
    const char *whose = culprit->is_default
                            ? arena_printf(planner->arena, "for the job %s, ", planner->job->name)
                            : "";
    if (err->line)
        return fail_at(err, culprit->place, "%sthis cannot be read\n%s", whose, err->message);
    return fail_at(err, culprit->place, "%s%s", whose, err->message);
}

static kutta_status check_line(const struct planner *planner, struct items items, kutta_error *err)
{
    const struct study_job *job = planner->job;
    for (const struct study_job *other = planner->study->jobs; other < job; other++)
        if (strcasecmp(other->name, job->name) == 0)
            return fail_at(err, job->place,
                           "line %d already has a job named %s\nEach job needs its own folder.",
                           place_line(other->place), other->name);
    if (strcasecmp(job->name, "index.html") == 0)
        return fail_at(err, job->place, "index.html is the study's page\nChoose another name.");
    if (items.count == 0)
        return fail_at(err, job->place, "the job %s has no command\nFor example: %s: run pendulum",
                       job->name, job->name);
    if (command_named(items.at[0].value) == planner->study->request->command)
        return fail_at(err, items.at[0].place, "a study cannot run another study");
    return KUTTA_OK;
}

static kutta_status plan_job(struct planner *planner, struct items items, kutta_error *err)
{
    struct study_job *job = planner->job;
    struct request typed;
    planner->has_unmade_input = false;
    kutta_status status = check_line(planner, items, err);
    if (status == KUTTA_OK)
        status = check_located(planner, items, check_words, err);
    if (status != KUTTA_OK)
        return status;
    items = with_defaults(planner, items);
    status = parse(planner, items, AS_TYPED, &typed, err);
    if (status == KUTTA_OK)
        status = find_inputs(planner, typed.command, items, err);
    if (status == KUTTA_OK)
        status = check_located(planner, items, check_meaning, err);
    if (status == KUTTA_OK)
        status = parse(planner, items, FROM_ANYWHERE, &job->request, err);
    if (status != KUTTA_OK)
        return status;
    job->request.command_line = typed.command_line;
    return find_outputs(planner, items, err);
}

/* Only when every job is planned are all the inputs known. */
static kutta_status check_outputs(struct study *study, const struct study_job *job,
                                  kutta_error *err)
{
    for (size_t i = 0; i < job->outputs.count; i++)
        if (study_check_output(study, study_path(study, job->folder, job->outputs.items[i]), err) !=
            KUTTA_OK)
            return fail_at(err, job->place, "%s", err->message);
    return KUTTA_OK;
}

void study_plan(struct study *study, struct words *mistakes)
{
    struct arena *arena = &study->arena;
    struct planner planner = {.study = study, .arena = arena, .grammar = study->request->grammar};
    kutta_error err;
    study->jobs = ARENA_NEW(arena, struct study_job, study->line_count);
    for (size_t i = 0; !arena->failed && i < study->line_count; i++) {
        const struct study_line *line = &study->lines[i];
        if (line->is_defaults) {
            if (read_defaults(&planner, line, &err) != KUTTA_OK)
                words_add(arena, mistakes, arena_copy(arena, err.message));
            continue;
        }
        planner.job = &study->jobs[study->job_count++];
        *planner.job =
            (struct study_job){.name = line->name.text,
                               .place = line->name.place,
                               .caption = line->caption,
                               .folder = study_path(study, study->folder, line->name.text),
                               .needs = ARENA_NEW(arena, bool, study->job_count)};
        planner.job->is_refused =
            !arena->failed && plan_job(&planner, group_words(&planner, line), &err) != KUTTA_OK;
        if (planner.job->is_refused)
            words_add(arena, mistakes, arena_copy(arena, err.message));
    }
    for (size_t i = 0; i < study->job_count; i++)
        if (check_outputs(study, &study->jobs[i], &err) != KUTTA_OK)
            words_add(arena, mistakes, arena_copy(arena, err.message));
}
