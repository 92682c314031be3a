/* One entry into a kernel: counters on, deadline armed, across the border and back. */
#include "window.h"

#define PROFILE_HZ 10301
#define NMI_DELAY_MS 50 /* The NMI is the last resort, so it comes after the timer. */

static uint64_t ticks_per_ms;
static double counts_per_tick;

const char *deadline_prepare(uint64_t tsc_hz)
{
    ticks_per_ms = tsc_hz ? tsc_hz / 1000 : 3000000;
    counts_per_tick = apic_timer_rate(&window_apic, ticks_per_ms);
    if (hpet_find_route(ticks_per_ms))
        return NULL;
    return counts_per_tick > 0
               ? "no HPET delivers an NMI, so a hang with interrupts off needs a reset"
               : "neither the APIC timer nor an HPET works, so a hang needs a reset";
}

static void arm_deadline(uint64_t timeout_ms, bool profile_by_timer)
{
    uint64_t ticks = timeout_ms * ticks_per_ms;
    /* A little late, since a tick that comes early would have to wait for the next. */
    uint64_t period = profile_by_timer ? ticks_per_ms * 1000 / PROFILE_HZ : ticks + ticks / 32;

    bc_border.expired = false;
    bc_controls.profile_by_timer = profile_by_timer;
    bc_controls.deadline = read_ticks() + ticks;
    hpet_arm(timeout_ms + timeout_ms / 16 + NMI_DELAY_MS);
    apic_start_timer(&window_apic, VECTOR_TIMER, (uint64_t)((double)period * counts_per_tick));
}

/* An interrupt of ours that is left pending or in service would go to firmware, or block its own.
 */
static void disarm_deadline(void)
{
    hpet_disarm();
    apic_stop_timer(&window_apic);
    apic_write(&window_apic, APIC_LVT_COUNTERS, APIC_MASKED | VECTOR_OVERFLOW);
    apic_write(&window_apic, APIC_PRIORITY, 0xe0);
    bc_controls.deadline = UINT64_MAX;
    for (int tries = 0; tries < 100; tries++) {
        if (apic_read(&window_apic, APIC_IN_SERVICE_TOP) & APIC_OUR_VECTORS)
            apic_write(&window_apic, APIC_EOI, 0);
        else if (apic_read(&window_apic, APIC_PENDING_TOP) & APIC_OUR_VECTORS)
            __asm__ volatile("sti; nop; nop; cli" ::: "memory");
        else
            break;
    }
}

static void cross(void (*function)(void), uint64_t timeout_ms, bool profile_by_timer)
{
    struct ending *ending = &bc_mailbox.report.ending;

    ending->status = STATUS_TIMEOUT; /* Unless the other side says how it ended. */
    bc_border.request = REQUEST_LEAVE;
    window_reset_core();
    arm_deadline(timeout_ms, profile_by_timer);
    bc_start_inside(function, STACK_HIGH);
    while (bc_border.request != REQUEST_LEAVE) {
        arena_serve();
        bc_border.request = REQUEST_LEAVE;
        bc_resume_inside(bc_border.kernel_rsp);
    }
    window_reset_core();
    disarm_deadline();
}

/* The constructors run once. If they go wrong, so does every case, for the same reason. */
static bool start_runtime(uint64_t timeout_ms)
{
    static struct ending outcome;
    static bool tried;
    struct ending *ending = &bc_mailbox.report.ending;

    if (!tried) {
        tried = true;
        cross(bc_runtime_start, timeout_ms, false);
        if (ending->status == STATUS_OK && !arena_save(bc_border.heap_used))
            *ending = (struct ending){.status = STATUS_FAILED,
                                      .reason = "there is no memory for a copy of the globals"};
        outcome = *ending;
    }
    *ending = outcome;
    return outcome.status == STATUS_OK;
}

static const char *start_counting(const struct counting *counting, struct pmu_undo *undo)
{
    struct order *order = &bc_mailbox.order;
    const char *problem = NULL;

    if (counting->pass) {
        problem = pmu_start(&port_hw, counting->pmu, counting->events, counting->pass,
                            &order->reads, undo);
    } else if (counting->profile) {
        apic_write(&window_apic, APIC_LVT_COUNTERS, VECTOR_OVERFLOW);
        problem = pmu_start_profile(&port_hw, counting->pmu, counting->profile,
                                    profile_period(counting->profile), &bc_controls.rearm, undo);
    }
    if (problem)
        order->reads = (struct pmu_reads){.pmc_count = 0};
    return problem;
}

const char *port_enter(const struct counting *counting)
{
    bool by_timer = bc_mailbox.order.task == TASK_PROFILE && !counting->profile;
    uint64_t timeout_ms = bc_mailbox.order.timeout_ms;
    struct pmu_undo undo = {.count = 0};

    if (!start_runtime(timeout_ms))
        return NULL;
    arena_reset();
    const char *problem = start_counting(counting, &undo);
    cross(bc_runtime_enter, timeout_ms, by_timer);
    pmu_restore(&port_hw, &undo);
    return problem;
}
