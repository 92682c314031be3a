/* Each core design's formula for level 1 of the top-down method. The method divides a core's issue
 * slots (the chances to start a micro-operation) into four shares, by what became of them. */
#ifndef PMU_CPU_TOPDOWN_FORMULAS_H
#define PMU_CPU_TOPDOWN_FORMULAS_H

#include <stdint.h>

enum pmu_share { SHARE_RETIRING, SHARE_BAD_SPECULATION, SHARE_FRONTEND, SHARE_BACKEND, PMU_SHARES };

#define PMU_TOPDOWN_TERMS 5

/* A share is the sum of each term's count times its weight, divided by the number of slots. */
struct pmu_topdown {
    unsigned width; /* Slots per cycle, or 0 if the core has an event that counts slots. */
    struct {
        uint64_t config; /* The event's select. */
        int8_t weights[PMU_SHARES];
    } terms[PMU_TOPDOWN_TERMS];
    enum pmu_share rest; /* The share that is 1 minus the others, or PMU_SHARES if none is. */
};

extern const struct pmu_topdown pmu_sandy_bridge_topdown, pmu_skylake_topdown,
    pmu_sunny_cove_topdown, pmu_golden_cove_topdown, pmu_lion_cove_topdown, pmu_tremont_topdown,
    pmu_gracemont_topdown, pmu_crestmont_topdown, pmu_skymont_topdown, pmu_zen4_topdown,
    pmu_zen5_topdown;

#endif
