/* Finds the registers of a machine's boxes. It only reads. */
#ifndef PMU_UNCORE_LOCATE_H
#define PMU_UNCORE_LOCATE_H

#include "pmu/base/hw.h"
#include "pmu/uncore/layouts.h"

#define PMU_MAX_BOXES 64

struct pmu_box {
    const struct pmu_box_kind *kind;
    pmu_register control; /* 0 if it has none. */
    pmu_register select,
        count; /* Of its first counter. `select` is 0 if its counters always run. */
    unsigned select_step, count_step, counters;
};

struct pmu_box_list {
    struct pmu_box boxes[PMU_MAX_BOXES];
    unsigned count;
    bool overflowed;
};

/* Adds the boxes of one kind that the calling core can reach. Returns what to say if it adds none.
 */
const char *pmu_locate_boxes(const struct pmu_hw *hw, const struct pmu_box_kind *kind,
                             struct pmu_box_list *list);

/* Returns the address of an Intel client's MCHBAR window, or 0 if it is turned off. */
uint64_t pmu_find_mchbar(const struct pmu_hw *hw);

/* Returns the count register of one of the rows of a box's kind. */
static inline pmu_register box_count_register(const struct pmu_box *box, unsigned row)
{
    return box->count + (box->select ? (uint64_t)row * box->count_step : box->kind->rows[row].code);
}

#endif
