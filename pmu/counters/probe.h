/* Finds out which counters of a core really work. This needs ring 0. */
#ifndef PMU_COUNTERS_PROBE_H
#define PMU_COUNTERS_PROBE_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

/* Fills in `pmu` for the calling core. Each counter that CPUID claims is tested, and one that fails
 * or is in use goes into `pmu->rejected`. Every register is left as it was. */
void pmu_probe(const struct pmu_hw *hw, struct pmu *pmu);

/* What a probe, and all later use of its result, must leave alone. */
struct pmu_limits {
    const char *no_counters; /* If not NULL, the reason why no counter may be touched. */
    bool no_sensors;         /* Neither temperature, energy, activity nor SMIs may be read. */
};

/* Works like pmu_probe(), within those limits. */
void pmu_probe_within(const struct pmu_hw *hw, const struct pmu_limits *limits, struct pmu *pmu);

#endif
