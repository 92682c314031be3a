/* On AMD before Zen 3, LFENCE does not wait for earlier instructions until an operating system sets
 * a bit, so the read of a counter could overtake the code that it measures. */
#ifndef PMU_COUNTERS_FENCE_H
#define PMU_COUNTERS_FENCE_H

#include "pmu/base/bits.h"
#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

/* The bit, in the MSR AMD_DECODE_CONFIG. */
#define AMD_LFENCE_SERIALISES BIT(1)

/* Returns true if the calling core needs the bit and does not have it set. */
bool pmu_lfence_may_not_wait(const struct pmu_hw *hw, const struct pmu *pmu);

#endif
