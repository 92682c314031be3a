/* Reads a CPUID leaf that the processor may not have. */
#include "pmu/cpu/leaf.h"

struct pmu_cpuid pmu_leaf(const struct pmu_hw *hw, uint32_t leaf, uint32_t subleaf)
{
    uint32_t range = leaf & 0xffff0000, last = hw->cpuid(hw, range, 0).eax;

    if ((last & 0xffff0000) != range || leaf > last)
        return (struct pmu_cpuid){0};
    return hw->cpuid(hw, leaf, subleaf);
}
