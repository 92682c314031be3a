/* The CPUID feature bits that pmu/ itself asks about. */
#ifndef PMU_CPU_FEATURE_BITS_H
#define PMU_CPU_FEATURE_BITS_H

#include "pmu/base/bits.h"
#include "pmu/cpu/identity.h"

/* The registers kept in pmu_cpu.features. LEAF_7_1_EAX is EAX of leaf 7, sub-leaf 1, and
 * LEAF_X1_ECX is ECX of leaf 0x80000001. */
enum pmu_word {
    LEAF_1_ECX,
    LEAF_1_EDX,
    LEAF_6_EAX,
    LEAF_6_ECX,
    LEAF_7_EBX,
    LEAF_7_ECX,
    LEAF_7_EDX,
    LEAF_7_1_EAX,
    LEAF_7_1_EDX,
    LEAF_D_1_EAX,
    LEAF_X1_ECX,
    LEAF_X1_EDX,
    LEAF_X7_EDX,
    LEAF_X8_EBX,
    PMU_WORDS
};

#define FEATURE(word, bit) ((word) << 5 | (bit))

enum {
    HAS_SPEEDSTEP = FEATURE(LEAF_1_ECX, 7),
    HAS_PERF_CAPABILITIES = FEATURE(LEAF_1_ECX, 15),
    HAS_HYPERVISOR = FEATURE(LEAF_1_ECX, 31),
    HAS_THREADS = FEATURE(LEAF_1_EDX, 28),
    HAS_THERMOMETER = FEATURE(LEAF_6_EAX, 0),
    HAS_TURBO = FEATURE(LEAF_6_EAX, 1),
    HAS_PACKAGE_THERMOMETER = FEATURE(LEAF_6_EAX, 6),
    HAS_HWP = FEATURE(LEAF_6_EAX, 7),
    HAS_APERF = FEATURE(LEAF_6_ECX, 0),
    HAS_HLE = FEATURE(LEAF_7_EBX, 4),
    HAS_RTM = FEATURE(LEAF_7_EBX, 11),
    HAS_RTM_ALWAYS_ABORT = FEATURE(LEAF_7_EDX, 11),
    HAS_TSX_FORCE_ABORT = FEATURE(LEAF_7_EDX, 13),
    HAS_HYBRID = FEATURE(LEAF_7_EDX, 15),
    HAS_LEAF_23 = FEATURE(LEAF_7_1_EAX, 8),
    HAS_AMD_TOPOLOGY = FEATURE(LEAF_X1_ECX, 22),
    HAS_AMD_SIX_COUNTERS = FEATURE(LEAF_X1_ECX, 23),
    HAS_AMD_PSTATES = FEATURE(LEAF_X7_EDX, 7),
    HAS_INVARIANT_TSC = FEATURE(LEAF_X7_EDX, 8),
    HAS_AMD_BOOST = FEATURE(LEAF_X7_EDX, 9),
    HAS_AMD_ENERGY = FEATURE(LEAF_X7_EDX, 14),
    HAS_AMD_CPPC = FEATURE(LEAF_X8_EBX, 27),
};

/* `feature` is one of the constants above, or another made with FEATURE(). */
static inline bool cpu_has(const struct pmu_cpu *cpu, unsigned feature)
{
    return has_bit(cpu->features[feature >> 5], feature & 31);
}

#endif
