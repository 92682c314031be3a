/* Counts one event up to a chosen cycle. Intel's cores can freeze all counters when one overflows,
 * so the cycle counter is set to overflow in that cycle. No interrupt is taken. */
#ifndef PMU_PASSES_FREEZE_H
#define PMU_PASSES_FREEZE_H

#include "pmu/base/msr.h"
#include "pmu/counters/unit.h"
#include "pmu/events/event.h"

/* The MSRs of one run. Write `thaw` to `clear`, 0 to `count`, and `last` minus the chosen cycle to
 * `clock`. Then write `open` to `gate`, run the code, write `shut` to `gate`, and read `count` and
 * `clock`. None of these accesses can fault. */
struct pmu_freeze {
    uint32_t clear, count, clock, gate;
    uint64_t thaw, last, open, shut;
};

/* Returns NULL, or why this core cannot freeze its counters. */
const char *pmu_cannot_freeze(const struct pmu *pmu);

/* Programs the counters, stopped, until pmu_restore(). The counters' interrupt must be masked in
 * the local APIC. Returns NULL, or the reason for a failure, after which nothing is changed. */
const char *pmu_start_freeze(const struct pmu_hw *hw, const struct pmu *pmu,
                             const struct pmu_event *event, struct pmu_freeze *freeze,
                             struct pmu_undo *undo);

#endif
