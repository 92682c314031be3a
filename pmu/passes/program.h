/* Starts the counters for a pass or for a profile, and turns their readings into counts. */
#ifndef PMU_PASSES_PROGRAM_H
#define PMU_PASSES_PROGRAM_H

#include "pmu/base/msr.h"
#include "pmu/counters/unit.h"
#include "pmu/events/event.h"
#include "pmu/passes/pass.h"

/* What must be read before and after each sample. None of these reads can fault. One reading holds
 * the values of the counters and then those of the MSRs. */
struct pmu_reads {
    uint32_t pmcs[PMU_MAX_PMCS]; /* Indices for RDPMC. */
    uint32_t msrs[PMU_MAX_MSRS];
    unsigned pmc_count, msr_count;
    /* How to read the number of system management interrupts (SMIs), which spoil a sample. */
    enum { PMU_SMI_UNKNOWN, PMU_SMI_BY_MSR, PMU_SMI_BY_PMC } smi_kind;
    uint32_t smi_index; /* The MSR address or RDPMC index of that number. */
};

/* Starts a pass's counters and fills in `reads`; pmu_restore() stops them. An empty pass only
 * watches for SMIs. Returns NULL, or the reason for a failure, after which nothing is changed. */
const char *pmu_start(const struct pmu_hw *hw, const struct pmu *pmu,
                      const struct pmu_event *events, const struct pmu_pass *pass,
                      struct pmu_reads *reads, struct pmu_undo *undo);

/* Turns the readings before and after one sample into one count per slot. */
void pmu_counts(const struct pmu *pmu, const struct pmu_event *events, const struct pmu_pass *pass,
                const uint64_t *before, const uint64_t *after, double *counts);

/* The MSR writes that restart a profile's counter after it overflows. The interrupt handler makes
 * them in order, and then unmasks the counter interrupt in the local APIC. */
struct pmu_rearm {
    struct {
        uint32_t msr;
        uint64_t value;
    } writes[4];
    unsigned count;
};

/* Makes `event` raise the counter interrupt every `period` counts, until pmu_restore(). Returns
 * NULL, or the reason why it cannot. */
const char *pmu_start_profile(const struct pmu_hw *hw, const struct pmu *pmu,
                              const struct pmu_event *event, uint32_t period,
                              struct pmu_rearm *rearm, struct pmu_undo *undo);

#endif
