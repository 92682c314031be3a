/* Proves a meter on the user's machine, since a wrong address reads as a number and never faults.
 */
#include "pmu/uncore/meter.h"

#include <stdio.h>
#include <string.h>

#define PROOF_LINES 8192
/* Others' traffic can only add to the count. Half of the channels must not pass for all. */
#define LEAST_LINES (PROOF_LINES / 4 * 3)
#define IDLE_MS 10
#define SPIN_ITERATIONS 1000

void pmu_meter_refuse(struct pmu_meter *meter, enum pmu_uncore_event event, const char *reason)
{
    for (enum pmu_uncore_event other = 0; other < PMU_UNCORE_EVENTS; other++)
        if (pmu_adds_to(event, other) && !meter->events[other].reason[0])
            snprintf(meter->events[other].reason, PMU_TEXT, "%s", reason);
}

void pmu_meter_refuse_all(struct pmu_meter *meter, const char *reason)
{
    for (enum pmu_uncore_event event = 0; event < PMU_UNCORE_EVENTS; event++)
        pmu_meter_refuse(meter, event, reason);
}

bool pmu_meter_counts(const struct pmu_meter *meter)
{
    for (enum pmu_uncore_event event = 0; event < PMU_UNCORE_EVENTS; event++)
        if (!meter->events[event].reason[0])
            return true;
    return false;
}

/* Reads the meter, and stores how far each total has moved since it was last read. */
static void read_changes(struct pmu_meter *meter, uint64_t *changes)
{
    memcpy(changes, meter->totals, sizeof meter->totals);
    meter->read(meter);
    for (size_t i = 0; i < PMU_UNCORE_EVENTS; i++)
        changes[i] = meter->totals[i] - changes[i];
}

static void take_turn(const struct pmu_hw *hw, struct pmu_meter *meter, uint64_t tsc_hz,
                      uint64_t *seen)
{
    uint64_t busy[PMU_UNCORE_EVENTS], idle[PMU_UNCORE_EVENTS];

    meter->read(meter);
    uint64_t started = hw->read_tsc(hw), waited;
    do {
        if (hw->spin)
            hw->spin(hw, SPIN_ITERATIONS);
        waited = hw->read_tsc(hw) - started;
    } while (waited < tsc_hz / 1000 * IDLE_MS);
    read_changes(meter, idle);
    hw->churn(hw, PROOF_LINES);
    read_changes(meter, busy);
    for (size_t i = 0; i < PMU_UNCORE_EVENTS; i++) {
        meter->events[i].idle += (double)idle[i] * (double)tsc_hz / (double)waited;
        seen[i] += busy[i];
    }
}

void pmu_prove_meter(const struct pmu_hw *hw, struct pmu_meter *meter, uint64_t tsc_hz)
{
    uint64_t seen[PMU_UNCORE_EVENTS] = {0};
    char reason[PMU_TEXT];

    if (tsc_hz == 0)
        pmu_meter_refuse_all(meter, "the rate of the time-stamp counter is unknown");
    for (unsigned turn = 0; turn < meter->turns && pmu_meter_counts(meter); turn++) {
        meter->start(meter, turn);
        take_turn(hw, meter, tsc_hz, seen);
        meter->stop(meter);
    }
    for (enum pmu_uncore_event event = 0; event < PMU_UNCORE_EVENTS; event++) {
        unsigned ways = event == UNCORE_DRAM ? 2 : 1;

        if (meter->events[event].reason[0] || seen[event] >= (uint64_t)LEAST_LINES * ways)
            continue;
        snprintf(reason, sizeof reason, "its counters saw only %llu of %u lines in a test",
                 (unsigned long long)seen[event], PROOF_LINES * ways);
        pmu_meter_refuse(meter, event, seen[event] ? reason : "its counters are stopped");
    }
}
