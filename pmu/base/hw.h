/* The only way that pmu/ reaches hardware. A port supplies the real thing; tests supply a model. */
#ifndef PMU_BASE_HW_H
#define PMU_BASE_HW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pmu/base/register.h"

struct pmu_cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* One iteration of pmu_hw.spin retires this many instructions; exactly one is a (taken) branch. */
#define PMU_SPIN_INSTRUCTIONS 4

/* Every access acts on the calling core. One that returns false faulted, or is not offered. */
struct pmu_hw {
    struct pmu_cpuid (*cpuid)(const struct pmu_hw *hw, uint32_t leaf, uint32_t subleaf);
    bool (*read_msr)(const struct pmu_hw *hw, uint32_t msr, uint64_t *value);
    bool (*write_msr)(const struct pmu_hw *hw, uint32_t msr, uint64_t value);
    bool (*read_pmc)(const struct pmu_hw *hw, uint32_t index, uint64_t *value);
    uint64_t (*read_tsc)(const struct pmu_hw *hw);
    /* These access a register that is not an MSR. One of 64 bits cannot be written. */
    bool (*read_device)(const struct pmu_hw *hw, pmu_register name, uint64_t *value);
    bool (*write_device)(const struct pmu_hw *hw, pmu_register name, uint64_t value);
    /* Runs a loop of known length. The call itself adds a constant number of instructions, so
     * callers compare two lengths. */
    void (*spin)(const struct pmu_hw *hw, uint64_t iterations);
    /* Makes memory deliver so many lines of 64 bytes to this core, and take each back changed. */
    void (*churn)(const struct pmu_hw *hw, uint64_t lines);
};

/* A free-running timer of known rate, such as the ACPI PM timer. It may turn out to be stopped. */
struct pmu_timer {
    const char *name;
    uint64_t hz;
    uint64_t mask; /* The bits that count. */
    uint64_t (*read)(const struct pmu_timer *timer);
};

#endif
