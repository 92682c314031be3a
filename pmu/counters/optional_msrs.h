/* The part of pmu_probe() that looks at MSRs other than the counters. */
#ifndef PMU_COUNTERS_OPTIONAL_MSRS_H
#define PMU_COUNTERS_OPTIONAL_MSRS_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"

/* Notes in `pmu` the microcode revision, the unit of energy, whether system management interrupts
 * are counted, and whether Intel's hardware-controlled P-states (HWP) are already on. */
void pmu_probe_optional_msrs(const struct pmu_hw *hw, struct pmu *pmu);

#endif
