/* The state of the core while a case ran, and what disturbed it. */
#include "engine/measure/conditions.h"

#include "engine/inside/chains.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/chain.h"
#include "engine/port/port.h"
#include "pmu/cpu/identify.h"
#include "pmu/cpu/identity.h"

/* A core that has just woken, or been given a new frequency, takes a while to reach it. */
static void wait_for_steady_clock(void)
{
    uint64_t last = 0;

    for (int steady = 0, tries = 0; steady < 4 && tries < 400; tries++) {
        uint64_t ticks = bc_time_chain(CHAIN_MULTIPLY, 500);

        steady = ticks * 100 > last * 99 && ticks * 99 < last * 100 ? steady + 1 : 0;
        last = ticks;
    }
}

void conditions_open(struct conditions *conditions, const struct setup *setup,
                     struct conditions_start *start)
{
    struct pmu_cpu here;

    pmu_identify(&port_hw, &here);
    conditions->apic_id = here.apic_id;
    start->undo.count = 0;
    conditions->control_count = pmu_apply_controls(
        &port_hw, setup->pmu, job_number(setup->job, KEY_PREFETCH, 0),
        job_number(setup->job, KEY_FREQUENCY, 0), conditions->controls, &start->undo);
    pmu_wait_for_controls(&port_hw, conditions->controls, conditions->control_count,
                          ticks_in(setup, 1000));
    if (!setup->pmu->cpu.emulated)
        wait_for_steady_clock();
    pmu_sensors_begin(&port_hw, setup->pmu, &start->sensors);
}

void conditions_close(struct conditions *conditions, const struct setup *setup,
                      struct conditions_start *start)
{
    const struct pmu_sensors *sum = &conditions->sensors;
    struct pmu_sensors after;

    pmu_sensors_end(&port_hw, setup->pmu, &start->sensors, &after);
    after.aperf += sum->aperf;
    after.mperf += sum->mperf;
    after.throttled |= sum->throttled;
    after.power_limited |= sum->power_limited;
    conditions->sensors = after;
    pmu_restore(&port_hw, &start->undo);
}

void conditions_add_round(struct conditions *conditions, const struct round *round)
{
    conditions->dropped_smi += round->dropped_smi;
    conditions->dropped_nmi += round->dropped_nmi;
    conditions->smis_unwatched |= round->smis_unwatched;
}
