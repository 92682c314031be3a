/* Other cores, through the Platform Initialization specification's MP services, which GNU-EFI does
 * not declare. Only blocking calls are allowed once an application runs. */
#include "firmware.h"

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
        json_string(&machine->warnings, NULL, "the firmware gives no access to other cores");
    }
    has_answered = allocate(cpu_count, sizeof *has_answered);
    machine->cpu_count = (unsigned)cpu_count;
    machine->home_cpu = (unsigned)boot_cpu;
}

static void EFIAPI run_errand(void *argument)
{
    const struct errand *errand = argument;

    window_run(errand->work, errand->argument);
}

static void EFIAPI answer(void *flag)
{
    *(volatile bool *)flag = true;
}

/* A timeout resets the core with our state still in it, so it is only used to see if it starts. */
const char *port_on_core(unsigned cpu, void (*work)(void *), void *argument)
{
    struct errand errand = {work, argument};
    EFI_STATUS status = EFI_SUCCESS;

    if (cpu == boot_cpu) {
        window_run(work, argument);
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
