/* Which events a case counts, and in which passes. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "measure.h"

ptrdiff_t events_find(const struct measurement *m, const char *key)
{
    for (size_t i = 0; i < m->event_count; i++)
        if (strcmp(m->events[i].key, key) == 0)
            return (ptrdiff_t)i;
    return -1;
}

bool events_counted(const struct measurement *m, const char *key)
{
    ptrdiff_t index = events_find(m, key);

    return index >= 0 && !m->events[index].reason[0];
}

void events_add(struct measurement *m, const struct pmu_event *event)
{
    ptrdiff_t known = events_find(m, event->key);

    if (known >= 0) {
        m->events[known].internal &= event->internal;
        return;
    }
    m->events = grow(m->events, m->event_count, sizeof *event);
    m->events[m->event_count++] = *event;
}

static void add_list(struct measurement *m, const char *list)
{
    struct pmu_event group[PMU_MAX_GROUP];
    char item[MAX_ITEM];

    while (list_next(&list, item)) {
        if (strcasecmp(item, "none") == 0) {
            m->event_count = 0;
            continue;
        }
        size_t count = pmu_resolve(m->pmu, item, group);
        for (size_t i = 0; i < count; i++)
            events_add(m, &group[i]);
    }
}

void events_gather(struct measurement *m)
{
    const struct setting *events = m->what->job->settings[KEY_EVENTS];

    if (events) {
        add_list(m, events->value);
        return;
    }
    add_list(m, "cycles, instructions");
    FOR_EACH_ATTRIBUTE (asked, m->what->kernel, BC_EVENTS_)
        add_list(m, asked->value);
    msr_events_gather(m);
}

/* Time is taken beside cycles, or else in a pass of ordinary samples, which may be an empty one. */
static void choose_time_pass(struct measurement *m)
{
    ptrdiff_t cycles = events_find(m, "cycles");

    m->time_pass = m->pass_count;
    for (size_t i = m->pass_count; i-- > 0;) {
        const struct pmu_pass *pass = &m->passes[i];

        if (pass->span_ms == 0)
            m->time_pass = i;
        for (size_t slot = 0; slot < pass->count; slot++) {
            if ((ptrdiff_t)pass->slots[slot].event == cycles && !pass->slots[slot].companion) {
                m->time_pass = i;
                return;
            }
        }
    }
    if (m->time_pass == m->pass_count)
        m->passes[m->pass_count++] = (struct pmu_pass){.count = 0};
}

/* How many events, from the first, may share passes. Reads that touch no memory take one counter at
 * a time, and the writes for one MSR must not bear on anything else. */
static size_t count_sharing(const struct measurement *m)
{
    size_t count = 0;

    while (count < m->event_count && !kernel_reads_in_registers(m->subject.kernel) &&
           !msr_events_writes(m, count))
        count++;
    return count;
}

static void schedule_by_itself(struct measurement *m, size_t index)
{
    struct pmu_event *event = &m->events[index];
    struct pmu_pass *pass = &m->passes[m->pass_count];

    if (!m->machine->ring0 && !event->reason[0])
        snprintf(event->reason, sizeof event->reason, "Linux's counters are read through memory");
    m->pass_count += pmu_schedule(m->pmu, event, 1, pass);
    pass->slots[0].event = index;
}

void events_schedule(struct measurement *m)
{
    size_t sharing = count_sharing(m);

    for (size_t i = 0; i < m->event_count; i++)
        pmu_prove_event(&port_hw, m->pmu, &m->events[i]);
    if (sharing > 0)
        m->pass_count = pmu_schedule(m->pmu, m->events, sharing, m->passes);
    choose_time_pass(m);
    for (size_t i = sharing; i < m->event_count; i++)
        schedule_by_itself(m, i);
    m->estimating =
        events_find(m, "cycles") >= 0 && !events_counted(m, "cycles") && !m->pmu->cpu.emulated;
}
