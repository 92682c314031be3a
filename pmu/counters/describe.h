/* Finds out which counters a core claims to have, without touching them. */
#ifndef PMU_COUNTERS_DESCRIBE_H
#define PMU_COUNTERS_DESCRIBE_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

/* Identifies the calling core and fills in the counters that CPUID claims. It reads no MSR, so it
 * suits a port whose operating system owns the counters. */
void pmu_describe(const struct pmu_hw *hw, struct pmu *pmu);

/* Replaces the general counters that CPUID claimed with the `count` (at least 1) that an operating
 * system offers. It may offer some even though CPUID shows this program none. */
void pmu_set_general_counters(struct pmu *pmu, unsigned count);

#endif
