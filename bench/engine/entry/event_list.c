/* Which events a case counts, and in which passes. */
#include "engine/entry/event_list.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "engine/base/list.h"
#include "engine/base/memory.h"
#include "engine/catalog/kernels.h"
#include "engine/entry/msr_events.h"
#include "engine/plan/keys.h"
#include "engine/port/port.h"
#include "pmu/base/sizes.h"
#include "pmu/events/msr_events.h"
#include "pmu/events/portable.h"
#include "pmu/events/resolve.h"
#include "pmu/passes/schedule.h"

ptrdiff_t events_find(const struct event_plan *plan, const char *key)
{
    for (size_t i = 0; i < plan->count; i++)
        if (strcmp(plan->events[i].key, key) == 0)
            return (ptrdiff_t)i;
    return -1;
}

bool events_counted(const struct event_plan *plan, const char *key)
{
    ptrdiff_t index = events_find(plan, key);

    return index >= 0 && !plan->events[index].reason[0];
}

void events_add(struct event_plan *plan, const struct pmu_event *event)
{
    ptrdiff_t known = events_find(plan, event->key);

    if (known >= 0) {
        plan->events[known].internal &= event->internal;
        return;
    }
    plan->events = grow(plan->events, plan->count, sizeof *event);
    plan->events[plan->count++] = *event;
}

static void add_list(struct event_plan *plan, const struct setup *setup, const char *list)
{
    struct pmu_event group[PMU_MAX_GROUP];
    char item[MAX_ITEM];

    while (list_next(&list, item)) {
        if (strcasecmp(item, "none") == 0) {
            plan->count = 0;
            continue;
        }
        size_t count = pmu_resolve(setup->pmu, item, group);
        for (size_t i = 0; i < count; i++)
            events_add(plan, &group[i]);
    }
}

static void add_msr_events(struct event_plan *plan, const struct setup *setup)
{
    struct pmu_event group[PMU_MAX_GROUP];
    char plain[PMU_TEXT];

    FOR_EACH_ATTRIBUTE (asked, setup->kernel, BC_MSR_EVENT_) {
        const char *tag = strchr(asked->key + strlen("msr:"), ':');

        snprintf(plain, sizeof plain, "%.*s", (int)(tag - asked->key), asked->key);
        pmu_resolve(setup->pmu, plain, group);
        snprintf(group->key, sizeof group->key, "%s", asked->key);
        events_add(plan, group);
    }
}

/* In an emulator, only the count of instructions finds how long the loop must be followed. */
static void add_guide_for_allocations(struct event_plan *plan, const struct setup *setup)
{
    struct pmu_event group[PMU_MAX_GROUP];
    bool has_any = false;

    for (size_t i = 0; i < plan->count; i++)
        has_any |= pmu_allocation_event(&plan->events[i]) != PMU_ALLOCATION_EVENTS;
    if (!has_any || !setup->pmu->cpu.emulated || kernel_has(setup->kernel, BC_FIRST_CALL_))
        return;
    pmu_resolve(setup->pmu, "instructions", group);
    group->internal = true;
    events_add(plan, group);
}

void events_gather(struct event_plan *plan, const struct setup *setup)
{
    const struct setting *events = setup->job->settings[KEY_EVENTS];

    if (events) {
        add_list(plan, setup, events->value);
        add_guide_for_allocations(plan, setup);
        return;
    }
    add_list(plan, setup, "cycles, instructions");
    FOR_EACH_ATTRIBUTE (asked, setup->kernel, BC_EVENTS_)
        add_list(plan, setup, asked->value);
    add_msr_events(plan, setup);
}

/* Time is taken beside cycles, or else in a pass of ordinary samples, which may be an empty one. */
static void choose_time_pass(struct event_plan *plan)
{
    ptrdiff_t cycles = events_find(plan, "cycles");

    plan->time_pass = plan->pass_count;
    for (size_t i = plan->pass_count; i-- > 0;) {
        const struct pmu_pass *pass = &plan->passes[i];

        if (pass->span_ms == 0)
            plan->time_pass = i;
        for (size_t slot = 0; slot < pass->count; slot++) {
            if ((ptrdiff_t)pass->slots[slot].event == cycles && !pass->slots[slot].companion) {
                plan->time_pass = i;
                return;
            }
        }
    }
    if (plan->time_pass == plan->pass_count)
        plan->passes[plan->pass_count++] = (struct pmu_pass){.count = 0};
}

/* Returns how many events, from the first, may share passes. The others need a pass each: a snippet
 * with no_mem=1 reads one counter at a time, and a BC_MSR_EVENT's writes must affect nothing else.
 */
static size_t count_sharing(const struct event_plan *plan, const struct setup *setup)
{
    size_t count = 0;

    while (count < plan->count && !kernel_reads_in_registers(setup->kernel) &&
           !msr_events_writes(setup->kernel, &plan->events[count]))
        count++;
    return count;
}

static void schedule_by_itself(struct event_plan *plan, const struct setup *setup, size_t index)
{
    struct pmu_event *event = &plan->events[index];
    struct pmu_pass *pass = &plan->passes[plan->pass_count];

    if (!setup->machine->ring0 && !event->reason[0])
        snprintf(event->reason, sizeof event->reason, "Linux's counters are read through memory");
    plan->pass_count += pmu_schedule(setup->pmu, event, 1, pass);
    pass->slots[0].event = index;
}

void events_schedule(struct event_plan *plan, const struct setup *setup)
{
    size_t sharing = count_sharing(plan, setup);

    for (size_t i = 0; i < plan->count; i++)
        pmu_prove_event(&port_hw, setup->pmu, &plan->events[i]);
    if (sharing > 0)
        plan->pass_count = pmu_schedule(setup->pmu, plan->events, sharing, plan->passes);
    choose_time_pass(plan);
    for (size_t i = sharing; i < plan->count; i++)
        schedule_by_itself(plan, setup, i);
    plan->estimating = events_find(plan, "cycles") >= 0 && !events_counted(plan, "cycles") &&
                       !setup->pmu->cpu.emulated;
}

void events_close(struct event_plan *plan)
{
    plan->passes = allocate(plan->count + 1, sizeof *plan->passes);
}

void events_drop(struct event_plan *plan, size_t index, const char *reason)
{
    snprintf(plan->events[index].reason, sizeof plan->events[index].reason, "%s", reason);
}

void events_free(struct event_plan *plan)
{
    release(plan->events);
    release(plan->passes);
}
