/* Intel's errata for the events that the portable names stand for. */
#ifndef PMU_CPU_ERRATA_H
#define PMU_CPU_ERRATA_H

#include "pmu/cpu/identity.h"

/* Returns the IDs of the errata that affect an event on this core, such as "HSD29, HSM30", or NULL.
 * Fixed counter n is written as event 0 with unit mask n + 1. */
const char *pmu_errata(const struct pmu_cpu *cpu, uint64_t config);

#endif
