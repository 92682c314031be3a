/* Works out from CPUID which processor the calling core belongs to. */
#ifndef PMU_CPU_IDENTIFY_H
#define PMU_CPU_IDENTIFY_H

#include "pmu/base/hw.h"
#include "pmu/cpu/identity.h"

/* Fills in all of `cpu` for the calling core. It uses CPUID alone, so it also works in ring 3. */
void pmu_identify(const struct pmu_hw *hw, struct pmu_cpu *cpu);

#endif
