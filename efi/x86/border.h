/* The border between the engine and a kernel's address space: the data that both sides can see.
 * switch.h has the functions that cross it. */
#ifndef EFI_X86_BORDER_H
#define EFI_X86_BORDER_H

#include <barecycle.h>
#include <stdbool.h>
#include <stdint.h>

#include "pmu/passes/program.h"

/* Addresses in a kernel's address space. The image itself stays where the firmware loaded it. */
#define HEAP_START UINT64_C(0x200000000000)
#define BLOCKS_START UINT64_C(0x400000000000)
#define STACK_BYTES (UINT64_C(8) << 20)
#define STACK_LOW UINT64_C(0x600000200000)
#define STACK_HIGH (STACK_LOW + STACK_BYTES)
#define APIC_WINDOW UINT64_C(0x604000000000)

/* The APIC's priority is set so that only vectors from 0xf0 get through. */
#define VECTOR_TIMER 0xf0
#define VECTOR_OVERFLOW 0xf1

/* Why the kernel's side has switched back to the engine: it has finished, or it wants memory. */
enum request { REQUEST_LEAVE, REQUEST_BLOCK, REQUEST_HEAP, REQUEST_DISPLAY };

/* A fault in barecycle's own code. `address` is that of the last page fault. */
struct engine_fault {
    uint64_t vector, error, ip, address;
};

/* The state that both sides write. */
struct border {
    volatile bool inside;         /* The kernel's side is running. */
    volatile bool expired;        /* An interrupt has come after the deadline. */
    volatile unsigned stray_nmis; /* NMIs that came while the engine was running. */
    uint64_t kernel_rsp;          /* Where the kernel's side continues after a request. */
    enum request request;
    uint64_t bytes, align, page_bytes, heap_used, answer; /* A request's arguments and result. */
    enum bc_caching caching;
    struct engine_fault engine_fault;
};

/* The stack as a trap handler finds it. Changes take effect when the handler returns. */
struct trap_frame {
    uint64_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax;
    uint64_t vector, error, rip, cs, rflags, rsp, ss;
};

/* The state that a kernel can read but not write, so that it cannot damage the way back. */
struct controls {
    uint64_t engine_rsp, engine_cr3, kernel_cr3;
    void (*on_trap)(struct trap_frame *frame);
    uint64_t deadline; /* A value of the time-stamp counter. */
    uint64_t code_selector, stack_selector;
    bool x2apic, profile_by_timer;
    uintptr_t apic_base;
    uint64_t rescue_ip, rescue_rsp; /* Where the engine continues after a fault of its own. */
    struct pmu_rearm rearm; /* The MSR writes that restart a profile's counter after an overflow. */
};

/* Puts a variable in the pages that a kernel can only read. */
#define IN_TABLE_PAGES __attribute__((section(".bss.bc_tables")))

#pragma GCC visibility push(hidden)
extern struct border bc_border;
extern struct controls bc_controls;
#pragma GCC visibility pop

#endif
