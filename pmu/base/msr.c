/* Changes registers so that every change can be undone. */
#include "pmu/base/msr.h"

#include "pmu/base/bits.h"

bool pmu_read(const struct pmu_hw *hw, pmu_register name, uint64_t *value)
{
    enum pmu_space space = register_space(name);

    if (space == PMU_MSR)
        return hw->read_msr(hw, (uint32_t)name, value) && *value != UINT64_MAX;
    return hw->read_device(hw, name, value) && *value != low_bits(space == PMU_MEMORY_64 ? 64 : 32);
}

bool pmu_write(const struct pmu_hw *hw, pmu_register name, uint64_t value)
{
    return register_space(name) == PMU_MSR ? hw->write_msr(hw, (uint32_t)name, value)
                                           : hw->write_device(hw, name, value);
}

bool pmu_on_undo(struct pmu_undo *undo, pmu_register name, uint64_t value)
{
    if (undo->count == LENGTH(undo->saved))
        return false;
    undo->saved[undo->count].name = name;
    undo->saved[undo->count++].value = value;
    return true;
}

bool pmu_change(const struct pmu_hw *hw, struct pmu_undo *undo, pmu_register name, uint64_t mask,
                uint64_t bits)
{
    uint64_t old;

    if (!pmu_read(hw, name, &old) || !pmu_on_undo(undo, name, old))
        return false;
    if (pmu_write(hw, name, (old & ~mask) | bits))
        return true;
    undo->count--;
    return false;
}

bool pmu_change_surely(const struct pmu_hw *hw, struct pmu_undo *undo, pmu_register name,
                       uint64_t mask, uint64_t bits)
{
    uint64_t seen;

    return pmu_change(hw, undo, name, mask, bits) && pmu_read(hw, name, &seen) &&
           (seen & mask) == bits;
}

void pmu_restore_to(const struct pmu_hw *hw, struct pmu_undo *undo, unsigned mark)
{
    while (undo->count > mark) {
        undo->count--;
        pmu_write(hw, undo->saved[undo->count].name, undo->saved[undo->count].value);
    }
}

void pmu_restore(const struct pmu_hw *hw, struct pmu_undo *undo)
{
    pmu_restore_to(hw, undo, 0);
}
