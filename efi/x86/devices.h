/* Access to the registers of devices, in PCI configuration space or in memory. It is safe only
 * inside the quiet window, and on one core at a time. */
#ifndef EFI_X86_DEVICES_H
#define EFI_X86_DEVICES_H

#include "pmu/base/hw.h"

/* Notes where ACPI's MCFG table puts the configuration space of some buses. `base` is the address
 * that bus 0 would have. */
void devices_add_pci_window(uint64_t base, unsigned segment, unsigned first_bus, unsigned last_bus);

/* These are port_hw's. */
bool devices_read(const struct pmu_hw *hw, pmu_register name, uint64_t *value);
bool devices_write(const struct pmu_hw *hw, pmu_register name, uint64_t value);

#endif
