/* The kernels that were linked in, and their attributes. */
#include "kernels.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "json.h"
#include "measure.h"
#include "plan.h"

#define MAX_WARM_UPS 1000000000

#pragma GCC visibility push(hidden)
extern const struct bc_kernel_ *bc_kernels_start[], *bc_kernels_end[];
#pragma GCC visibility pop

size_t kernel_count(void)
{
    return ((uintptr_t)bc_kernels_end - (uintptr_t)bc_kernels_start) / sizeof(void *);
}

const struct bc_kernel_ *kernel_at(size_t index)
{
    return bc_kernels_start[index];
}

const struct bc_kernel_ *kernel_named(const char *name)
{
    for (size_t i = 0; i < kernel_count(); i++)
        if (strcmp(kernel_at(i)->name, name) == 0)
            return kernel_at(i);
    return NULL;
}

const char *kernel_attribute(const struct bc_kernel_ *kernel, enum bc_attribute_kind_ kind)
{
    FOR_EACH_ATTRIBUTE (attribute, kernel, kind)
        return attribute->value;
    return NULL;
}

int64_t kernel_number(const struct bc_kernel_ *kernel, enum bc_attribute_kind_ kind,
                      int64_t otherwise)
{
    const char *text = kernel_attribute(kernel, kind);
    struct error ignored;
    int64_t number;

    return text && number_parse(text, &number, &ignored) ? number : otherwise;
}

bool kernel_reads_in_registers(const struct bc_kernel_ *kernel)
{
    return kernel->snippet && kernel->snippet->by_rdpmc[0];
}

bool bc_core_has(const struct pmu_cpu *cpu, const char *sets, char missing[32])
{
    char set[MAX_ITEM];

    while (list_next(&sets, set)) {
        if (!pmu_has_feature(cpu, set)) {
            set[31] = '\0';
            memcpy(missing, set, strlen(set) + 1);
            return false;
        }
    }
    return true;
}

bool kernel_can_run(const struct bc_kernel_ *kernel, const struct pmu_cpu *cpu, bool ring0,
                    struct error *why_not)
{
    char missing[32];

    if (!ring0 && kernel_attribute(kernel, BC_RING0_))
        return error_set(why_not, "it needs ring 0");
    FOR_EACH_ATTRIBUTE (needs, kernel, BC_NEEDS_)
        if (!bc_core_has(cpu, needs->value, missing))
            return error_set(why_not, "this core has no %s", missing);
    return true;
}

static bool check_sets(const char *sets, struct error *error)
{
    char set[MAX_ITEM];

    while (list_next(&sets, set))
        if (!pmu_feature_is_known(set))
            return error_set(error, "'%s' is not a known instruction set", set);
    return true;
}

static bool check_count(const char *text, int64_t least, int64_t most, struct error *error)
{
    int64_t count;

    return number_parse_between(text, least, most, &count, error);
}

static bool check_sweep(const struct bc_kernel_ *kernel, const struct bc_attribute_ *attribute,
                        struct error *error)
{
    struct sweep sweep;
    bool good = sweep_parse(attribute->value, &sweep, error);
    unsigned count = 0;

    release(sweep.values);
    FOR_EACH_ATTRIBUTE (other, kernel, BC_SWEEP_) {
        if (other != attribute && strcasecmp(other->key, attribute->key) == 0)
            return error_set(error, "'%s' is swept twice", attribute->key);
        if (++count > MAX_PARAMS)
            return error_set(error, "more sweeps than the limit of %d", MAX_PARAMS);
    }
    return good;
}

/* Both sides run in one pass, and reads that touch no memory need passes of their own. */
static bool check_rival(const struct bc_kernel_ *kernel, const char *name, struct error *error)
{
    const struct bc_kernel_ *rival = kernel_named(name);

    if (!rival)
        return error_set(error, "there is no kernel %s", name);
    if (kernel_reads_in_registers(kernel) || kernel_reads_in_registers(rival))
        return error_set(error, "a snippet with no_mem=1 cannot be interleaved");
    return true;
}

static bool check_attribute(const struct bc_kernel_ *kernel, const struct bc_attribute_ *attribute,
                            struct error *error)
{
    const char *value = attribute->value;

    switch (attribute->kind) {
    case BC_SWEEP_:
        return check_sweep(kernel, attribute, error) || error_locate(error, "BC_SWEEP");
    case BC_NEEDS_:
        return check_sets(value, error);
    case BC_VERSUS_:
        return check_rival(kernel, value, error) || error_locate(error, "BC_VERSUS");
    case BC_EVENTS_:
        return events_check(value, error) || error_locate(error, "BC_EVENTS");
    case BC_ROUNDS_:
        return check_count(value, 1, MAX_ROUNDS, error) || error_locate(error, "BC_ROUNDS");
    case BC_ITERATIONS_:
        return check_count(value, 1, INT32_MAX, error) || error_locate(error, "BC_ITERATIONS");
    case BC_SAMPLES_:
        return check_count(value, 1, MAX_SAMPLES, error) || error_locate(error, "BC_SAMPLES");
    case BC_WARM_UPS_:
    case BC_FIRST_WARM_UPS_:
        return check_count(value, 0, MAX_WARM_UPS, error) || error_locate(error, "BC_WARM_UPS");
    case BC_AGGREGATE_:
        return stats_aggregate_named(value) ||
               error_set(error,
                         "BC_AGGREGATE: '%s' is not median, upper-median, trimmed-mean, "
                         "min or max",
                         value);
    case BC_MSR_EVENT_:
        return msr_events_check(attribute, error) || error_locate(error, "BC_MSR_EVENT");
    default:
        return true;
    }
}

static int compare_names(const void *left, const void *right)
{
    const struct bc_kernel_ *const *a = left, *const *b = right;

    return strcmp((*a)->name, (*b)->name);
}

bool kernels_prepare(struct error *error)
{
    if (kernel_count() == 0)
        return error_set(error,
                         "the sources define no kernel; use BC_BENCH, BC_ASM or BC_FUNCTION");
    qsort(bc_kernels_start, kernel_count(), sizeof(void *), compare_names);
    for (size_t i = 0; i < kernel_count(); i++) {
        const struct bc_kernel_ *kernel = kernel_at(i);

        for (const struct bc_attribute_ *at = kernel->attributes; at->kind != BC_LAST_; at++)
            if (!check_attribute(kernel, at, error))
                return error_locate(error, "kernel %s", kernel->name);
    }
    return true;
}

void kernel_describe(const struct bc_kernel_ *kernel, struct text *out)
{
    const char *about = kernel_attribute(kernel, BC_ABOUT_);
    char set[MAX_ITEM];

    json_open(out, NULL, '{');
    json_string(out, "name", kernel->name);
    json_string(out, "about", about ? about : "");
    json_open(out, "sweeps", '{');
    FOR_EACH_ATTRIBUTE (sweep, kernel, BC_SWEEP_)
        json_string(out, sweep->key, sweep->value);
    json_close(out, '}');
    json_open(out, "needs", '[');
    FOR_EACH_ATTRIBUTE (needs, kernel, BC_NEEDS_)
        for (const char *sets = needs->value; list_next(&sets, set);)
            json_string(out, NULL, set);
    json_close(out, ']');
    json_open(out, "groups", '[');
    FOR_EACH_ATTRIBUTE (group, kernel, BC_GROUP_)
        json_string(out, NULL, group->key);
    json_close(out, ']');
    json_bool(out, "ring0", kernel_attribute(kernel, BC_RING0_) != NULL);
    text_add(out, "}\n");
}
