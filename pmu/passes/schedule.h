/* Packs a list of events into few passes. */
#ifndef PMU_PASSES_SCHEDULE_H
#define PMU_PASSES_SCHEDULE_H

#include "pmu/counters/unit.h"
#include "pmu/events/event.h"
#include "pmu/passes/pass.h"

/* Packs `count` events with distinct keys into `passes`, which must have room for `count`, and
 * returns how many passes it filled. An event that fits in no pass is given a reason. */
size_t pmu_schedule(const struct pmu *pmu, struct pmu_event *events, size_t count,
                    struct pmu_pass *passes);

#endif
