/* The real processor behind pmu/'s hardware interface. It is safe only inside the quiet window,
 * where a faulting access is caught. */
#include "efi/x86/cpu.h"
#include "efi/x86/switch.h"
#include "engine/base/ticks.h"
#include "engine/port/port.h"
#include "pmu/base/hw.h"
#include "pmu/counters/probe.h"
#include "pmu/counters/unit.h"
#include "pmu/passes/program.h"

#define PCI_ADDRESS 0xcf8
#define PCI_DATA 0xcfc

static uint64_t read_tsc(const struct pmu_hw *hw)
{
    (void)hw;
    __builtin_ia32_lfence();
    return read_ticks();
}

static bool read_pci(const struct pmu_hw *hw, uint32_t address, uint32_t *value)
{
    (void)hw;
    write_port(PCI_ADDRESS, BIT(31) | address);
    *value = read_port(PCI_DATA);
    return true;
}

static bool write_pci(const struct pmu_hw *hw, uint32_t address, uint32_t value)
{
    (void)hw;
    write_port(PCI_ADDRESS, BIT(31) | address);
    write_port(PCI_DATA, value);
    return true;
}

const struct pmu_hw port_hw = {
    .cpuid = real_cpuid,
    .read_msr = bc_try_read_msr,
    .write_msr = bc_try_write_msr,
    .read_pmc = bc_try_read_pmc,
    .read_tsc = read_tsc,
    .read_pci = read_pci,
    .write_pci = write_pci,
    .spin = bc_spin,
};

void port_probe(struct pmu *pmu)
{
    pmu_probe(&port_hw, pmu);
}

void port_counts(const struct counting *counting, const uint64_t *before, const uint64_t *after,
                 double *counts)
{
    pmu_counts(counting->pmu, counting->events, counting->pass, before, after, counts);
}
