/* Last branch records: a stack of the latest taken branches, which the core keeps by itself. */
#ifndef PMU_PASSES_BRANCHES_H
#define PMU_PASSES_BRANCHES_H

#include "pmu/base/msr.h"
#include "pmu/counters/unit.h"

#define PMU_MAX_BRANCHES 32
#define PMU_MAX_BRANCH_MSRS (3 * PMU_MAX_BRANCHES + 1)

/* How to take a copy of the stack: clear `enable` in the MSR `control`, read `msrs`, and set the
 * bit again. None of these accesses can fault. */
struct pmu_branch_reads {
    uint32_t control;
    uint64_t enable;
    uint32_t msrs[PMU_MAX_BRANCH_MSRS];
    unsigned count;
};

struct pmu_branch_unit {
    struct pmu_branch_reads reads;
    const char *name;
    unsigned depth;
    bool has_cycles;

    /* Only pmu/ reads the fields below. */
    const struct pmu_branch_layout *layout;
    uint64_t found[PMU_MAX_BRANCH_MSRS]; /* The stack as it was before recording started. */
    struct pmu_undo undo;
};

struct pmu_branch {
    uint64_t from, to; /* Both are 0 in place of a record that was lost. */
    bool mispredicted;
    bool timed;
    uint16_t cycles; /* Since the record before it, if `timed`. */
};

/* Proves on a known loop that the core records branches, and leaves it recording until
 * pmu_stop_branches(). Returns NULL, or the reason for a failure, after which nothing is changed.
 */
const char *pmu_start_branches(const struct pmu_hw *hw, const struct pmu *pmu,
                               struct pmu_branch_unit *unit);
void pmu_stop_branches(const struct pmu_hw *hw, struct pmu_branch_unit *unit);

/* Turns a copy of the stack into branches, the newest first, and returns how many there are. */
unsigned pmu_decode_branches(const struct pmu_branch_unit *unit, const uint64_t *copy,
                             struct pmu_branch branches[PMU_MAX_BRANCHES]);

#endif
