/* Programs single counters, on Intel and AMD alike. A `place` names a counter; see cpu/select.h. */
#ifndef PMU_COUNTERS_COUNTERS_H
#define PMU_COUNTERS_COUNTERS_H

#include "pmu/base/msr.h"
#include "pmu/counters/unit.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/select.h"

/* Returns the general and the fixed counters that may be used, as one set. */
static inline uint64_t usable_counters(const struct pmu *pmu)
{
    return pmu->general | (uint64_t)pmu->fixed << FIRST_FIXED;
}

/* AMD needs a general counter to count system management interrupts (SMIs). None is spent on that
 * in a virtual machine, where the count would stay at 0. */
static inline bool smis_take_a_counter(const struct pmu *pmu)
{
    return cpu_has_amd_registers(&pmu->cpu) && cpu_has_trait(&pmu->cpu, COUNTS_SMIS) &&
           !pmu->cpu.hypervisor;
}

static inline bool is_fixed(unsigned place)
{
    return place >= FIRST_FIXED;
}

/* Returns the number by which the RDPMC instruction knows a counter. */
static inline uint32_t rdpmc_index(unsigned place)
{
    return is_fixed(place) ? 0x40000000 + place - FIRST_FIXED : place;
}

/* Returns the bits that a counter has. It wraps to 0 beyond them. */
static inline uint64_t counter_mask(const struct pmu *pmu, unsigned place)
{
    return low_bits(is_fixed(place) ? pmu->fixed_width : pmu->general_width);
}

/* Returns the address of the MSR that holds a counter's count. */
uint32_t pmu_count_msr(const struct pmu *pmu, unsigned place);

/* Writes a counter's name, such as "general 3" or "fixed 1". */
void pmu_name_counter(unsigned place, char name[16]);

enum pmu_counter_state { COUNTER_FREE, COUNTER_BUSY, COUNTER_UNREADABLE };

/* Reads a counter's control register to see whether someone has enabled it. */
enum pmu_counter_state pmu_counter_state(const struct pmu_hw *hw, const struct pmu *pmu,
                                         unsigned place);

/* Applies the core's workarounds and freeze settings. Call it before programming any counter. */
void pmu_prepare_counters(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_undo *undo);

/* Sets a counter to the value `first`, and enables it with the event select `config`. A fixed
 * counter takes only the AnyThread and interrupt bits from it. Returns false if a write fails. */
bool pmu_program_counter(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                         uint64_t config, uint64_t first, struct pmu_undo *undo);

/* Turns on a set of counters in the global control register, if the core has one. Returns false if
 * the write fails. */
bool pmu_enable_counters(const struct pmu_hw *hw, const struct pmu *pmu, uint64_t counters,
                         struct pmu_undo *undo);

#endif
