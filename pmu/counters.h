/* One counter's registers, on either vendor. A `place` is the counter's bit in GLOBAL_CTRL. */
#ifndef PMU_COUNTERS_H
#define PMU_COUNTERS_H

#include "cpu.h"
#include "design.h"
#include "msr.h"

static inline uint64_t usable_counters(const struct pmu *pmu)
{
    return pmu->general | (uint64_t)pmu->fixed << FIRST_FIXED;
}

/* AMD counts SMIs on an ordinary counter. A guest's count stays at 0. */
static inline bool smis_take_a_counter(const struct pmu *pmu)
{
    return cpu_has_amd_registers(&pmu->cpu) && cpu_has_trait(&pmu->cpu, COUNTS_SMIS) &&
           !pmu->cpu.hypervisor;
}

static inline bool is_fixed(unsigned place)
{
    return place >= FIRST_FIXED;
}

static inline uint32_t rdpmc_index(unsigned place)
{
    return is_fixed(place) ? 0x40000000 + place - FIRST_FIXED : place;
}

static inline uint64_t counter_mask(const struct pmu *pmu, unsigned place)
{
    return low_bits(is_fixed(place) ? pmu->fixed_width : pmu->general_width);
}

uint32_t pmu_count_msr(const struct pmu *pmu, unsigned place);
void pmu_name_counter(unsigned place, char name[16]);

enum pmu_counter_state { COUNTER_FREE, COUNTER_BUSY, COUNTER_UNREADABLE };

enum pmu_counter_state pmu_counter_state(const struct pmu_hw *hw, const struct pmu *pmu,
                                         unsigned place);
/* Sets a count to `first` and its own enables. A fixed counter takes only AnyThread and the
 * interrupt from `config`. */
bool pmu_program_counter(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                         uint64_t config, uint64_t first, struct pmu_undo *undo);
/* What must come before any counter is programmed. */
void pmu_prepare_counters(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_undo *undo);
/* Turns on the global enable of these counters, where there is one. */
bool pmu_enable_counters(const struct pmu_hw *hw, const struct pmu *pmu, uint64_t counters,
                         struct pmu_undo *undo);

/* Gives each slot of a pass its counter and filter. If there is no way, returns false. */
bool pmu_assign(const struct pmu *pmu, const struct pmu_event *events, struct pmu_pass *pass);

/* The part of pmu_probe() that is not about counters. */
void pmu_probe_sensors(const struct pmu_hw *hw, struct pmu *pmu);

#endif
