/* Changes MSRs so that every change can be undone. */
#include "pmu/base/msr.h"

#include "pmu/base/bits.h"

bool pmu_read(const struct pmu_hw *hw, uint32_t msr, uint64_t *value)
{
    return hw->read_msr(hw, msr, value) && *value != UINT64_MAX;
}

bool pmu_on_undo(struct pmu_undo *undo, uint32_t msr, uint64_t value)
{
    if (undo->count == LENGTH(undo->saved))
        return false;
    undo->saved[undo->count].msr = msr;
    undo->saved[undo->count++].value = value;
    return true;
}

bool pmu_change(const struct pmu_hw *hw, struct pmu_undo *undo, uint32_t msr, uint64_t mask,
                uint64_t bits)
{
    uint64_t old;

    if (!pmu_read(hw, msr, &old) || !pmu_on_undo(undo, msr, old))
        return false;
    if (hw->write_msr(hw, msr, (old & ~mask) | bits))
        return true;
    undo->count--;
    return false;
}

bool pmu_change_surely(const struct pmu_hw *hw, struct pmu_undo *undo, uint32_t msr, uint64_t mask,
                       uint64_t bits)
{
    uint64_t seen;

    return pmu_change(hw, undo, msr, mask, bits) && pmu_read(hw, msr, &seen) &&
           (seen & mask) == bits;
}

void pmu_restore_to(const struct pmu_hw *hw, struct pmu_undo *undo, unsigned mark)
{
    while (undo->count > mark) {
        undo->count--;
        hw->write_msr(hw, undo->saved[undo->count].msr, undo->saved[undo->count].value);
    }
}

void pmu_restore(const struct pmu_hw *hw, struct pmu_undo *undo)
{
    pmu_restore_to(hw, undo, 0);
}
