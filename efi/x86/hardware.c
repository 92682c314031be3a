/* The real processor behind pmu/'s hardware interface. It is safe only inside the quiet window,
 * where a faulting access is caught. */
#include "efi/x86/hardware.h"

#include "efi/x86/devices.h"
#include "efi/x86/switch.h"
#include "engine/base/ticks.h"
#include "engine/port/churn.h"
#include "engine/port/port.h"
#include "pmu/base/hw.h"
#include "pmu/counters/probe.h"
#include "pmu/counters/unit.h"
#include "pmu/passes/program.h"

#define DIVISIONS 64

struct pmu_limits hardware_limits;

static uint64_t read_tsc(const struct pmu_hw *hw)
{
    (void)hw;
    __builtin_ia32_lfence();
    return read_ticks();
}

const struct pmu_hw port_hw = {
    .cpuid = real_cpuid,
    .read_msr = bc_try_read_msr,
    .write_msr = bc_try_write_msr,
    .read_pmc = bc_try_read_pmc,
    .read_tsc = read_tsc,
    .read_device = devices_read,
    .write_device = devices_write,
    .spin = bc_spin,
    .churn = real_churn,
};

/* Bochs does not announce itself, but its time-stamp counter takes one step for each instruction.
 * On a real core, a chain of divisions takes many times that. */
static bool ticks_once_an_instruction(void)
{
    uint64_t start = read_tsc(&port_hw), quotient = UINT32_MAX, remainder = 0;

    __asm__ volatile(".rept %c3; div %2; .endr"
                     : "+a"(quotient), "+d"(remainder)
                     : "r"(UINT64_C(1)), "i"(DIVISIONS));
    return read_tsc(&port_hw) - start < DIVISIONS + DIVISIONS / 4;
}

void port_probe(struct pmu *pmu)
{
    pmu_probe_within(&port_hw, &hardware_limits, pmu);
    pmu->cpu.emulated |= ticks_once_an_instruction();
}

void port_counts(const struct counting *counting, const uint64_t *before, const uint64_t *after,
                 double *counts)
{
    pmu_counts(counting->pmu, counting->events, counting->pass, before, after, counts);
}
