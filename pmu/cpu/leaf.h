/* Reads a CPUID leaf that the processor may not have. */
#ifndef PMU_CPU_LEAF_H
#define PMU_CPU_LEAF_H

#include "pmu/base/hw.h"

/* Returns a leaf, or zeros if it is beyond the processor's last one. The instruction itself would
 * return the last leaf's data on Intel. */
struct pmu_cpuid pmu_leaf(const struct pmu_hw *hw, uint32_t leaf, uint32_t subleaf);

#endif
