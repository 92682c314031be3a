/* The quiet window: a core with our own tables and stack, and no firmware on it. */
#ifndef X86_WINDOW_H
#define X86_WINDOW_H

#include <port.h>

#include "apic.h"
#include "border.h"

/* window.c */

/* The APIC of the core whose window is open. */
extern struct apic window_apic;

/* Opens the window on the calling core, calls `work`, and puts everything back. */
void window_run(void (*work)(void *), void *argument);
/* Undoes what a kernel may have done to the control, table and vector registers. */
void window_reset_core(void);
bool window_has_no_execute(void);

/* arena.c: all memory that a kernel can reach. */

struct frame_buffer {
    uint64_t base, bytes;
    bool was_used;
};

/* Takes over physical memory, and maps the image and the stack. Outside the window. */
void arena_prepare(uint64_t base, uint64_t bytes, struct frame_buffer *frame_buffer);
/* Keeps the globals and the heap as they are now. False if there is no room. */
bool arena_save(uint64_t heap_used);
/* Forgets all allocations, and puts the globals and the heap back as they were saved. */
void arena_reset(void);
/* Answers the request in bc_border. */
void arena_serve(void);

/* paging.c */

#define MAP_WRITE BIT(1)
#define MAP_UNCACHED (BIT(3) | BIT(4))
#define MAP_WRITE_COMBINED (BIT(3) | BIT(7)) /* Entry 5 of the PAT; for small pages only. */
#define MAP_CODE BIT(9)

/* Frames come from the bottom, and page tables from the top. */
struct pool {
    uint64_t bottom, top;
};

/* Returns 0 if there is no room. */
uint64_t pool_take(struct pool *pool, uint64_t bytes, uint64_t align);
/* Makes an empty address space. Returns its fourth-level table, and the value for CR3. */
uint64_t *paging_new(struct pool *pool, uint64_t *cr3);
bool paging_map(struct pool *pool, uint64_t *root, uint64_t virtual_start, uint64_t physical_start,
                uint64_t bytes, uint64_t page_bytes, uint64_t flags);

/* hpet.c: an NMI at a set time, which also ends a hang with interrupts off. */

/* Returns the HPET as a timer of known rate, running until hpet_rest(); or NULL. */
const struct pmu_timer *hpet_wake(uint64_t address, uint64_t io_apic);
void hpet_rest(void);
/* Looks for a comparator and a pin that do deliver an NMI. */
bool hpet_find_route(uint64_t ticks_per_ms);
void hpet_arm(uint64_t milliseconds);
void hpet_disarm(void);

/* enter.c */

/* Measures the two timers that end a hang. Returns NULL, or a warning if one is missing. */
const char *deadline_prepare(uint64_t tsc_hz);

#endif
