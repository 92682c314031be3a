/* Describing the machine to the engine. */
#ifndef EFI_MACHINE_DESCRIBE_H
#define EFI_MACHINE_DESCRIBE_H

#include "engine/port/machine.h"

/* Fills in `machine`, and measures the timers that end a kernel that hangs. It is called once,
 * before anything runs on a core. */
void machine_describe(struct machine *machine);

#endif
