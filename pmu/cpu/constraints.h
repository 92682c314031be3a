/* Which counters may count an event on each core design, and which filter the event needs. */
#ifndef PMU_CPU_CONSTRAINTS_H
#define PMU_CPU_CONSTRAINTS_H

#include "pmu/base/bits.h"

/* A filter is a second MSR that narrows what an event counts, such as Intel's offcore response
 * register. Each is named for its address. The table of vendors' events uses the same numbers. */
enum pmu_filter {
    FILTER_1A6,
    FILTER_1A7,
    FILTER_3F6,
    FILTER_3F7,
    FILTER_3E0,
    FILTER_3E1,
    FILTER_3E2,
    FILTER_3E3,
    PMU_FILTERS
};

#define OFFCORE_FILTERS (BIT(FILTER_1A6) | BIT(FILTER_1A7) | 0xf * BIT(FILTER_3E0))
#define LATENCY_FILTER BIT(FILTER_3F6)
#define FRONTEND_FILTER BIT(FILTER_3F7)

/* Each filter's MSR address. */
extern const uint16_t pmu_filter_msrs[PMU_FILTERS];

/* A rule for the events from `first` to `last` whose select has `value` in the bits of `mask`.
 * The first rule that matches applies, and every list ends with one that matches everything. */
struct pmu_constraint {
    uint8_t first, last;
    uint64_t mask, value;
    uint16_t counters; /* The general counters that may count the event. */
    bool alone;        /* No other general counter may run at the same time. */
    uint8_t filters;   /* If not 0, the event needs a value in one of these filters. */
};

/* All the rules of one core design. */
struct pmu_rules {
    const struct pmu_constraint *constraints;
    uint16_t offcore[PMU_FILTERS]; /* The event that each offcore filter refines, or 0. */
};

extern const struct pmu_rules pmu_core2_rules, pmu_nehalem_rules, pmu_westmere_rules,
    pmu_westmere_ex_rules, pmu_sandy_bridge_rules, pmu_haswell_rules, pmu_skylake_rules,
    pmu_sunny_cove_rules, pmu_golden_cove_rules, pmu_lion_cove_rules, pmu_coyote_cove_rules,
    pmu_silvermont_rules, pmu_gracemont_rules, pmu_family_15h_rules;

/* Returns the rule for the event select `config`. Where `rules` is NULL, any counter will do. */
const struct pmu_constraint *pmu_find_constraint(const struct pmu_rules *rules, uint64_t config);

#endif
