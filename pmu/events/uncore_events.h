/* The events of memory traffic and of the L3. */
#ifndef PMU_EVENTS_UNCORE_EVENTS_H
#define PMU_EVENTS_UNCORE_EVENTS_H

#include "pmu/counters/unit.h"
#include "pmu/events/event.h"
#include "pmu/uncore/meter.h"

/* Fills in how this processor counts the event, or why it cannot. It touches no hardware: whether
 * the boxes are really there is for a meter to find out. */
void pmu_resolve_uncore(const struct pmu *pmu, enum pmu_uncore_event which,
                        struct pmu_event *event);

#endif
