/* Finding a core's place from the fields of its APIC ID, whose widths CPUID gives. */
#include "pmu/cpu/place.h"

#include "pmu/base/bits.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/leaf.h"

#define MOST_SUBLEAVES 8

static unsigned width_of(unsigned count)
{
    return count > 1 ? 32 - (unsigned)__builtin_clz(count - 1) : 0;
}

/* The last level of the topology leaf gives the width of all that lies within a package. */
static unsigned package_bits(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    uint32_t leaf = pmu_leaf(hw, 0x1f, 0).ebx ? 0x1f : 0xb;
    unsigned bits = 0, level = 0;

    for (; level < MOST_SUBLEAVES && pmu_leaf(hw, leaf, level).ebx; level++)
        bits = field(pmu_leaf(hw, leaf, level).eax, 4, 0);
    if (level > 0)
        return bits;
    if (!cpu_has_amd_registers(cpu))
        return cpu_has(cpu, HAS_THREADS) ? width_of(field(pmu_leaf(hw, 1, 0).ebx, 23, 16)) : 0;

    uint32_t sizes = pmu_leaf(hw, 0x80000008, 0).ecx;
    return field(sizes, 15, 12) ? field(sizes, 15, 12) : width_of(field(sizes, 7, 0) + 1);
}

/* Caches are listed from the nearest to the furthest. Without a list, the package is the group. */
static unsigned cache_bits(const struct pmu_hw *hw, const struct pmu_cpu *cpu, unsigned otherwise)
{
    bool is_amd = cpu_has_amd_registers(cpu);
    unsigned bits = otherwise;

    if (is_amd && !cpu_has(cpu, HAS_AMD_TOPOLOGY))
        return otherwise;
    for (unsigned i = 0; i < MOST_SUBLEAVES; i++) {
        uint32_t cache = pmu_leaf(hw, is_amd ? 0x8000001d : 4, i).eax;

        if (!field(cache, 4, 0))
            break;
        bits = width_of(field(cache, 25, 14) + 1);
    }
    return bits < otherwise ? bits : otherwise;
}

struct pmu_place pmu_find_place(const struct pmu_hw *hw, const struct pmu_cpu *cpu)
{
    unsigned in_package = package_bits(hw, cpu), in_group = cache_bits(hw, cpu, in_package);

    return (struct pmu_place){.core = cpu->apic_id >> cpu->thread_bits,
                              .cache_group = cpu->apic_id >> in_group << in_group,
                              .package = cpu->apic_id >> in_package};
}
