/* The machine's cores. The source also defines port_on_core(), which runs work on one of them. */
#ifndef EFI_MACHINE_PROCESSORS_H
#define EFI_MACHINE_PROCESSORS_H

#include <efi.h>
#include <stdbool.h>

#include "engine/plan/plan.h"
#include "engine/port/machine.h"
#include "pmu/cpu/identity.h"

/* Counts the cores and finds the one that the image was started on. Without this call, that core is
 * the only one, and has the number 0. */
void processors_describe(struct machine *machine);
/* Sets how long one call of port_on_core() may take, from the timeouts that the plan allows. */
void processors_set_timeout(const struct plan *plan);
/* Returns true if that core is an SMT sibling of the boot core. */
bool processors_share_boot_core(unsigned cpu, const struct pmu_cpu *identity);
/* Returns the number of the calling core. Any core may call it, outside its window. */
unsigned processors_who_am_i(void);
/* Runs the procedure on all other cores at once. Returns when they have finished or been reset. */
void processors_start_all(void(EFIAPI *procedure)(void *));
/* Returns true once the firmware has been asked to start any core but the boot core. */
bool processors_others_were_started(void);

#endif
