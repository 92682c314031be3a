/* The machine's cores. The source also defines port_on_core(), which runs work on one of them. */
#ifndef EFI_MACHINE_PROCESSORS_H
#define EFI_MACHINE_PROCESSORS_H

#include "engine/port/machine.h"

/* Counts the cores and finds the one that the image was started on. This must come before any call
 * to port_on_core(). */
void processors_describe(struct machine *machine);

#endif
