/* Ending a kernel that hangs. The APIC's timer interrupts it at the deadline. In case the kernel
 * has turned interrupts off, the HPET sends an NMI a little later. These functions are for use
 * inside the quiet window. */
#ifndef EFI_X86_DEADLINE_H
#define EFI_X86_DEADLINE_H

#include <stdbool.h>
#include <stdint.h>

/* These three prepare the timers, and are called once, in this order. The first measures the
 * APIC's timer. The second needs no window. The third tries the HPET, and may be left out. */
void deadline_measure_timer(void);
void deadline_set_clock(uint64_t tsc_hz);
void deadline_find_nmi(void);
/* Returns NULL, or a warning that says which hangs cannot be ended on this machine. */
const char *deadline_warning(void);

/* Starts both timers. With `profile_by_timer`, the APIC's timer interrupts often enough to take a
 * profile as well. */
void deadline_arm(uint64_t timeout_ms, bool profile_by_timer);
/* Stops both timers, and masks the counters' overflow interrupt. */
void deadline_disarm(void);

#endif
