/* The quiet window: a stretch of time in which one core runs only our code. The core has our
 * descriptor tables and stack, the firmware's interrupts are masked, and no firmware may be called.
 * Only one core has a window open at a time. */
#ifndef EFI_X86_WINDOW_H
#define EFI_X86_WINDOW_H

#include <stdbool.h>

#include "efi/x86/apic.h"
#include "efi/x86/border.h"

/* The APIC of the core whose window is open. */
extern struct apic window_apic;

/* Opens the window on the calling core, calls `work`, and restores the firmware's state. In
 * between, every exception and interrupt goes to `on_trap`. If the engine itself faults, `work` is
 * abandoned, `after_fault` is called while the window is still open, and the fault is returned.
 * Otherwise this returns NULL. */
const struct engine_fault *window_run(void (*on_trap)(struct trap_frame *), void (*work)(void *),
                                      void *argument, void (*after_fault)(void));
/* Undoes what a kernel may have done to the control, descriptor table and vector registers. */
void window_reset_core(void);
/* Returns true if page tables can forbid execution on this core. */
bool window_has_no_execute(void);

#endif
