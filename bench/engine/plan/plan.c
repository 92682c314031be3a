/* Builds a plan's jobs from its lines: defaults, then a job's own keys, then the overrides. */
#include "engine/plan/plan.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/plan/sweep.h"
#include "engine/plan/syntax.h"
#include "pmu/base/spelling.h"

#define MAX_SWEEPS 64 /* In force for one job. It keeps looking one up cheap. */
#define MAX_LISTED_VALUES ((size_t)10 * MAX_CASES) /* A case has a core and 8 sweeps at most. */

struct loader {
    struct plan *plan;
    struct job defaults;
    struct job *section; /* Where keys go now. */
    struct setting **tail;
    size_t listed_values;
};

bool plan_blame(const struct plan *plan, unsigned line, struct error *error)
{
    if (line == 0)
        return false;
    if (line > plan->file_lines)
        return error_locate(error, "on the command line");
    return error_locate(error, "%s:%u", plan->file_name, line);
}

static void keep(struct loader *loader, const struct setting *setting)
{
    struct setting *kept = allocate(1, sizeof *kept);
    const char *quote = "";

    *kept = *setting;
    *loader->tail = kept;
    loader->tail = &kept->next;
    if (kept->key == KEY_SWEEP) {
        kept->next_sweep = loader->section->sweeps;
        loader->section->sweeps = kept;
    } else {
        loader->section->settings[kept->key] = kept;
    }

    if (strchr(kept->value, '#') || strchr(kept->value, ';'))
        quote = strchr(kept->value, '"') ? "'" : "\"";
    if (kept->line > 0)
        text_add(&loader->plan->resolved, "%s = %s%s%s\n", kept->name, quote, kept->value, quote);
}

static bool check_new(const struct job *section, const struct setting *setting, bool may_repeat,
                      struct error *error)
{
    const struct setting *earlier = NULL;
    size_t sweeps = 0;

    if (setting->key != KEY_SWEEP)
        earlier = section->settings[setting->key];
    for (const struct setting *sweep = section->sweeps; sweep; sweep = sweep->next_sweep) {
        if (!earlier && strcmp(sweep->name, setting->name) == 0)
            earlier = sweep;
        if (++sweeps == MAX_SWEEPS && setting->key == KEY_SWEEP)
            return error_set(error, "more sweeps than the limit of %d", MAX_SWEEPS);
    }
    if (earlier && earlier->line > section->line && !may_repeat)
        return error_set(error, "%s was already set on line %u", setting->name, earlier->line);
    return true;
}

static bool add_setting(struct loader *loader, struct setting *setting, struct error *error)
{
    bool overrides = loader->section == &loader->plan->overrides;

    if (!setting_parse(setting, error) || !check_new(loader->section, setting, overrides, error))
        return false;
    /* Cases are counted later, but expanding a megabyte of long ranges first would take minutes. */
    loader->listed_values += setting->list_length;
    if (loader->listed_values > MAX_LISTED_VALUES)
        return error_set(error, "the plan has more than the limit of 100,000 cases");
    if (setting->key >= KEY_MENU && setting->key != KEY_SWEEP && !overrides &&
        loader->section != &loader->defaults)
        return error_set(error, "%s is for the whole run; put it above the first [section]",
                         setting->name);
    keep(loader, setting);
    return true;
}

/* Ends the keys above the first section. */
static void add_defaults(struct loader *loader)
{
    struct setting standard;

    for (enum key key = 0; loader->section == &loader->defaults && key < KEY_COUNT; key++) {
        if (!loader->defaults.settings[key] && setting_default(key, &standard)) {
            keep(loader, &standard);
            text_add(&loader->plan->resolved, "%s = %s\n", standard.name, standard.value);
        }
    }
}

static void add_job(struct loader *loader, const char *name, unsigned line)
{
    struct plan *plan = loader->plan;

    plan->jobs = grow(plan->jobs, plan->job_count, sizeof *plan->jobs);
    loader->section = &plan->jobs[plan->job_count++];
    *loader->section = loader->defaults;
    loader->section->name = name;
    loader->section->line = line;
}

static bool read_line(struct loader *loader, char *line, unsigned number, struct error *error)
{
    struct plan_line parts;

    if (!plan_split(line, &parts, error))
        return false;
    if (parts.section) {
        add_defaults(loader);
        text_add(&loader->plan->resolved, "[%s]\n", parts.section);
        if (strcmp(parts.section, "*") == 0)
            loader->section = &loader->plan->overrides;
        else
            add_job(loader, parts.section, number);
    }

    struct setting setting = {.name = parts.name, .value = parts.value, .line = number};
    return !parts.name || add_setting(loader, &setting, error);
}

static int compare_jobs(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order ? order : (int)a->line - (int)b->line;
}

static bool check_job_names(const struct plan *plan, struct error *error)
{
    struct job *sorted = allocate(plan->job_count, sizeof *sorted);
    bool good = true;

    memcpy(sorted, plan->jobs, plan->job_count * sizeof *sorted);
    qsort(sorted, plan->job_count, sizeof *sorted, compare_jobs);
    for (size_t i = 1; good && i < plan->job_count; i++) {
        if (strcmp(sorted[i].name, sorted[i - 1].name) == 0) {
            error_set(error, "[%.80s] is already on line %u", sorted[i].name, sorted[i - 1].line);
            good = plan_blame(plan, sorted[i].line, error);
        }
    }
    release(sorted);
    return good;
}

static bool read_jobs(struct plan *plan, struct error *error)
{
    struct loader loader = {.plan = plan, .section = &loader.defaults, .tail = &plan->settings};
    unsigned number = 1;

    text_put(&plan->words, plan->text.bytes, plan->text.length);
    for (char *line = plan->words.bytes, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!read_line(&loader, line, number, error))
            return plan_blame(plan, number, error);
        number++;
    }
    add_defaults(&loader);
    if (plan->job_count == 0)
        add_job(&loader, "main", 0);

    for (size_t i = 0; i < plan->job_count; i++)
        for (enum key key = 0; key < KEY_COUNT; key++)
            if (plan->overrides.settings[key])
                plan->jobs[i].settings[key] = plan->overrides.settings[key];
    return check_job_names(plan, error);
}

static bool append_override(struct plan *plan, const char *override, struct error *error)
{
    bool looks_like_a_key = lower_case(*override) >= 'a' && lower_case(*override) <= 'z';

    if (!looks_like_a_key || !strchr(override, '=') || strchr(override, '\n'))
        return error_set(error, "on the command line: '%.80s' is not KEY=VALUE", override);
    text_add(&plan->text, "%s\n", override);
    return true;
}

bool plan_load(struct plan *plan, const char *file_name, const char *bytes, size_t length,
               const char *const *overrides, size_t override_count, struct error *error)
{
    *plan = (struct plan){.file_name = file_name};
    if (length > MAX_PLAN_BYTES)
        return error_set(error, "%s: it is larger than the limit of 1 MiB", file_name);
    if (!plan_decode(bytes, length, &plan->text, error))
        return error_locate(error, "%s", file_name);

    for (const char *at = plan->text.bytes; *at; at++)
        plan->file_lines += *at == '\n';
    if (override_count > 0)
        text_add(&plan->text, "\n# These keys beat those of every job.\n[*]\n");
    for (size_t i = 0; i < override_count; i++)
        if (!append_override(plan, overrides[i], error))
            return false;
    if (plan->text.length > MAX_PLAN_BYTES)
        return error_set(error,
                         "%s: as UTF-8 and with the command line's keys it is larger than "
                         "the limit of 1 MiB",
                         file_name);
    return read_jobs(plan, error);
}

void plan_free(struct plan *plan)
{
    while (plan->settings) {
        struct setting *setting = plan->settings;

        plan->settings = setting->next;
        release(setting);
    }
    release(plan->jobs);
    text_free(&plan->text);
    text_free(&plan->resolved);
    text_free(&plan->words);
}

const struct setting *plan_sweep(const struct plan *plan, const struct job *job, const char *key)
{
    struct setting *lists[] = {plan->overrides.sweeps, job->sweeps};
    const struct setting *winner = NULL;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (struct setting *sweep = lists[i]; sweep; sweep = sweep->next_sweep) {
            if (strcasecmp(sweep->name + strlen("sweep."), key) == 0) {
                sweep->used = true;
                winner = winner ? winner : sweep;
            }
        }
    }
    return winner;
}
