/* port_enter(): one entry into a kernel. It resets the kernel's memory, starts the counters, arms
 * the deadline, and switches to the kernel's address space and back. */
#include "efi/runtime/start.h"
#include "efi/x86/apic.h"
#include "efi/x86/arena.h"
#include "efi/x86/border.h"
#include "efi/x86/deadline.h"
#include "efi/x86/offsets.h"
#include "efi/x86/switch.h"
#include "efi/x86/window.h"
#include "engine/port/mailbox.h"
#include "engine/port/plugin.h"
#include "engine/port/port.h"
#include "pmu/base/msr.h"
#include "pmu/passes/program.h"

/* Runs `function` in the kernel's address space, and answers its requests for memory until it
 * leaves or is stopped. */
static void cross(void (*function)(void), uint64_t timeout_ms, bool profile_by_timer)
{
    struct ending *ending = &bc_mailbox.report.ending;

    /* This status stands unless the kernel's side reports another. */
    ending->status = STATUS_TIMEOUT;
    bc_border.request = REQUEST_LEAVE;
    window_reset_core();
    deadline_arm(timeout_ms, profile_by_timer);
    bc_start_inside(function, STACK_HIGH);
    while (bc_border.request != REQUEST_LEAVE) {
        arena_serve();
        bc_border.request = REQUEST_LEAVE;
        bc_resume_inside(bc_border.kernel_rsp);
    }
    window_reset_core();
    deadline_disarm();
}

/* Starts the C library and runs the user's constructors, on the first call only. If that goes
 * wrong, every case ends with the same reason. */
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
    bc_plugin.stubs_start = (uintptr_t)bc_trap_stubs;
    bc_plugin.stubs_end = bc_plugin.stubs_start + 256 * TRAP_STUB_BYTES;
    const char *problem = start_counting(counting, &undo);
    cross(bc_runtime_enter, timeout_ms, by_timer);
    pmu_restore(&port_hw, &undo);
    return problem;
}
