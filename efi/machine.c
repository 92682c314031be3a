/* What the firmware knows of the machine, its clocks, and the memory for kernels. */
#include <stdio.h>

#include "firmware.h"

#define STEPS 500000
#define FIRMWARE_BYTES (UINT64_C(48) << 20) /* Left to firmware and the engine, and per case: */
#define ENGINE_BYTES_PER_CASE 4096
#define LEAST_BYTES (UINT64_C(24) << 20)

static struct acpi acpi;
static const char *deadline_warning;
static EFI_PHYSICAL_ADDRESS pool_start;
static UINTN pool_pages;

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
    window_run(find_clocks, machine);
    json_optional(&machine->warnings, NULL, deadline_warning);
}

static EFI_MEMORY_DESCRIPTOR largest_free_range(void)
{
    EFI_MEMORY_DESCRIPTOR largest = {0};
    UINTN size = 0, key, stride = 0;
    UINT32 version;

    boot_services->GetMemoryMap(&size, NULL, &key, &stride, &version);
    size += 1024; /* Allocating it makes it longer. */
    char *map = allocate(size, 1);
    if (EFI_ERROR(boot_services->GetMemoryMap(&size, (void *)map, &key, &stride, &version)))
        size = 0;
    for (UINTN at = 0; at < size; at += stride) {
        const EFI_MEMORY_DESCRIPTOR *range = (void *)(map + at);

        if (range->Type == EfiConventionalMemory && range->NumberOfPages > largest.NumberOfPages)
            largest = *range;
    }
    release(map);
    return largest;
}

/* The top of the range stays free, since firmware allocates downwards. */
bool machine_take_memory(size_t cases, struct error *error)
{
    uint64_t kept = FIRMWARE_BYTES + cases * ENGINE_BYTES_PER_CASE;

    if (pool_pages > 0)
        return true;
    EFI_MEMORY_DESCRIPTOR range = largest_free_range();
    uint64_t bytes = range.NumberOfPages * PAGE_BYTES;
    if (bytes < kept + LEAST_BYTES)
        return error_set(
            error, "the plan needs %llu MiB of memory in one piece, and there are %llu",
            (unsigned long long)(kept + LEAST_BYTES) >> 20, (unsigned long long)bytes >> 20);

    pool_start = range.PhysicalStart;
    if (EFI_ERROR(boot_services->AllocatePages(AllocateAddress, EfiLoaderData,
                                               (bytes - kept) / PAGE_BYTES, &pool_start)))
        return error_set(error, "the firmware does not hand out its free memory");
    pool_pages = (bytes - kept) / PAGE_BYTES;
    arena_prepare(pool_start, pool_pages * PAGE_BYTES, &frame_buffer);
    return true;
}

void machine_return_memory(void)
{
    if (pool_pages > 0)
        boot_services->FreePages(pool_start, pool_pages);
}
