/* The High Precision Event Timer. It has a known rate, against which the time-stamp counter is
 * measured. Through the I/O APIC it can also send an NMI at a set time, which ends a kernel that
 * hangs with interrupts off. */
#ifndef EFI_X86_HPET_H
#define EFI_X86_HPET_H

#include <stdbool.h>
#include <stdint.h>

#include "pmu/base/hw.h"

/* Returns the HPET as a timer, or NULL if there is no usable one. It must be called in the boot
 * core's window, where the firmware cannot be in the middle of using the HPET. */
const struct pmu_timer *hpet_find(uint64_t address, uint64_t io_apic);
/* These start and stop the counter, unless the firmware runs it. */
void hpet_start(void);
void hpet_rest(void);
/* Tries pairs of a comparator and an I/O APIC pin. Returns true once a pair has delivered an
 * NMI. */
bool hpet_find_route(uint64_t ticks_per_ms);
/* Sends the calling core an NMI after that long. It does nothing if no route was found. */
void hpet_arm(uint64_t milliseconds);
/* Cancels the NMI, and restores the comparator and the pin. */
void hpet_disarm(void);

#endif
