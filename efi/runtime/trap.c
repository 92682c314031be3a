/* Handling exceptions and interrupts inside the quiet window. The handler runs with the page tables
 * of whichever side was interrupted, so it touches only memory that both can reach. */
#include "efi/runtime/trap.h"

#include "efi/runtime/stubs.h"
#include "efi/x86/apic.h"
#include "efi/x86/cpu.h"
#include "efi/x86/switch.h"
#include "engine/base/ticks.h"
#include "engine/inside/inside_port.h"
#include "engine/inside/trace.h"
#include "engine/port/mailbox.h"

enum { DEBUG_TRAP = 1, NMI = 2, INVALID_OPCODE = 6, FIRST_INTERRUPT = 32, SPURIOUS = 0xff };
#define SYSCALL_OPCODE 0x050f

static void write_apic(enum apic_register offset, uint32_t value)
{
    uintptr_t base = bc_border.inside ? APIC_WINDOW : bc_controls.apic_base;

    if (bc_controls.x2apic)
        write_msr(X2APIC_MSR(offset), value);
    else
        *(volatile uint32_t *)(base + offset) = value;
}

/* Records why the kernel stopped, and makes the trap return to the engine. Returning with IRET
 * matters, because the processor blocks further NMIs until it runs one. */
static void stop_kernel(struct trap_frame *frame, enum status status, const char *kind)
{
    bool stack_is_mapped = read_cr3() == bc_controls.kernel_cr3;

    bc_on_fault(status, kind, frame->rip, frame->rsp, STACK_LOW, stack_is_mapped ? STACK_HIGH : 0);
    bc_border.request = REQUEST_LEAVE;
    frame->rip = (uintptr_t)bc_abandon;
    frame->cs = bc_controls.code_selector;
    frame->ss = bc_controls.stack_selector;
    frame->rflags = 2;
}

static void on_overflow(const struct trap_frame *frame)
{
    bc_on_profile_tick(frame->rip);
    for (unsigned i = 0; i < bc_controls.rearm.count; i++)
        write_msr(bc_controls.rearm.writes[i].msr, bc_controls.rearm.writes[i].value);
    write_apic(APIC_LVT_COUNTERS, VECTOR_OVERFLOW);
}

static void on_interrupt(struct trap_frame *frame)
{
    bool is_late = read_ticks() >= bc_controls.deadline;

    if (frame->vector == VECTOR_OVERFLOW && bc_border.inside)
        on_overflow(frame);
    else if (frame->vector == VECTOR_TIMER && bc_controls.profile_by_timer && bc_border.inside)
        bc_on_profile_tick(frame->rip);
    else if (bc_border.inside)
        bc_mailbox.report.nmis++;
    else if (frame->vector == NMI)
        bc_border.stray_nmis++;

    if (frame->vector != NMI && frame->vector != SPURIOUS)
        write_apic(APIC_EOI, 0);
    bc_border.expired |= is_late;
    if (is_late && bc_border.inside)
        stop_kernel(frame, STATUS_TIMEOUT, "timeout");
}

/* In the engine, only the bc_try_ functions are expected to fault. After any other fault the engine
 * cannot be trusted, so its work is abandoned and window_run() reports the fault. */
static void on_engine_fault(struct trap_frame *frame)
{
    if (frame->rip >= (uintptr_t)bc_probes_start && frame->rip < (uintptr_t)bc_probes_end) {
        frame->rip = (uintptr_t)bc_probe_failed;
        return;
    }
    bc_border.engine_fault =
        (struct engine_fault){frame->vector, frame->error, frame->rip, read_cr2()};
    write_cr3(bc_controls.engine_cr3);
    frame->rip = bc_controls.rescue_ip;
    frame->rsp = bc_controls.rescue_rsp;
    frame->rflags = 2;
}

static void on_kernel_fault(struct trap_frame *frame)
{
    struct ending *ending = &bc_mailbox.report.ending;

    if (frame->vector == DEBUG_TRAP && bc_mailbox.order.task == TASK_STEP) {
        if (!bc_on_step(&frame->rip))
            frame->rflags &= ~FLAG_TRAP;
    } else if (frame->vector == INVALID_OPCODE && bc_port_is_code(frame->rip) &&
               *(const uint16_t *)frame->rip == SYSCALL_OPCODE) {
        frame->rcx = frame->rip + 2;
        frame->rip = (uintptr_t)bc_syscall_entry;
    } else {
        ending->has_address = frame->vector == PAGE_FAULT;
        ending->address = read_cr2();
        stop_kernel(frame, STATUS_FAULT,
                    bc_fault_kind((unsigned)frame->vector, ending->address, STACK_LOW));
    }
}

void bc_on_trap(struct trap_frame *frame)
{
    /* The APIC's priority blocks real interrupts below VECTOR_TIMER. If a kernel raises such a
     * vector, it ran an INT instruction, and that counts as a fault. */
    if (frame->vector == NMI || frame->vector >= VECTOR_TIMER ||
        (frame->vector >= FIRST_INTERRUPT && !bc_border.inside))
        on_interrupt(frame);
    else if (bc_border.inside)
        on_kernel_fault(frame);
    else
        on_engine_fault(frame);
}
