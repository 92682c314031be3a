/* What is known about each core design, and which processors have which. */
#ifndef PMU_DESIGN_H
#define PMU_DESIGN_H

#include "bits.h"
#include "pmu.h"

/* An event select as the manuals write it: event/umask. AMD's events have twelve bits. */
#define CODE(event, umask) \
    ((uint64_t)((event)&0xf00) << 24 | (uint64_t)(umask) << 8 | (uint64_t)((event)&0xff))
#define CMASK(n) ((uint64_t)(n) << 24)
#define UMASK2(n) ((uint64_t)(n) << 40)
#define SELECT_CODE UINT64_C(0xffff)
#define SELECT_UMASK UINT64_C(0xff00)
#define SELECT_USER BIT(16)
#define SELECT_RING0 BIT(17)
#define SELECT_EDGE BIT(18)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_INVERT BIT(23)
#define SELECT_IN_TX BIT(32)
#define SELECT_IN_TX_CHECKPOINT BIT(33)
#define SELECT_EQUAL BIT(36)
#define SELECT_AMD_EVENT_HIGH CODE(0xf00, 0)

/* Counters are named by their bit in Intel's GLOBAL_CTRL, on any processor. */
#define FIRST_FIXED 32
#define FIXED(index) BIT(FIRST_FIXED + (index))
#define ANY_GENERAL UINT64_C(0xffff)

/* The MSRs that refine an event. The event table uses the same numbers. */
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

extern const uint16_t pmu_filter_msrs[PMU_FILTERS];

/* A rule for the events from `first` to `last` whose select has `value` in the bits of `mask`.
 * The first rule that matches holds; a list ends with one that matches everything. */
struct pmu_constraint {
    uint8_t first, last;
    uint64_t mask, value;
    uint16_t counters;
    bool alone;
    uint8_t filters; /* The event means nothing without a value in one of these. */
};

struct pmu_rules {
    const struct pmu_constraint *constraints;
    uint16_t offcore[PMU_FILTERS]; /* The event that each offcore filter refines, or 0. */
};

enum pmu_portable {
    EVENT_CYCLES,
    EVENT_INSTRUCTIONS,
    EVENT_REF_CYCLES,
    EVENT_BRANCHES,
    EVENT_BRANCH_MISSES,
    EVENT_LLC_MISSES,
    EVENT_LOADS,
    EVENT_STORES,
    EVENT_L1D_MISSES,
    EVENT_L2_MISSES,
    EVENT_DTLB_MISSES,
    EVENT_UOPS,
    PMU_PORTABLE_EVENTS
};

enum pmu_share { SHARE_RETIRING, SHARE_BAD_SPECULATION, SHARE_FRONTEND, SHARE_BACKEND, PMU_SHARES };

#define PMU_TOPDOWN_TERMS 5

/* Level 1 of top-down: each share is a weighted sum of events over the slots. */
struct pmu_topdown {
    unsigned width; /* Slots per cycle; 0 if the slots have a counter. */
    struct {
        uint64_t config;
        int8_t weights[PMU_SHARES];
    } terms[PMU_TOPDOWN_TERMS];
    enum pmu_share rest; /* The share that is what the others leave, or PMU_SHARES. */
};

enum pmu_trait {
    COUNTS_SMIS = 1 << 0, /* Intel: MSR 0x34. AMD: event 2B. */
    HAS_ENERGY = 1 << 1,  /* Intel's has no CPUID bit. */
    ENERGY_IN_MICROJOULES = 1 << 2,
    RATIOS_OF_100_MHZ = 1 << 3, /* In MSRs 0xCE, 0x199 and 0x1AD. */
    RATIOS_OF_133_MHZ = 1 << 4,
    NEEDS_PRIMING = 1 << 5,  /* Errata AAK100, AAP53 and BD53. */
    HIDES_COUNTERS = 1 << 6, /* Leaf 0xA shows only what the E-cores have too. */
    ONLY_FIXED_1 = 1 << 7,
    PREFETCH_IN_MISC_ENABLE = 1 << 8,
};

struct pmu_design {
    const char *name;              /* NULL for what stands in for an unknown design. */
    const uint64_t *events;        /* By enum pmu_portable; 0 where there is none. */
    const struct pmu_rules *rules; /* NULL: any event on any counter. */
    const struct pmu_topdown *topdown;
    unsigned traits;
    uint8_t prefetchers; /* Their bits in MSR 0x1A4. */
};

struct pmu_model {
    enum pmu_maker maker;
    uint8_t family, first, last;
    uint32_t core_id; /* For a hybrid: leaf 0x1A on this kind of core. */
    const struct pmu_design *design;
    const char *product;
};

extern const struct pmu_model pmu_models[];
extern const size_t pmu_model_count;

extern const struct pmu_rules pmu_core2_rules, pmu_nehalem_rules, pmu_westmere_rules,
    pmu_westmere_ex_rules, pmu_sandy_bridge_rules, pmu_haswell_rules, pmu_skylake_rules,
    pmu_sunny_cove_rules, pmu_golden_cove_rules, pmu_lion_cove_rules, pmu_coyote_cove_rules,
    pmu_silvermont_rules, pmu_gracemont_rules, pmu_family_15h_rules;

extern const struct pmu_topdown pmu_sandy_bridge_topdown, pmu_skylake_topdown,
    pmu_sunny_cove_topdown, pmu_golden_cove_topdown, pmu_lion_cove_topdown, pmu_tremont_topdown,
    pmu_gracemont_topdown, pmu_crestmont_topdown, pmu_skymont_topdown, pmu_zen4_topdown,
    pmu_zen5_topdown;

/* Sets `design` and `uarch`, and `core_id` where the leaf is empty but the model tells. */
void pmu_find_design(struct pmu_cpu *cpu);
const struct pmu_constraint *pmu_find_constraint(const struct pmu_design *design, uint64_t config);

static inline bool cpu_has_trait(const struct pmu_cpu *cpu, enum pmu_trait trait)
{
    return (cpu->design->traits & trait) != 0;
}

#endif
