/* The name `topdown`: which events to count, and how their counts become four shares. */
#ifndef PMU_EVENTS_TOPDOWN_H
#define PMU_EVENTS_TOPDOWN_H

#include <stddef.h>

#include "pmu/counters/unit.h"
#include "pmu/events/event.h"

/* Fills in the four shares and then the events that this core's formula needs. Returns how many
 * events that makes in all. */
size_t pmu_resolve_topdown(const struct pmu *pmu, struct pmu_event *out);

/* Computes each top-down share among `events`, from 0 to 1. `values` is indexed like `events`: it
 * holds one round's counts, and receives the shares. */
void pmu_derive(const struct pmu *pmu, const struct pmu_event *events, size_t count,
                double *values);

#endif
