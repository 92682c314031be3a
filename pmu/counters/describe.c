/* Which counters CPUID claims for a core, and where their registers are. */
#include "pmu/counters/describe.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/base/sizes.h"
#include "pmu/counters/counters.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identify.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/leaf.h"
#include "pmu/cpu/select.h"

#define MAX_GENERAL 12
#define MAX_LEGACY_GENERAL 10 /* The addresses of any further selects belong to other MSRs. */
#define MAX_FIXED 7

_Static_assert(MAX_GENERAL + MAX_FIXED <= PMU_MAX_PMCS, "a pass can hold every counter");

#define COMMON_SELECT_BITS (SELECT_CODE | SELECT_EDGE | SELECT_INVERT | CMASK(0xff))

static uint32_t first_counters(unsigned count)
{
    return (uint32_t)low_bits(count);
}

static void describe_amd(const struct pmu_hw *hw, struct pmu *pmu)
{
    struct pmu_cpuid leaf = pmu_leaf(hw, 0x80000022, 0);

    pmu->general_width = 48;
    pmu->select_bits = COMMON_SELECT_BITS | SELECT_AMD_EVENT_HIGH;
    if (!cpu_has(&pmu->cpu, HAS_AMD_SIX_COUNTERS)) {
        pmu->general = first_counters(4);
        pmu->layout = (struct pmu_layout){
            .select = AMD_LEGACY_SELECT, .count = AMD_LEGACY_COUNT, .stride = 1};
        return;
    }
    pmu->general = first_counters(6);
    pmu->layout = (struct pmu_layout){.select = AMD_SELECT, .count = AMD_COUNT, .stride = 2};
    if (has_bit(leaf.eax, 0)) {
        pmu->version = 2;
        pmu->general = first_counters(field(leaf.ebx, 3, 0)) & first_counters(MAX_GENERAL);
        pmu->layout.global_control = AMD_GLOBAL_CONTROL;
        pmu->layout.global_clear = AMD_GLOBAL_CLEAR;
    }
}

static void read_fixed_counters(struct pmu_cpuid leaf, struct pmu *pmu)
{
    unsigned count = field(leaf.edx, 4, 0);

    if (pmu->version < 2)
        return;
    /* Early Core 2 processors have three fixed counters but report none. A hypervisor that
     * reports none really has none. */
    if (pmu->version < 5 && count < 3 && !pmu->cpu.hypervisor)
        count = 3;
    pmu->fixed = first_counters(count) | (pmu->version >= 5 ? leaf.ecx : 0);
    pmu->fixed_width = field(leaf.edx, 12, 5) ? field(leaf.edx, 12, 5) : pmu->general_width;
}

/* Leaf 0xA gives what all cores of a hybrid share; leaf 0x23 gives this core's own. */
static void read_own_counters(const struct pmu_hw *hw, struct pmu *pmu)
{
    struct pmu_cpuid leaf = {0};

    if (cpu_has(&pmu->cpu, HAS_LEAF_23))
        leaf = pmu_leaf(hw, 0x23, 0);
    pmu->select_bits |= has_bit(leaf.ebx, 0) ? UMASK2(0xff) : 0;
    pmu->select_bits |= has_bit(leaf.ebx, 1) ? SELECT_EQUAL : 0;
    if (has_bit(leaf.eax, 3))
        pmu->missing_events = ~pmu_leaf(hw, 0x23, 3).eax;
    if (has_bit(leaf.eax, 1)) {
        leaf = pmu_leaf(hw, 0x23, 1);
        pmu->general = leaf.eax;
        pmu->fixed = leaf.ebx;
    } else if (cpu_has_trait(&pmu->cpu, HIDES_COUNTERS) && cpu_has(&pmu->cpu, HAS_HYBRID) &&
               pmu->general == first_counters(6) && pmu->fixed == first_counters(3)) {
        pmu->general = first_counters(8);
        pmu->fixed = first_counters(4);
    }
}

static struct pmu_layout intel_layout(unsigned version)
{
    uint32_t control = version >= 2 ? INTEL_GLOBAL_CONTROL : 0;
    uint32_t clear = version >= 2 ? INTEL_GLOBAL_CLEAR : 0;

    if (version >= 6)
        return (struct pmu_layout){INTEL_V6_SELECT, INTEL_V6_COUNT, 4,    INTEL_V6_FIXED_COUNT, 4,
                                   control,         clear,          false};
    return (struct pmu_layout){INTEL_SELECT, INTEL_COUNT, 1,   INTEL_FIXED_COUNT, 1,
                               control,      clear,       true};
}

static void describe_architectural(const struct pmu_hw *hw, struct pmu *pmu)
{
    struct pmu_cpuid leaf = pmu_leaf(hw, 0xa, 0);

    pmu->version = field(leaf.eax, 7, 0);
    if (!pmu->version)
        return;
    pmu->general = first_counters(field(leaf.eax, 15, 8));
    pmu->general_width = field(leaf.eax, 23, 16);
    pmu->missing_events = leaf.ebx | ~first_counters(field(leaf.eax, 31, 24));
    pmu->layout = intel_layout(pmu->version);
    pmu->select_bits = COMMON_SELECT_BITS;
    if (pmu->version >= 3 && !has_bit(leaf.edx, 15))
        pmu->select_bits |= SELECT_ANY_THREAD;
    if (cpu_has(&pmu->cpu, HAS_HLE) || cpu_has(&pmu->cpu, HAS_RTM))
        pmu->select_bits |= SELECT_IN_TX | SELECT_IN_TX_CHECKPOINT;
    read_fixed_counters(leaf, pmu);
    read_own_counters(hw, pmu);
    pmu->general &= first_counters(pmu->version >= 6 ? MAX_GENERAL : MAX_LEGACY_GENERAL);
    pmu->fixed &= first_counters(MAX_FIXED);
}

void pmu_describe(const struct pmu_hw *hw, struct pmu *pmu)
{
    memset(pmu, 0, sizeof *pmu);
    pmu_identify(hw, &pmu->cpu);
    if (cpu_has_amd_registers(&pmu->cpu))
        describe_amd(hw, pmu);
    else
        describe_architectural(hw, pmu);
    if (usable_counters(pmu))
        return;
    if (pmu->cpu.emulated)
        pmu->no_counters = "the emulator has no performance counters";
    else if (pmu->cpu.hypervisor)
        pmu->no_counters = "the hypervisor offers no performance counters";
    else
        pmu->no_counters = "this processor reports no performance counters";
}

void pmu_set_general_counters(struct pmu *pmu, unsigned count)
{
    pmu->general = first_counters(count) & first_counters(MAX_GENERAL);
    pmu->select_bits |= COMMON_SELECT_BITS;
    pmu->no_counters = NULL;
}
