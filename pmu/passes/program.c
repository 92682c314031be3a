/* Programs a pass or a profile, and turns readings into counts. */
#include "pmu/passes/program.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/counters/counters.h"
#include "pmu/cpu/constraints.h"
#include "pmu/cpu/select.h"
#include "pmu/events/encode.h"
#include "pmu/events/msr_events.h"
#include "pmu/passes/assign.h"

#define AMD_MERGE CODE(0xfff, 0)
#define AMD_SMIS CODE(0x2b, 0)

static uint64_t counters_of(const struct pmu_event *event, const struct pmu_slot *slot)
{
    return (event->paired ? UINT64_C(3) : 1) << slot->place;
}

/* AMD's merge event lends a counter to the one before it. It takes no ring bits, and must be in
 * place before that counter starts. */
static bool program_merge(const struct pmu_hw *hw, const struct pmu *pmu, unsigned place,
                          struct pmu_undo *undo)
{
    return pmu_change(hw, undo, pmu_count_msr(pmu, place), UINT64_MAX, 0) &&
           pmu_change(hw, undo, pmu->layout.select + place * pmu->layout.stride, UINT64_MAX,
                      AMD_MERGE | SELECT_ENABLE);
}

static const char *program_slot(const struct pmu_hw *hw, const struct pmu *pmu,
                                const struct pmu_event *event, const struct pmu_slot *slot,
                                uint64_t extra, uint64_t first, struct pmu_undo *undo)
{
    uint64_t config = event->config;

    for (uint64_t left = counters_of(event, slot); left; left &= left - 1)
        if (pmu_counter_state(hw, pmu, lowest_bit(left)) == COUNTER_BUSY)
            return "firmware has started to use a counter";
    if (event->filters) {
        config = pmu_config_for_filter(pmu, config, slot->filter);
        if (!pmu_change_surely(hw, undo, pmu_filter_msrs[slot->filter], UINT64_MAX, event->filter))
            return "the processor refused an event's filter";
    }
    if ((event->paired && !program_merge(hw, pmu, slot->place + 1, undo)) ||
        !pmu_program_counter(hw, pmu, slot->place, config | extra, first, undo))
        return "the processor refused an event's encoding";
    return NULL;
}

/* Arranges for SMIs to be counted, if the core can count them. Returns the counter that it took
 * from the set `spare` to do so, or 0 if it took none. */
static uint64_t watch_smis(const struct pmu_hw *hw, const struct pmu *pmu, uint64_t spare,
                           struct pmu_reads *reads, struct pmu_undo *undo)
{
    if (pmu->has_smi_msr) {
        reads->smi_kind = PMU_SMI_BY_MSR;
        reads->smi_index = INTEL_SMI_COUNT;
        return 0;
    }
    if (!smis_take_a_counter(pmu) || !spare ||
        pmu_counter_state(hw, pmu, lowest_bit(spare)) != COUNTER_FREE ||
        !pmu_program_counter(hw, pmu, lowest_bit(spare), AMD_SMIS, 0, undo))
        return 0;
    reads->smi_kind = PMU_SMI_BY_PMC;
    reads->smi_index = lowest_bit(spare);
    return BIT(lowest_bit(spare));
}

static const char *start(const struct pmu_hw *hw, const struct pmu *pmu,
                         const struct pmu_event *events, const struct pmu_pass *pass,
                         struct pmu_reads *reads, struct pmu_undo *undo)
{
    uint64_t used = 0, spare = pmu->general, value;

    for (const struct pmu_slot *slot = pass->slots; slot < pass->slots + pass->count; slot++) {
        const struct pmu_event *event = &events[slot->event];
        const char *problem;

        if (event->is_msr) {
            if (!pmu_read(hw, event->msr, &value))
                return "an event's MSR cannot be read";
            reads->msrs[reads->msr_count++] = event->msr;
            continue;
        }
        if (!used)
            pmu_prepare_counters(hw, pmu, undo);
        problem = program_slot(hw, pmu, event, slot, 0, 0, undo);
        if (problem)
            return problem;
        reads->pmcs[reads->pmc_count++] = rdpmc_index(slot->place);
        used |= counters_of(event, slot);
        spare &= event->alone ? 0 : ~used;
    }
    used |= watch_smis(hw, pmu, spare, reads, undo);
    return !used || pmu_enable_counters(hw, pmu, used, undo) ? NULL : "the counters did not start";
}

const char *pmu_start(const struct pmu_hw *hw, const struct pmu *pmu,
                      const struct pmu_event *events, const struct pmu_pass *pass,
                      struct pmu_reads *reads, struct pmu_undo *undo)
{
    const char *problem;

    memset(reads, 0, sizeof *reads);
    undo->count = 0;
    problem = start(hw, pmu, events, pass, reads, undo);
    if (problem) {
        pmu_restore(hw, undo);
        memset(reads, 0, sizeof *reads);
    }
    return problem;
}

/* An energy register has 32 bits and wraps. Any other MSR may go down as well as up, as a
 * temperature does, so its difference is signed. */
static double msr_difference(uint32_t msr, uint64_t difference)
{
    return pmu_is_energy_msr(msr) ? (double)(uint32_t)difference : (double)(int64_t)difference;
}

void pmu_counts(const struct pmu *pmu, const struct pmu_event *events, const struct pmu_pass *pass,
                const uint64_t *before, const uint64_t *after, double *counts)
{
    /* pmu_schedule() puts the slots in the order of the readings. */
    for (size_t i = 0; i < pass->count; i++) {
        const struct pmu_event *event = &events[pass->slots[i].event];
        uint64_t difference = after[i] - before[i];

        if (event->is_msr)
            counts[i] = msr_difference(event->msr, difference);
        else
            counts[i] = (double)(difference & counter_mask(pmu, pass->slots[i].place));
    }
}

static void add_rearm(struct pmu_rearm *rearm, uint32_t msr, uint64_t value)
{
    rearm->writes[rearm->count].msr = msr;
    rearm->writes[rearm->count++].value = value;
}

static const char *start_profile(const struct pmu_hw *hw, const struct pmu *pmu,
                                 const struct pmu_event *event, const struct pmu_slot *slot,
                                 uint32_t period, struct pmu_rearm *rearm, struct pmu_undo *undo)
{
    bool narrow = pmu->layout.narrow_writes && !is_fixed(slot->place);
    uint64_t first = -(uint64_t)period & (narrow ? UINT32_MAX : counter_mask(pmu, slot->place));
    const char *problem;

    add_rearm(rearm, pmu_count_msr(pmu, slot->place), first);
    if (pmu->layout.global_clear) {
        add_rearm(rearm, pmu->layout.global_clear, BIT(slot->place));
        pmu_on_undo(undo, pmu->layout.global_clear, BIT(slot->place));
    }
    pmu_prepare_counters(hw, pmu, undo);
    problem = program_slot(hw, pmu, event, slot, SELECT_INTERRUPT, first, undo);
    if (!problem && !pmu_enable_counters(hw, pmu, BIT(slot->place), undo))
        return "the counter did not start";
    return problem;
}

const char *pmu_start_profile(const struct pmu_hw *hw, const struct pmu *pmu,
                              const struct pmu_event *event, uint32_t period,
                              struct pmu_rearm *rearm, struct pmu_undo *undo)
{
    struct pmu_pass pass = {.count = 1};
    const char *problem;

    undo->count = rearm->count = 0;
    if (event->reason[0])
        return event->reason;
    if (event->is_msr || event->paired || event->role == PMU_TOPDOWN_SHARE)
        return "this event cannot drive a profile";
    if (!period || period > INT32_MAX)
        return "the period must be from 1 to 2^31 - 1";
    if (!pmu_assign(pmu, event, &pass))
        return "no counter that can count this event is available";
    problem = start_profile(hw, pmu, event, pass.slots, period, rearm, undo);
    if (problem)
        pmu_restore(hw, undo);
    return problem;
}
