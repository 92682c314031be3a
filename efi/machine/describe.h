/* Describing the machine to the engine. */
#ifndef EFI_MACHINE_DESCRIBE_H
#define EFI_MACHINE_DESCRIBE_H

#include <stdbool.h>

#include "engine/catalog/cores.h"
#include "engine/port/machine.h"

/* Goes through the stages that fill in `machine` and set up `cores`, and probes the boot core. Its
 * counters are left alone unless `counting`. A later call does only what is still missing. */
void machine_describe(struct machine *machine, struct cores *cores, bool counting);
/* Marks each core in use that shares its physical core with the boot core, and warns of it. */
void machine_check_siblings(struct cores *cores);

#endif
