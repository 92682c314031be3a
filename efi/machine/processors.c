/* Running work on other cores, through the MP services of the Platform Initialization
 * specification, which GNU-EFI does not declare. Once an application runs, that specification
 * allows only the blocking calls. */
#include "efi/machine/processors.h"

#include <efi.h>

#include "efi/base/firmware.h"
#include "efi/machine/display.h"
#include "efi/runtime/trap.h"
#include "efi/stages/crash.h"
#include "efi/stages/stages.h"
#include "efi/x86/deadline.h"
#include "efi/x86/hpet.h"
#include "efi/x86/window.h"
#include "engine/base/macros.h"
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
#define ANSWER_SECONDS 5
#define START_TRIES 3
/* A window lasts a few seconds and then one entry more. An entry that steps or that repeats a slow
 * kernel is allowed several times the plan's timeout. */
#define LEAST_TIMEOUT_SECONDS 300
#define TIMEOUTS_IN_A_WINDOW 16
#define STEPS_A_SECOND 5000

struct processor {
    UINT64 apic_id;
    UINT32 flags, package, core, thread;
    UINT32 extended[6];
};

struct mp_services {
    EFI_STATUS(EFIAPI *count)(struct mp_services *self, UINTN *all, UINTN *enabled);
    EFI_STATUS(EFIAPI *describe)(struct mp_services *self, UINTN cpu, struct processor *processor);
    EFI_STATUS(EFIAPI *start_all)
    (struct mp_services *self, void(EFIAPI *procedure)(void *), BOOLEAN one_by_one, EFI_EVENT done,
     UINTN microseconds, void *argument, UINTN **failed);
    EFI_STATUS(EFIAPI *start)
    (struct mp_services *self, void(EFIAPI *procedure)(void *), UINTN cpu, EFI_EVENT done,
     UINTN microseconds, void *argument, BOOLEAN *finished);
    void *switch_boot_core, *enable;
    EFI_STATUS(EFIAPI *who_am_i)(struct mp_services *self, UINTN *cpu);
};

/* A core takes a task by changing its state, so one that starts late finds nothing to do. */
static struct {
    void (*work)(void *);
    void *argument;
    enum { WITHDRAWN, OFFERED, TAKEN, DONE } state;
    const struct engine_fault *fault;
} task;

static struct mp_services *services;
static UINTN boot_cpu, cpu_count = 1;
static bool *has_answered;
static bool others_were_started;
static uint64_t timeout_seconds = LEAST_TIMEOUT_SECONDS;

void processors_describe(struct machine *machine)
{
    UINTN enabled;

    services = find_protocol(NULL, (EFI_GUID)MP_SERVICES_GUID);
    if (!services || EFI_ERROR(services->count(services, &cpu_count, &enabled)) ||
        EFI_ERROR(services->who_am_i(services, &boot_cpu)) || boot_cpu >= cpu_count) {
        services = NULL;
        boot_cpu = 0;
        cpu_count = 1;
        machine_warn(machine, "the firmware gives no access to other cores");
    }
    has_answered = allocate(cpu_count, sizeof *has_answered);
    machine->cpu_count = (unsigned)cpu_count;
    machine->home_cpu = (unsigned)boot_cpu;
}

void processors_set_timeout(const struct plan *plan)
{
    int64_t longest = 0;

    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++)
        longest = MAX(longest, job_number(job, KEY_TIMEOUT, 0) * TIMEOUTS_IN_A_WINDOW / 1000 +
                                   job_number(job, KEY_STEPS, 0) / STEPS_A_SECOND);
    timeout_seconds = LEAST_TIMEOUT_SECONDS + (uint64_t)longest;
}

static void EFIAPI run_task(void *unused)
{
    (void)unused;
    if (!__sync_bool_compare_and_swap(&task.state, OFFERED, TAKEN))
        return;
    if (task.work)
        task.fault = window_run(0, bc_on_trap, task.work, task.argument, deadline_disarm);
    __atomic_store_n(&task.state, DONE, __ATOMIC_RELEASE);
}

static void offer(void (*work)(void *), void *argument)
{
    task.work = work;
    task.argument = argument;
    task.fault = NULL;
    __atomic_store_n(&task.state, OFFERED, __ATOMIC_RELEASE);
}

/* Some firmware now and then fails to start a core, so that is tried again. Work that has begun is
 * never repeated. When it overruns, the firmware resets the core with its window open. */
static const char *dispatch(unsigned cpu, void (*work)(void *), void *argument, uint64_t seconds)
{
    others_were_started = true;
    for (int try = 0; try < START_TRIES; try++) {
        watchdog_feed(seconds);
        offer(work, argument);
        EFI_STATUS status =
            services->start(services, run_task, cpu, NULL, seconds * 1000000, NULL, NULL);

        switch (__sync_val_compare_and_swap(&task.state, OFFERED, WITHDRAWN)) {
        case DONE:
            return NULL;
        case TAKEN:
            hpet_disarm();
            return "it did not come back, and the firmware has reset it";
        default:
            if (status == EFI_INVALID_PARAMETER)
                return "the firmware has disabled it";
        }
    }
    return "the firmware could not start it";
}

/* The first call to a core is an empty one, so that a core that never starts is soon given up. */
static const char *ping(unsigned cpu)
{
    if (has_answered[cpu])
        return NULL;
    stage_begin(STAGE_CORES);

    const char *problem = dispatch(cpu, NULL, NULL, ANSWER_SECONDS);
    has_answered[cpu] = !problem;
    return problem;
}

const char *port_on_core(unsigned cpu, void (*work)(void *), void *argument)
{
    const char *problem = NULL;

    if (cpu == boot_cpu) {
        watchdog_feed(timeout_seconds);
        offer(work, argument);
        run_task(NULL);
    } else {
        problem = ping(cpu);
        problem = problem ? problem : dispatch(cpu, work, argument, timeout_seconds);
    }
    display_tidy();
    if (task.fault)
        crash(task.fault);
    return problem;
}

unsigned processors_who_am_i(void)
{
    UINTN cpu = cpu_count;

    services->who_am_i(services, &cpu);
    return (unsigned)cpu;
}

void processors_start_all(void(EFIAPI *procedure)(void *))
{
    others_were_started = true;
    watchdog_feed(timeout_seconds);
    services->start_all(services, procedure, FALSE, NULL, timeout_seconds * 1000000, NULL, NULL);
}

bool processors_others_were_started(void)
{
    return others_were_started;
}

static bool are_siblings(unsigned cpu, const struct pmu_cpu *identity, UINTN other_cpu)
{
    struct processor other;

    return other_cpu != cpu && !EFI_ERROR(services->describe(services, other_cpu, &other)) &&
           other.apic_id >> identity->thread_bits == identity->apic_id >> identity->thread_bits;
}

bool processors_share_boot_core(unsigned cpu, const struct pmu_cpu *identity)
{
    return services && !identity->hypervisor && are_siblings(cpu, identity, boot_cpu);
}

const char *port_sibling(unsigned cpu, const struct pmu_cpu *identity)
{
    if (!services || identity->hypervisor)
        return "unknown";
    if (are_siblings(cpu, identity, boot_cpu))
        return "the boot core, polling";
    for (UINTN i = 0; i < cpu_count; i++)
        if (are_siblings(cpu, identity, i))
            return "parked by firmware";
    return "none";
}
