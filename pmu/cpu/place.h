/* Where a core lies in the machine. */
#ifndef PMU_CPU_PLACE_H
#define PMU_CPU_PLACE_H

#include "pmu/base/hw.h"
#include "pmu/cpu/identity.h"

/* Two cores share a thing exactly if they have the same number for it. */
struct pmu_place {
    uint32_t core;        /* SMT siblings share this. */
    uint32_t cache_group; /* The lowest APIC ID that could share the last level of cache. */
    uint32_t package;
};

/* Runs on the core that `cpu` describes. */
struct pmu_place pmu_find_place(const struct pmu_hw *hw, const struct pmu_cpu *cpu);

#endif
