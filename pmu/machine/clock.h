/* Finds the rate of the time-stamp counter (TSC). */
#ifndef PMU_MACHINE_CLOCK_H
#define PMU_MACHINE_CLOCK_H

#include "pmu/base/hw.h"
#include "pmu/cpu/identity.h"

struct pmu_clock {
    uint64_t tsc_hz; /* The rate from the best source, or 0 if no source gave one. */
    const char *source;
    bool doubtful; /* Another source disagrees with the best one. */
    /* What each source gave, the best first. */
    struct {
        const char *source;
        uint64_t hz;
    } readings[8];
    unsigned reading_count;
};

/* Asks CPUID and the MSRs for the rate, and measures it against each timer. A timer takes about ten
 * milliseconds, and one that has stopped is given up on. */
void pmu_find_clock(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                    const struct pmu_timer *const *timers, size_t timer_count,
                    struct pmu_clock *clock);

/* Takes a rate that the port has found in its own way, after every other source has failed. */
void pmu_add_last_clock(struct pmu_clock *clock, const char *source, uint64_t hz);

#endif
