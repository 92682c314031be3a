/* Programs single counters. Those that firmware uses keep running throughout. */
#include "pmu/counters/counters.h"

#include <stdio.h>

#include "pmu/base/msr_numbers.h"

#define FREEZE_ON_INTERRUPT BIT(12)
#define FREEZE_IN_SMM BIT(14)

/* A fixed counter's four bits of FIXED_CTR_CTRL. */
enum { FIXED_RINGS = 3, FIXED_ANY_THREAD = 4, FIXED_INTERRUPT = 8, FIXED_ALL = 15 };

static unsigned fixed_shift(unsigned place)
{
    return 4 * (place - FIRST_FIXED);
}

static uint32_t select_msr(const struct pmu *pmu, unsigned place)
{
    return pmu->layout.select + place * pmu->layout.stride;
}

uint32_t pmu_count_msr(const struct pmu *pmu, unsigned place)
{
    if (is_fixed(place))
        return pmu->layout.fixed_count + (place - FIRST_FIXED) * pmu->layout.fixed_stride;
    return pmu->layout.count + place * pmu->layout.stride;
}

void pmu_name_counter(unsigned place, char name[16])
{
    snprintf(name, 16, "%s %u", is_fixed(place) ? "fixed" : "general", place % FIRST_FIXED);
}

enum pmu_counter_state pmu_counter_state(const struct pmu_hw *hw, const struct pmu *pmu,
                                         unsigned place)
{
    uint64_t control;

    if (!pmu_read(hw, is_fixed(place) ? INTEL_FIXED_CONTROL : select_msr(pmu, place), &control))
        return COUNTER_UNREADABLE;
    if (is_fixed(place))
        return control >> fixed_shift(place) & FIXED_RINGS ? COUNTER_BUSY : COUNTER_FREE;
    return control & SELECT_ENABLE ? COUNTER_BUSY : COUNTER_FREE;
}

/* The counter runs in ring 0 and ring 3, so that a kernel that drops to ring 3 is still measured
 * whole. */
bool pmu_program_counter(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                         uint64_t config, uint64_t first, struct pmu_undo *undo)
{
    uint64_t bits = FIXED_RINGS | (config & SELECT_ANY_THREAD ? FIXED_ANY_THREAD : 0) |
                    (config & SELECT_INTERRUPT ? FIXED_INTERRUPT : 0);

    if (!pmu_change(hw, undo, pmu_count_msr(pmu, place), UINT64_MAX, first))
        return false;
    if (is_fixed(place))
        return pmu_change(hw, undo, INTEL_FIXED_CONTROL, (uint64_t)FIXED_ALL << fixed_shift(place),
                          bits << fixed_shift(place));
    return pmu_change(hw, undo, select_msr(pmu, place), UINT64_MAX,
                      config | SELECT_USER | SELECT_RING0 | SELECT_ENABLE);
}

/* Nehalem and Westmere may miscount unless these events have just run on counters 0 to 3. */
static void prime(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_undo *undo)
{
    static const uint8_t events[] = {0xb5, 0xd2, 0xb1, 0xb1};
    uint64_t counters = pmu->general & low_bits(LENGTH(events));
    unsigned mark = undo->count;

    if (pmu_change(hw, undo, INTEL_GLOBAL_CONTROL, counters, 0)) {
        for (unsigned i = 0; i < LENGTH(events); i++)
            if (has_bit(counters, i))
                pmu_program_counter(hw, pmu, i, events[i], 0, undo);
        pmu_enable_counters(hw, pmu, counters, undo);
    }
    pmu_restore_to(hw, undo, mark);
}

void pmu_prepare_counters(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_undo *undo)
{
    if (cpu_has_trait(&pmu->cpu, NEEDS_PRIMING) && pmu->layout.global_control)
        prime(hw, pmu, undo);
    /* Have the counters stop during system management interrupts (SMIs), and not at an overflow.
     * The setting affects every counter, so it is left alone if firmware is using one. A failure is
     * harmless, because samples with an SMI are dropped anyway. */
    if (pmu->cpu.maker == PMU_INTEL && pmu->version >= 2 && !pmu->held && !pmu->cpu.hypervisor)
        pmu_change(hw, undo, INTEL_DEBUG_CONTROL, FREEZE_ON_INTERRUPT,
                   pmu->freezes_in_smm ? FREEZE_IN_SMM : 0);
}

bool pmu_enable_counters(const struct pmu_hw *hw, const struct pmu *pmu, uint64_t counters,
                         struct pmu_undo *undo)
{
    return !pmu->layout.global_control ||
           pmu_change(hw, undo, pmu->layout.global_control, counters, counters);
}
