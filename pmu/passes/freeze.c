/* Programs the counters so that they freeze in a chosen cycle. */
#include "pmu/passes/freeze.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/counters/counters.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/select.h"
#include "pmu/passes/assign.h"
#include "pmu/passes/pass.h"
#include "pmu/passes/program.h"

/* On some cores, general counter 0 or 1 freezes in another cycle than the rest. */
#define EVENT_COUNTER 2
#define CYCLE_COUNTER (FIRST_FIXED + 1)
#define BOTH (BIT(EVENT_COUNTER) | BIT(CYCLE_COUNTER))

#define FREEZE_ON_INTERRUPT BIT(12) /* In DEBUGCTL. */
#define FROZEN BIT(59)              /* In the global status, from version 4. */

const char *pmu_cannot_freeze(const struct pmu *pmu)
{
    if (pmu->cpu.emulated)
        return "the emulator has no performance counters";
    if (!pmu->proved)
        return "freezing the counters needs ring 0; boot the image";
    if (pmu->cpu.maker != PMU_INTEL)
        return "only Intel's cores can freeze their counters in a chosen cycle";
    if (pmu->no_counters)
        return pmu->no_counters;
    if (pmu->held)
        return "a freeze would also stop the counters that firmware is using";
    if (pmu->version < 2 || (usable_counters(pmu) & BOTH) != BOTH)
        return "this core lacks general counter 2 or the fixed cycle counter";
    return NULL;
}

static const char *arm(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_freeze *freeze,
                       struct pmu_undo *undo)
{
    *freeze = (struct pmu_freeze){.clear = pmu->layout.global_clear,
                                  .count = pmu_count_msr(pmu, EVENT_COUNTER),
                                  .clock = pmu_count_msr(pmu, CYCLE_COUNTER),
                                  .gate = pmu->layout.global_control,
                                  .thaw = BOTH | (pmu->version >= 4 ? FROZEN : 0),
                                  .last = counter_mask(pmu, CYCLE_COUNTER)};

    if (pmu_counter_state(hw, pmu, CYCLE_COUNTER) != COUNTER_FREE)
        return "firmware has started to use a counter";
    if (!pmu_change(hw, undo, freeze->gate, BOTH, 0) ||
        !pmu_read(hw, freeze->gate, &freeze->shut) ||
        !hw->write_msr(hw, freeze->clear, freeze->thaw) ||
        !pmu_on_undo(undo, freeze->clear, freeze->thaw) ||
        !pmu_program_counter(hw, pmu, CYCLE_COUNTER, SELECT_INTERRUPT, 0, undo) ||
        !pmu_change_surely(hw, undo, INTEL_DEBUG_CONTROL, FREEZE_ON_INTERRUPT, FREEZE_ON_INTERRUPT))
        return "the core refused to freeze its counters, as a hypervisor does";
    freeze->open = freeze->shut | BOTH;
    return NULL;
}

const char *pmu_start_freeze(const struct pmu_hw *hw, const struct pmu *pmu,
                             const struct pmu_event *event, struct pmu_freeze *freeze,
                             struct pmu_undo *undo)
{
    const char *problem = pmu_cannot_freeze(pmu);
    struct pmu_event pinned = *event;
    struct pmu_pass pass = {.count = 1};
    struct pmu_reads reads;

    undo->count = 0;
    if (problem || event->reason[0])
        return problem ? problem : event->reason;
    if (event->is_msr || event->role == PMU_TOPDOWN_SHARE ||
        !pmu_pin_event(pmu, &pinned, false, EVENT_COUNTER) || !pmu_assign(pmu, &pinned, &pass))
        return "a trace uses general counter 2, which cannot count this";
    problem = pmu_start(hw, pmu, &pinned, &pass, &reads, undo);
    if (!problem)
        problem = arm(hw, pmu, freeze, undo);
    if (problem)
        pmu_restore(hw, undo);
    return problem;
}
