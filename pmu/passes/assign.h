/* Decides whether some events can be counted at the same time, and on which counters. */
#ifndef PMU_PASSES_ASSIGN_H
#define PMU_PASSES_ASSIGN_H

#include "pmu/counters/unit.h"
#include "pmu/events/event.h"
#include "pmu/passes/pass.h"

/* Gives each slot of a pass its counter and its filter. Returns false if the events do not fit. */
bool pmu_assign(const struct pmu *pmu, const struct pmu_event *events, struct pmu_pass *pass);

/* Confines a resolved event to one counter, in order to test that counter. Its pass will also watch
 * for SMIs where the core can, so that a wrong count can be blamed on the counter. Returns false if
 * that counter cannot count the event. */
bool pmu_pin_event(const struct pmu *pmu, struct pmu_event *event, bool fixed, unsigned index);

#endif
