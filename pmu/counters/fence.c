/* Whether LFENCE is a fence. */
#include "pmu/counters/fence.h"

#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/leaf.h"

/* Families 0Fh and 11h always wait, and under a hypervisor the host has set the bit. */
bool pmu_lfence_may_not_wait(const struct pmu_hw *hw, const struct pmu *pmu)
{
    const struct pmu_cpu *cpu = &pmu->cpu;
    uint64_t config;

    return pmu->proved && cpu_has_amd_registers(cpu) && !cpu->emulated && !cpu->hypervisor &&
           cpu->family >= 0x10 && cpu->family != 0x11 &&
           !has_bit(pmu_leaf(hw, 0x80000021, 0).eax, 2) &&
           !(pmu_read(hw, AMD_DECODE_CONFIG, &config) && config & AMD_LFENCE_SERIALISES);
}
