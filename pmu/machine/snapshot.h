/* What is needed to replay one core in the model: its CPUID, and the MSRs that pmu/ reads. */
#ifndef PMU_MACHINE_SNAPSHOT_H
#define PMU_MACHINE_SNAPSHOT_H

#include "pmu/base/hw.h"
#include "pmu/counters/probe.h"

struct pmu_snapshot {
    struct pmu_snapshot_leaf {
        uint32_t leaf, subleaf;
        struct pmu_cpuid value;
    } leaves[384];
    struct pmu_snapshot_msr {
        uint32_t msr;
        bool faults;
        uint64_t value; /* As it was first read. */
    } msrs[160];
    unsigned leaf_count, msr_count;
};

/* Fills in `snapshot` for the calling core. It probes the core within `limits`, and changes none of
 * its controls. No serial number is read. */
void pmu_take_snapshot(const struct pmu_hw *hw, const struct pmu_limits *limits,
                       struct pmu_snapshot *snapshot);

#endif
