/* Settings for port_hw and port_probe(), which hardware.c defines. */
#ifndef EFI_X86_HARDWARE_H
#define EFI_X86_HARDWARE_H

#include "pmu/counters/probe.h"

/* What port_probe() must leave alone. */
extern struct pmu_limits hardware_limits;

#endif
