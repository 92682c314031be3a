/* Settings for port_hw and port_probe(), which hardware.c defines. */
#ifndef EFI_X86_HARDWARE_H
#define EFI_X86_HARDWARE_H

#include <stdint.h>

#include "pmu/counters/probe.h"

/* What port_probe() must leave alone. */
extern struct pmu_limits hardware_limits;
/* Where the configuration space of PCI segment 0 is in memory, or 0, and its last bus. */
extern uint64_t hardware_pci_base;
extern unsigned hardware_pci_last_bus;

#endif
