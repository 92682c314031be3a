/* Turns an event's name, as a user writes it, into what one core must count. */
#ifndef PMU_EVENTS_RESOLVE_H
#define PMU_EVENTS_RESOLVE_H

#include <stddef.h>

#include "pmu/counters/unit.h"
#include "pmu/events/event.h"

/* Says whether `text` is an event on any processor. If it is not, writes a message for the user
 * into `error`, with suggestions for a misspelt name. */
bool pmu_check_event(const char *text, char *error, size_t error_size);

/* Turns a name that passed pmu_check_event() into this core's events, and returns how many there
 * are. There is at least one: an event that the core cannot count comes back with a reason. */
size_t pmu_resolve(const struct pmu *pmu, const char *text, struct pmu_event out[PMU_MAX_GROUP]);

#endif
