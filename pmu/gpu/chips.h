/* Which registers each GPU lets one read with no driver. To add a GPU, add a row to chips.c. */
#ifndef PMU_GPU_CHIPS_H
#define PMU_GPU_CHIPS_H

#include "pmu/base/hw.h"
#include "pmu/counters/unit.h"
#include "pmu/gpu/gauges.h"

/* Finds the gauges of the display adapter at a PCI function. The memory of a GPU that is unknown or
 * switched off is never touched, since some registers hang the machine when they are read. */
void pmu_find_gpu(const struct pmu_hw *hw, const struct pmu *pmu, pmu_register function,
                  struct pmu_gpu *gpu);

#endif
