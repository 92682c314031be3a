/* Events that are the change in an MSR, such as energy, and the test of any event's MSRs. */
#include "pmu/events/msr_events.h"

#include <stdio.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/constraints.h"
#include "pmu/cpu/identity.h"

/* How long to wait for an MSR to change. This comes to at least 20 ms on the fastest core, in
 * which an energy register is updated many times. */
#define MOVE_TRIES 400
#define MOVE_ITERATIONS 300000

bool pmu_is_energy_msr(uint32_t msr)
{
    static const uint32_t registers[] = {
        INTEL_PACKAGE_ENERGY,  INTEL_DRAM_ENERGY, INTEL_CORES_ENERGY, INTEL_GRAPHICS_ENERGY,
        INTEL_PLATFORM_ENERGY, AMD_CORE_ENERGY,   AMD_PACKAGE_ENERGY};

    for (size_t i = 0; i < LENGTH(registers); i++)
        if (registers[i] == msr)
            return true;
    return false;
}

void pmu_resolve_msr(const struct pmu *pmu, uint32_t msr, struct pmu_event *event)
{
    event->is_msr = true;
    event->msr = msr;
    snprintf(event->encoding, sizeof event->encoding, "msr:0x%x", msr);
    if (!pmu->proved)
        pmu_absent(event, "MSRs can be read only in ring 0");
    else if (pmu->cpu.emulated)
        pmu_absent(event, "the emulator makes up the values of MSRs");
}

size_t pmu_resolve_energy(const struct pmu *pmu, struct pmu_event *out)
{
    static const struct {
        const char *key;
        uint32_t intel, amd;
    } domains[] = {{"energy-package", INTEL_PACKAGE_ENERGY, AMD_PACKAGE_ENERGY},
                   {"energy-cores", INTEL_CORES_ENERGY, AMD_CORE_ENERGY}};

    for (size_t i = 0; i < LENGTH(domains); i++) {
        snprintf(out[i].key, sizeof out[i].key, "%s", domains[i].key);
        pmu_resolve_msr(pmu, cpu_has_amd_registers(&pmu->cpu) ? domains[i].amd : domains[i].intel,
                        &out[i]);
        out[i].unit = "J";
        out[i].must_move = true;
        if (pmu->joules_per_count > 0)
            out[i].scale = pmu->joules_per_count;
        else
            pmu_absent(&out[i], "this processor offers no known energy counters");
    }
    return LENGTH(domains);
}

static void prove_msr(const struct pmu_hw *hw, struct pmu_event *event)
{
    uint64_t first, now;

    if (!pmu_read(hw, event->msr, &first)) {
        pmu_absent(event, "MSR 0x%x cannot be read on this core", event->msr);
        return;
    }
    if (!event->must_move)
        return;
    for (int i = 0; i < MOVE_TRIES; i++) {
        hw->spin(hw, MOVE_ITERATIONS);
        if (pmu_read(hw, event->msr, &now) && now != first)
            return;
    }
    pmu_absent(event, "MSR 0x%x never moves on this core", event->msr);
}

/* The valid bits of a filter differ between models. A value that the core refuses would make its
 * whole pass fail, so each filter is tried by itself first. */
static void prove_filters(const struct pmu_hw *hw, struct pmu_event *event)
{
    unsigned first = lowest_bit(event->filters);
    struct pmu_undo undo;

    undo.count = 0;
    for (unsigned filter = first; filter < PMU_FILTERS; filter++) {
        if (has_bit(event->filters, filter) &&
            !pmu_change_surely(hw, &undo, pmu_filter_msrs[filter], UINT64_MAX, event->filter))
            event->filters &= ~BIT(filter);
        pmu_restore(hw, &undo);
    }
    if (!event->filters)
        pmu_absent(event, "MSR 0x%x does not take the value 0x%llx on this core",
                   pmu_filter_msrs[first], (unsigned long long)event->filter);
}

void pmu_prove_event(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_event *event)
{
    if (event->reason[0] || !pmu->proved)
        return;
    if (event->is_msr)
        prove_msr(hw, event);
    else if (event->filters)
        prove_filters(hw, event);
}
