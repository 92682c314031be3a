/* The name of a register, wherever it lives: among a core's MSRs, in the configuration space of a
 * PCI function, or in memory. An offset in bytes, or in MSRs, can be added to a name. */
#ifndef PMU_BASE_REGISTER_H
#define PMU_BASE_REGISTER_H

#include <stdint.h>

/* The top bits hold the space and the others the address, so an MSR's name is just its number. */
typedef uint64_t pmu_register;

enum pmu_space {
    PMU_MSR,
    PMU_PCI, /* These have 32 bits. */
    PMU_MEMORY_32,
    PMU_MEMORY_64,
};

#define PMU_SPACE_SHIFT 60
#define PMU_REGISTER(space, address) ((pmu_register)(space) << PMU_SPACE_SHIFT | (address))

/* A PCI function's first register. Below the segment, its address is laid out as in ACPI's MCFG
 * window. */
#define PMU_PCI_FUNCTION(segment, bus, device, function) \
    PMU_REGISTER(PMU_PCI,                                \
                 (uint64_t)(segment) << 28 | (bus) << 20 | (device) << 15 | (function) << 12)

static inline enum pmu_space register_space(pmu_register name)
{
    return (enum pmu_space)(name >> PMU_SPACE_SHIFT);
}

static inline uint64_t register_address(pmu_register name)
{
    return name & ((UINT64_C(1) << PMU_SPACE_SHIFT) - 1);
}

#endif
