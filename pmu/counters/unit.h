/* One core's performance monitoring unit (PMU), as pmu_describe() or pmu_probe() found it. */
#ifndef PMU_COUNTERS_UNIT_H
#define PMU_COUNTERS_UNIT_H

#include "pmu/base/sizes.h"
#include "pmu/cpu/identity.h"

struct pmu {
    struct pmu_cpu cpu;
    unsigned version, general_width, fixed_width; /* The widths are in bits. */
    uint32_t general, fixed;                      /* Bitmaps of the counters that may be used. */
    /* The counters that CPUID claims but that may not be used. */
    struct {
        char counter[16]; /* For example "general 3" or "fixed 1". */
        const char *reason;
        bool broken; /* It failed its test, rather than being taken or having a known erratum. */
    } rejected[PMU_MAX_PMCS];
    unsigned rejected_count;
    const char *no_counters; /* Why no counter may be used, or NULL if some may. */
    bool microcode_known;
    uint32_t microcode;
    bool sibling_is_busy; /* The port sets this if the core's other thread is known to run. */

    /* Only pmu/ reads the fields below. */
    struct pmu_layout {
        uint32_t select, count, stride; /* General counter 0's MSRs, and the step to the next. */
        uint32_t fixed_count, fixed_stride;
        uint32_t global_control, global_clear; /* 0 if the core has no such MSRs. */
        bool narrow_writes;                    /* A write to a count keeps only 32 bits. */
    } layout;
    uint64_t select_bits;    /* The bits that an event may set in an event select. */
    uint32_t missing_events; /* The architectural events that it lacks, by their bit in leaf 0xA. */
    uint64_t held;           /* The counters that firmware is using. */
    bool proved;             /* pmu_probe() filled this in, so MSRs can be read and written. */
    bool no_sensors, freezes_in_smm, has_smi_msr, hwp_was_on;
    double joules_per_count; /* 0 if energy cannot be read. */
};

#endif
