/* The border between the engine and a kernel's address space: what both sides can see, and the
 * switch from one to the other. */
#ifndef X86_BORDER_H
#define X86_BORDER_H

#include <mailbox.h>

#include "cpu.h"

/* Where things are for a kernel. The image itself stays where firmware loaded it. */
#define HEAP_START UINT64_C(0x200000000000)
#define BLOCKS_START UINT64_C(0x400000000000)
#define STACK_BYTES (UINT64_C(8) << 20)
#define STACK_LOW UINT64_C(0x600000200000)
#define STACK_HIGH (STACK_LOW + STACK_BYTES)
#define APIC_WINDOW UINT64_C(0x604000000000)

/* The APIC's priority is set so that only vectors from 0xf0 get through. */
#define VECTOR_TIMER 0xf0
#define VECTOR_OVERFLOW 0xf1

enum request { REQUEST_LEAVE, REQUEST_BLOCK, REQUEST_HEAP, REQUEST_DISPLAY };

/* A kernel can write this. switch.S knows the first two members. */
struct border {
    volatile bool inside, expired;
    volatile unsigned stray_nmis; /* While the engine itself was running. */
    uint64_t kernel_rsp;
    enum request request;
    uint64_t bytes, align, page_bytes, heap_used, answer;
    enum bc_caching caching;
};

/* A kernel can only read this. switch.S knows the first three members. */
struct controls {
    uint64_t engine_rsp, engine_cr3, kernel_cr3;
    uint64_t deadline; /* In ticks. */
    uint64_t code_selector, stack_selector;
    bool x2apic, profile_by_timer;
    uintptr_t apic_base;
    struct pmu_rearm rearm;
};
#define IN_TABLE_PAGES __attribute__((section(".bss.bc_tables")))

struct trap_frame {
    uint64_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax;
    uint64_t vector, error, rip, cs, rflags, rsp, ss;
};

#pragma GCC visibility push(hidden)
extern struct border bc_border;
extern struct controls bc_controls;

/* switch.S */

#define TRAP_STUB_BYTES 16
extern const char bc_trap_stubs[];
/* A fault between these two makes the access return false. */
extern const char bc_probes_start[], bc_probes_end[], bc_probe_failed[];
bool bc_try_read_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t *value);
bool bc_try_write_msr(const struct pmu_hw *hw, uint32_t msr, uint64_t value);
bool bc_try_read_pmc(const struct pmu_hw *hw, uint32_t index, uint64_t *value);
void bc_spin(const struct pmu_hw *hw, uint64_t iterations);
void bc_call_on_stack(void (*function)(void *), void *argument, void *stack_top);

/* The engine calls these, and they return when the kernel's side calls bc_yield() or is stopped. */
void bc_start_inside(void (*function)(void), uint64_t stack_top);
void bc_resume_inside(uint64_t kernel_rsp);
/* Returns the kernel's stack pointer through `kernel_rsp`. */
void bc_yield(uint64_t *kernel_rsp);
/* Goes back to the engine without touching the kernel's stack. */
extern const char bc_abandon[];

/* runtime/ */

void bc_on_trap(struct trap_frame *frame);
/* The two ways in: once for the C library and the constructors, then once per entry. */
void bc_runtime_start(void);
void bc_runtime_enter(void);
#pragma GCC visibility pop

#endif
