/* Reads, once for each core, the MSRs that only some processors have. */
#include "pmu/counters/optional_msrs.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"

/* Intel's register shows the revision only after it was cleared and CPUID has run. */
static void read_microcode(const struct pmu_hw *hw, struct pmu *pmu)
{
    uint64_t value;

    if (pmu->cpu.maker == PMU_INTEL) {
        if (!hw->write_msr(hw, MSR_MICROCODE, 0))
            return;
        hw->cpuid(hw, 1, 0);
    } else if (!cpu_has_amd_registers(&pmu->cpu)) {
        return;
    }
    if (!pmu_read(hw, MSR_MICROCODE, &value))
        return;
    pmu->microcode = (uint32_t)(pmu->cpu.maker == PMU_INTEL ? value >> 32 : value);
    pmu->microcode_known = true;
}

static double read_energy_unit(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    bool amd = cpu_has_amd_registers(cpu);
    uint64_t units;
    double steps;

    if (!(amd ? cpu_has(cpu, HAS_AMD_ENERGY) : cpu_has_trait(cpu, HAS_ENERGY)) ||
        !pmu_read(hw, amd ? AMD_ENERGY_UNIT : INTEL_ENERGY_UNIT, &units) || !units)
        return 0;
    steps = (double)BIT(field(units, 12, 8));
    /* Avoton (model 0x4d) is a Silvermont, but it uses the usual unit. */
    return cpu_has_trait(cpu, ENERGY_IN_MICROJOULES) && cpu->model != 0x4d ? steps / 1e6
                                                                           : 1 / steps;
}

void pmu_probe_optional_msrs(const struct pmu_hw *hw, struct pmu *pmu)
{
    uint64_t smis, hwp;

    if (pmu->cpu.emulated)
        return;
    read_microcode(hw, pmu);
    pmu->joules_per_count = read_energy_unit(hw, &pmu->cpu);
    pmu->hwp_was_on = pmu->cpu.maker == PMU_INTEL && cpu_has(&pmu->cpu, HAS_HWP) &&
                      pmu_read(hw, INTEL_HWP_ENABLE, &hwp) && has_bit(hwp, 0);
    /* In a virtual machine the SMI count stays at 0, however many SMIs the host takes. */
    pmu->has_smi_msr = pmu->cpu.maker == PMU_INTEL && cpu_has_trait(&pmu->cpu, COUNTS_SMIS) &&
                       !pmu->cpu.hypervisor && pmu_read(hw, INTEL_SMI_COUNT, &smis);
}
