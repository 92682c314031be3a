/* The real processor behind pmu/'s hardware interface. It is safe only inside the quiet window,
 * where a faulting access is caught. */
#include "efi/x86/hardware.h"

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
#define DIVISIONS 64

struct pmu_limits hardware_limits;
uint64_t hardware_pci_base;
unsigned hardware_pci_last_bus;

static uint64_t read_tsc(const struct pmu_hw *hw)
{
    (void)hw;
    __builtin_ia32_lfence();
    return read_ticks();
}

/* The two ports are one pair for the whole machine, and the firmware goes on using them on the boot
 * core while another core measures. So other cores go through memory, where an access is one step.
 * Returns NULL if the register is not there. */
static volatile uint32_t *pci_in_memory(uint32_t address)
{
    if (!hardware_pci_base || address >> 16 > hardware_pci_last_bus)
        return NULL;
    return (volatile uint32_t *)(hardware_pci_base + ((uint64_t)(address >> 8) << 12) +
                                 (address & 0xff));
}

/* AMD requires that configuration space in memory is accessed through EAX. */
static bool read_pci(const struct pmu_hw *hw, uint32_t address, uint32_t *value)
{
    volatile uint32_t *in_memory = pci_in_memory(address);

    (void)hw;
    if (is_boot_core()) {
        write_port(PCI_ADDRESS, BIT(31) | address);
        *value = read_port(PCI_DATA);
        return true;
    }
    if (in_memory)
        __asm__ volatile("movl %1, %0" : "=a"(*value) : "m"(*in_memory));
    return in_memory != NULL;
}

static bool write_pci(const struct pmu_hw *hw, uint32_t address, uint32_t value)
{
    volatile uint32_t *in_memory = pci_in_memory(address);

    (void)hw;
    if (is_boot_core()) {
        write_port(PCI_ADDRESS, BIT(31) | address);
        write_port(PCI_DATA, value);
        return true;
    }
    if (in_memory)
        __asm__ volatile("movl %1, %0" : "=m"(*in_memory) : "a"(value));
    return in_memory != NULL;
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
