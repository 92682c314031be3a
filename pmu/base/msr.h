/* Reads MSRs and other registers, and changes them in a way that can be undone. */
#ifndef PMU_BASE_MSR_H
#define PMU_BASE_MSR_H

#include "pmu/base/hw.h"

/* The registers that were changed, with their old values. Set `count` to 0 before the first change.
 * pmu_start(), pmu_start_profile() and pmu_apply_controls() do that themselves. */
struct pmu_undo {
    struct {
        pmu_register name;
        uint64_t value;
    } saved[96];
    unsigned count;
};

/* Reads a register. Returns false if the read faults or gives all ones, which is what a register
 * with nothing behind it gives. */
bool pmu_read(const struct pmu_hw *hw, pmu_register name, uint64_t *value);

/* Writes a register for good. Returns false if the write faults. */
bool pmu_write(const struct pmu_hw *hw, pmu_register name, uint64_t value);

/* Adds a write for pmu_restore() to make. Returns false if `undo` is full. */
bool pmu_on_undo(struct pmu_undo *undo, pmu_register name, uint64_t value);

/* Replaces the bits in `mask` with `bits`, and saves the old value in `undo`. Returns false, with
 * the register unchanged, if it cannot. */
bool pmu_change(const struct pmu_hw *hw, struct pmu_undo *undo, pmu_register name, uint64_t mask,
                uint64_t bits);

/* Works like pmu_change(), but also returns false if the new bits do not read back. A hypervisor
 * may drop a write without a fault. */
bool pmu_change_surely(const struct pmu_hw *hw, struct pmu_undo *undo, pmu_register name,
                       uint64_t mask, uint64_t bits);

/* Undoes the changes made since `undo->count` was `mark`, the latest first. */
void pmu_restore_to(const struct pmu_hw *hw, struct pmu_undo *undo, unsigned mark);

/* Undoes every change in `undo`, the latest first. */
void pmu_restore(const struct pmu_hw *hw, struct pmu_undo *undo);

#endif
