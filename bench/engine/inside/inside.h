/* The code that runs in a kernel's own address space: linked with the kernel's C library, and with
 * nothing writable within reach but the mailbox. Its names share a link with the user's, hence bc_.
 */
#ifndef ENGINE_INSIDE_H
#define ENGINE_INSIDE_H

#include "../mailbox.h"

struct bc {
    uint64_t random;
    uint64_t iterations;
};

#pragma GCC visibility push(hidden)

/* Runs the mailbox's order, once the constructors have run. */
__attribute__((noreturn)) void bc_carry_out_order(void);
__attribute__((noreturn, format(printf, 2, 3))) void bc_end(enum status status, const char *format,
                                                            ...);
void bc_run_constructors(void);

/* sampler.c and schedule.c */

struct sample {
    uint64_t iterations;
    bool longer; /* For a snippet: 2U copies. */
    bool empty;  /* No kernel code at all, just the reads. */
    bool stepped;
    int weight; /* What each instruction stepped in it adds to the trace. */
};

/* Is given the sample that has just ended, if any, and decides on the next. False: there is none.
 */
bool bc_schedule(const struct reading *last, struct sample *next);
/* Does the sampler owe a timed loop, or is it inside one? Then the kernel returned too early. */
const char *bc_sampler_complaint(void);
void bc_sampler_prepare(void);
void bc_run_snippet(struct bc *bc, const struct bc_snippet_ *snippet);
/* Why the last sample should be dropped. */
extern bool bc_hit_by_smi, bc_hit_by_nmi;

/* trace.c. The ports call these from their trap or signal handlers. */

struct tracer {
    bool timing;       /* Between the reads. */
    bool reached_stop; /* Stepping lasted to the end of the sample. */
    int weight;
    uint64_t traps, allowed, instructions, last_ip;
};
extern volatile struct tracer bc_tracer;

/* `*ip` is the next instruction. Returns false when the trap flag should be cleared. */
bool bc_on_step(uint64_t *ip);
void bc_on_profile_tick(uint64_t ip);
/* Records a fault or timeout. [stack_low, stack_high) is the part of the stack that can be read. */
void bc_on_fault(enum status status, const char *kind, uint64_t ip, uint64_t stack_pointer,
                 uint64_t stack_low, uint64_t stack_high);

#define PAGE_FAULT 14
/* Names an exception. `address` is what a page fault touched. */
const char *bc_fault_kind(unsigned vector, uint64_t address, uint64_t stack_low);

/* Each port's inside defines these. */

__attribute__((noreturn)) void bc_port_leave(void);
/* Zeroed, touched, and ending at a guard; NULL if there is no room. `*page_bytes` is the page size
 * wanted, and becomes the one used. `bytes` is a multiple of `align`. */
void *bc_port_alloc(size_t bytes, size_t align, uint64_t *page_bytes);
/* Zeroed and ending at a guard, but perhaps not touched yet. */
void *bc_port_alloc_area(size_t bytes);
void *bc_port_display(enum bc_caching caching, size_t *bytes);
/* Can the code at this address be read? */
bool bc_port_is_code(uint64_t address);

#pragma GCC visibility pop

#endif
