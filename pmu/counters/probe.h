/* Finds out which counters of a core really work. This needs ring 0. */
#ifndef PMU_COUNTERS_PROBE_H
#define PMU_COUNTERS_PROBE_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

/* Fills in `pmu` for the calling core. Each counter that CPUID claims is tested, and one that fails
 * or is in use goes into `pmu->rejected`. Every register is left as it was. */
void pmu_probe(const struct pmu_hw *hw, struct pmu *pmu);

#endif
