/* Events that are the change in an MSR, such as energy, and the test of any event's MSRs. */
#ifndef PMU_EVENTS_MSR_EVENTS_H
#define PMU_EVENTS_MSR_EVENTS_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"
#include "pmu/events/event.h"

/* Says whether an MSR is one of the energy counters, which have 32 bits and move in steps. */
bool pmu_is_energy_msr(uint32_t msr);

/* Makes `event` the change in an MSR over a sample. */
void pmu_resolve_msr(const struct pmu *pmu, uint32_t msr, struct pmu_event *event);

/* Fills in the events that the name `energy` stands for, and returns how many there are. */
size_t pmu_resolve_energy(const struct pmu *pmu, struct pmu_event *out);

/* Tries an event's MSR or filter on the calling core, and marks the event absent if that fails.
 * Call it before pmu_schedule(), so that one bad event does not spoil a whole pass. */
void pmu_prove_event(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_event *event);

#endif
