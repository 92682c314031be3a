/* A pass is a set of events that are counted at the same time. When there are more events than
 * counters, a kernel is run once for each pass. */
#ifndef PMU_PASSES_PASS_H
#define PMU_PASSES_PASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pmu/base/sizes.h"

struct pmu_pass {
    /* A slot is one event of the pass, with the counter or MSR that it was given. */
    struct pmu_slot {
        size_t event;     /* An index into the events that were scheduled. */
        bool companion;   /* It repeats `cycles`, so that both parts of a ratio share a pass. */
        char counter[16]; /* For example "general 3", "fixed 1" or "msr 0x611". */
        uint8_t place;    /* The counter's bit, as in pmu_event.counters. */
        uint8_t filter;   /* The enum pmu_filter in use, if the event has filters. */
    } slots[PMU_MAX_READS];
    size_t count;
    unsigned span_ms; /* The shortest useful sample, for MSRs that move in steps. Otherwise 0. */
};

#endif
