/* Which events a case counts, and in which passes. */
#ifndef ENGINE_ENTRY_EVENT_LIST_H
#define ENGINE_ENTRY_EVENT_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "engine/entry/setup.h"
#include "pmu/events/event.h"
#include "pmu/passes/pass.h"

struct event_plan {
    struct pmu_event *events;
    size_t count;
    struct pmu_pass *passes;
    size_t pass_count;
    size_t time_pass; /* The pass that gives ticks, and cycles if they are counted. */
    bool estimating;  /* Cycles are wanted and cannot be counted. */
};

/* Resolves the events that the job, or else the kernel, asks for. */
void events_gather(struct event_plan *plan, const struct setup *setup);
/* Adds an event, unless its key is there already. */
void events_add(struct event_plan *plan, const struct pmu_event *event);
/* Makes room for the passes, once all events have been added. */
void events_close(struct event_plan *plan);
/* Runs on the core. It gives a reason to each event that cannot be read there, and packs the rest
 * into passes. */
void events_schedule(struct event_plan *plan, const struct setup *setup);
/* Notes that an event turned out not to be counted. */
void events_drop(struct event_plan *plan, size_t index, const char *reason);
void events_free(struct event_plan *plan);

/* The index of the event with this key, or -1. */
ptrdiff_t events_find(const struct event_plan *plan, const char *key);
/* Is there an event with this key, and does a counter count it? */
bool events_counted(const struct event_plan *plan, const char *key);

#endif
