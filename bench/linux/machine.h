/* The machine as a Linux process sees it. */
#ifndef LINUX_MACHINE_H
#define LINUX_MACHINE_H

#include "engine/port/machine.h"

void machine_describe(struct machine *machine);

#endif
