/* The model-specific registers that pmu/ uses, and access to them that can be undone. */
#ifndef PMU_MSR_H
#define PMU_MSR_H

#include "bits.h"
#include "pmu.h"

#define MSR_MICROCODE 0x8b
#define MSR_MPERF 0xe7
#define MSR_APERF 0xe8

#define INTEL_SMI_COUNT 0x34
#define INTEL_COUNT 0xc1
#define INTEL_PLATFORM_INFO 0xce
#define INTEL_SELECT 0x186
#define INTEL_PERF_CONTROL 0x199
#define INTEL_THERMAL_STATUS 0x19c
#define INTEL_MISC_ENABLE 0x1a0
#define INTEL_TEMPERATURE_TARGET 0x1a2
#define INTEL_PREFETCH_CONTROL 0x1a4
#define INTEL_TURBO_RATIOS 0x1ad
#define INTEL_PACKAGE_THERMAL_STATUS 0x1b1
#define INTEL_DEBUG_CONTROL 0x1d9
#define INTEL_FIXED_COUNT 0x309
#define INTEL_PERF_CAPABILITIES 0x345
#define INTEL_FIXED_CONTROL 0x38d
#define INTEL_GLOBAL_CONTROL 0x38f
#define INTEL_GLOBAL_CLEAR 0x390
#define INTEL_WIDE_COUNT 0x4c1
#define INTEL_ENERGY_UNIT 0x606
#define INTEL_PACKAGE_ENERGY 0x611
#define INTEL_DRAM_ENERGY 0x619
#define INTEL_CORES_ENERGY 0x639
#define INTEL_GRAPHICS_ENERGY 0x641
#define INTEL_PLATFORM_ENERGY 0x64d
#define INTEL_HWP_ENABLE 0x770
#define INTEL_HWP_CAPABILITIES 0x771
#define INTEL_HWP_REQUEST 0x774
#define INTEL_V6_COUNT 0x1900
#define INTEL_V6_SELECT 0x1901
#define INTEL_V6_FIXED_COUNT 0x1980

#define AMD_PREFETCH_CONTROL 0xc0000108
#define AMD_GLOBAL_CONTROL 0xc0000301
#define AMD_GLOBAL_CLEAR 0xc0000302
#define AMD_LEGACY_SELECT 0xc0010000
#define AMD_LEGACY_COUNT 0xc0010004
#define AMD_HWCR 0xc0010015
#define AMD_PSTATE_CONTROL 0xc0010062
#define AMD_PSTATE_0 0xc0010064
#define AMD_SELECT 0xc0010200
#define AMD_COUNT 0xc0010201
#define AMD_ENERGY_UNIT 0xc0010299
#define AMD_CORE_ENERGY 0xc001029a
#define AMD_PACKAGE_ENERGY 0xc001029b
#define AMD_CPPC_CAPABILITIES 0xc00102b0
#define AMD_CPPC_ENABLE 0xc00102b1
#define AMD_CPPC_REQUEST 0xc00102b3
#define AMD_DECODE_CONFIG 0xc0011029

/* Fails on all ones too: that is what a register with nothing behind it gives. */
bool pmu_read(const struct pmu_hw *hw, uint32_t msr, uint64_t *value);
/* Has pmu_restore() write this. It works backwards, so the first entry is written last. */
bool pmu_on_undo(struct pmu_undo *undo, uint32_t msr, uint64_t value);
/* Replaces the bits of `mask` and keeps the old value for pmu_restore(). */
bool pmu_change(const struct pmu_hw *hw, struct pmu_undo *undo, uint32_t msr, uint64_t mask,
                uint64_t bits);
/* The same, and the bits must then read back: a hypervisor may drop a write without a fault. */
bool pmu_change_surely(const struct pmu_hw *hw, struct pmu_undo *undo, uint32_t msr, uint64_t mask,
                       uint64_t bits);
/* Undoes the changes made since `undo->count` was `mark`. */
void pmu_restore_to(const struct pmu_hw *hw, struct pmu_undo *undo, unsigned mark);

#endif
