/* Running work on other cores, through the MP services of the Platform Initialization
 * specification, which GNU-EFI does not declare. Once an application runs, that specification
 * allows only the blocking calls. */
#include "efi/machine/processors.h"

#include <efi.h>

#include "efi/base/firmware.h"
#include "efi/machine/display.h"
#include "efi/runtime/trap.h"
#include "efi/x86/apic.h"
#include "efi/x86/window.h"
#include "engine/base/memory.h"
#include "engine/port/port.h"
#include "pmu/cpu/identity.h"

#define MP_SERVICES_GUID                                   \
    {                                                      \
        0x3fdda605, 0xa76e, 0x4f46,                        \
        {                                                  \
            0xad, 0x29, 0x12, 0xf4, 0x53, 0x1b, 0x3d, 0x08 \
        }                                                  \
    }
#define ANSWER_MICROSECONDS 5000000

struct processor {
    UINT64 apic_id;
    UINT32 flags, package, core, thread;
    UINT32 extended[6];
};

struct mp_services {
    EFI_STATUS(EFIAPI *count)(struct mp_services *self, UINTN *all, UINTN *enabled);
    EFI_STATUS(EFIAPI *describe)(struct mp_services *self, UINTN cpu, struct processor *processor);
    void *start_all;
    EFI_STATUS(EFIAPI *start)
    (struct mp_services *self, void(EFIAPI *procedure)(void *), UINTN cpu, EFI_EVENT done,
     UINTN microseconds, void *argument, BOOLEAN *finished);
    void *switch_boot_core, *enable;
    EFI_STATUS(EFIAPI *who_am_i)(struct mp_services *self, UINTN *cpu);
};

struct errand {
    void (*work)(void *);
    void *argument;
};

static struct mp_services *services;
static UINTN boot_cpu, cpu_count = 1;
static bool *has_answered;

void processors_describe(struct machine *machine)
{
    UINTN enabled;

    services = find_protocol(NULL, (EFI_GUID)MP_SERVICES_GUID);
    if (!services || EFI_ERROR(services->count(services, &cpu_count, &enabled)) ||
        EFI_ERROR(services->who_am_i(services, &boot_cpu))) {
        services = NULL;
        boot_cpu = 0;
        cpu_count = 1;
        machine_warn(machine, "the firmware gives no access to other cores");
    }
    has_answered = allocate(cpu_count, sizeof *has_answered);
    machine->cpu_count = (unsigned)cpu_count;
    machine->home_cpu = (unsigned)boot_cpu;
}

static void EFIAPI run_errand(void *argument)
{
    const struct errand *errand = argument;

    window_run(bc_on_trap, errand->work, errand->argument);
}

static void EFIAPI answer(void *flag)
{
    *(volatile bool *)flag = true;
}

/* When a call times out, the firmware resets the core, which could happen with the quiet window
 * open. So only a first, empty call has a timeout, to learn whether the core starts at all. */
const char *port_on_core(unsigned cpu, void (*work)(void *), void *argument)
{
    struct errand errand = {work, argument};
    EFI_STATUS status = EFI_SUCCESS;

    if (cpu == boot_cpu) {
        run_errand(&errand);
    } else {
        if (!has_answered[cpu])
            status = services->start(services, answer, cpu, NULL, ANSWER_MICROSECONDS,
                                     &has_answered[cpu], NULL);
        if (!EFI_ERROR(status))
            status = services->start(services, run_errand, cpu, NULL, 0, &errand, NULL);
    }
    display_tidy();
    if (status == EFI_INVALID_PARAMETER)
        return "the firmware has disabled it";
    return EFI_ERROR(status) ? "the firmware could not start it" : NULL;
}

const char *port_sibling(unsigned cpu, const struct pmu_cpu *identity)
{
    struct processor other;

    if (!services || identity->hypervisor)
        return "unknown";
    for (UINTN i = 0; i < cpu_count; i++)
        if (i != cpu && !EFI_ERROR(services->describe(services, i, &other)) &&
            other.apic_id >> identity->thread_bits == identity->apic_id >> identity->thread_bits)
            return i == boot_cpu ? "the boot core, polling" : "parked by firmware";
    return "none";
}
