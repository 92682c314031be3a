/* Intel's freeze of all counters, a few cycles after one that would interrupt has overflowed. */
#include "state.h"

#define FREEZE_ON_INTERRUPT BIT(12) /* DEBUGCTL */

uint64_t cycles_before_freeze(struct model *model, uint64_t cycles)
{
    uint64_t overflow = cycles_until_interrupt(model);

    if (!model->freeze_in && overflow <= cycles &&
        (plain_value(model, MSR_DEBUGCTL) & FREEZE_ON_INTERRUPT))
        model->freeze_in = overflow + MODEL_FREEZE_CYCLES;
    return model->freeze_in && model->freeze_in < cycles ? model->freeze_in : cycles;
}

static bool is_out_of_step(const struct model *model, unsigned counter)
{
    const unsigned ivy_bridge = 0x3a, alder_lake = 0x97;

    if (model->is.model == alder_lake)
        return counter == 0;
    return counter == 1 && (model->is.version == 3 || model->is.version == 4) &&
           model->is.model >= ivy_bridge;
}

void pass_cycles_to_freeze(struct model *model, uint64_t cycles)
{
    if (!model->freeze_in || (model->freeze_in -= cycles) > 0)
        return;
    for (unsigned i = 0; i < FIXED_BASE; i++)
        if (is_running(model, i) && is_out_of_step(model, i))
            model->counters[i].spoiled = "it does not freeze in the same cycle as the others";
    if (model->is.version >= 4)
        model->global_status |= FROZEN;
    else
        model->global_ctrl = 0;
}
