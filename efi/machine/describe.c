/* Describing the machine: its firmware, cores, displays and clocks. */
#include "efi/machine/describe.h"

#include <efi.h>
#include <stdio.h>

#include "efi/base/firmware.h"
#include "efi/machine/acpi.h"
#include "efi/machine/display.h"
#include "efi/machine/processors.h"
#include "efi/x86/cpu.h"
#include "efi/x86/deadline.h"
#include "efi/x86/hpet.h"
#include "engine/base/macros.h"
#include "engine/port/port.h"
#include "pmu/base/hw.h"
#include "pmu/cpu/identify.h"
#include "pmu/cpu/identity.h"
#include "pmu/machine/clock.h"

#define STEPS 500000

static struct acpi acpi;
static const char *deadline_warning;

static uint64_t read_pm_timer(const struct pmu_timer *timer)
{
    (void)timer;
    return read_port(acpi.pm_timer_port);
}

static void find_clocks(void *argument)
{
    struct machine *machine = argument;
    struct pmu_timer pm_timer = {"the ACPI PM timer", 3579545,
                                 acpi.pm_timer_is_wide ? UINT32_MAX : 0xffffff, read_pm_timer};
    const struct pmu_timer *timers[2], *hpet = hpet_wake(acpi.hpet, acpi.io_apic);
    size_t count = 0;
    struct pmu_cpu cpu;

    if (acpi.pm_timer_port)
        timers[count++] = &pm_timer;
    if (hpet)
        timers[count++] = hpet;
    pmu_identify(&port_hw, &cpu);
    pmu_find_clock(&port_hw, &cpu, timers, count, &machine->clock);
    hpet_rest();
    deadline_warning = deadline_prepare(machine->clock.tsc_hz);
}

void machine_describe(struct machine *machine)
{
    char vendor[64] = "";
    EFI_TIME now;

    machine->ring0 = true;
    machine->default_steps = STEPS;
    for (size_t i = 0; i < sizeof vendor - 1 && system_table->FirmwareVendor[i]; i++)
        vendor[i] = (char)MIN(system_table->FirmwareVendor[i], '~');
    snprintf(machine->firmware, sizeof machine->firmware, "%s 0x%x, UEFI %u.%u", vendor,
             system_table->FirmwareRevision, system_table->Hdr.Revision >> 16,
             system_table->Hdr.Revision & 0xffff);
    if (!EFI_ERROR(system_table->RuntimeServices->GetTime(&now, NULL)))
        snprintf(machine->time, sizeof machine->time, "%04u-%02u-%02uT%02u:%02u:%02u",
                 now.Year % 10000, now.Month % 100, now.Day % 100, now.Hour % 100, now.Minute % 100,
                 now.Second % 100);

    acpi_read(&acpi);
    processors_describe(machine);
    display_describe(machine);
    port_on_core(machine->home_cpu, find_clocks, machine);
    if (deadline_warning)
        machine_warn(machine, "%s", deadline_warning);
}
