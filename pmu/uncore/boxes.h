/* The meter that works through the boxes' own registers, in ring 0. */
#ifndef PMU_UNCORE_BOXES_H
#define PMU_UNCORE_BOXES_H

#include "pmu/base/msr.h"
#include "pmu/cpu/identity.h"
#include "pmu/uncore/locate.h"
#include "pmu/uncore/meter.h"

struct pmu_boxes {
    struct pmu_meter meter; /* First, so that it leads back to the boxes. */

    /* Only boxes.c reads the fields below. */
    const struct pmu_hw *hw;
    struct pmu_box_list list;
    uint64_t tsc_hz, read_at;
    bool has_read, is_running[PMU_MAX_BOXES];
    uint64_t last[PMU_MAX_BOXES][PMU_MAX_ROWS];
    struct pmu_undo undo;
};

/* Finds and proves the boxes that the calling core can reach. The meter is for that core alone. */
void pmu_open_boxes(const struct pmu_hw *hw, const struct pmu_cpu *cpu, uint64_t tsc_hz,
                    struct pmu_boxes *boxes);

#endif
