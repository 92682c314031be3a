/* Reads which instruction sets a core has, and looks them up by name. */
#ifndef PMU_CPU_FEATURES_H
#define PMU_CPU_FEATURES_H

#include <stddef.h>

#include "pmu/base/hw.h"
#include "pmu/cpu/identity.h"

#define PMU_FEATURE_TEXT 1280

/* Fills in `cpu->features` from CPUID. */
void pmu_read_features(const struct pmu_hw *hw, struct pmu_cpu *cpu);

/* Says whether `name` is an instruction set, spelt as in the compilers' target attribute: for
 * example "avx2" or "sse4.2". */
bool pmu_feature_is_known(const char *name);

/* Says whether this core has the named instruction set. An unknown name gives false. */
bool pmu_has_feature(const struct pmu_cpu *cpu, const char *name);

/* Writes the names of all instruction sets that this core has, each followed by a comma. A `size`
 * of PMU_FEATURE_TEXT is always enough. */
void pmu_list_features(const struct pmu_cpu *cpu, char *text, size_t size);

#endif
